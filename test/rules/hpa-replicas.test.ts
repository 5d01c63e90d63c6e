import { expect, test } from 'vitest'
import { placeholder } from '../../src/model/placeholder.js'
import { verdicts } from '../support/findings.js'
import { lintFiles, lintObjects, outline } from '../support/lint.js'
import { SERVER_SIDE_APPLY, object, workload } from '../support/objects.js'
import { application } from '../support/repository.js'

const DRIFT = ['error hpa-replicas Deployment/web /spec/replicas']
const web = (replicas) => workload({ spec: { replicas } })
const hpa = (spec = {}) =>
  object('autoscaling/v2', 'HorizontalPodAutoscaler', 'web', {
    spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' }, maxReplicas: 9, ...spec },
  })
const scaledObject = (spec = {}, annotations = undefined) =>
  object('keda.sh/v1alpha1', 'ScaledObject', 'web', {
    ...(annotations && { metadata: { annotations } }),
    spec: { scaleTargetRef: { name: 'web' }, triggers: [{ type: 'cron', metadata: { timezone: 'UTC' } }], ...spec },
  })

test('says what happens, where, and what the fix costs', async () => {
  const report = await lintObjects([web(2), hpa({ minReplicas: 4 })])
  expect(outline(report)).toEqual([`${DRIFT[0]} shop/manifests.yaml:6`])
  const [finding] = report.findings
  expect(finding.message).toBe(
    'Deployment web declares replicas: 2, but HorizontalPodAutoscaler web scales it between 4 and 9',
  )
  expect(finding.diff).toContain('<   replicas: 4')
  expect(finding.fixes[0]).toMatchObject({ kind: 'source', consequence: expect.stringContaining('one replica') })
})

test.for([
  ['a count inside the range', [web(3), hpa()], DRIFT],
  ['zero, which switches an HPA off', [web(0), hpa()], []],
  ['zero under an HPA that may scale to zero', [web(0), hpa({ minReplicas: 0 })], DRIFT],
  ['a range pinned to the count', [web(2), hpa({ minReplicas: 2, maxReplicas: 2 })], []],
  ['a range pinned to another count', [web(2), hpa({ minReplicas: 3, maxReplicas: 3 })], DRIFT],
  ['null under a range pinned to the default', [web(null), hpa({ maxReplicas: 1 })], []],
  [
    'an HPA for another kind',
    [web(2), hpa({ scaleTargetRef: { apiVersion: 'apps/v1', kind: 'StatefulSet', name: 'web' } })],
    [],
  ],
  ['zero under KEDA, which scales up from it', [web(0), scaledObject()], DRIFT],
  [
    'KEDA pinned but for its idle count',
    [web(2), scaledObject({ idleReplicaCount: 0, minReplicaCount: 2, maxReplicaCount: 2 })],
    DRIFT,
  ],
  ['KEDA paused', [web(2), scaledObject({}, { 'autoscaling.keda.sh/paused': 'true' })], []],
  ['KEDA paused at the count', [web(2), scaledObject({}, { 'autoscaling.keda.sh/paused-replicas': '2' })], []],
  ['KEDA paused at another count', [web(2), scaledObject({}, { 'autoscaling.keda.sh/paused-replicas': '0' })], DRIFT],
  ['two scalers', [web(2), hpa(), scaledObject()], DRIFT],
  [
    'an HTTPScaledObject',
    [web(2), object('http.keda.sh/v1alpha1', 'HTTPScaledObject', 'web', { spec: { scaleTargetRef: { name: 'web' } } })],
    DRIFT,
  ],
  [
    'an Agones fleet',
    [
      object('agones.dev/v1', 'Fleet', 'game', { spec: { replicas: 0 } }),
      object('autoscaling.agones.dev/v1', 'FleetAutoscaler', 'game', { spec: { fleetName: 'game' } }),
    ],
    ['error hpa-replicas Fleet/game /spec/replicas'],
  ],
])('%s', async ([, objects, expected]) => {
  expect(verdicts(await lintObjects(objects))).toEqual(expected)
})

test.for([
  [
    'its scale subresource names the field',
    { scale: { specReplicasPath: '.spec.size' } },
    ['error hpa-replicas Cart/web /spec/size'],
  ],
  ['it cannot be scaled', { status: {} }, []],
])('a custom kind: %s', async ([, subresources, expected]) => {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } }
  const definition = object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'carts.shop.example.com', {
    spec: {
      group: 'shop.example.com',
      scope: 'Namespaced',
      names: { kind: 'Cart', plural: 'carts' },
      versions: [{ name: 'v1', served: true, storage: true, schema, subresources }],
    },
  })
  const cart = object('shop.example.com/v1', 'Cart', 'web', { spec: { size: 2, replicas: 2 } })
  const scaler = hpa({ scaleTargetRef: { apiVersion: 'shop.example.com/v1', kind: 'Cart', name: 'web' } })
  expect(verdicts(await lintObjects([definition, cart, scaler]))).toEqual(expected)
})

test.for([
  ['is enough while KEDA leaves the scaling to its HPA', { minReplicaCount: 1 }, []],
  ['is not enough once KEDA scales to zero itself', {}, DRIFT],
])('ignoring kube-controller-manager %s', async ([, scaling, expected]) => {
  const spec = {
    ignoreDifferences: [{ group: 'apps', kind: 'Deployment', managedFieldsManagers: ['kube-controller-manager'] }],
    syncPolicy: { syncOptions: ['RespectIgnoreDifferences=true'] },
  }
  expect(verdicts(await lintObjects([web(2), scaledObject(scaling)], { spec }))).toEqual(expected)
})

test('removing a count of one under server-side apply has no consequence', async () => {
  const { findings } = await lintObjects([web(1), hpa()], { spec: SERVER_SIDE_APPLY })
  expect(findings.map(({ fixes }) => fixes[0].consequence)).toEqual([undefined])
})

test('a count that a plugin fills in is declared all the same, and is no error', async () => {
  const report = await lintObjects([web(placeholder('REPLICAS')), hpa()])
  expect(verdicts(report)).toEqual(['warning hpa-replicas Deployment/web /spec/replicas'])
})

test('fields of the wrong type are passed over', async () => {
  const report = await lintFiles({
    'argocd/shop.yaml': application(),
    'shop/all.yaml': [web('two'), hpa({ scaleTargetRef: 'web' }), scaledObject({ scaleTargetRef: [] })],
  })
  expect(report.findings.filter(({ rule }) => rule === 'hpa-replicas')).toEqual([])
  expect(report.applications).toMatchObject([{ status: 'checked' }])
})

test('client-side, a null count on a custom resource is passed over', async () => {
  const scaleTargetRef = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout', name: 'web' }
  const scaler = object('autoscaling/v2', 'HorizontalPodAutoscaler', 'web', {
    spec: { scaleTargetRef, maxReplicas: 9 },
  })
  expect(verdicts(await lintObjects([workload({ kind: 'Rollout', spec: { replicas: null } }), scaler]))).toEqual([
    'note hpa-replicas Rollout/web /spec/replicas',
    'note sync-rejected Rollout/web /spec/replicas',
  ])
})
