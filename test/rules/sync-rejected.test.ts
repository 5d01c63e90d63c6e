import { expect, test } from 'vitest'
import { placeholder } from '../../src/model/placeholder.js'
import { TEXT, cart, cartDefinition } from '../support/definitions.js'
import { brief, findingsOf } from '../support/findings.js'
import { lintFiles, lintObjects } from '../support/lint.js'
import { SERVER_SIDE_APPLY, claim, container, externalSecret, object, service, workload } from '../support/objects.js'
import { application } from '../support/repository.js'

const ENV = '/spec/template/spec/containers/0/env'
const withEnv = (...env) => workload({ containers: [container({ env })] })
const configMap = (text, annotations = undefined) =>
  object('v1', 'ConfigMap', 'web', { metadata: annotations && { annotations }, data: { text } })
const rejections = async (objects, options) =>
  (await findingsOf(objects, options))
    .filter((line) => line.includes('sync-rejected'))
    .map((line) => line.replace(' sync-rejected', ''))
const assume = (settings) => ({ files: { '.driftlint.yaml': { assume: settings } } })

test.each([
  ['just fits', configMap('a'.repeat(261_000)), {}, false],
  ['does not fit', configMap('a'.repeat(262_200)), {}, true],
  ['does not fit once Go has escaped it', configMap('<abcd'.repeat(30_000)), {}, true],
  ['is applied server-side', configMap('a'.repeat(262_200)), SERVER_SIDE_APPLY, false],
  ['is replaced', configMap('a'.repeat(262_200), { 'argocd.argoproj.io/sync-options': 'Replace=true' }), {}, false],
  ['is over the limit of any ConfigMap', configMap('a'.repeat(1_050_000)), SERVER_SIDE_APPLY, true],
])('an object that %s', async (_, given, spec, isRejected) => {
  expect(await findingsOf([given], { spec })).toEqual(isRejected ? ['error sync-rejected ConfigMap'] : [])
})

test('a repeated key fails wherever server-side apply or its diff meets it', async () => {
  const given = withEnv({ name: 'MODE', value: 'a' }, { name: 'MODE', value: 'b' })
  const found = (severity) => [`${severity} sync-rejected Deployment ${ENV}/1`]
  const diffsOnServer = application(
    'shop',
    {},
    { annotations: { 'argocd.argoproj.io/compare-options': 'ServerSideDiff=true' } },
  )
  expect(await findingsOf([given])).toEqual(found('note'))
  expect(await findingsOf([given], { spec: SERVER_SIDE_APPLY })).toEqual(found('error'))
  expect(await findingsOf([given], { files: { 'argocd/shop.yaml': diffsOnServer } })).toEqual(found('error'))
  const loose = await lintFiles({ 'shop/web.yaml': given })
  expect(brief(loose)).toEqual(found('warning'))
  expect(loose.findings[0].message).toContain('server-side-apply and server-side-diff')
})

test('a null is rejected unless the schema allows it or has a default', async () => {
  const definition = cartDefinition({ a: TEXT, b: { ...TEXT, nullable: true }, c: { ...TEXT, default: 'c' } })
  const hook = cart({ a: null, b: null, c: null }, { annotations: { 'argocd.argoproj.io/hook': 'PreSync' } })
  expect(await findingsOf([definition, hook], { spec: SERVER_SIDE_APPLY })).toEqual([
    'error sync-rejected Cart /spec/a',
  ])
})

test('a value of the wrong type is rejected, unless it is a placeholder', async () => {
  expect(await findingsOf([withEnv({ name: 'PORT', value: 80 })])).toEqual([
    `error sync-rejected Deployment ${ENV}/0/value`,
  ])
  expect(await findingsOf([workload({ spec: { replicas: '${REPLICAS}' } })])).toEqual([])
})

