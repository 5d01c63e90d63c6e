import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseFlags, valueOfFlag } from '../../rules/reloader-strategy/options.js'
import { verdicts } from '../support/findings.js'
import { lintFiles, lintObjects, outline } from '../support/lint.js'
import { SERVER_SIDE_APPLY, object, workload } from '../support/objects.js'
import { application } from '../support/repository.js'

const AUTO = { 'reloader.stakater.com/auto': 'true' }
const ENV = '/spec/template/spec/containers/0/env'
const WARNING = 'warning reloader-strategy'
const DRIFT = [`error reloader-strategy Deployment/web ${ENV}`, WARNING]
const MODE = [{ name: 'MODE', value: 'prod' }]

/** By default it drifts on a reload, so an error shows that Reloader reaches it. */
const web = ({ annotations = AUTO, env = null, ...rest } = {}) =>
  workload({ metadata: { annotations }, container: { env, envFrom: [{ secretRef: { name: 'db' } }] }, ...rest })

const chart = (reloader, helm = { valuesObject: { reloader } }) =>
  application('reloader', {
    source: { repoURL: 'https://charts.example.com', chart: 'reloader', targetRevision: '2.2.5', path: null, helm },
  })
const lintWithChart = (values, objects, options = {}) =>
  lintObjects(objects, { ...options, files: { 'argocd/reloader.yaml': chart(values), ...options.files } })
const reloader = (args) =>
  workload({ name: 'reloader', container: { image: 'ghcr.io/stakater/reloader:v1.4.21', ...(args && { args }) } })

test('one warning lists the workloads of an installation, at its line', async () => {
  const report = await lintWithChart({ reloadStrategy: 'default' }, [
    web({ env: MODE }),
    web({ env: MODE, kind: 'DaemonSet', name: 'agent' }),
  ])
  expect(outline(report)).toEqual([`${WARNING} argocd/reloader.yaml:15`])
  expect(report.findings[0].message).toContain('to Deployment web and DaemonSet agent')
  expect(report.findings[0].assumptions).toEqual([])
})

test.for([
  ['an empty env list', {}, [web({ env: [] })], DRIFT],
  ['the annotation on the pod template', {}, [web({ annotations: { a: 'b' }, podAnnotations: AUTO })], DRIFT],
  [
    'the workload overruling its pod template',
    {},
    [web({ annotations: { 'reloader.stakater.com/auto': 'false' }, podAnnotations: AUTO })],
    [],
  ],
  [
    'auto for ConfigMaps, with only a Secret in use',
    {},
    [web({ annotations: { 'configmap.reloader.stakater.com/auto': 'T' } })],
    [WARNING],
  ],
  [
    'a named object that is not in use',
    {},
    [web({ annotations: { 'configmap.reloader.stakater.com/reload': 'x, y' } })],
    DRIFT,
  ],
  [
    'an excluded Secret',
    {},
    [web({ annotations: { ...AUTO, 'secrets.exclude.reloader.stakater.com/reload': 'db' } })],
    [WARNING],
  ],
  ['an immutable Secret', {}, [web(), object('v1', 'Secret', 'db', { immutable: true })], [WARNING]],
  [
    'search with no match',
    {},
    [web({ annotations: { 'reloader.stakater.com/search': 'true' } }), object('v1', 'Secret', 'db')],
    [WARNING],
  ],
  ['auto-reload-all', { autoReloadAll: true }, [web({ annotations: { a: 'b' } })], DRIFT],
  ['auto-reload-all with nothing to reload for', { autoReloadAll: true }, [workload()], []],
  [
    'a renamed annotation',
    { custom_annotations: { auto: 'example.com/reload' } },
    [web({ annotations: { 'example.com/reload': 'true' } })],
    DRIFT,
  ],
  ['the default annotation once it is renamed', { custom_annotations: { auto: 'example.com/reload' } }, [web()], []],
  ['only its own namespace', { watchGlobally: false }, [web()], []],
  ['an ignored namespace', { ignoreNamespaces: 'kube-system,shop' }, [web()], []],
  [
    'a selected namespace',
    { namespaceSelector: 'reload=on' },
    [web(), object('v1', 'Namespace', 'shop', { metadata: { labels: { reload: 'on' } } })],
    DRIFT,
  ],
  ['a namespace with other labels', { namespaceSelector: 'reload=on' }, [web(), object('v1', 'Namespace', 'shop')], []],
  [
    'a namespace with unknown labels',
    { namespaceSelector: 'reload=on' },
    [web()],
    [WARNING, `${WARNING} Deployment/web ${ENV}`],
  ],
  ['ignored Secrets', { ignoreSecrets: true }, [web()], [WARNING]],
  ['a Rollout that Reloader does not handle', {}, [web({ kind: 'Rollout', env: MODE })], []],
  [
    'a Rollout with no env',
    { isArgoRollouts: true },
    [web({ kind: 'Rollout', container: { envFrom: [{ secretRef: { name: 'db' } }] } })],
    [WARNING],
  ],
  [
    'a declared variable',
    {},
    [web({ env: [{ name: 'STAKATER_DB_SECRET', value: 'abc' }] })],
    [`error reloader-strategy Deployment/web ${ENV}/0/value`, WARNING],
  ],
  ['no workload, and no choice of strategy', {}, [workload()], []],
])('%s', async ([, values, objects, expected]) => {
  expect(verdicts(await lintWithChart(values, objects))).toEqual(expected)
})

