// Each way in which a finding rests on another Application than its own, or on a file that no render reads.
import { expect, test } from 'vitest'
import { printYaml } from '../../src/yaml/print.js'
import { cart, cartDefinition } from '../support/definitions.js'
import { lintFolder, withCache } from '../support/lint.js'
import { argocdCm, autoscaler, configMap, container, deployment, object, workload } from '../support/objects.js'
import { ORIGIN, application, commit, createRepository, git, write } from '../support/repository.js'

const textOf = (content) => (typeof content === 'string' ? content : [content].flat().map(printYaml).join('---\n'))

const overlay = (name, objects, spec, kustomization) => ({
  [`argocd/${name}.yaml`]: application(name, spec),
  [`${name}/kustomization.yaml`]: { resources: ['all.yaml'], ...kustomization },
  [`${name}/all.yaml`]: objects,
})
const chartIn = (folder, template) => ({
  [`${folder}/Chart.yaml`]: { apiVersion: 'v2', name: folder.split('/').at(-1), version: '1.0.0' },
  [`${folder}/values.yaml`]: { enabled: false },
  [`${folder}/templates/all.yaml`]: template,
})
const chart = (name, template, spec, metadata) => ({
  [`argocd/${name}.yaml`]: application(name, spec, metadata),
  ...chartIn(name, template),
})
const inNamespace = (namespace) => ({ destination: { namespace } })
const placed = (manifest, namespace) => ({ ...manifest, metadata: { ...manifest.metadata, namespace } })

const root = { 'root.yaml': application('root', { source: { path: 'argocd' }, ...inNamespace('argocd') }) }
const sized = deployment('web', { replicas: 2 })
const cartsWith = (field) => cartDefinition({ [field]: { type: 'integer' } })
const definitions = overlay('definitions', cartsWith('size'))
const behindApi = (condition, manifest) =>
  `{{- if and ${condition} (.Capabilities.APIVersions.Has "shop.example.com/v1") }}\n---\n${textOf(manifest)}{{- end }}\n`
const deleteHook = {
  ...configMap('farewell'),
  metadata: { name: 'farewell', annotations: { 'helm.sh/hook': 'post-delete' } },
}
const mistyped = textOf(application('shop', { syncPolicy: { syncOptions: ['ServerSideAply=true'] } }))
const services = (annotations) => ({
  ...object('argoproj.io/v1alpha1', 'ApplicationSet', 'services', {
    spec: {
      generators: [{ git: { repoURL: ORIGIN, revision: 'HEAD', directories: [{ path: 'services/*' }] } }],
      template: {
        metadata: { name: '{{path.basename}}' },
        spec: application('{{path.basename}}', { source: { path: '{{path}}' } }).spec,
      },
    },
  }),
  metadata: { name: 'services', namespace: 'argocd', annotations },
})
const MISTYPED_WAVE = { 'argocd.argoproj.io/sync-waves': '1' }
const twoServices = { ...chartIn('services/mail', configMap()), ...chartIn('services/post', configMap()) }
const strimzi = (env) =>
  workload({
    name: 'strimzi-cluster-operator',
    containers: [container({ image: 'registry.example.com/mirror/strimzi-operator:0.45.0', env })],
  })
const ignoresWebIn = (namespace) => ({
  ignoreDifferences: [{ group: 'apps', kind: 'Deployment', name: 'web', namespace, jsonPointers: ['/spec/replicas'] }],
})
const policy = (kind, namespace) =>
  placed(
    object('kyverno.io/v1', kind, 'team', {
      spec: {
        rules: [
          {
            name: 'team',
            match: { any: [{ resources: { kinds: ['Deployment'] } }] },
            context: [{ name: 'teams', configMap: { name: 'teams', namespace: 'teams' } }],
            mutate: { patchStrategicMerge: { metadata: { labels: { team: '{{ teams.data.team }}' } } } },
          },
        ],
      },
    }),
    namespace,
  )

const reloading = (name) =>
  workload({
    name,
    metadata: { annotations: { 'reloader.stakater.com/auto': 'true' } },
    containers: [container({ envFrom: [{ configMapRef: { name: 'settings' } }] })],
  })
const reloader = workload({ name: 'reloader', containers: [container({ image: 'ghcr.io/stakater/reloader:v1.4.0' })] })
const reader = (verb) =>
  object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'reader', {
    rules: [{ apiGroups: [''], resources: ['pods'], verbs: [verb] }],
  })
const nameless = (annotations) => ({ ...configMap(), metadata: { generateName: 'once-', annotations } })

const STAGED = { staged: true }
const named = (name) => ({ applications: [name] })

