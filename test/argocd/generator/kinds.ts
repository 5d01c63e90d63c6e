// What the generator crosses: kinds, and in each the fields that stand for one way of storing and merging a value.
//
// A field has the `value` that Git may declare and an `other` that something may write. `default` is what the API
// server fills in, `odd` lists other spellings of `value`, `item` can be appended, and `entry` is a key to add.
// `within` declares what must surround it. One that is `required` is never left out, emptied or removed, and one
// that is `shared` holds Argo CD's own marks, so it is only added to. A null in one that `failsOnNull` fails its whole
// Application, and one that `isUnknown` is not in the schema. One that `leavesDefault` behind, which the API server
// refuses without it, is never emptied on admission.

const text = (pointer, value, other, more = {}) => ({ pointer, type: 'text', value, other, zero: '', ...more })
const number = (pointer, value, other, more = {}) => ({ pointer, type: 'number', value, other, zero: 0, ...more })
const flag = (pointer, more = {}) => ({ pointer, type: 'flag', value: true, other: false, zero: false, ...more })
const list = (type, pointer, value, item, more = {}) => ({
  pointer,
  type,
  value,
  other: [item],
  item,
  zero: [],
  ...more,
})
const map = (type, pointer, value, entry, more = {}) => ({
  pointer,
  type,
  value,
  other: entry,
  entry,
  zero: {},
  ...more,
})
const quantity = (pointer, value, odd, other, more = {}) => ({ pointer, type: 'quantity', value, odd, other, ...more })

function below(prefix, fields) {
  return fields.map(({ pointer, within = {}, ...field }) => ({
    ...field,
    pointer: prefix + pointer,
    within: Object.fromEntries(Object.entries(within).map(([at, value]) => [prefix + at, value])),
  }))
}

const variable = (name) => ({ name, value: name.toLowerCase() })
const toleration = (key) => ({ key, operator: 'Equal', value: 'yes' })
const volume = (name) => ({ name, emptyDir: {} })
const sidecar = (name) => ({
  name,
  image: `${name}:1`,
  imagePullPolicy: 'IfNotPresent',
  resources: {},
  terminationMessagePath: '/dev/termination-log',
  terminationMessagePolicy: 'File',
})
const WEB = { name: 'web', image: 'web:1' }

export const METADATA = [
  map('granular map', '/metadata/labels', { tier: 'web', team: 'red' }, { zone: 'a' }, { shared: true }),
  map('granular map', '/metadata/annotations', { note: 'a' }, { seen: 'yes' }, { shared: true }),
  text('/metadata/labels/tier', 'web', 'edge', { failsOnNull: true }),
  text('/metadata/annotations/example.com~1note', 'a', 'b', { failsOnNull: true }),
  list('set', '/metadata/finalizers', ['example.com/b', 'example.com/a'], 'example.com/c'),
]

const CONTAINER = [
  text('/image', 'web:1', 'mirror/web:1', { required: true }),
  text('/imagePullPolicy', 'Always', 'Never', { default: 'IfNotPresent' }),
  text('/workingDir', '/srv', '/tmp'),
  quantity('/resources/limits/cpu', '500m', ['0.5', 0.5, '500000u'], '2'),
  quantity('/resources/requests/memory', '1Gi', ['1024Mi', '1.0Gi'], '2Gi'),
  map('struct', '/resources', { limits: { cpu: '1' } }, { requests: { memory: '1Gi' } }),
  map('granular map', '/resources/limits', { cpu: '1', memory: '4Gi' }, { 'ephemeral-storage': '1Gi' }),
  list('atomic list', '/args', ['--port=80', '--debug'], '--tuned'),
  list('keyed list', '/env', [variable('B'), variable('A')], variable('C')),
  text('/env/1/value', 'a', 'z', { within: { '/env': [variable('B'), { name: 'A' }] } }),
  list('keyed list', '/ports', [{ containerPort: 90 }, { containerPort: 80 }], { containerPort: 70, protocol: 'TCP' }),
  number('/readinessProbe/timeoutSeconds', 5, 9, {
    default: 1,
    within: { '/readinessProbe': { tcpSocket: { port: 80 } } },
  }),
  flag('/securityContext/readOnlyRootFilesystem'),
  list('atomic list', '/securityContext/capabilities/drop', ['NET_RAW', 'CHOWN'], 'KILL'),
]

