import fc from 'fast-check'
import { expect, test } from 'vitest'
import { restoreText, rewriteFiles } from '../../../src/sources/helm/trace/baseline.js'
import { maskActions } from '../../../src/sources/helm/trace/outline.js'
import { findSites } from '../../../src/sources/helm/trace/sites.js'
import { scanActions } from '../../../src/sources/go-template.js'
import { guardsOf, parseTemplate } from '../../../src/sources/helm/trace/template.js'
import { writtenFile } from '../../../src/sources/helm/trace/tree.js'

const SEEDED = { seed: 1, numRuns: 300 }
const joined = (part, separator = '') => fc.array(part, { maxLength: 12 }).map((parts) => parts.join(separator))
const noise = joined(
  fc.constantFrom(
    '{{',
    '}}',
    '{{- ',
    ' -}}',
    '/*',
    '*/',
    '"',
    '`',
    "'",
    '\\',
    '(',
    ')',
    '|',
    ' ',
    '\n',
    'é',
    'if ',
    'else',
    'end',
    'now',
    'keys .a',
    'tpl',
  ),
)
const prose = joined(fc.constantFrom('a: ', '"', '`', '}}', '\n', 'now', '{ '))
const action = fc.oneof(
  joined(fc.constantFrom('.a', '$b', '"}}"', '"\\"{{"', '`}}\n`', "'}'", '(', ')', '|', '-1', '\n'), ' ').map(
    (body) => `{{- ${body} }}`,
  ),
  fc.constantFrom('{{/* }} " now */}}', '{{- /* a\nb */ -}}'),
)

test('actions are found exactly, whatever their strings and the text between them hold', () => {
  const finds = (parts) => {
    const text = parts.flat().join('')
    expect(scanActions(text).map(({ start, end }) => text.slice(start, end))).toEqual(
      parts.map(([, written]) => written),
    )
  }
  fc.assert(fc.property(fc.array(fc.tuple(prose, action)), finds), SEEDED)
})

test('in any text, masking keeps every offset and line, and rewriting can be undone', () => {
  const keeps = (text) => {
    const { masked } = maskActions(text, parseTemplate(text))
    expect(masked.split('\n').map(({ length }) => length)).toEqual(text.split('\n').map(({ length }) => length))
    const files = new Map([['a', { ...writtenFile(text), role: 'template' }]])
    const { sites } = findSites(files)
    const [[, rewritten] = ['a', text]] = rewriteFiles(files, sites)
    expect([rewritten.split('\n').length, restoreText(rewritten, sites)]).toEqual([text.split('\n').length, text])
  }
  fc.assert(
    fc.property(
      joined(
        fc.oneof(
          noise,
          noise.map((body) => `{{ ${body} }}`),
        ),
      ),
      keeps,
    ),
    SEEDED,
  )
})

test('an action knows its named template, and the conditions that lead to it', () => {
  const actions = parseTemplate('{{define "d"}}{{if a}}{{else if b}}{{with c}}{{x}}{{end}}{{end}}{{end}}{{y}}')
  const described = ['x', 'y'].map((name) => {
    const found = actions.find(({ tokens }) => tokens[0].text === name)
    return [found.define, ...guardsOf(found).map(({ action, taken }) => `${action.tokens.at(-1).text} ${taken}`)]
  })
  expect(described).toEqual([['d', 'c true', 'b true', 'a false'], [undefined]])
})

test('text full of unclosed actions holds none', () => {
  expect(['{{ `', '{{ a ', '{{/*', '{{ "'].flatMap((piece) => scanActions(piece.repeat(20_000)))).toEqual([])
})
