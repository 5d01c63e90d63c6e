import { expect, test } from 'vitest'
import { PLATFORM_ROWS } from '../../rules/controller-owned-field/platform-rows.js'
import { packedWrites } from '../../src/live/schemas/operators.js'
import { controllerRow } from '../../src/repository/config/controller-row.js'
import { verdicts } from '../support/findings.js'
import { lintObjects } from '../support/lint.js'
import { SERVER_SIDE_APPLY, object, workload } from '../support/objects.js'
import { application } from '../support/repository.js'

const found = (severity, name, ...fields) => [severity, 'controller-owned-field', name, ...fields].join(' ')
const own = (report) => verdicts(report).filter((line) => line.includes(' controller-owned-field '))
const configured = (config) => ({ files: { '.driftlint.yaml': config } })
const rollout = (strategy) => workload({ kind: 'Rollout', spec: { strategy } })
const service = object('v1', 'Service', 'web', { spec: { selector: { app: 'web' }, ports: [{ port: 80 }] } })
const webhooks = (name, hook, metadata = {}) =>
  object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'hooks', {
    metadata,
    webhooks: [
      { name: 'other.example.com', failurePolicy: 'Ignore' },
      { name, ...hook },
    ],
  })
const HOOKS = 'ValidatingWebhookConfiguration/hooks'

test("every built-in row has the users' form and a source", () => {
  for (const row of [...PLATFORM_ROWS, ...packedWrites()]) expect(controllerRow.parse(row).link).toMatch(/^https:/)
})

const split = [90, 10].map((weight, index) => ({ destination: { host: `web-${index}` }, weight }))
const routes = object('networking.istio.io/v1', 'VirtualService', 'web', {
  spec: { http: [{ route: [{ destination: { host: 'docs' }, weight: 100 }] }, { name: 'primary', route: split }] },
})
const canary = object('flagger.app/v1beta1', 'Canary', 'web', {
  spec: { targetRef: { kind: 'Deployment', name: 'web' } },
})
const referring = (scaleDown) =>
  object('argoproj.io/v1alpha1', 'Rollout', 'web', {
    spec: { workloadRef: { kind: 'Deployment', name: 'web', scaleDown } },
  })
const replicas = (count) => workload({ spec: { replicas: count } })

test.for([
  [
    "Istio's failurePolicy, in its own webhook only",
    [webhooks('rev.validation.istio.io', { failurePolicy: 'Ignore' })],
    [found('error', HOOKS, '/webhooks/1/failurePolicy')],
  ],
  ["Istio's failurePolicy as istiod sets it", [webhooks('validation.istio.io', { failurePolicy: 'Fail' })], []],
  [
    "Knative's rules",
    [webhooks('validation.webhook.serving.knative.dev', { rules: [{ resources: ['routes'] }] })],
    [found('error', HOOKS, '/webhooks/1/rules')],
  ],
  [
    'an exported generation',
    [workload({ metadata: { generation: 7 } })],
    [found('error', 'Deployment/web', '/metadata/generation')],
  ],
  [
    'the weights of a route that a Rollout splits',
    [rollout({ canary: { trafficRouting: { istio: { virtualService: { name: 'web' } } } } }), routes],
    [found('error', 'VirtualService/web', '/spec/http/1/route/0/weight', '/spec/http/1/route/1/weight')],
  ],
  [
    'only the routes that the Rollout names',
    [
      rollout({ canary: { trafficRouting: { istio: { virtualService: { name: 'web', routes: ['b'] } } } } }),
      { ...routes, spec: { http: ['a', 'b'].map((name) => ({ name, route: split })) } },
    ],
    [found('error', 'VirtualService/web', '/spec/http/1/route/0/weight', '/spec/http/1/route/1/weight')],
  ],
  ['weights that no Rollout touches', [rollout({ canary: { maxSurge: 1 } }), routes], []],
  [
    'a Deployment that a Rollout scales down',
    [referring('onsuccess'), replicas(2)],
    [found('error', 'Deployment/web', '/spec/replicas')],
  ],
  ['one that is at zero already', [referring('onsuccess'), replicas(0)], []],
  ['one that the Rollout leaves alone', [referring('never'), replicas(2)], []],
  ["Flagger's target", [canary, replicas(2)], [found('error', 'Deployment/web', '/spec/replicas')]],
  ["Flagger's Service", [canary, workload(), service], [found('error', 'Service/web', '/spec/selector/app')]],
  [
    'an empty Route host',
    [object('route.openshift.io/v1', 'Route', 'web', { spec: { host: '' } })],
    [found('error', 'Route/web', '/spec/host')],
  ],
  [
    'unsorted SCC volumes',
    [object('security.openshift.io/v1', 'SecurityContextConstraints', 'shop', { volumes: ['secret', 'configMap'] })],
    [found('error', 'SecurityContextConstraints/shop', '/volumes')],
  ],
  [
    'sorted SCC volumes',
    [object('security.openshift.io/v1', 'SecurityContextConstraints', 'shop', { volumes: ['configMap', 'secret'] })],
    [],
  ],
  [
    'an empty ConfigMap that OpenShift fills',
    [
      object('v1', 'ConfigMap', 'ca', {
        metadata: { labels: { 'config.openshift.io/inject-trusted-cabundle': 'true' } },
        data: {},
      }),
    ],
    [found('error', 'ConfigMap/ca', '/data')],
  ],
  [
    'an empty list that an operator may drop',
    [object('postgresql.cnpg.io/v1', 'Cluster', 'db', { spec: { instances: 1, postgresql: { pg_hba: [] } } })],
    [found('warning', 'Cluster/db', '/spec/postgresql/pg_hba')],
  ],
])('%s', async ([, objects, expected]) => {
  expect(own(await lintObjects(objects))).toEqual(expected)
})

