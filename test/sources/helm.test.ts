import fs from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { findTool } from '../../src/fetch/tools/find.js'
import { parameterPath, toAssignments } from '../../src/sources/helm/values.js'
import { chart, dataTemplate } from '../support/charts.js'
import { filesBelow, machine, serve } from '../support/downloads.js'
import { folderWith, lineOf, outcome, renderSource } from '../support/sources.js'

const printing = (expression) => ({
  'templates/out.yaml': dataTemplate({ out: `{{ ${expression} | toJson | quote }}` }),
})

async function printed(expression, helm = {}, files = {}, options = {}) {
  const source = await renderSource({ ...chart(printing(expression)), ...files }, { helm }, options)
  expect(await outcome(source)).toEqual(['ConfigMap/settings'])
  return JSON.parse(source.manifests[0].data.data.out)
}

describe('values', () => {
  test('each kind outranks the one before it', async () => {
    const from = (layer, keys) => Object.fromEntries([...keys].map((key) => [key, layer]))
    const helm = {
      fileParameters: [{ name: 'g', path: 'g.txt' }],
      parameters: [
        ...[...'fg'].map((name) => ({ name, value: 'string', forceString: true })),
        ...[...'efg'].map((name) => ({ name, value: 'parameter' })),
      ],
      values: 'a: discarded',
      valuesObject: from('inline', 'defg'),
      valueFiles: ['../envs/one.yaml', '/envs/$ARGOCD_APP_NAME.yaml'],
    }
    const files = {
      'shop/values.yaml': from('chart', 'abcdefg'),
      'envs/one.yaml': from('one', 'bcdefg'),
      'envs/shop.yaml': from('two', 'cdefg'),
      'shop/g.txt': 'file',
    }
    const expected = { a: 'chart', b: 'one', c: 'two', d: 'inline', e: 'parameter', f: 'string', g: 'file' }
    expect(await printed('.Values', helm, files)).toEqual(expected)
  })

  test('parameters are escaped, typed and substituted as by Argo CD, and so are their layers', async () => {
    const given = {
      commas: 'a,b',
      list: '{1,b}',
      flag: 'true',
      octal: '007',
      app: '$ARGOCD_APP_NAME-$$-$2a',
      'a\\.b.c[0]': '--debug',
    }
    const parameters = Object.entries(given).map(([name, value]) => ({ name, value }))
    const source = await renderSource(chart(printing('.Values')), { helm: { parameters } })
    const expected = {
      commas: 'a,b',
      list: [1, 'b'],
      flag: true,
      octal: '007',
      app: 'shop-$-a',
      'a.b': { c: ['--debug'] },
    }
    expect(JSON.parse(source.manifests[0].data.data.out)).toEqual(expected)
    expect(Object.assign({}, ...source.charts[0].values.map(({ data }) => data))).toEqual(expected)
  })

  test('a glob takes its matches in order, but leaves a named file in its own place', async () => {
    const files = { 'envs/a.yaml': { x: 'a' }, 'envs/b.yaml': { x: 'b', y: 'b' }, 'envs/a/deep.yaml': { y: 'deep' } }
    const helm = {
      valueFiles: ['/envs/**/*.yaml', '/envs/a.yaml', 'none/*.yaml', 'absent.yaml'],
      ignoreMissingValueFiles: true,
    }
    expect(await printed('.Values', helm, files)).toEqual({ x: 'a', y: 'deep' })
  })

  test('a value file may be a URL', async () => {
    const { url } = await serve(() => 'x: remote\n')
    expect(await printed('.Values', { valueFiles: [`${url}/v.yaml`] }, {}, { runtime: machine().start() })).toEqual({
      x: 'remote',
    })
  })

  test.for([
    ['prd.yaml', {}, 'the value file shop/prd.yaml does not exist in this repository (the nearest is prod.yaml)'],
    ['../../outside.yaml', {}, 'the file ../../outside.yaml lies outside the repository'],
    [
      'pro*.yaml',
      { argoCd: '3.3.0' },
      'the value file shop/pro*.yaml does not exist in this repository (the nearest is prod.yaml)',
    ],
  ])('%s fails', async ([entry, options, message]) => {
    const source = await renderSource(chart({ 'prod.yaml': {} }), { helm: { valueFiles: [entry] } }, options)
    expect(await outcome(source)).toEqual([`source.yaml:4 ${message}`])
  })

  test.for([
    [{ valueFiles: ['secrets://secrets.yaml'] }, ['ConfigMap/settings?', 'gap encrypted']],
    [{ fileParameters: [{ name: 'a=Chart.yaml,b', path: 'Chart.yaml' }] }, ['ConfigMap/settings?', 'gap unsupported']],
    [{ releaseName: '{{ lower "X" }}' }, ['gap unresolved-parameters']],
  ])('%j is not followed', async ([helm, expected]) => {
    expect(await outcome(await renderSource(chart(printing('1')), { helm }))).toEqual(expected)
  })

  test('the name of a parameter gives back the path that it was written from', () => {
    const keys = fc.array(fc.string({ minLength: 1, unit: fc.constantFrom(...'ab.[\\,=') }), { minLength: 1 })
    const roundTrips = (steps) => {
      const values = steps.reduceRight((inner, key) => ({ [key]: inner }), true)
      expect(parameterPath(toAssignments(values).replace(/=true$/, ''))).toEqual(steps)
    }
    fc.assert(fc.property(keys, roundTrips), { seed: 1 })
  })
})