/** The files, the staged edit, the narrowings, and the rule and target of a finding that each must give. */
const CASES = {
  "a child's delete hook": [
    { ...root, ...chart('shop', configMap(), {}, { finalizers: ['resources-finalizer.argocd.argoproj.io'] }) },
    { 'shop/templates/all.yaml': [configMap(), deleteHook] },
    [STAGED, named('root')],
    'controller-owned-field default/argocd/root',
  ],
  'an object that only a served API brings out': [
    {
      ...definitions,
      ...overlay('shop', sized),
      ...chart('scaler', textOf(configMap()) + behindApi('.Values.enabled', autoscaler()), inNamespace('shop')),
    },
    { 'scaler/values.yaml': { enabled: true } },
    [STAGED, named('shop')],
    'hpa-replicas default/argocd/shop',
  ],
  'an Application that only a served API brings out': [
    {
      ...definitions,
      ...overlay('shop', sized),
      ...chartIn('apps', textOf(application('definitions')) + behindApi('true', application('shop'))),
      'argocd/shop.yaml': '',
      'argocd/definitions.yaml': '',
      'argocd/apps.yaml': application('apps'),
    },
    { 'shop/all.yaml': [sized, autoscaler()] },
    [STAGED, named('shop')],
    'hpa-replicas default/argocd/shop',
  ],
  "a comment that no longer covers an Application's line": [
    {
      ...overlay('shop', configMap()),
      'argocd/shop.yaml': mistyped.replace('=true', '=true # driftlint-ignore option-ineffective'),
    },
    { 'argocd/shop.yaml': mistyped },
    [STAGED],
    'option-ineffective default/argocd/shop',
  ],
  'an ApplicationSet itself': [
    { ...twoServices, 'argocd/services.yaml': services({}) },
    { 'argocd/services.yaml': services(MISTYPED_WAVE) },
    [STAGED],
    'option-ineffective default/argocd/mail',
  ],
  'an ApplicationSet whose first Application goes': [
    { ...twoServices, 'argocd/services.yaml': services(MISTYPED_WAVE) },
    Object.fromEntries(Object.keys(chartIn('services/mail')).map((file) => [file, null])),
    [STAGED],
    'option-ineffective default/argocd/post',
  ],
  'the namespace that a companion folder implies': [
    {
      ...chartIn('other', configMap()),
      'k8s/web/all.yaml': sized,
      'k8s/scaling/all.yaml': placed(configMap(), 'shop'),
    },
    { 'k8s/scaling/all.yaml': placed(autoscaler(), 'shop') },
    [STAGED],
    'hpa-replicas k8s/web',
  ],
  "a setting of an operator's Deployment, whose image is a mirror's": [
    {
      'argocd/settings.yaml': argocdCm({
        'application.resourceTrackingMethod': 'label',
        'application.instanceLabelKey': 'argocd.argoproj.io/instance',
      }),
      ...overlay('first', configMap()),
      ...overlay('operator', strimzi([{ name: 'STRIMZI_LABELS_EXCLUSION_PATTERN', value: 'argocd.*' }])),
      ...overlay(
        'kafka',
        object('kafka.strimzi.io/v1beta2', 'Kafka', 'events', {
          spec: { kafka: { listeners: [], storage: { type: 'persistent-claim', size: '1Gi' } } },
        }),
      ),
    },
    { 'operator/all.yaml': strimzi([]) },
    [STAGED],
    'tracking-label-copied default/argocd/kafka',
  ],
  'the last other need for a shared ignore rule': [
    { ...overlay('shop', deployment('webapp'), ignoresWebIn('shop')), ...overlay('mail', sized, ignoresWebIn('mail')) },
    { 'mail/all.yaml': deployment('post') },
    [STAGED],
    'ignore-ineffective default/argocd/shop',
  ],
  'a chart that Kustomize inflates into the default namespace': [
    {
      'argocd/settings.yaml': argocdCm({ 'kustomize.buildOptions': '--enable-helm' }),
      ...overlay('first', configMap()),
      ...overlay('shop', sized, inNamespace('default')),
      ...overlay('scaler', configMap(), {}, { helmCharts: [{ name: 'scale', releaseName: 'scale' }] }),
      ...chartIn(
        'scaler/charts/scale',
        textOf(placed(autoscaler(), 'HERE')).replace('HERE', '{{ .Release.Namespace }}'),
      ),
    },
    {},
    [named('shop')],
    'hpa-replicas default/argocd/shop',
  ],
  'a patch that moves a neighbour, on a line with a comment': [
    {
      ...overlay('shop', sized),
      ...overlay('scaler', autoscaler(), {}, { patches: [{ path: 'move.yaml', target: { name: 'web' } }] }),
      'scaler/move.yaml': '- op: add\n  path: /metadata/namespace # beside the Deployment\n  value: shop\n',
    },
    {},
    [named('shop')],
    'hpa-replicas default/argocd/shop',
  ],
  "a cluster's policy in the named path": [
    { ...overlay('shop', sized), ...overlay('policies', policy('ClusterPolicy')) },
    {},
    [{ paths: ['policies'] }],
    'webhook-mutation default/argocd/shop',
  ],
  "a namespace's policy in the named path": [
    { ...overlay('shop', sized), ...overlay('policies', policy('Policy', 'shop')) },
    {},
    [{ paths: ['policies'] }],
    'webhook-mutation default/argocd/shop',
  ],
  'a CRD that nothing deploys': [
    {
      ...overlay('shop', cart({ size: 1 })),
      'crds/all.yaml': cartsWith('size'),
    },
    { 'crds/all.yaml': cartsWith('count') },
    [STAGED],
    'unknown-field default/argocd/shop',
  ],
  "a patch of Argo CD's settings in the named path": [
    {
      ...overlay('first', configMap()),
      ...overlay('shop', [sized, autoscaler()]),
      ...overlay('setup', argocdCm({ 'admin.enabled': 'true' }), {}, { patches: [{ path: 'ignore.yaml' }] }),
      'setup/ignore.yaml': argocdCm({
        'resource.customizations.ignoreResourceUpdates.apps_Deployment': 'jsonPointers: [/spec/replicas]',
      }),
    },
    {},
    [{ paths: ['setup/ignore.yaml'] }],
    'ignore-ineffective default/argocd/first',
  ],
  'Reloader in a remote base': [
    {
      ...overlay('shop', reloading('web')),
      ...overlay(
        'tools',
        [],
        {},
        { resources: ['https://github.com/stakater/Reloader.git//deployments/kubernetes?ref=v1.4.0'] },
      ),
    },
    {},
    [named('tools')],
    'reloader-strategy default/argocd/tools',
  ],
  'a rival that becomes able to sync': [
    { ...overlay('shop', reader('get')), ...chart('mail', [reader('list'), nameless({})]) },
    { 'mail/templates/all.yaml': [reader('list'), nameless({ 'argocd.argoproj.io/hook': 'Sync' })] },
    [STAGED],
    'shared-resource default/argocd/shop',
  ],
  'a shared finding that moves from under a comment': [
    {
      ...overlay('api', deployment('api'), inNamespace('shop')),
      ...overlay(
        'billing',
        textOf(reloading('billing')).replace(/auto: .*/, '$& # driftlint-ignore reloader-strategy'),
      ),
      ...overlay('shop', reloading('web')),
    },
    { 'api/all.yaml': reloading('api') },
    [STAGED],
    'reloader-strategy default/argocd/api',
  ],
  'a policy that moves out of a suppressed path': [
    {
      ...overlay('shop', sized),
      ...overlay('policies', policy('ClusterPolicy')),
      '.driftlint.yaml': {
        version: 1,
        suppress: [{ rule: 'webhook-mutation', path: 'policies/all.yaml', reason: 'known' }],
      },
    },
    {
      'policies/all.yaml': null,
      'policies/team.yaml': policy('ClusterPolicy'),
      'policies/kustomization.yaml': { resources: ['team.yaml'] },
    },
    [STAGED],
    'webhook-mutation default/argocd/shop',
  ],
  "a configured controller's flag": [
    {
      ...overlay('shop', sized),
      ...overlay('sizer', workload({ name: 'sizer', containers: [container({ image: 'example.com/sizer:1' })] })),
      '.driftlint.yaml': {
        version: 1,
        controllers: [
          {
            controller: 'the sizer',
            group: 'apps',
            kind: 'Deployment',
            flagsOf: '*sizer*',
            fields: ['/spec/replicas'],
          },
        ],
      },
    },
    {},
    [named('shop')],
    'controller-owned-field default/argocd/shop',
  ],
}