test('a version that Kubernetes has retired', async () => {
  const objects = [object('batch/v1beta1', 'CronJob', 'web')]
  const report = await lintObjects(objects)
  expect(brief(report)).toEqual(['error sync-rejected CronJob /apiVersion'])
  expect(report.findings[0].details).toEqual(['it serves v1'])
  expect(await findingsOf(objects, assume({ kubernetesVersion: '1.24.0' }))).toEqual([])
})

test.each([
  ['v1beta1', '0.16.2', []],
  ['v1beta1', '0.17.0', ['error']],
  ['v1beta1', '9.0.0', ['error']],
  ['v1beta1', undefined, []],
  ['v1', '0.10.0', ['error']],
  ['v2', undefined, ['warning']],
])('%s on External Secrets %s', async (version, release, severities) => {
  const options = release ? assume({ operators: { 'external-secrets': release } }) : {}
  expect(await findingsOf([externalSecret({}, { data: [] }, version)], options)).toEqual(
    severities.map((severity) => `${severity} sync-rejected ExternalSecret /apiVersion`),
  )
})

test('a chart that is told to go on serving a retired version', async () => {
  const helm = { valuesObject: { crds: { unsafeServeV1Beta1: true } } }
  const source = {
    repoURL: 'https://charts.external-secrets.io',
    chart: 'external-secrets',
    targetRevision: '1.0.0',
    path: null,
    helm,
  }
  const files = { 'argocd/eso.yaml': application('eso', { source }) }
  expect(await findingsOf([externalSecret({}, { data: [] }, 'v1beta1')], { files })).toEqual([])
})

const SPREAD = { maxSkew: 1, topologyKey: 'zone', whenUnsatisfiable: 'DoNotSchedule' }
const twice = (item) => [item, item]
const withPorts = (ports) => workload({ containers: [container({ ports })] })

test.for([
  ['a spread constraint', workload({ topologySpreadConstraints: twice(SPREAD) }), 'error'],
  ['a named port', withPorts(twice({ name: 'http', containerPort: 80 })), 'error'],
  ['an unnamed port', withPorts(twice({ containerPort: 80 })), 'note'],
  ["a custom resource's finalizer", externalSecret({}, { data: [] }), 'note', { finalizers: twice('example.com/a') }],
])('client-side, the server itself decides about %s that is repeated', async ([, given, severity, metadata]) => {
  const { findings } = await lintObjects([{ ...given, metadata: { ...given.metadata, ...metadata } }])
  expect(findings.map((finding) => `${finding.severity} ${finding.rule}`)).toEqual([`${severity} sync-rejected`])
})

test('Argo CD cannot add its tracking mark to a map that holds a null', async () => {
  const given = object('v1', 'ConfigMap', 'web', { metadata: { annotations: { owner: null }, labels: { team: null } } })
  expect(await rejections([given])).toEqual(['error ConfigMap /metadata/annotations/owner'])
})

test.for([
  ['label', ['error sync-rejected ConfigMap']],
  ['annotation+label', []],
])('a name of 64 characters under tracking by %s', async ([method, expected]) => {
  const settings = object('v1', 'ConfigMap', 'web', {
    metadata: { name: 'argocd-cm', namespace: 'argocd' },
    data: { 'application.resourceTrackingMethod': method },
  })
  const files = { 'argocd/shop.yaml': [application('shop', {}, { name: 's'.repeat(64) }), settings] }
  expect(await findingsOf([configMap('a')], { files })).toEqual(expected)
})

test('a name that an unrendered dependency would supply is not called missing', async () => {
  const dependencies = [{ name: 'db', version: '1.0.0', repository: 'https://charts.example.com' }]
  const report = await lintFiles({
    'argocd/shop.yaml': application(),
    'shop/Chart.yaml': { apiVersion: 'v2', name: 'shop', version: '1.0.0', dependencies },
    'shop/values.yaml': { db: { enabled: true } },
    'shop/templates/settings.yaml':
      'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Values.db.name | quote }}\n',
  })
  expect([report.applications[0].status, brief(report)]).toEqual(['partly-checked', []])
})