describe('arguments', () => {
  const facts = 'list .Release.Name .Release.Namespace .Capabilities.KubeVersion.Version'

  test('the release comes from the Application unless the source says otherwise', async () => {
    expect(await printed(facts)).toEqual(['shop', 'shop', 'v1.34.0'])
    const helm = { releaseName: 'web', namespace: 'other', kubeVersion: 'v1.30.2-gke.1' }
    expect(await printed(facts, helm)).toEqual(['web', 'other', 'v1.30.2'])
  })

  test("the cluster's API list has built-in kinds, and the source's own list replaces it", async () => {
    const asked = ['apps/v1/Deployment', 'policy/v1beta1/PodSecurityPolicy', 'example.com/v1/Widget', 'own.io/v1']
    const expression = `list ${asked.map((entry) => `(.Capabilities.APIVersions.Has "${entry}")`).join(' ')}`
    const cluster = { apiVersions: ['example.com/v1', 'example.com/v1/Widget'] }
    expect(await printed(expression, {}, {}, cluster)).toEqual([true, false, true, false])
    expect(await printed(expression, { apiVersions: ['own.io/v1'] }, {}, cluster)).toEqual([false, false, false, true])
  })

  test('a chart may ask for an API version that its values name', async () => {
    const helm = { valuesObject: { api: 'example.com/v1' } }
    expect(
      await printed('.Capabilities.APIVersions.Has .Values.api', helm, {}, { apiVersions: ['example.com/v1'] }),
    ).toBe(true)
  })

  test('CRDs and tests are rendered unless they are skipped, and ignored files never', async () => {
    const files = chart({
      'crds/one.yaml': {
        apiVersion: 'apiextensions.k8s.io/v1',
        kind: 'CustomResourceDefinition',
        metadata: { name: 'one' },
      },
      'templates/test.yaml': {
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { name: 'test', annotations: { 'helm.sh/hook': 'test' } },
      },
      'templates/old/broken.yaml': '{{ fail "ignored" }}',
      'templates/draft.bak': '{{ fail "ignored" }}',
      '.helmignore': '# drafts\n*.bak\nold/\n',
    })
    expect(await outcome(await renderSource(files))).toEqual(['CustomResourceDefinition/one', 'Pod/test'])
    expect(await outcome(await renderSource(files, { helm: { skipCrds: true, skipTests: true } }))).toEqual([])
  })

  test('a schema that refers to another document is not followed', async () => {
    const { url, requests } = await serve(() => '{"required":["absent"]}')
    for (const schema of [{ $ref: `${url}/schema.json` }, { $schema: `${url}/draft` }]) {
      expect(await printed('1', {}, { 'shop/values.schema.json': JSON.stringify(schema) })).toBe(1)
    }
    expect(requests).toEqual([])
  })
})