test.for(Object.entries(CASES))('a narrowed run sees %s', async ([, [files, edit, narrowings, expected]]) => {
  const repository = createRepository(files)
  write(repository, edit)
  git(repository, 'add', '-A')
  for (const narrowing of narrowings) {
    const cached = withCache()
    const outcomeOf = async (options) => {
      const { findings, comparison } = await lintFolder(repository, { ...cached, ...narrowing, ...options })
      return [findings, comparison?.fixed ?? []].map((each) => each.map(({ rule, targetId }) => `${rule} ${targetId}`))
    }
    const [cold, full, warm] = [await outcomeOf(), await outcomeOf({ needsWhole: true }), await outcomeOf()]
    expect(full[0]).toContain(expected)
    expect([cold, warm]).toEqual([full, full])
  }
})

test('a narrowed run calls no entry of the baseline stale whose finding rests on targets that it left out', async () => {
  const repository = createRepository({
    ...overlay('tools', reloader),
    ...overlay('dns', configMap(), inNamespace('tools')),
    ...overlay('shop', reloading('web')),
    '.driftlint.yaml': { version: 1, baseline: 'baseline.json' },
  })
  const lint = (options) => lintFolder(repository, { ...withCache(), ...options })
  expect((await lint({ updateBaseline: true })).baseline.matched).toBe(1)
  commit(repository)
  write(repository, { 'dns/all.yaml': configMap('other') })
  expect((await lint({ since: 'HEAD' })).baseline.stale).toEqual([])
})
