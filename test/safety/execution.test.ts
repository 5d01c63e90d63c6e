import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { driftlint } from '../support/bundle.js'
import { lintFolder } from '../support/lint.js'
import { argocdCm, configMap } from '../support/objects.js'
import { BYSTANDER, chartWith, overlayWith, platform, program, programOnPath, statuses } from '../support/platform.js'
import { application, commit, createRepository, temporaryFolder, write } from '../support/repository.js'

/** A repository with a program at each of `paths`, which leaves a mark if it is ever run. */
function withMarker(filesFor, paths = ['marker']) {
  const mark = path.join(temporaryFolder(), 'mark')
  const root = createRepository(Object.fromEntries(paths.map((file) => [file, `#!/bin/sh\necho ran > ${mark}\n`])))
  for (const file of paths) fs.chmodSync(path.join(root, file), 0o755)
  commit(root, filesFor(path.join(root, paths[0])))
  return { root, ran: () => fs.existsSync(mark) }
}

const buildOptions = (options) => ({ 'argocd/cm.yaml': argocdCm({ 'kustomize.buildOptions': options }) })
const kustomizeFunction = (runtime) => ({
  apiVersion: 'example.com/v1',
  kind: 'Marker',
  metadata: { name: 'marker', annotations: { 'config.kubernetes.io/function': JSON.stringify(runtime) } },
})
const plugged = (runtime) =>
  overlayWith(
    { generators: ['function.yaml'] },
    { 'shop/function.yaml': kustomizeFunction(runtime), ...buildOptions('--enable-alpha-plugins --enable-exec') },
  )
const inflating = (entry, options) =>
  overlayWith(
    { helmCharts: [{ name: 'web', ...entry }] },
    {
      'shop/charts/web/Chart.yaml': { apiVersion: 'v2', name: 'web', version: '1.0.0' },
      'shop/charts/web/values.yaml': '{}\n',
      'shop/charts/web/templates/all.yaml': configMap(),
      ...buildOptions(options),
    },
  )

test.for([
  ['an exec function', (marker) => plugged({ exec: { path: marker } }), 'plugin'],
  ['a container function', () => plugged({ container: { image: 'marker' } }), 'plugin'],
  ['--helm-command', (marker) => inflating({}, `--enable-helm --helm-command ${marker}`), 'checked'],
  [
    'a release name that is a flag',
    (marker) => inflating({ releaseName: `--post-renderer=${marker}` }, '--enable-helm'),
    'render-failed',
  ],
  [
    'a namespace that is a flag',
    (marker) => inflating({ releaseName: 'web', namespace: `--post-renderer=${marker}` }, '--enable-helm'),
    'checked',
  ],
  [
    'a Kustomize that argocd-cm registers',
    (marker) =>
      overlayWith(
        { resources: ['all.yaml'] },
        { 'shop/all.yaml': configMap(), 'argocd/cm.yaml': argocdCm({ 'kustomize.path.v5': marker }) },
        { version: 'v5' },
      ),
    'checked',
  ],
  [
    'a config management plugin',
    (marker) => ({
      'argocd/shop.yaml': application('shop', { source: { plugin: { name: 'marker' } } }),
      'shop/all.yaml': configMap(),
      'argocd/plugin.yaml': {
        apiVersion: 'argoproj.io/v1alpha1',
        kind: 'ConfigManagementPlugin',
        metadata: { name: 'marker' },
        spec: {
          init: { command: [marker] },
          generate: { command: [marker] },
          discover: { find: { command: [marker] } },
        },
      },
    }),
    'plugin',
  ],
  [
    'Helm settings that are flags',
    (marker) => {
      const flag = `--post-renderer=${marker}`
      return chartWith(
        configMap(),
        {},
        { namespace: flag, apiVersions: [flag], parameters: [{ name: flag, value: flag }] },
      )
    },
    'checked',
  ],
  [
    'a Helm release name for a shell',
    (marker) => chartWith(configMap(), {}, { releaseName: `$(${marker})` }),
    'render-failed',
  ],
])('%s is not run', async ([, filesFor, status]) => {
  const { root, ran } = withMarker((marker) => ({ ...BYSTANDER, ...filesFor(marker) }))
  expect(statuses(await lintFolder(root, { offline: true }))).toEqual({ bystander: 'checked', shop: status })
  expect(ran()).toBe(false)
})