const POD = '/spec/template/spec'
const mounting = (fields = {}) =>
  workload({ container: { volumeMounts: [{ name: 'data', mountPath: '/data' }] }, ...fields })
const syncOptions = (...options) => ({ spec: { syncPolicy: { syncOptions: options } } })

test('each fault is reported at its field, and a near miss is not', async () => {
  const objects = [
    workload({ name: 'a', spec: { strategy: { type: 'Recreate', rollingUpdate: {} } } }),
    workload({ name: 'b', spec: { strategy: { type: 'Recreate', rollingUpdate: null } } }),
    workload({
      name: 'c',
      container: { resources: { requests: { memory: '2Gi', cpu: 1 }, limits: { memory: '2G', cpu: '1000m' } } },
    }),
    workload({ name: 'd', container: { imagePullPolicy: 'always', terminationMessagePolicy: '' } }),
    mounting({ name: 'e' }),
    service({ ports: [{ name: 'http', port: 80 }, { port: 81 }] }),
    object('example.com/v1', 'Unknown', 'Any_Name', { metadata: { labels: { version: '1.0+7' } } }),
  ]
  const { findings } = await lintObjects(objects)
  expect(findings.map(({ severity, message }) => `${severity}: ${message.split(', so ')[0]}`).sort()).toEqual([
    'error: Deployment a sets rollingUpdate although its strategy is Recreate',
    'error: Deployment c requests more memory than its limit',
    'error: Deployment d sets imagePullPolicy to "always", where only "Always", "IfNotPresent" and "Never" may stand',
    'error: Deployment e mounts "data", which is none of its volumes',
    'error: Service web has several ports, and one without a name',
    expect.stringMatching(/^error: Unknown Any_Name has the version label "1.0\+7"/),
  ])
})

test('what is filled in later is never refused', async () => {
  const objects = [
    mounting({ name: 'a', volumes: [{ name: placeholder('VOLUME') }] }),
    mounting({
      name: 'b',
      volumes: '${VOLUMES}',
      spec: { strategy: { type: placeholder('TYPE'), rollingUpdate: {} } },
    }),
    object('v1', 'ConfigMap', placeholder('NAME'), {
      metadata: { labels: { [placeholder('KEY')]: '<path:a#b>' } },
      data: {},
    }),
    object('v1', 'Secret', 'tls', { type: 'kubernetes.io/tls', data: { 'tls.crt': 'a', 'tls.key': 'b' } }),
    object('v1', 'Secret', 'sealed', { type: 'kubernetes.io/tls', data: {}, sops: {} }),
    object('apps/v1', 'Deployment', 'patched', { spec: { replicas: 3 } }),
  ]
  expect(await rejections(objects)).toEqual([])
})

test.for([
  ['a patch of an existing object', mounting(), syncOptions('Validate=false'), 'warning'],
  ['a StatefulSet on an unknown release', mounting({ kind: 'StatefulSet' }), {}, 'warning'],
  ['a StatefulSet on 1.34', mounting({ kind: 'StatefulSet' }), assume({ kubernetesVersion: '1.34' }), 'error'],
  ['a StatefulSet on 1.33', mounting({ kind: 'StatefulSet' }), assume({ kubernetesVersion: '1.33' }), undefined],
])('a mount without a volume in %s', async ([, given, options, severity]) => {
  const expected = `${severity} ${given.kind} ${POD}/containers/0/volumeMounts/0/name`
  expect(await rejections([given], options)).toEqual(severity ? [expected] : [])
})

test('a custom resource is held to its CRD, and a missing field is no error where a webhook may set it', async () => {
  const definition = cartDefinition({
    size: { type: 'object', required: ['unit'], properties: { unit: TEXT } },
    owner: { ...TEXT, pattern: '^[a-z]+$' },
  })
  const given = cart({ size: {}, owner: 'Ada' })
  const rules = [{ apiGroups: ['shop.example.com'], apiVersions: ['*'], operations: ['CREATE'], resources: ['carts'] }]
  const webhook = {
    name: 'carts.shop.example.com',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    clientConfig: { url: 'https://shop.example.com' },
    rules,
  }
  const defaulter = object('admissionregistration.k8s.io/v1', 'MutatingWebhookConfiguration', 'carts', {
    webhooks: [webhook],
  })
  expect((await rejections([definition, given])).sort()).toEqual([
    'error Cart /spec/owner',
    'error Cart /spec/size/unit',
  ])
  expect(await rejections([definition, given, defaulter])).toEqual([
    'error Cart /spec/owner',
    'warning Cart /spec/size/unit',
  ])
})