const POD = [
  map('granular map', '/metadata/annotations', { note: 'a', team: 'red' }, { seen: 'yes' }),
  text('/metadata/annotations/example.com~1hash', 'a', 'b'),
  number('/spec/terminationGracePeriodSeconds', 10, 20, { default: 30 }),
  text('/spec/dnsPolicy', 'Default', 'ClusterFirstWithHostNet', { default: 'ClusterFirst' }),
  text('/spec/priorityClassName', 'low', 'high'),
  flag('/spec/automountServiceAccountToken'),
  flag('/spec/hostIPC'),
  map('atomic map', '/spec/nodeSelector', { disk: 'ssd', pool: 'web' }, { zone: 'a' }),
  text('/spec/nodeSelector/disk', 'ssd', 'hdd', { within: { '/spec/nodeSelector': { pool: 'web' } } }),
  map('struct', '/spec/securityContext', { runAsUser: 1000, fsGroup: 1000 }, { runAsNonRoot: true }),
  list('atomic list', '/spec/tolerations', [toleration('spot'), toleration('gpu')], toleration('edge')),
  text('/spec/tolerations/0/value', 'yes', 'no', {
    within: { '/spec/tolerations': [{ key: 'spot', operator: 'Equal' }] },
  }),
  list('keyed list', '/spec/imagePullSecrets', [{ name: 'b' }, { name: 'a' }], { name: 'c' }),
  list('keyed list', '/spec/volumes', [volume('b'), volume('a')], volume('c')),
  list(
    'keyed list',
    '/spec/initContainers',
    [
      { name: 'b', image: 'b:1' },
      { name: 'a', image: 'a:1' },
    ],
    sidecar('init'),
  ),
  list('keyed list', '/spec/containers', [WEB, { name: 'log', image: 'log:1' }], sidecar('proxy'), { required: true }),
  ...below('/spec/containers/0', CONTAINER),
]

const template = (spec = {}) => ({ metadata: { labels: { app: 'web' } }, spec: { containers: [WEB], ...spec } })
const WORKLOAD = { selector: { matchLabels: { app: 'web' } }, template: template() }
const SELECTS_NO_SYSTEM = { matchExpressions: [{ key: 'system', operator: 'DoesNotExist' }] }
const REPLICAS = number('/spec/replicas', 2, 5, { default: 1 })
const roleRule = (resource) => ({ apiGroups: [''], resources: [resource], verbs: ['list', 'get'] })
const servicePort = (name, port) => ({ name, port })

const backend = (name) => ({ service: { name, port: { number: 80 } } })
const ingressRule = (name) => ({
  host: `${name}.test`,
  http: { paths: [{ path: '/', pathType: 'Prefix', backend: backend(name) }] },
})
const claim = (name) => ({
  metadata: { name },
  spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
})

