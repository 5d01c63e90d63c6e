import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { directoryMatcher, pathspecMatcher } from '../../src/discover/sets/git.js'
import { scanFlatTemplate } from '../../src/discover/sets/syntax.js'
import { markLines } from '../../src/discover/sets/template.js'
import { scanGoTemplate } from '../../src/sources/go-template.js'
import { applicationSet, expand } from '../support/application-sets.js'

const STRICT = ['missingkey=error']
const goSet = (elements, name, goTemplateOptions = [], spec = {}) =>
  applicationSet({ list: { elements } }, name, { goTemplate: true, goTemplateOptions }, spec)

describe('Go templates', () => {
  const parameters = { name: 'My_App.', big: 1000000, map: { b: 1, a: null }, branch: 'feat/a_really+long.name' }
  const present = {
    '{{ .name | normalize | upper }}': 'MY-APP',
    '{{ printf "%s|%s" (normalize .name) ".name }}" }}': 'my-app|.name }}',
    '{{ slugify .branch }}': 'feat-a-really-long-name',
    '{{ .branch | slugify 15 }}': 'feat-a-really',
    '{{ slugify 15 false .branch -}} !': 'feat-a-really-l!',
    '{{ slugify 3 .branch }}': 'fea',
    '{{ .big }} {{ .big | int }}': '1e+06 1000000',
    '{{ range $k, $v := .map }}{{ $k }}{{ $.name }}{{ end }}': 'aMy_App.bMy_App.',
    '{{ .map.a }}|{{ keys .map | join "," }}': '<no value>|a,b',
    '{{ dig "x" "y" "z" . }}{{/* include .x */}}': 'z',
    '{{ index (fromJson "[1, 2]") 1 }} {{ (fromYaml "a: b").a }}': '2 b',
    '{{ define "x" }}{{ . }}{{ end }}{{ template "x" .map.b }}': '1',
    '{{ randAlphaNum 3 }} {{ now | date "2006" }} {{ $t := now }}{{ $t.Format "01" }} {{ randInt 2 9 }}':
      '111 2026 01 2',
  }
  const absent = { '{{ .x }} {{ .x.y.z }}': '<no value> <no value>', '{{ .x.y | default "d" }}': 'd' }

  test.each([
    [[], { ...present, ...absent }],
    [STRICT, present],
  ])('with the options %j give what Argo CD gives', async (options, table) => {
    const { specs, said } = await expand(goSet([parameters], 'a', options, { info: Object.keys(table) }))
    expect(said).toEqual([])
    expect(specs[0].info).toEqual(Object.values(table))
  })

  test.each(['{{ .a.b }}', '{{ .a.b | default "x" }}'])(
    'under missingkey=error, %s fails only the rows that lack the key',
    async (name) => {
      const { names, said } = await expand(goSet([{ a: { b: 'x' } }, { a: {} }, { a: { b: 'y' } }], name, STRICT))
      expect(names).toEqual(['x', 'y'])
      expect(said).toEqual([expect.stringMatching(/^set.yaml:17 .* no parameter .a.b, and missingkey=error is set$/)])
    },
  )

  test.each([
    ['{{ required "x" .a }}', /^set.yaml:13 .* Argo CD has no template function required$/],
    ['{{ getHostByName "localhost" }}', /no template function getHostByName$/],
    ['{{ a }}', /^set.yaml:13 .* cannot be parsed: function "a" not defined$/],
    ['{{ .a', /^set.yaml:13 .* cannot be parsed: unclosed action$/],
    ['{{ fail "no" }}', /^render-failed: a template failed: .*no$/],
    ['{{ .a | add1 | lower }}', /^render-failed: a template failed: wrong type for value/],
    ['{{ bcrypt .a }}', /^unsupported: a template calls bcrypt/],
  ])('%s is refused', async (name, message) => {
    expect(await expand(goSet([{ a: 'x' }], name))).toMatchObject({ names: [], said: [expect.stringMatching(message)] })
  })

  test('under missingkey=zero, an absent label is empty and a field of nothing fails', async () => {
    const zero = ['missingkey=zero']
    const set = applicationSet(
      { clusters: { selector: { matchLabels: { a: 'b' } } } },
      'a{{ .metadata.labels.x }}{{ .metadata.labels.x | lower }}',
      { goTemplate: true, goTemplateOptions: zero },
    )
    expect((await expand(set, { config: { clusters: [{ name: 'eu', labels: { a: 'b' } }] } })).names).toEqual(['a'])
    const { names, said } = await expand(goSet([{ a: { b: 'x' } }, { c: 'd' }], '{{ .a.b }}', zero))
    expect([names, said]).toEqual([['x'], [expect.stringContaining('nil pointer')]])
  })

  test('an absent label of a cluster is an empty string to index', async () => {
    const set = applicationSet(
      { clusters: { selector: { matchLabels: { a: 'b' } } } },
      '{{ eq (index .metadata.labels "x") "" }}',
      { goTemplate: true },
    )
    expect((await expand(set, { config: { clusters: [{ name: 'eu', labels: { a: 'b' } }] } })).names).toEqual(['true'])
  })
})