test.for([
  ['2.2.5', []],
  ['2.7.0', ['warning CronJob /apiVersion']],
  ['2.12.0', ['error CronJob /apiVersion']],
])(
  'a retired version is an error only if no Kubernetes that Argo CD %s runs on serves it',
  async ([argoCdVersion, expected]) => {
    expect(await rejections([object('batch/v1beta1', 'CronJob', 'web')], assume({ argoCdVersion }))).toEqual(expected)
  },
)

test('a stable version is not served before its release', async () => {
  const objects = [object('storage.k8s.io/v1', 'VolumeAttributesClass', 'fast', { driverName: 'example.com' })]
  expect(await rejections(objects, assume({ kubernetesVersion: '1.33' }))).toEqual([
    'error VolumeAttributesClass /apiVersion',
  ])
  expect(await rejections(objects)).toEqual([])
})

test('a replacement takes away what Kubernetes allocated', async () => {
  const annotated = (key, value) => ({ annotations: { [`argocd.argoproj.io/${key}`]: value } })
  const objects = [
    workload({ kind: 'Job', name: 'plain' }),
    workload({ kind: 'Job', name: 'forced', metadata: annotated('sync-options', 'Force=true') }),
    workload({ kind: 'Job', name: 'hook', metadata: annotated('hook', 'Sync') }),
    object('v1', 'PersistentVolumeClaim', 'bound', { spec: claim() }),
    object('v1', 'PersistentVolumeClaim', 'pinned', { spec: claim({ volumeName: 'disk', storageClassName: 'fast' }) }),
    service(),
  ]
  const { findings } = await lintObjects(objects, syncOptions('Replace=true'))
  expect(findings.map(({ severity, resource }) => `${severity} ${resource.name}`).sort()).toEqual([
    'error bound',
    'error plain',
  ])
})

test.for([
  ['2.12.3', '1.34', ['error Deployment /spec/template/spec/securityContext/appArmorProfile']],
  ['2.14.0', '1.34', []],
  ['2.14.0', '1.35', ['error Deployment /status/terminatingReplicas']],
  ['3.1.0', '1.35', []],
])(
  'Argo CD %s merges by a schema of its own on Kubernetes %s',
  async ([argoCdVersion, kubernetesVersion, expected]) => {
    const objects = [workload({ securityContext: { appArmorProfile: { type: 'RuntimeDefault' } } })]
    const options = { ...assume({ argoCdVersion, kubernetesVersion }), spec: SERVER_SIDE_APPLY }
    expect(await rejections(objects, options)).toEqual(expected)
  },
)

test("a null from a subchart's defaults is no error while Argo CD may run either Helm", async () => {
  const env = [{ name: 'TOKEN', valueFrom: { secretKeyRef: { name: 'web', key: 'KEY' } } }]
  const { findings } = await lintFiles({
    'argocd/shop.yaml': application(),
    'shop/Chart.yaml': { apiVersion: 'v2', name: 'shop', version: '1.0.0' },
    'shop/charts/web/Chart.yaml': { apiVersion: 'v2', name: 'web', version: '1.0.0' },
    'shop/charts/web/values.yaml': { key: null },
    'shop/charts/web/templates/web.yaml': JSON.stringify(withEnv(...env), null, 1).replace(
      '"KEY"',
      '{{ toJson .Values.key }}',
    ),
  })
  expect(findings).toMatchObject([{ severity: 'warning', assumptions: [expect.stringContaining('null defaults')] }])
})
