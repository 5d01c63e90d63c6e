import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { printYaml } from '../../../src/yaml/print.js'
import { gitRemote, machine, serve } from '../../support/downloads.js'
import { createRepository, git } from '../../support/repository.js'
import { configMap, deployment, folderWith, lineOf, outcome, renderSource } from '../../support/sources.js'

const rendered = async (...args) => outcome(await renderSource(...args))
const REMOTE = 'https://git.example.com/up/stream//base?ref=v1'
const shop = (kustomization, files) => ({
  'shop/kustomization.yaml': kustomization,
  'shop/web.yaml': deployment(),
  ...files,
})

describe('remote parts', () => {
  test('a base and a file are fetched, and traced to the line that pulls them in', async () => {
    const upstream = createRepository({
      'base/kustomization.yaml': { resources: ['../shared'] },
      'shared/kustomization.yaml': { resources: ['api.yaml'] },
      'shared/api.yaml': deployment('api'),
    })
    git(upstream, 'tag', 'v1')
    const remote = gitRemote(upstream)
    const { url } = await serve((request) => (request.url === '/a.yaml' ? printYaml(configMap('a')) : remote(request)))
    const files = shop(`resources:\n  - ${url}/repo.git//base?ref=v1\n  - ${url}/a.yaml\n`)
    const source = await renderSource(files, {}, { runtime: machine().start() })
    expect(await outcome(source)).toEqual(['ConfigMap/a', 'Deployment/api'])
    expect(source.remotes).toMatchObject([{ url: `${url}/repo.git//base`, revision: 'v1' }, { url: `${url}/a.yaml` }])
    expect(source.inputs).toEqual(['shop/kustomization.yaml'])
    expect(await source.manifests[1].trace(['spec', 'replicas'])).toMatchObject({
      location: { file: 'shop/kustomization.yaml', line: 2 },
      upstream: { file: 'shared/api.yaml', line: 6 },
    })
  })

  /** Every field by which Kustomize can be made to read something. */
  const waysToRead = (target) => {
    const builtin = (kind, fields) =>
      JSON.stringify({ apiVersion: 'builtin', kind, metadata: { name: 'a' }, ...fields })
    return [
      ...[
        'resources',
        'RESOURCES',
        'baſes',
        'components',
        'crds',
        'configurations',
        'generators',
        'transformers',
        'patchesStrategicMerge',
      ].map((field) => ({ [field]: [target] })),
      ...['patches', 'patchesJson6902', 'replacements'].map((field) => ({ [field]: [{ Path: target }] })),
      { openapi: { path: target } },
      ...[{ files: [`a=${target}`] }, { envs: [target] }, { env: target }].map((source) => ({
        configMapGenerator: [{ name: 'a', ...source }],
      })),
      { helmCharts: [{ name: 'a', valuesFile: target }] },
      { helmCharts: [{ name: 'a', additionalValuesFiles: [target] }] },
      { generators: [builtin('SecretGenerator', { Files: [target] })] },
      { transformers: [builtin('PatchStrategicMergeTransformer', { paths: [target] })] },
      { transformers: [builtin('ReplacementTransformer', { replacements: [{ path: target }] })] },
      { transformers: [builtin('ValueAddTransformer', { targetFilePath: target })] },
    ]
  }

  test('offline, no field reaches the network', async () => {
    const { url, requests } = await serve(() => printYaml(configMap('a')))
    for (const kustomization of waysToRead(`${url}/a.yaml`))
      expect(await rendered(shop(kustomization), {}, { standalone: true }), JSON.stringify(kustomization)).toEqual([
        'gap offline',
      ])
    expect(requests).toEqual([])
  })

  test('no field leads out of the repository, whatever the load restrictor', async () => {
    const outside = path.join(folderWith({ 'a.yaml': configMap('a') }), 'a.yaml')
    const argocdCm = { 'kustomize.buildOptions': '--enable-helm --load-restrictor LoadRestrictionsNone' }
    for (const target of [outside, `${'../'.repeat(20)}${outside}`, 'link.yaml']) {
      for (const kustomization of waysToRead(target)) {
        const root = folderWith(shop(kustomization))
        fs.symlinkSync(outside, path.join(root, 'shop/link.yaml'))
        expect(await rendered(root, {}, { argocdCm }), JSON.stringify(kustomization)).toEqual([
          'gap outside-repository',
        ])
      }
    }
  })
})

