import { expect, test } from 'vitest'
import { TEXT, cart, cartDefinition, list } from '../support/definitions.js'
import { findingsOf } from '../support/findings.js'
import { SERVER_SIDE_APPLY, claim, object, service } from '../support/objects.js'

const volumeClaim = (spec) => object('v1', 'PersistentVolumeClaim', 'web', { spec: claim(spec) })
const apiService = (spec) => object('apiregistration.k8s.io/v1', 'APIService', 'web', { spec })
const token = (fields) => object('v1', 'Secret', 'web', { type: 'kubernetes.io/service-account-token', ...fields })

test.each([
  [service({ ipFamilies: [] }), '/spec/ipFamilies', 'error', 'error'],
  [service({ type: 'LoadBalancer', ports: [{ port: 80, nodePort: 0 }] }), '/spec/ports/0/nodePort', 'error', 'error'],
  [volumeClaim({ volumeName: null }), '/spec/volumeName', 'error', 'note'],
  [volumeClaim({ storageClassName: null }), '/spec/storageClassName', 'warning', 'warning'],
  [token({ data: null }), '/data', 'error', 'note'],
  [token({ stringData: { token: '' } }), '/data/token', 'error', 'error'],
  [apiService({ insecureSkipTLSVerify: false }), '/spec/insecureSkipTLSVerify', 'error', 'error'],
  [
    cartDefinition({}, { conversion: { strategy: 'None' }, names: { kind: 'Cart', shortNames: null } }),
    '/spec/names/shortNames',
    'note',
    'error',
  ],
  [cart({}, { labels: {} }), '/metadata/labels', 'error', 'error'],
  [cart({}, { finalizers: [] }), '/metadata/finalizers', 'error', 'warning'],
])('%#: client-side and under server-side apply', async (given, pointer, clientSide, serverSide) => {
  const own = (findings) => findings.filter((finding) => finding.endsWith(pointer))
  expect(own(await findingsOf([given]))).toEqual([`${clientSide} empty-value ${given.kind} ${pointer}`])
  expect(own(await findingsOf([given], { spec: SERVER_SIDE_APPLY }))).toEqual([
    `${serverSide} empty-value ${given.kind} ${pointer}`,
  ])
})

test('leaves alone the empty values that nothing fills', async () => {
  const named = (name, given) => ({ ...given, metadata: { ...given.metadata, name } })
  const objects = [
    named('internal', service({ ports: [{ port: 80, nodePort: null }] })),
    named('external', service({ type: 'ExternalName', externalName: 'db.example.com', clusterIP: '' })),
    named(
      'direct',
      service({ type: 'LoadBalancer', allocateLoadBalancerNodePorts: false, ports: [{ port: 80, nodePort: 0 }] }),
    ),
    volumeClaim({ storageClassName: '' }),
    token({ stringData: null }),
    object('v1', 'ConfigMap', 'web', { metadata: { labels: {} } }),
    cart({ items: [], paid: false }, { annotations: {} }),
  ]
  expect(await findingsOf(objects)).toEqual([])
})

test('one zero value that a CRD repeats is one finding', async () => {
  const optional = { ...TEXT, nullable: false }
  const spec = '/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties'
  expect(await findingsOf([cartDefinition({ a: optional, b: optional })])).toEqual([
    `error empty-value CustomResourceDefinition ${spec}/a/nullable ${spec}/b/nullable`,
  ])
})

test('Argo CD 2 ignores preserveUnknownFields by itself', async () => {
  const files = { '.driftlint.yaml': { assume: { argoCdVersion: '2.14.0' } } }
  expect(await findingsOf([cartDefinition({ note: TEXT }, { preserveUnknownFields: false })], { files })).toEqual([])
})

test('a null in a list exposes the defaults of that list, client-side', async () => {
  const definition = cartDefinition({
    items: list({ sku: TEXT, note: TEXT, count: { type: 'integer', default: 1 } }, ['sku']),
  })
  const findings = await findingsOf([definition, cart({ items: [{ sku: 'tea', note: null }] })])
  expect(findings).toEqual(['error empty-value Cart /spec/items/0/count', 'note sync-rejected Cart /spec/items/0/note'])
})

test("a null in a Rollout's pod spec exposes nothing, since Argo CD drops it from both sides", async () => {
  const containers = [{ name: 'web', env: null, ports: [{ containerPort: 80 }] }]
  const findings = await findingsOf([
    object('argoproj.io/v1alpha1', 'Rollout', 'web', { spec: { template: { spec: { containers } } } }),
  ])
  expect(findings.filter((finding) => !finding.startsWith('note'))).toEqual([])
})

test('an object that is replaced keeps no record of its empty values', async () => {
  const spec = { syncPolicy: { syncOptions: ['Replace=true'] } }
  expect(await findingsOf([service({ clusterIP: '' })], { spec })).toEqual([])
})