describe('failures', () => {
  const failing = async (files, helm, options) => outcome(await renderSource(chart(files), helm && { helm }, options))
  const required = { 'templates/a.yaml': dataTemplate({ host: '{{ required "host is required" .Values.host }}' }) }

  test.for([
    ['a required value', required, /^shop\/templates\/a.yaml:6 execution error at .*: host is required$/],
    [
      'a syntax error',
      { 'templates/a.yaml': '\n{{ nope }}' },
      /^shop\/templates\/a.yaml:2 parse error .*"nope" not defined$/,
    ],
    [
      'a fault in a helper',
      {
        'templates/a.yaml': '{{ include "h" . }}',
        'templates/_h.tpl': '{{ define "h" }}\n\n{{ .Values.a.b }}{{ end }}',
      },
      /^shop\/templates\/_h.tpl:3 .*nil pointer/,
    ],
    [
      'broken output',
      { 'templates/a.yaml': dataTemplate({ a: 'b', c: 'd: e' }) },
      /^shop\/templates\/a.yaml:7 YAML parse error/,
    ],
    [
      'output with no kind',
      { 'templates/a.yaml': 'a: b\n' },
      /^shop\/templates\/a.yaml:1 .*a document that has no kind$/,
    ],
    ['a double star in .helmignore', { '.helmignore': '*.bak\n**/old' }, /^source.yaml:1 .*double-star/],
    ['broken values', { 'values.yaml': 'a: 1\nb: c: d\n' }, /^shop\/values.yaml:2 .*values.yaml/],
    ['no version', { 'Chart.yaml': 'apiVersion: v2\nname: shop\n' }, /^shop\/Chart.yaml:1 .*version is required$/],
    [
      'a value that the schema refuses',
      {
        'values.yaml': 'a: 1\nb:\n  c: text\n',
        'values.schema.json': '{"properties":{"b":{"properties":{"c":{"type":"integer"}}}}}',
      },
      /^shop\/values.yaml:3 values don't meet the specifications/,
    ],
    [
      'a length that Go does not take',
      { 'values.yaml': 'length: 8', 'templates/a.yaml': dataTemplate({ a: '{{ randAlphaNum .Values.length }}' }) },
      /^shop\/templates\/a.yaml:6 .*<.Values.length>: wrong type for value/,
    ],
  ])('%s fails at its line', async ([, files, pattern]) => {
    expect(await failing(files)).toEqual([expect.stringMatching(pattern)])
  })

  test('a broken value file is named as the repository names it', async () => {
    expect(await failing({ 'prod.yaml': 'a: 1\nb: c: d\n' }, { valueFiles: ['prod.yaml'] })).toEqual([
      expect.stringMatching(/^shop\/prod.yaml:2 failed to parse shop\/prod.yaml: /),
    ])
  })

  test.for([
    ['guessed values', required, { standalone: true }],
    [
      'a guessed Kubernetes version',
      { 'Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\nkubeVersion: <1.20.0' },
      {},
    ],
    [
      'a guessed API list',
      { 'templates/a.yaml': '{{ if not (.Capabilities.APIVersions.Has "x.io/v1") }}\n{{ fail "install x" }}{{ end }}' },
      {},
    ],
  ])('with %s it is only not checked', async ([, files, options]) => {
    expect(await failing(files, undefined, options)).toEqual(['gap render-failed'])
  })

  test('no value reaches the message or the cache', async () => {
    const { start, cache } = machine()
    const files = { 'templates/a.yaml': '{{ fail (printf "bad: %s %s" .Values.password (b64enc .Values.note)) }}' }
    const helm = { valuesObject: { password: 'hunter' }, parameters: [{ name: 'note', value: 'two words' }] }
    expect(await failing(files, helm, { runtime: start() })).toEqual([expect.stringMatching(/: bad: \+{8} \+{8}$/)])
    expect(filesBelow(cache).filter((file) => fs.readFileSync(file, 'latin1').includes('hunter'))).toEqual([])
  })

  test('Helm settings on a folder with no chart fail', async () => {
    expect(await outcome(await renderSource({ 'shop/a.yaml': {} }, { helm: { releaseName: 'a' } }))).toEqual([
      'source.yaml:1 the source has Helm settings, but shop holds no Chart.yaml',
    ])
  })
})

test.skipIf(process.platform === 'win32')(
  'a render costs one run and one for each call that ran; a repeat costs none',
  async () => {
    const { home, start } = machine()
    const [helm, log] = ['helm', 'log'].map((name) => path.join(home, name))
    const real = await findTool(start(), 'helm', 4)
    fs.writeFileSync(helm, `#!/bin/sh\n[ "$1" = template ] && printf x >> '${log}'\nexec '${real.path}' "$@"\n`, {
      mode: 0o755,
    })
    const data = {
      a: '{{ randAlpha 4 }}{{ if false }}{{ now }}{{ end }}',
      b: '{{ lookup "v1" "Pod" "" "" | len | quote }}',
    }
    const files = chart({ 'templates/a.yaml': dataTemplate(data) })
    const runsFor = async (changes, options = {}) => {
      fs.writeFileSync(log, '')
      const source = await renderSource(
        folderWith({ ...files, ...changes }),
        {},
        { runtime: start({ helm }), ...options },
      )
      expect(lineOf(await source.manifests[0].trace(['data', 'b']))).toBe('shop/templates/a.yaml:7')
      return fs.readFileSync(log).length
    }
    expect(await runsFor({})).toBe(2)
    expect(await runsFor({ 'shop/README.md': 'Unread.' }, { apiVersions: ['example.com/v1'] })).toBe(0)
    expect(await runsFor({ 'shop/values.yaml': { a: 1 } })).toBe(2)
  },
)
