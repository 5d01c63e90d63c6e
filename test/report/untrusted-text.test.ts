import fc from 'fast-check'
import { marked } from 'marked'
import { expect, test } from 'vitest'
import { formatReport } from '../../src/report/formats.js'
import { formatList } from '../../src/report/list.js'
import { commandsIn } from '../support/workflow-commands.js'
import { reportSaying } from './findings.js'

const PIECES = [
  ...['\n', '\r', '\r\n', ' ', '\t', '\u0085', '\u2028', '\x1b[2J', '\x9b', '\u202e', '\u2066', '\0'],
  ...['::', ':', '::add-mask::', '##', '##[', '##[group]', '[', ']', '%0A', '\\', '(', ')', '"', '.', '-', '1'],
  ...['`', '```', '~~~', '<img src=x>', '</details>', '<!--', '@octocat', '#12', 'GH-12', '&#64;', '*', '_', '|'],
  ...['![a](b)', 'https://example.com', 'www.example.com', ':tada:', 'word'],
]
const hostile = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 8 }).map((pieces) => pieces.join(''))
const forAll = (check) => fc.assert(fc.asyncProperty(hostile, check), { seed: 5, numRuns: 100 })
const format = (name, text) => formatReport(name, reportSaying(text), { colour: false })

const UNSEEN = /(?![\t\n]|\r\n)[\p{Cc}\p{Bidi_Control}\p{Zl}]/u

test.each(['text', 'json', 'sarif', 'markdown', 'gitlab', 'list'])('%s steers no terminal and no runner', (name) =>
  forAll(async (text) => {
    const output = name === 'list' ? formatList(reportSaying(text), { colour: false }) : await format(name, text)
    expect(output).not.toMatch(UNSEEN)
    expect(output).not.toMatch(/^\s*::|##\[/m)
  }),
)

test('github holds its own commands and no others', () =>
  forAll(async (text) => {
    const output = await format('github', text)
    expect(output).not.toMatch(UNSEEN)
    expect(commandsIn(output).map(({ name }) => name)).toEqual(['error', 'warning', 'warning', 'notice'])
  }))

test('json still parses to the report', () =>
  forAll(async (text) => {
    expect(JSON.parse(await format('json', text))).toMatchObject(reportSaying(text))
  }))

test('markdown gains no markup, link or mention', () =>
  forAll(async (text) => {
    const html = marked.parse(await format('markdown', text))
    const outsideCode = html.replace(/<code[^>]*>[^<]*<\/code>/g, '')
    expect(outsideCode).not.toMatch(/<(img|a|em|del|table|!--)|octocat|#12|GH-12|:tada:|`/)
    expect(outsideCode.match(/<\/?details>|<h\d>/g)).toHaveLength(12)
  }))
