import { expect, test } from 'vitest'
import { mergePatch } from '../../src/model/json.js'
import { TEXT, cart, cartDefinition } from '../support/definitions.js'
import { brief } from '../support/findings.js'
import { lintFolder } from '../support/lint.js'
import { claim, container, object, workload } from '../support/objects.js'
import { application, commit, createRepository, git } from '../support/repository.js'

async function change(before, patch, { spec = {}, others = [] } = {}) {
  const root = createRepository({ 'argocd/shop.yaml': application('shop', spec), 'shop/all.yaml': [...others, before] })
  const since = git(root, 'rev-parse', 'HEAD')
  commit(root, { 'shop/all.yaml': [...others, mergePatch(before, patch)] })
  return brief(await lintFolder(root, { offline: true, since })).filter((finding) => !finding.startsWith('note'))
}

const job = (image, annotations = {}) =>
  mergePatch(workload({ kind: 'Job', containers: [container({ image })] }), { metadata: { annotations } })
const claimOf = (storage) => claim({ resources: { requests: { storage } } })
const statefulSet = (storage) =>
  workload({ kind: 'StatefulSet', spec: { volumeClaimTemplates: [{ spec: claimOf(storage) }] } })
const volumeClaim = (storage) => object('v1', 'PersistentVolumeClaim', 'web', { spec: claimOf(storage) })

test('a selector may not change, but a renamed object is a new one', async () => {
  const spec = { selector: { matchLabels: { version: '2' } }, template: { metadata: { labels: { version: '2' } } } }
  expect(await change(workload(), { spec })).toEqual([
    'error immutable-change Deployment /spec/selector/matchLabels/version',
  ])
  expect(await change(workload(), { spec, metadata: { name: 'next' } })).toEqual([])
})

test.each([
  [{}, ['error']],
  [{ 'argocd.argoproj.io/sync-options': 'Replace=true' }, ['warning']],
  [{ 'argocd.argoproj.io/sync-options': 'Force=true,Replace=true' }, []],
  [{ 'argocd.argoproj.io/hook': 'PreSync' }, []],
])("a Job's template with the annotations %j", async (annotations, severities) => {
  expect(await change(job('web:1', annotations), job('web:2', annotations))).toEqual(
    severities.map((severity) => `${severity} immutable-change Job /spec/template/spec/containers/0/image`),
  )
})

test('a claim template is compared as the server stores it', async () => {
  expect(await change(statefulSet('1Gi'), statefulSet('1024Mi'))).toEqual([])
  expect(await change(statefulSet('1Gi'), statefulSet('2Gi'))).toEqual([
    'error immutable-change StatefulSet /spec/volumeClaimTemplates/0/spec/resources/requests/storage',
  ])
})

test.each([{ jsonPointers: ['/spec/volumeClaimTemplates'] }, { jqPathExpressions: ['.spec.volumeClaimTemplates[]?'] }])(
  'a field that the sync leaves alone is not sent: %j',
  async (paths) => {
    const spec = {
      ignoreDifferences: [{ group: 'apps', kind: 'StatefulSet', ...paths }],
      syncPolicy: { syncOptions: ['RespectIgnoreDifferences=true'] },
    }
    expect(await change(statefulSet('1Gi'), statefulSet('2Gi'), { spec })).toEqual([])
  },
)

test('a claim may grow, but not shrink', async () => {
  expect(await change(volumeClaim('1Gi'), volumeClaim('2Gi'))).toEqual([])
  expect(await change(volumeClaim('1Gi'), volumeClaim('1G'))).toEqual([
    'error immutable-change PersistentVolumeClaim /spec/resources/requests/storage',
  ])
})

test('client-side, Argo CD makes a binding anew when its role changes', async () => {
  const binding = object('rbac.authorization.k8s.io/v1', 'RoleBinding', 'web', { roleRef: { kind: 'Role', name: 'a' } })
  expect(await change(binding, { roleRef: { name: 'b' } })).toEqual([])
})

test('a CRD makes a field immutable once it is set', async () => {
  const others = [cartDefinition({ owner: { ...TEXT, 'x-kubernetes-validations': [{ rule: 'self == oldSelf' }] } })]
  expect(await change(cart({ owner: 'a' }), { spec: { owner: 'b' } }, { others })).toEqual([
    'error immutable-change Cart /spec/owner',
  ])
  expect(await change(cart({}), { spec: { owner: 'b' } }, { others })).toEqual([])
})