const STRING = { type: 'string' }
const object = (properties, more = {}) => ({ type: 'object', properties, ...more })
const array = (items, more = {}) => ({ type: 'array', items, ...more })
const ROUTE = object({ name: STRING, host: STRING, weight: { type: 'integer', default: 1 } }, { required: ['name'] })
const ROUTES = [
  { name: 'b', weight: 2 },
  { name: 'a', weight: 3 },
]
const WIDGET_SPEC = object({
  owner: STRING,
  title: STRING,
  size: { type: 'integer' },
  enabled: { type: 'boolean' },
  mode: { ...STRING, default: 'auto' },
  retries: { type: 'integer', default: 3 },
  note: { ...STRING, nullable: true },
  memory: {
    anyOf: [{ type: 'integer' }, STRING],
    pattern: '^[0-9.]+([KMGTPE]i|[numkMGTPE])?$',
    'x-kubernetes-int-or-string': true,
  },
  args: array(STRING),
  zones: array(STRING, { 'x-kubernetes-list-type': 'set' }),
  rules: array(ROUTE),
  routes: array(ROUTE, { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] }),
  options: { type: 'object', additionalProperties: STRING },
  selector: { type: 'object', additionalProperties: STRING, 'x-kubernetes-map-type': 'atomic' },
  backend: object({ host: STRING, path: STRING, port: { type: 'integer', default: 80 } }),
  target: object(
    { host: STRING, path: STRING, port: { type: 'integer', default: 80 } },
    { 'x-kubernetes-map-type': 'atomic' },
  ),
  hosts: array(STRING, { nullable: true }),
  limits: { type: 'object', additionalProperties: STRING, nullable: true },
  port: { 'x-kubernetes-int-or-string': true },
  policy: object(
    { name: STRING, retry: object({ limit: { type: 'integer', default: 2 } }, { default: {} }) },
    { default: {} },
  ),
  extras: object({ level: { type: 'integer', default: 1 } }, { 'x-kubernetes-preserve-unknown-fields': true }),
  raw: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
})

export const WIDGET_DEFINITION = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'widgets.shop.example.com' },
  spec: {
    group: 'shop.example.com',
    names: { kind: 'Widget', listKind: 'WidgetList', plural: 'widgets', singular: 'widget' },
    scope: 'Namespaced',
    versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: object({ spec: WIDGET_SPEC }) } }],
  },
}

const inRoutes = (type, pointer) => [
  list(type, pointer, ROUTES, { name: 'c', weight: 4 }),
  text(`${pointer}/1/host`, 'a.test', 'b.test', { within: { [pointer]: ROUTES } }),
  number(`${pointer}/1/weight`, 3, 7, { default: 1, within: { [pointer]: [ROUTES[0], { name: 'a' }] } }),
]
const inBackend = (type, pointer) => [
  map(type, pointer, { host: 'a.test', port: 81 }, { path: '/' }),
  number(`${pointer}/port`, 81, 82, { default: 80, within: { [pointer]: { host: 'a.test' } } }),
]