test('the variable goes to the container that mounts the object', async () => {
  const containers = [
    { name: 'web', image: 'web:1', env: null, envFrom: [{ configMapRef: { name: 'app' } }] },
    { name: 'proxy', image: 'proxy:1', env: null, volumeMounts: [{ name: 'config', mountPath: '/etc/app' }] },
  ]
  const volumes = [{ name: 'config', projected: { sources: [{ configMap: { name: 'app' } }] } }]
  expect(verdicts(await lintWithChart({}, [web({ containers, volumes })]))).toEqual([
    'error reloader-strategy Deployment/web /spec/template/spec/containers/1/env',
    WARNING,
  ])
})

test.for([
  ['1.8.3', 'error'],
  ['1.9.1', 'note'],
  [undefined, 'note'],
])('under server-side apply, a Rollout of release %s gives: %s', async ([release, severity]) => {
  const files = release && { '.driftlint.yaml': { assume: { operators: { 'argo-rollouts': release } } } }
  const report = await lintWithChart({ isArgoRollouts: true }, [web({ kind: 'Rollout', env: MODE })], {
    spec: SERVER_SIDE_APPLY,
    files,
  })
  expect(verdicts(report).toSorted()).toEqual(
    [`${severity} reloader-strategy Rollout/web ${ENV}/1`, WARNING].toSorted(),
  )
})

test.for([
  [undefined, DRIFT],
  [['--reload-strategy=annotations'], ['note reloader-strategy']],
  [['--log-level', 'info', '--reload-strategy', 'annotations'], ['note reloader-strategy']],
  [['--webhook-url=http://hooks.example.com'], []],
  [['--reload-strategy=annotation'], [WARNING]],
])("reads the Deployment's arguments %j", async ([args, expected]) => {
  expect(verdicts(await lintObjects([reloader(args), web()]))).toEqual(expected)
})

test('reads a Helm parameter, and gives the ignore rule in its note', async () => {
  const helm = { parameters: [{ name: 'reloader.reloadStrategy', value: 'annotations' }] }
  const report = await lintObjects([web()], { files: { 'argocd/reloader.yaml': chart(undefined, helm) } })
  expect(verdicts(report)).toEqual(['note reloader-strategy'])
  expect(report.findings[0].fixes[0].snippet).toContain('annotations/reloader.stakater.com~1last-reloaded-from')
})