test('the configuration cannot name a tool', async () => {
  const { root, ran } = withMarker((marker) => ({ ...platform(), '.driftlint.yaml': { helm: marker } }))
  await expect(lintFolder(root, { offline: true })).rejects.toThrow('.driftlint.yaml:1: unknown key "helm"')
  expect(ran()).toBe(false)
})

test('a PATH that leads into the repository supplies no program', () => {
  const programs = ['git', 'helm', 'kustomize'].flatMap((name) => [name, `node_modules/.bin/${name}`])
  const { root, ran } = withMarker(() => platform(), programs)
  const PATH = ['.', path.join(root, 'node_modules/.bin'), process.env.PATH].join(path.delimiter)
  expect(driftlint(root, [], { env: { PATH } }).status).toBe(1)
  expect(ran()).toBe(false)
})

test('a folder laid out as a git repository does not configure git', () => {
  const { root, ran } = withMarker((marker) => ({
    ...platform(),
    'plain/HEAD': 'ref: refs/heads/main\n',
    'plain/objects/keep': '',
    'plain/refs/keep': '',
    'plain/config': `[core]\nrepositoryformatversion = 0\nbare = false\nworktree = .\nfsmonitor = ${marker}\n`,
  }))
  const { stdout } = driftlint(root, ['--format=json', 'plain'])
  expect(ran()).toBe(false)
  expect(statuses(JSON.parse(stdout))).toEqual({ plain: 'checked' })
})

test('a revision is never an option of git', () => {
  const written = path.join(temporaryFolder(), 'written')
  const root = createRepository({
    ...BYSTANDER,
    'argocd/shop.yaml': application('shop', { source: { targetRevision: `--output=${written}` } }),
    'shop/all.yaml': configMap(),
  })
  expect(driftlint(root).status).toBe(1)
  expect(driftlint(root, [`--since=--output=${written}`]).status).toBe(2)
  expect(fs.readdirSync(path.dirname(written))).toEqual([])
})

describe('the environment', () => {
  const env = { GITHUB_TOKEN: 'canary-token', KUBECONFIG: '/canary/config', HELM_PLUGINS: '/canary/plugins' }

  test('of a renderer holds nothing of the user', () => {
    const log = path.join(temporaryFolder(), 'log')
    const recording = (name) => program(name, `export -p >> ${log}\nexec ${programOnPath(name)} "$@"`)
    const tools = ['--helm', recording('helm'), '--kustomize', recording('kustomize')]
    const root = createRepository({ ...platform(), ...inflating({}, '--enable-helm') })
    expect(driftlint(root, tools, { env: { ...env, DRIFTLINT_CACHE_DIR: temporaryFolder() } }).status).toBe(1)
    const names = new Set(fs.readFileSync(log, 'utf8').match(/(?<=^export )\w+/gm))
    const ofShellOrKustomize = /^(?:OLDPWD|PWD|SHLVL|_|HELM_(?:CACHE|CONFIG|DATA)_HOME)$/
    expect([...names].filter((name) => !ofShellOrKustomize.test(name)).sort()).toEqual([
      'GOGC',
      'GOMEMLIMIT',
      'HOME',
      'LANG',
      'PATH',
      'TMPDIR',
      'TZ',
    ])
  })

  test('cannot be read by a template, a parameter, a generator or jq', () => {
    const root = createRepository({
      ...chartWith(configMap('{{ .Values.name }}'), {}, { parameters: [{ name: 'name', value: 'a$GITHUB_TOKEN' }] }),
      'argocd/sprig.yaml': application('sprig'),
      'sprig/Chart.yaml': { apiVersion: 'v2', name: 'sprig', version: '1.0.0' },
      'sprig/templates/all.yaml': '{{ fail (env "GITHUB_TOKEN") }}',
      'argocd/generated.yaml': application('generated'),
      'generated/kustomization.yaml': { configMapGenerator: [{ name: 'settings', envs: ['names.env'] }] },
      'generated/names.env': 'GITHUB_TOKEN\n',
    })
    const ignoreDifferences = [{ group: 'apps', kind: 'Deployment', jqPathExpressions: ['error($ENV | tojson)'] }]
    write(root, { ...BYSTANDER, 'argocd/bystander.yaml': application('bystander', { ignoreDifferences }) })
    const outputs = [['--format=json'], ['render', 'shop'], ['render', 'generated']].map((args) =>
      driftlint(root, args, { env }),
    )
    expect(outputs.map(({ status }) => status)).toEqual([1, 0, 0])
    expect(JSON.stringify(outputs)).not.toContain('canary')
  })
})