describe('without a base', () => {
  const files = shop(
    `resources:
  - ${REMOTE}
  - web.yaml
namePrefix: a-
configMapGenerator:
  - name: argocd-cmd-params-cm
    behavior: merge
    literals:
      - controller.diff.server.side="true"
patches:
  - path: both.yaml
  - target: { kind: StatefulSet, name: argocd-application-controller }
    patch: |
      - op: add
        path: /spec/template/spec/containers/1/args/-
        value: --server-side-diff-enabled
replicas:
  - { name: argocd-server, count: 2 }
`,
    {
      'shop/both.yaml': [
        configMap('argocd-cm', { a: 'b' }),
        { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web' }, spec: { replicas: 7 } },
      ],
    },
  )

  test('the rest is built, and what was meant for the base is kept as fragments', async () => {
    const source = await renderSource(files)
    expect(await outcome(source)).toEqual([
      'Deployment/a-web',
      'fragment ConfigMap/argocd-cmd-params-cm',
      'fragment ConfigMap/argocd-cm',
      'fragment StatefulSet/argocd-application-controller',
      'gap offline',
    ])
    const [parameters, settings, controller] = source.fragments
    expect(source.manifests[0].data.spec.replicas).toBe(7)
    expect(parameters.data.data).toEqual({ 'controller.diff.server.side': 'true' })
    expect(controller.data.spec.template.spec.containers).toEqual([{ args: ['--server-side-diff-enabled'] }])
    const traces = [
      parameters.trace(['data', 'controller.diff.server.side']),
      settings.trace(['data', 'a']),
      controller.trace(['spec', 'template', 'spec', 'containers', 0, 'args', 0]),
    ]
    expect((await Promise.all(traces)).map(lineOf)).toEqual([
      'shop/kustomization.yaml:9',
      'shop/both.yaml:6',
      'shop/kustomization.yaml:16',
    ])
  })

  test('only what a lost replacement would change is provisional', async () => {
    const replacements = [
      {
        source: { kind: 'Service', name: 'up' },
        targets: [{ select: { name: 'web' }, fieldPaths: ['spec.replicas'] }],
      },
    ]
    const kustomization = { resources: [REMOTE, 'web.yaml', 'api.yaml'], namePrefix: 'a-', replacements }
    expect(await rendered(shop(kustomization, { 'shop/api.yaml': deployment('api') }))).toEqual([
      'Deployment/a-api',
      'Deployment/a-web?',
      'gap offline',
    ])
  })

  test('a broken file is still a failure', async () => {
    const lines = await rendered(shop({ resources: [REMOTE, 'web.yaml'] }, { 'shop/web.yaml': 'kind: A\n b: c\n' }))
    expect(lines).toEqual(['gap offline', expect.stringMatching(/^shop\/web.yaml:2 kustomize build: /)])
  })
})

describe('without a component or plugin', () => {
  const plugin = { apiVersion: 'viaduct.ai/v1', kind: 'ksops', metadata: { name: 'secrets' } }

  test('only the objects that it would have met are provisional', async () => {
    const files = shop(
      { resources: ['../base', 'web.yaml'] },
      {
        'base/kustomization.yaml': { resources: ['api.yaml'], components: [REMOTE] },
        'base/api.yaml': deployment('api'),
      },
    )
    expect(await rendered(files)).toEqual(['Deployment/api?', 'Deployment/web', 'gap offline'])
  })

  test('a patch that builds on it is no failure', async () => {
    const patches = [{ target: { name: 'web' }, patch: '- { op: add, path: /spec/strategy/type, value: Recreate }' }]
    expect(await rendered(shop({ resources: ['web.yaml'], components: [REMOTE], patches }))).toEqual([
      'Deployment/web?',
      'gap offline',
    ])
  })

  test.each([
    ['generators', ['Deployment/web', 'gap plugin']],
    ['transformers', ['Deployment/web?', 'gap plugin']],
    ['validators', ['Deployment/web']],
  ])('one in %s is not run, whatever the build options', async (field, expected) => {
    const root = folderWith({})
    const script = path.join(root, 'run.sh')
    fs.writeFileSync(script, `#!/bin/sh\n: > ${root}/ran\n`, { mode: 0o755 })
    const annotations = { 'config.kubernetes.io/function': `exec: { path: ${script} }` }
    const files = shop(
      { resources: ['web.yaml'], [field]: ['plugin.yaml'] },
      { 'shop/plugin.yaml': { ...plugin, metadata: { name: 'a', annotations } } },
    )
    const argocdCm = { 'kustomize.buildOptions': '--enable-alpha-plugins --enable-exec' }
    expect(await rendered(files, {}, { argocdCm })).toEqual(expected)
    expect(fs.readdirSync(root)).toEqual(['run.sh'])
  })
})

test('bases that multiply are refused at the limit', async () => {
  const levels = Array.from({ length: 30 }, (_, level) => [
    `l${level}/kustomization.yaml`,
    { resources: [`../l${level + 1}`, `../l${level + 1}`] },
  ])
  const files = { ...Object.fromEntries(levels), 'l30/kustomization.yaml': { namePrefix: 'a' } }
  expect(await rendered(files, { path: 'l0' })).toEqual(['gap limit'])
})
