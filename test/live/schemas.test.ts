import { expect, test } from 'vitest'
import { impliedApiVersions } from '../../src/live/schemas/api-versions.js'
import { operatorOfManager } from '../../src/live/schemas/operators.js'
import { Schemas } from '../../src/live/schemas/schemas.js'
import { Fact } from '../../src/model/fact.js'
import { seal, toManifest } from '../../src/model/manifest.js'
import { emptyRendering } from '../../src/model/source.js'
import { cartDefinition } from '../support/definitions.js'
import { container, object, workload } from '../support/objects.js'

function target({ objects = [], ...rendering }) {
  const manifests = objects.map((data) => toManifest(seal(data)))
  return {
    instance: { settings: { release: new Fact(['3.5.0'], { kind: 'guess' }) } },
    sources: [{ ...emptyRendering(), manifests, ...rendering }],
  }
}

const schemasOf = (rendering, assumed = {}) => new Schemas({ targets: [target(rendering)], allTargets: [], assumed })
const chart = (repository, name, version) => ({ charts: [{ repository, name, version, values: [] }] })
const remote = (url, revision = undefined) => ({ remotes: [{ url, revision }] })
const image = (name) => ({ objects: [workload({ containers: [container({ image: name })] })] })

test.each([
  ['kyverno', '1.12.0', chart('https://kyverno.github.io/kyverno', 'kyverno', '3.2.0')],
  [
    'prometheus-operator',
    '0.77.1',
    chart('oci://ghcr.io/prometheus-community/charts', 'kube-prometheus-stack', '65.1.0'),
  ],
  ['cert-manager', '1.16.2', chart('https://charts.jetstack.io', 'cert-manager', 'v1.16.2')],
  ['external-secrets', '0.9.20', chart('https://charts.external-secrets.io', 'external-secrets', '~0.9.0')],
  ['envoy-gateway', '1.4.0', chart('docker.io/envoyproxy', 'gateway-helm', '1.4.0')],
  ['cert-manager', undefined, chart('https://charts.bitnami.com/bitnami', 'cert-manager', '1.14.0')],
  ['keda', undefined, chart(undefined, 'keda', '2.14.0')],
  ['istio', undefined, chart('https://charts.example.com', 'base', '1.24.0')],
  [
    'gateway-api',
    '1.2.1',
    remote('https://github.com/kubernetes-sigs/gateway-api/releases/download/v1.2.1/standard-install.yaml'),
  ],
  ['gateway-api', '1.3.0', remote('https://github.com/kubernetes-sigs/gateway-api.git', 'v1.3.0')],
  ['gateway-api', undefined, remote('https://github.com/kubernetes-sigs/gateway-api-inference-extension', 'v1.0.0')],
  [
    'cloudnative-pg',
    '1.25.1',
    remote('https://raw.githubusercontent.com/cloudnative-pg/cloudnative-pg/release-1.25/releases/cnpg-1.25.1.yaml'),
  ],
  [
    'argo-rollouts',
    undefined,
    remote('https://github.com/argoproj/argo-rollouts/releases/latest/download/install.yaml'),
  ],
  ['argo-rollouts', '1.8.3', image('mirror.example.com:5000/argoproj/argo-rollouts:v1.8.3@sha256:0a')],
])('%#: finds %s %s', (id, version, rendering) => {
  expect(schemasOf(rendering).release(id)?.version).toBe(version)
})

test('knows the scope of built-in kinds, tabled kinds and rendered CRDs', () => {
  const schemas = schemasOf({ objects: [cartDefinition({}, { scope: 'Cluster' })] })
  const kinds = [
    '/Namespace',
    '/Secret',
    'cert-manager.io/ClusterIssuer',
    'postgresql.cnpg.io/Cluster',
    'shop.example.com/Cart',
    'a.io/B',
  ]
  expect(kinds.filter((key) => schemas.isClusterScoped(...key.split('/')))).toEqual([
    '/Namespace',
    'cert-manager.io/ClusterIssuer',
    'shop.example.com/Cart',
  ])
})

test('API versions come from CRDs, operators and the configuration', () => {
  const targets = [target({ objects: [cartDefinition({})] })]
  expect(impliedApiVersions(targets, { operators: { 'sealed-secrets': '0.27.0' }, apiVersions: ['a.io/v1'] })).toEqual([
    'a.io/v1',
    'bitnami.com/v1alpha1',
    'bitnami.com/v1alpha1/SealedSecret',
    'shop.example.com/v1',
    'shop.example.com/v1/Cart',
  ])
})

const subscription = (name) => object('operators.coreos.com/v1alpha1', 'Subscription', 'a', { spec: { name } })

test.each([
  ['cilium', chart('https://helm.cilium.io', 'cilium', '1.17.0'), true],
  ['cilium', chart('https://charts.example.com', 'cilium', '1.17.0'), false],
  ['addon-resizer', image('registry.k8s.io/autoscaling/addon-resizer@sha256:0a'), true],
  ['addon-resizer', image('example.com/my-addon-resizer:1.0.0'), false],
  ['flagger', remote('https://github.com/fluxcd/flagger//kustomize/istio?ref=main'), true],
  ['tekton-pipelines', { objects: [subscription('openshift-pipelines-operator-rh')] }, true],
  ['velero', { objects: [cartDefinition({}, { group: 'velero.io', names: { kind: 'Backup' } })] }, true],
  ['velero', { objects: [object('velero.io/v1', 'Schedule', 'daily')] }, true],
  ['velero', {}, false],
])('%#: %s is known to run, or not', (id, rendering, expected) => {
  expect(schemasOf(rendering).runs(id)).toBe(expected)
})

const onKubernetes = (...allowed) => {
  const kubernetes = new Fact(allowed, { kind: 'guess' }, 'the cluster runs the first')
  return new Schemas({ targets: [{ ...target({}), kubernetes }], allTargets: [], assumed: {} })
}

test('a built-in kind has a candidate for each allowed release of Kubernetes, the likeliest first', () => {
  const facts = onKubernetes('1.33.0', '1.34.0', '1.29.0').factsOf({ group: 'apps', version: 'v1', kind: 'Deployment' })
  expect(facts.candidates.flatMap(({ releases }) => releases)).toEqual(['1.33.0', '1.34.0', '1.29.0'])
})

test('a retired version is certainly gone only if every allowed release has dropped it', () => {
  const retired = { group: 'batch', version: 'v1beta1', kind: 'CronJob' }
  expect(onKubernetes('1.34.0', '1.25.0').factsOf(retired)).toMatchObject({ candidates: [], isDoubtful: false })
  expect(onKubernetes('1.34.0', '1.24.0').factsOf(retired)).toMatchObject({ candidates: [], isDoubtful: true })
})

test('an old cluster may run an operator from before its table', () => {
  const certificate = { group: 'cert-manager.io', version: 'v1alpha2', kind: 'Certificate' }
  expect(['1.34.0', '1.19.0'].map((one) => onKubernetes(one).factsOf(certificate).isDoubtful)).toEqual([false, true])
})

test.each([
  ['pilot-discovery', 'istio'],
  ['keda-operator', 'keda'],
  ['manager', undefined],
])('the field manager %s belongs to %s', (manager, id) => {
  expect(operatorOfManager(manager)?.id).toBe(id)
})
