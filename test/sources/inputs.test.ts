import { describe, expect, test } from 'vitest'
import { emptyRendering } from '../../src/model/source.js'
import { directorySnapshot } from '../../src/repository/disk.js'
import { Snapshot } from '../../src/repository/snapshot.js'
import { accountFor } from '../../src/sources/accounting.js'
import { printYaml } from '../../src/yaml/print.js'
import { lintFiles, outline } from '../support/lint.js'
import { autoscaler, deployment, scaledDeployment } from '../support/objects.js'
import { application } from '../support/repository.js'
import { configMap, folderWith, lineOf, outcome, renderSource } from '../support/sources.js'

const CHART = { 'shop/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n' }
const [web, scaler] = [printYaml(deployment('web', { replicas: 2 })), printYaml(autoscaler())]
const rendered = async (...args) => outcome(await renderSource(...args))
const found = async (files, options) =>
  outline(await lintFiles({ 'argocd/shop.yaml': application(), ...files }, options)).map((line) =>
    line.replace(/:\d+$/, ''),
  )
const drift = (file) => [`error hpa-replicas Deployment/web /spec/replicas ${file}`]

describe('every file of a source is accounted for', () => {
  test('one that a renderer neither reads nor ignores is named', () => {
    const folder = {
      checkout: { snapshot: Snapshot.of(['a', 'b', 'c'].map((name) => [`shop/${name}`, ''])) },
      directory: 'shop',
    }
    const { gaps, inputs } = accountFor(folder, {
      ...emptyRendering(),
      inputs: ['shop/a'],
      ignores: (path) => path === 'shop/b',
    })
    expect([gaps, inputs]).toEqual([[{ code: 'unsupported', reason: 'shop/c was not read' }], ['shop/a', 'shop/c']])
  })

  const plugin = {
    kind: 'ConfigManagementPlugin',
    metadata: { name: 'cmp' },
    spec: { generate: { command: ['argocd-vault-plugin', 'generate', '.'] } },
  }
  test.each([
    ['a folder', {}, {}, false],
    ['a folder that is read to any depth', {}, { directory: { recurse: true } }, true],
    ['a folder that excludes it', {}, { directory: { recurse: true, exclude: 'vendor/*' } }, false],
    ['a chart', CHART, {}, true],
    ['a chart that ignores it', { ...CHART, 'shop/.helmignore': 'vendor/\n' }, {}, false],
    ['a kustomization', { 'shop/kustomization.yaml': 'resources: [a.yaml]\n' }, {}, false],
    ['a kustomization that names it', { 'shop/kustomization.yaml': 'resources: [a.yaml, vendor]\n' }, {}, true],
    ['a plugin that searches', { 'plugin.yaml': plugin }, { plugin: { name: 'cmp' } }, true],
  ])('a submodule that is not checked out, in %s', async (_, files, source, matters) => {
    const root = folderWith({ 'shop/a.yaml': configMap('a'), ...files })
    const snapshot = new Snapshot(directorySnapshot(root).entries, ['shop/vendor'])
    const { gaps, inputs, failures } = await renderSource(root, source, { snapshot })
    expect([gaps.map(({ code }) => code), inputs.includes('shop/vendor'), failures]).toEqual([
      matters ? ['other-repository'] : [],
      matters,
      [],
    ])
  })

  test.each(['version https://git-lfs.github.com/spec/v1\noid sha256:0\n', '\0GITCRYPT\0abc'])(
    'a stand-in for a file is named',
    async (text) => {
      expect(await rendered({ 'shop/a.yaml': text })).toEqual(['gap unsupported'])
    },
  )
})

describe('manifests are read as Argo CD reads them', () => {
  test.each([
    ['a byte order mark after a separator', `${scaler}---\n\uFEFF${web}`],
    [
      'a stream of JSON objects',
      scaledDeployment()
        .map((object) => JSON.stringify(object, null, '\t'))
        .join(''),
    ],
    ['a tab before a flow collection', `${scaler}---\n${web.replace(/^( +)(image:.*)/m, '$1$2\n$1resources:\t{}')}`],
  ])('%s', async (_, text) => {
    expect(await found({ 'shop/all.yaml': text })).toEqual(drift('shop/all.yaml'))
  })

  test('what follows the end of a document is passed over', async () => {
    const [first, second] = ['a', 'b'].map((name) => JSON.stringify(configMap(name)))
    for (const text of [`---\n${first}\n${second}\n`, `${printYaml(configMap('a'))}...\n[\n`])
      expect(await rendered({ 'shop/all.yaml': text })).toEqual(['ConfigMap/a'])
  })

  test('a no-break space is named', async () => {
    const text = printYaml(configMap('a')).replace('kind: ', 'kind:\u00a0')
    expect(await rendered({ 'shop/a.yaml': text })).toEqual([expect.stringMatching(/^shop\/a.yaml:2 .*no-break space/)])
  })

  test('objects that share a line are traced to their own columns', async () => {
    const [first, second] = ['a', 'b'].map((name) => JSON.stringify(configMap(name)))
    const { manifests } = await renderSource({ 'shop/all.yaml': `\n${first} ${second}` })
    const { location } = await manifests[1].trace(['kind'])
    expect(location).toMatchObject({ line: 2, column: first.length + 2 + second.indexOf('"kind"') })
  })

  test('a tab in a values file is read, and traced', async () => {
    const template =
      'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  {{- toYaml .Values.data | nindent 2 }}\n'
    const files = { ...CHART, 'shop/templates/a.yaml': template, 'shop/values.yaml': 'other:\t{}\ndata:\n  key: a\n' }
    expect(lineOf(await (await renderSource(files)).manifests[0].trace(['data', 'key']))).toBe('shop/values.yaml:3')
  })

  test.each([web, `{{ if true }}\n${web}{{ end }}\n`, `${web}# {{ lookup "v1" "Secret" "a" "b" }} {{ now }}\n`])(
    'a template in UTF-16 fails, at that file',
    async (text) => {
      const files = { ...CHART, 'shop/templates/web.yaml': Buffer.from(`\uFEFF${text}`, 'utf16le') }
      expect(await rendered(files)).toEqual([expect.stringMatching(/^shop\/templates\/web.yaml:1 .*UTF-16/)])
    },
  )
})