test("a Rollout's Service drifts only where its selector is replaced whole", async () => {
  const objects = [rollout({ blueGreen: { activeService: 'web' } }), service]
  const field = '/spec/selector/rollouts-pod-template-hash'
  expect(own(await lintObjects(objects))).toEqual([found('note', 'Service/web', field)])
  expect(own(await lintObjects(objects, { spec: SERVER_SIDE_APPLY }))).toEqual([found('error', 'Service/web', field)])
})

test('a platform is taken from the configuration', async () => {
  const namespaceSelector = { matchExpressions: [{ key: 'team', operator: 'Exists' }] }
  const hooks = (metadata) => [webhooks('shop.example.com', { namespaceSelector }, metadata)]
  const aks = configured({ assume: { platform: 'aks' } })
  expect(own(await lintObjects(hooks()))).toEqual([])
  expect(own(await lintObjects(hooks(), aks))).toEqual([
    found('error', HOOKS, '/webhooks/1/namespaceSelector/matchExpressions/1'),
  ])
  expect(own(await lintObjects(hooks({ annotations: { 'admissions.enforcer/disabled': 'true' } }), aks))).toEqual([])
})

const billing = { 'billing/settings.yaml': object('v1', 'ConfigMap', 'settings') }
const onChild = (...fields) => fields.map((field) => found('error', 'Application/billing', field))

test.for([
  [
    'a block that holds only zeros',
    { source: { directory: { recurse: false } } },
    '3.5.1',
    onChild('/spec/source/directory'),
  ],
  [
    'a zero beside a value',
    { source: { directory: { recurse: false, include: '*.yaml' } } },
    '3.5.1',
    onChild('/spec/source/directory/recurse'),
  ],
  [
    'an empty group',
    { ignoreDifferences: [{ group: '', kind: 'ConfigMap', jsonPointers: ['/data/a'] }] },
    '3.5.1',
    onChild('/spec/ignoreDifferences/0/group'),
  ],
  [
    'prune: false before it became a pointer',
    { syncPolicy: { automated: { prune: false } } },
    '3.3.8',
    onChild('/spec/syncPolicy/automated/prune'),
  ],
  ['prune: false after', { syncPolicy: { automated: { prune: false } } }, '3.4.0', []],
  [
    'zeros that mean something',
    { revisionHistoryLimit: 0, syncPolicy: { automated: { prune: null, selfHeal: null } } },
    '3.3.8',
    [],
  ],
])('a child Application with %s', async ([, spec, argoCdVersion, expected]) => {
  const files = { ...billing, '.driftlint.yaml': { assume: { argoCdVersion } } }
  expect(own(await lintObjects([application('billing', spec)], { files }))).toEqual(expected)
})

test.for([
  [
    ['resources-finalizer.argocd.argoproj.io'],
    [found('error', 'Application/billing', '/metadata/finalizers/1', '/metadata/finalizers/2')],
  ],
  [['post-delete-finalizer.argocd.argoproj.io', 'post-delete-finalizer.argocd.argoproj.io/cleanup'], []],
  [undefined, []],
])('a child with a delete hook and the finalizers %j', async ([finalizers, expected]) => {
  const hook = object('v1', 'ConfigMap', 'farewell', { metadata: { annotations: { 'helm.sh/hook': 'post-delete' } } })
  const child = application('billing', {}, finalizers && { finalizers })
  expect(own(await lintObjects([child], { files: { 'billing/hook.yaml': hook } }))).toEqual(expected)
})

const tenant = object('example.com/v1', 'Tenant', 'shop', {
  spec: { tier: 'gold', zones: ['a'], limits: { paused: false, cpu: 2 } },
})
const onTenant = (severity, field) => [found(severity, 'Tenant/shop', field)]

test.for([
  [{ fields: ['/spec/tier', '/spec/absent'] }, onTenant('error', '/spec/tier')],
  [{ fields: ['/spec/tier'], value: 'gold' }, []],
  [{ fields: ['/spec/tier'], name: 'team-*' }, []],
  [{ fields: ['/spec/tier'], assumption: 'the tenant is billed' }, onTenant('warning', '/spec/tier')],
  [{ fields: ['/spec/tier'], when: [{ field: '/spec/zones/*', is: ['b'] }] }, []],
  [{ fields: ['/spec/tier'], action: 'fills' }, []],
  [{ fields: ['/spec/tier'], action: 'removes' }, onTenant('error', '/spec/tier')],
  [{ fields: ['/spec/zones'], action: 'appends', value: 'b' }, onTenant('error', '/spec/zones/1')],
  [{ fields: ['/spec/zones'], action: 'appends', value: 'a' }, []],
  [{ fields: ['/spec/**'], action: 'drops-zero' }, onTenant('error', '/spec/limits/paused')],
])("a user's own row %j", async ([row, expected]) => {
  const controllers = [{ controller: 'the tenant operator', group: 'example.com', kind: 'Tenant', ...row }]
  expect(own(await lintObjects([tenant], configured({ controllers })))).toEqual(expected)
})