describe('traces', () => {
  const set = `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: all, namespace: argocd}
spec:
  goTemplate: true
  generators:
    - list:
        elements: [{env: prod, keys: [a, b]}, {env: dev, keys: []}]
        template:
          spec:
            project: ''
            source:
              path: own
  template:
    metadata:
      name: '{{ .env }}'
      namespace: other
      labels:
        '{{ .env }}-key': x
    spec:
      project: shop
      source:
        path: shared
        targetRevision: HEAD
      syncPolicy:
        syncOptions: [A, B]
  templatePatch: |
    spec:
      project: patched
      syncPolicy:
        syncOptions:
        {{- if eq .env "prod" }}
          - Prod
        {{- else }}
          - Dev
        {{- end }}
      {{- with .keys }}
      info:
        {{- range . }}
        - name: {{ . }}
        {{- end }}
      {{- end }}
`

  test.each([
    ['LF', set],
    ['CRLF', set.replaceAll('\n', '\r\n')],
  ])('lead to the line that made each field, with %s', async (_, text) => {
    const [prod, dev] = (await expand(text)).applications.map(({ manifest }) => manifest)
    const at = async (manifest, ...path) => {
      const { location, anchor } = await manifest.trace(path)
      return `${location.line}:${location.column} ${anchor.syntax} ${anchor.missing.join('.')}`.trim()
    }
    expect(prod.data).toMatchObject({ metadata: { namespace: 'argocd', labels: { 'prod-key': 'x' } } })
    expect(prod.data.spec).toEqual({
      project: 'shop',
      source: { path: 'own', targetRevision: 'HEAD' },
      syncPolicy: { syncOptions: ['Prod'] },
      info: [{ name: 'a' }, { name: 'b' }],
    })
    expect(await at(prod, 'metadata', 'labels', 'prod-key')).toBe('19:9 yaml')
    expect(await at(prod, 'spec', 'project')).toBe('21:7 yaml')
    expect(await at(prod, 'spec', 'source', 'path')).toBe('13:15 yaml')
    expect(await at(prod, 'spec', 'source', 'targetRevision')).toBe('24:9 yaml')
    expect(await at(prod, 'spec', 'ignoreDifferences')).toBe('20:5 yaml ignoreDifferences')
    expect(await at(prod, 'spec', 'syncPolicy', 'syncOptions')).toBe('31:9 template')
    expect(await at(prod, 'spec', 'syncPolicy', 'syncOptions', 0)).toBe('33:13 template')
    expect(await at(dev, 'spec', 'syncPolicy', 'syncOptions', 0)).toBe('35:13 template')
    expect(await at(prod, 'spec', 'info', 1, 'name')).toBe('40:11 template')
  })

  test('a patch that gives no YAML fails at the patch', async () => {
    const { said } = await expand(set.replace('- Dev', '- [Dev'))
    expect(said).toEqual([expect.stringMatching(/^set.yaml:27 .* templatePatch does not give valid YAML/)])
  })
})

describe('scanners', () => {
  const options = { seed: 7, numRuns: 500 }
  const soup = (...parts) => fc.array(fc.constantFrom(...parts), { maxLength: 14 }).map((each) => each.join(''))
  const template = soup('{{', '}}', '{{- ', ' -}}', '"', '`', "'", '\\', '/*', '*/', '.a', '$', ' ', '\n', 'é', '😀')

  test.each([scanGoTemplate, scanFlatTemplate])('%o loses no text, and neither does marking lines', (scan) => {
    fc.assert(
      fc.property(template, (text) => {
        expect(scan(text).flat().join('')).toBe(text)
        expect(markLines(scan(text)).replace(/\uE000\d+\uE001/g, '')).toBe(text)
      }),
      options,
    )
  })

  test('wildcards agree with a regular expression', () => {
    const expression = (pattern, any) =>
      new RegExp(
        `^${pattern
          .replaceAll('[^', '(?!/)[^')
          .replaceAll('?', (_, at, all) => (all[at - 1] === '(' ? '?' : any))
          .replaceAll('*', `${any}*`)}$`,
      )
    fc.assert(
      fc.property(soup('a', 'b', '/', '*', '?', '[a-b]', '[^a]'), soup('a', 'b', 'c', '/'), (pattern, path) => {
        expect(directoryMatcher(pattern)(path)).toBe(expression(pattern, '[^/]').test(path))
        if (expression(pattern, '.').test(path)) expect(pathspecMatcher(pattern)(path)).toBe(true)
      }),
      options,
    )
  })
})