test('a chart gets an API version that it puts together', async () => {
  const files = {
    ...CHART,
    '.driftlint.yaml': 'version: 1\nassume: {apiVersions: [x.example.com/v1]}\n',
    'shop/values.yaml': 'group: x.example.com\n',
    'shop/templates/all.yaml': `${web}{{- if .Capabilities.APIVersions.Has (printf "%s/v1" .Values.group) }}\n---\n${scaler}{{- end }}\n`,
  }
  expect(await found(files)).toEqual(drift('shop/templates/all.yaml'))
})

test('a doubled key in a Secret under Kustomize is named, and its value is not', async () => {
  const secret = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\nstringData:\n  dsn: hunter2\n  dsn: hunter3\n'
  const [failure] = await rendered({ 'shop/kustomization.yaml': 'resources: [a.yaml]\n', 'shop/a.yaml': secret })
  expect(failure).toMatch(/^shop\/a.yaml:7 .*"dsn" already defined/)
  expect(failure).not.toContain('hunter')
})

describe('a failure holds for every release that the evidence allows', () => {
  const overlay = (text) => ({
    'shop/kustomization.yaml': `resources: [a.yaml]\n${text}`,
    'shop/a.yaml': configMap('a'),
    'shop/patch.yaml': configMap('a', { b: 'c' }),
  })

  test('patches as Kustomize 4 takes them are applied and traced', async () => {
    const files = overlay('patches: [patch.yaml]\n')
    const { manifests, failures } = await renderSource(files, {}, { argoCd: '2.2.5' })
    expect([manifests[0].data.data, failures, lineOf(await manifests[0].trace(['data', 'b']))]).toEqual([
      { b: 'c' },
      [],
      'shop/patch.yaml:6',
    ])
    expect(await rendered(files)).toEqual([expect.stringContaining('cannot unmarshal')])
  })

  test('a fault that an older Kustomize may pass is no error, and one that all refuse is', async () => {
    const strict = overlay('images: [{name: a, newTag: 1}]\n')
    expect(await rendered(strict, {}, { argoCd: '1.8.7' })).toEqual(['gap render-failed'])
    expect(await rendered(strict, {}, { argoCd: ['3.5.0', '2.6.0'] })).toEqual([
      expect.stringContaining('(if Argo CD does not run Kustomize 4.5'),
    ])
    const unmatched = { ...overlay('patches: [{path: patch.yaml}]\n'), 'shop/patch.yaml': configMap('b') }
    expect(await rendered(unmatched, {}, { argoCd: '1.8.7' })).toEqual([
      expect.stringMatching(/^shop\/kustomization.yaml:2 [^(]*$/),
    ])
  })

  test('Helm 2 is known to the releases that had it', async () => {
    const files = { ...CHART, 'shop/templates/a.yaml': configMap('a') }
    expect(await rendered(files, { helm: { version: 'v2' } }, { argoCd: '2.3.0' })).toEqual(['ConfigMap/a'])
  })
})

test.each([
  ['# was: {{ lookup "v1" "Secret" "a" "b" | toJson }}', 0],
  ['immutable: false # {{ lookup "v1" "Secret" "a" "b" }}', 0],
  ['# {{ $old := lookup "v1" "Secret" "a" "b" }}\nimmutable: {{ empty $old }}', 1],
  ['note: "a #{{ lookup "v1" "Secret" "a" "b" }}"', 1],
])('a lookup counts unless it only prints into a comment: %s', async (line, count) => {
  const { calls } = await renderSource({ ...CHART, 'shop/templates/a.yaml': `${printYaml(configMap('a'))}${line}\n` })
  expect(calls).toHaveLength(count)
})
