import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { valueOf } from '../../../src/model/document.js'
import { parseDocuments } from '../../../src/yaml/parse.js'
import { chartRepository, machine, serve } from '../../support/downloads.js'
import { lintFiles, outline } from '../../support/lint.js'
import { application } from '../../support/repository.js'
import { configMap, folderWith, lineOf, outcome, renderSource } from '../../support/sources.js'

const options = { argocdCm: { 'kustomize.buildOptions': '--enable-helm' } }
const rendered = async (files, more) => outcome(await renderSource(files, {}, { ...options, ...more }))

const SETTINGS = `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  namespace: {{ .Release.Namespace }}
  colour: {{ .Values.colour }}
  size: {{ tpl .Values.size . }}
  shape: {{ .Values.shape }}
`
const CHART = { 'values.yaml': 'colour: red\nsize: small\nshape: round\n', 'templates/settings.yaml': SETTINGS }
const local = (kustomization, files = {}) => ({
  'shop/kustomization.yaml': kustomization,
  'shop/charts/db/Chart.yaml': 'apiVersion: v2\nname: db\nversion: 1.0.0\n',
  ...Object.fromEntries(Object.entries(CHART).map(([file, text]) => [`shop/charts/db/${file}`, text])),
  ...files,
})
const VALUE_FILES = { 'shop/main.yaml': 'colour: green\nsize: large\n', 'shop/more.yaml': 'shape: square\n' }
const LAYERED = {
  name: 'db',
  releaseName: 'db',
  valuesFile: 'main.yaml',
  valuesInline: { colour: 'blue', shape: 'oval' },
  additionalValuesFiles: ['more.yaml'],
}

test.each(['override', 'merge', 'replace'])('values are layered as in a plain build under %s', async (valuesMerge) => {
  const root = folderWith(local({ namespace: 'north', helmCharts: [{ ...LAYERED, valuesMerge }] }, VALUE_FILES))
  const { manifests, charts } = await renderSource(root, {}, options)
  const [{ value }] = parseDocuments(
    execFileSync('kustomize', ['build', '--enable-helm', 'shop'], { cwd: root, encoding: 'utf8' }),
  )
  expect(manifests.map(({ data }) => data)).toEqual([value])
  expect(value.data).toMatchObject(Object.assign({}, ...charts[0].values.map(({ data }) => data)))
})

test('a field leads to its template, or to the patch that sets it', async () => {
  const patch = JSON.stringify(configMap('db', { shape: 'flat' }))
  const files = local(`namePrefix: a-\nhelmCharts: [{ name: db, releaseName: db }]\npatches:\n  - patch: '${patch}'\n`)
  const [settings] = (await renderSource(files, {}, options)).manifests
  const traces = await Promise.all(
    [
      ['data', 'namespace'],
      ['data', 'shape'],
      ['data', 'absent'],
    ].map(settings.trace),
  )
  expect(traces.map(lineOf)).toEqual([
    'shop/charts/db/templates/settings.yaml:6',
    'shop/kustomization.yaml:4',
    'shop/charts/db/templates/settings.yaml:5',
  ])
})

test('a random call in inline values is found, unless a patch pins its field', async () => {
  const kustomization =
    "helmCharts:\n  - name: db\n    releaseName: db\n    valuesInline:\n      size: '{{ randAlpha 8 }}'\n"
  const lint = async (text) => {
    const argocdCm = { ...configMap('argocd-cm', options.argocdCm) }
    return outline(await lintFiles({ ...local(text), 'argocd/all.yaml': [application(), argocdCm] }))
  }
  expect(await lint(kustomization)).toEqual(['error helm-random ConfigMap/db /data/size shop/kustomization.yaml:5'])
  expect(
    await lint(`${kustomization}patches:\n  - patch: '${JSON.stringify(configMap('db', { size: 'fixed' }))}'\n`),
  ).toEqual([])
})

test('a remote chart is fetched by us', async () => {
  const { url } = await serve(chartRepository({ db: ['1.0.0'] }, { files: CHART }))
  const files = {
    'shop/kustomization.yaml': { helmCharts: [{ name: 'db', repo: url, version: '1.0.0', releaseName: 'db' }] },
  }
  const source = await renderSource(files, {}, { ...options, runtime: machine().start() })
  expect(await outcome(source)).toEqual(['ConfigMap/db'])
  expect(await source.manifests[0].trace(['data', 'namespace'])).toMatchObject({
    location: { file: 'shop/kustomization.yaml', line: 2 },
    upstream: { package: 'chart db 1.0.0', file: 'templates/settings.yaml', line: 6 },
  })
})

test('offline, its values are known and the rest is built', async () => {
  const helmCharts = [{ ...LAYERED, repo: 'https://charts.example.com', version: '1.0.0' }]
  const files = {
    ...VALUE_FILES,
    'shop/a.yaml': configMap('a'),
    'shop/kustomization.yaml': { helmCharts, resources: ['a.yaml'] },
  }
  const source = await renderSource(files, {}, options)
  expect(await outcome(source)).toEqual(['ConfigMap/a', 'gap offline'])
  const [{ values, valuesHome, ...chart }] = source.charts
  expect(chart).toMatchObject({ name: 'db', version: '1.0.0', repository: 'https://charts.example.com' })
  expect(await Promise.all(values.map(async ({ trace }) => lineOf(await trace([]))))).toEqual([
    'shop/main.yaml:1',
    'shop/kustomization.yaml:5',
    'shop/more.yaml:1',
  ])
  expect(valueOf(valuesHome)).toEqual({ shape: 'square' })
})

test('beside a missing base, patches for the chart are still applied', async () => {
  const patches = [{ patch: JSON.stringify(configMap('db', { shape: 'flat' })) }]
  const files = local({ resources: ['github.com/a/b'], helmCharts: [{ name: 'db', releaseName: 'db' }], patches })
  const source = await renderSource(files, {}, options)
  expect(await outcome(source)).toEqual(['ConfigMap/db', 'gap offline'])
  expect(source.manifests[0].data.data.shape).toBe('flat')
})

test("Helm's error keeps its place, also from inside a component", async () => {
  const files = local(
    { kind: 'Component', helmCharts: [{ name: 'db' }] },
    {
      'shop/charts/db/templates/settings.yaml': '# first\n{{ required "set a \\"host\\"" .Values.host }}\n',
      'top/kustomization.yaml': { components: ['../shop'] },
    },
  )
  expect(await outcome(await renderSource(files, { path: 'top' }, options))).toEqual([
    'shop/charts/db/templates/settings.yaml:2 execution error at (db/templates/settings.yaml:2:3): set a "host"',
  ])
})

test.each([
  [{ releaseName: '--debug' }, ['shop/kustomization.yaml:3 a release name cannot start with a hyphen']],
  [{ nameTemplate: '{{ env "HOME" }}' }, ['gap unsupported']],
  [{ name: '../../../db' }, ['gap outside-repository']],
  [{ name: 'other' }, ['shop/kustomization.yaml:2 shop/charts/other: no such file or directory']],
])('%j is refused', async (entry, expected) => {
  expect(await rendered(local({ helmCharts: [{ name: 'db', ...entry }] }))).toEqual(expected)
})

test('a chart needs --enable-helm, and --helm-command is never passed on', async () => {
  const argocdCm = { 'kustomize.buildOptions': '--helm-command false' }
  expect(await rendered(local({ helmCharts: [{ name: 'db' }] }), { argocdCm })).toEqual([
    'ConfigMap/release-name',
    'shop/kustomization.yaml:2 the kustomization inflates the chart db, which Kustomize refuses without the build option --enable-helm',
  ])
})