/** `weight` is how often each is drawn. */
export const KINDS = [
  {
    weight: 7,
    resource: 'deployments',
    base: { apiVersion: 'apps/v1', kind: 'Deployment', spec: WORKLOAD },
    fields: [
      REPLICAS,
      number('/spec/minReadySeconds', 5, 9),
      number('/spec/revisionHistoryLimit', 3, 5, { default: 10 }),
      flag('/spec/paused'),
      text('/spec/strategy/rollingUpdate/maxSurge', '50%', 2, { default: '25%', zero: 0 }),
      ...below('/spec/template', POD),
    ],
  },
  {
    weight: 1,
    resource: 'statefulsets',
    base: { apiVersion: 'apps/v1', kind: 'StatefulSet', spec: { serviceName: 'web', ...WORKLOAD } },
    fields: [REPLICAS, ...below('/spec/template', POD)],
  },
  {
    weight: 1,
    resource: 'daemonsets',
    base: { apiVersion: 'apps/v1', kind: 'DaemonSet', spec: WORKLOAD },
    fields: below('/spec/template', POD),
  },
  {
    weight: 1,
    resource: 'cronjobs',
    base: {
      apiVersion: 'batch/v1',
      kind: 'CronJob',
      spec: { schedule: '0 3 * * *', jobTemplate: { spec: { template: template({ restartPolicy: 'Never' }) } } },
    },
    fields: [
      flag('/spec/suspend', { default: false }),
      text('/spec/concurrencyPolicy', 'Forbid', 'Replace', { default: 'Allow' }),
      ...below('/spec/jobTemplate/spec/template/spec/containers/0', CONTAINER),
    ],
  },
  {
    weight: 2,
    resource: 'services',
    base: { apiVersion: 'v1', kind: 'Service', spec: { ports: [servicePort('http', 80)] } },
    fields: [
      list(
        'keyed list',
        '/spec/ports',
        [servicePort('b', 90), servicePort('a', 80)],
        { ...servicePort('c', 70), protocol: 'TCP', targetPort: 70 },
        { required: true },
      ),
      number('/spec/ports/0/targetPort', 8080, 'proxy', { default: 80 }),
      text('/spec/ports/0/appProtocol', 'http', 'grpc'),
      text('/spec/internalTrafficPolicy', 'Local', 'Cluster', { default: 'Cluster' }),
      flag('/spec/publishNotReadyAddresses'),
      map('atomic map', '/spec/selector', { app: 'web', tier: 'web' }, { hash: 'abc' }),
      text('/spec/selector/app', 'web', 'web-primary', { within: { '/spec/selector': { tier: 'web' } } }),
      list('atomic list', '/spec/externalIPs', ['192.0.2.2', '192.0.2.1'], '192.0.2.3', { leavesDefault: true }),
    ],
  },
  {
    weight: 1,
    resource: 'configmaps',
    base: { apiVersion: 'v1', kind: 'ConfigMap' },
    fields: [map('granular map', '/data', { a: '1', b: '2' }, { c: '3' }), text('/data/mode', 'slow', 'fast')],
  },
  {
    weight: 1,
    resource: 'secrets',
    base: { apiVersion: 'v1', kind: 'Secret' },
    fields: [
      map('granular map', '/data', { a: 'MQ==', b: 'Mg==' }, { c: 'Mw==' }),
      text('/data/token', 'MQ==', 'Mg=='),
    ],
  },
  {
    weight: 1,
    resource: 'serviceaccounts',
    base: { apiVersion: 'v1', kind: 'ServiceAccount' },
    fields: [
      list('atomic list', '/imagePullSecrets', [{ name: 'b' }, { name: 'a' }], { name: 'c' }),
      list('keyed list', '/secrets', [{ name: 'b' }, { name: 'a' }], { name: 'c' }),
      flag('/automountServiceAccountToken'),
    ],
  },
  {
    weight: 1,
    resource: 'roles',
    base: { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'Role', rules: [roleRule('pods')] },
    fields: [
      list('atomic list', '/rules', [roleRule('pods'), roleRule('events')], roleRule('services')),
      list('atomic list', '/rules/0/verbs', ['list', 'get'], 'watch', { required: true }),
      list('atomic list', '/rules/0/resourceNames', ['b', 'a'], 'c'),
    ],
  },
  {
    weight: 1,
    resource: 'limitranges',
    base: { apiVersion: 'v1', kind: 'LimitRange', spec: { limits: [{ type: 'Pod', min: { cpu: '1m' } }] } },
    fields: [quantity('/spec/limits/0/max/memory', '1Gi', ['1024Mi'], '2Gi')],
  },
  {
    weight: 1,
    resource: 'validatingwebhookconfigurations',
    base: {
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind: 'ValidatingWebhookConfiguration',
      webhooks: [
        {
          name: 'check.example.com',
          admissionReviewVersions: ['v1'],
          sideEffects: 'None',
          clientConfig: { service: { name: 'web', namespace: 'shop' } },
        },
      ],
    },
    fields: below('/webhooks/0', [
      number('/timeoutSeconds', 5, 20, { default: 10 }),
      text('/clientConfig/caBundle', 'MQ==', 'Mg=='),
      map('atomic map', '/namespaceSelector', { matchLabels: { checked: 'yes' } }, SELECTS_NO_SYSTEM),
    ]),
  },
  {
    weight: 1,
    resource: 'statefulsets',
    base: {
      apiVersion: 'apps/v1',
      kind: 'StatefulSet',
      spec: { serviceName: 'web', ...WORKLOAD, volumeClaimTemplates: [claim('data')] },
    },
    fields: [
      REPLICAS,
      number('/spec/updateStrategy/rollingUpdate/partition', 1, 2, {
        within: { '/spec/updateStrategy': { type: 'RollingUpdate' } },
      }),
      text('/spec/persistentVolumeClaimRetentionPolicy/whenScaled', 'Delete', 'Retain', { default: 'Retain' }),
    ],
  },
  {
    weight: 1,
    resource: 'ingresses',
    base: { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', spec: { defaultBackend: backend('web') } },
    fields: [
      list('atomic list', '/spec/rules', [ingressRule('b'), ingressRule('a')], ingressRule('c')),
      text('/spec/rules/0/host', 'b.test', 'c.test', { within: { '/spec/rules': [{ http: ingressRule('b').http }] } }),
      list('atomic list', '/spec/tls', [{ secretName: 'b' }, { secretName: 'a' }], { secretName: 'c' }),
      text('/spec/ingressClassName', 'inner', 'outer'),
    ],
  },
  {
    weight: 1,
    resource: 'networkpolicies',
    base: { apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy', spec: { podSelector: {} } },
    fields: [
      list('atomic list', '/spec/ingress', [{ ports: [{ port: 90 }] }, {}], { ports: [{ port: 70, protocol: 'TCP' }] }),
      map('atomic map', '/spec/podSelector', { matchLabels: { app: 'web' } }, SELECTS_NO_SYSTEM),
    ],
  },
  {
    weight: 1,
    resource: 'poddisruptionbudgets',
    base: { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', spec: { selector: WORKLOAD.selector } },
    fields: [
      number('/spec/minAvailable', 1, '50%'),
      map('atomic map', '/spec/selector', WORKLOAD.selector, SELECTS_NO_SYSTEM),
      text('/spec/selector/matchLabels/app', 'web', 'web-primary'),
    ],
  },
  {
    weight: 1,
    resource: 'rolebindings',
    base: {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'RoleBinding',
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'reader' },
    },
    fields: [
      list(
        'atomic list',
        '/subjects',
        [
          { kind: 'User', name: 'b' },
          { kind: 'ServiceAccount', name: 'a' },
        ],
        { kind: 'ServiceAccount', name: 'c' },
      ),
    ],
  },
  {
    weight: 13,
    resource: 'widgets',
    base: { apiVersion: 'shop.example.com/v1', kind: 'Widget', spec: { owner: 'shop' } },
    fields: below('/spec', [
      text('/title', 'a', 'b'),
      number('/size', 2, 5),
      flag('/enabled'),
      text('/mode', 'manual', 'tuned', { default: 'auto' }),
      number('/retries', 1, 5, { default: 3 }),
      text('/note', 'a', 'b'),
      quantity('/memory', '1Gi', ['1024Mi', 1073741824], '2Gi'),
      list('atomic list', '/args', ['b', 'a'], 'c'),
      list('set', '/zones', ['b', 'a'], 'c'),
      ...inRoutes('atomic list', '/rules'),
      ...inRoutes('keyed list', '/routes'),
      map('granular map', '/options', { a: '1', b: '2' }, { c: '3' }),
      text('/options/a', '1', '2'),
      map('atomic map', '/selector', { a: '1', b: '2' }, { c: '3' }),
      text('/selector/a', '1', '2', { within: { '/selector': { b: '2' } } }),
      ...inBackend('struct', '/backend'),
      ...inBackend('atomic map', '/target'),
      list('nullable list', '/hosts', ['b', 'a'], 'c'),
      map('nullable map', '/limits', { a: '1', b: '2' }, { c: '3' }),
      number('/port', 80, '80'),
      map('struct', '/policy', { name: 'a' }, { retry: { limit: 5 } }, { default: { retry: { limit: 2 } } }),
      number('/policy/retry/limit', 4, 5, { default: 2 }),
      map('open map', '/extras', { free: 'a', level: 2 }, { more: { deep: true } }),
      text('/extras/free', 'a', 'b'),
      text('/unknown', 'a', 'b', { isUnknown: true }),
      text('/routes/0/unknown', 'a', 'b', { isUnknown: true, within: { '/routes': ROUTES } }),
      text('/rules/0/unknown', 'a', 'b', { isUnknown: true, within: { '/rules': ROUTES } }),
      map('open map', '/raw', { a: 1, b: { c: 2 } }, { d: [3] }),
      list('atomic list', '/raw/items', ['b', 'a'], 'c'),
    ]),
  },
]