const REMOTE = 'https://github.com/stakater/Reloader/deployments/kubernetes?ref=v1.4.21'
const FLAG = '--reload-strategy=annotations'
const JSON_PATCH = [{ op: 'add', path: '/spec/template/spec/containers/0/args', value: [FLAG] }]

test.for([
  ['no patch', [], WARNING],
  ['a strategic patch', [{ path: 'args.yaml' }], 'note reloader-strategy'],
  [
    'a JSON patch',
    [{ target: { name: 'reloader-reloader' }, patch: JSON.stringify(JSON_PATCH) }],
    'note reloader-strategy',
  ],
])('a remote base that cannot be had, with %s', async ([, patches, expected]) => {
  const patch = workload({ name: 'reloader-reloader', containers: [{ name: 'reloader-reloader', args: [FLAG] }] })
  const files = {
    'argocd/reloader.yaml': application('reloader'),
    'reloader/kustomization.yaml': { resources: [REMOTE], patches },
    ...(patches[0]?.path && { 'reloader/args.yaml': patch }),
  }
  expect(verdicts(await lintObjects([web({ env: MODE })], { files }))).toEqual([expected])
})

test("reads an umbrella chart's values for a dependency that cannot be had", async () => {
  const dependencies = [{ name: 'reloader', version: '2.2.5', repository: 'https://charts.example.com' }]
  const files = {
    'argocd/reloader.yaml': application('reloader'),
    'reloader/Chart.yaml': { apiVersion: 'v2', name: 'reloader', version: '1.0.0', dependencies },
    'reloader/values.yaml': { reloader: { reloader: { reloadStrategy: 'annotations' } } },
  }
  expect(verdicts(await lintObjects([web()], { files }))).toEqual(['note reloader-strategy'])
})

test('points out a strategy at the wrong level of the values', async () => {
  const helm = { valuesObject: { reloadStrategy: 'annotations' } }
  const report = await lintObjects([web({ env: MODE })], { files: { 'argocd/reloader.yaml': chart(undefined, helm) } })
  expect(verdicts(report)).toEqual([WARNING])
  expect(report.findings[0].related[0].message).toBe('the chart reads reloader.reloadStrategy, not this key')
})

test('assumes the default where Reloader is not in the repository, until the configuration says', async () => {
  const assumed = await lintObjects([web()])
  expect(verdicts(assumed)).toEqual([WARNING, `${WARNING} Deployment/web ${ENV}`])
  expect(assumed.findings[0].assumptions[0]).toContain('default strategy')
  const files = { '.driftlint.yaml': { assume: { reloaderStrategy: 'env-vars' } } }
  expect(verdicts(await lintObjects([web()], { files }))).toEqual(DRIFT)
})

test('a loose values file warns by itself, and once for all loose workloads', async () => {
  const values = { 'values.yaml': { reloader: { reloadStrategy: 'env-vars' } } }
  expect(outline(await lintFiles(values))).toEqual([`${WARNING} values.yaml:2`])
  const report = await lintFiles({
    ...values,
    'a/web.yaml': web({ env: MODE }),
    'b/api.yaml': web({ env: MODE, name: 'api' }),
  })
  expect(outline(report)).toEqual([`${WARNING} values.yaml:2`])
  expect(report.findings[0].message).toContain('Deployment web and Deployment api')
})

test('a flag reads the same in both spellings, and the last one stands', () => {
  const word = fc.stringMatching(/^[a-z][a-z=/.-]{0,8}$/)
  const flag = fc.tuple(fc.constantFrom('one', 'two', 'three'), word, fc.boolean())
  const property = fc.property(fc.array(flag), (flags) => {
    const parsed = parseFlags(
      flags.flatMap(([name, value, inline]) => (inline ? [`--${name}=${value}`] : [`--${name}`, value])),
    )
    for (const [name] of flags) expect(valueOfFlag(parsed, name)).toBe(flags.findLast(([other]) => other === name)[1])
  })
  fc.assert(property, { seed: 1 })
})
