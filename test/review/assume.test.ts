import { expect, test } from 'vitest'
import { parseAssumptions, releasesAhead, withAssumptions } from '../../src/review/assumed-keys.js'
import { defaultConfig } from '../../src/repository/config/config.js'
import { VOCABULARY } from '../../src/lint.js'
import { lintObjects, outline } from '../support/lint.js'
import {
  SERVER_SIDE_APPLY,
  claim,
  externalSecret,
  object,
  scaledDeployment,
  service,
  workload,
} from '../support/objects.js'

const today = (assume) => ({ '.driftlint.yaml': { assume } })
const kindsOf = (findings) =>
  findings.map(({ severity, rule, resource }) => `${severity} ${rule} ${resource?.kind ?? ''}`.trim())

test.for([
  ['argocdversion=3.2', '"argoCdVersion"'],
  ['kubernetes=1.35', '"kubernetesVersion"'],
  ['external-secrets=2.9', '"operators.external-secrets"'],
  ['operators.external-secret=2.9', '"operators.external-secrets"'],
  ['diffStrategy=server-side-aply', '"server-side-apply"'],
  ['diffStrategy=ssa', '"server-side-apply"'],
  ['kubernetesVersion=1.3.5', '"1.29"'],
  ['argoCdVersion=2.15', '"2.14"'],
  ['argoCdVersion=3.2.x', '"3.2"'],
  ['argoCdVersion=latest', '"3.5"'],
  ['argoCdVersion=32.0', '"3.5"'],
  ['kubernetesVersion=2.35', '"1.34"'],
  ['platform', 'platform=VALUE'],
])('%s names %s', ([entry, nearest]) => {
  expect(() => parseAssumptions([entry], VOCABULARY)).toThrow(nearest)
})

test('every operator takes a release, and one past those that are known is said to be so', () => {
  for (const id of VOCABULARY.operators)
    expect(() => parseAssumptions([`operators.${id}=latest`], VOCABULARY)).toThrow('did you mean')
  const assumed = parseAssumptions(['argoCdVersion=3.9', 'kubernetesVersion=1.30', 'operators.keda=9.0'], VOCABULARY)
  expect(releasesAhead(assumed).map(({ message }) => message.split(' may ')[0])).toEqual([
    'argoCdVersion 3.9',
    'operators.keda 9.0',
  ])
})

test('what is assumed outranks the configuration of every cluster', () => {
  const entries = [
    'kubernetesVersion=v1.36.1',
    'operators.keda=2.20',
    'apiVersions=a.io/v1,b.io/v1',
    'apiVersions=c.io/v1',
  ]
  const own = { kubernetesVersion: '1.30', operators: { keda: '2.9', istio: '1.20' }, apiVersions: ['d.io/v1'] }
  const config = { ...defaultConfig(), clusters: [{ name: 'east', assume: own }] }
  expect(withAssumptions(config, parseAssumptions(entries, VOCABULARY)).clusters[0].assume).toEqual({
    kubernetesVersion: 'v1.36.1',
    operators: { keda: '2.20', istio: '1.20' },
    apiVersions: ['d.io/v1', 'a.io/v1', 'b.io/v1', 'c.io/v1'],
  })
  expect(() => parseAssumptions(['platform=aks', 'platform=openshift'], VOCABULARY)).toThrow('another value')
})

test('a switch of strategy tells what starts, what stops and what is needless, and leaves out what stays', async () => {
  const objects = [
    ...scaledDeployment(),
    workload({ name: 'twice', container: { env: ['a', 'b'].map((value) => ({ name: 'MODE', value })) } }),
    service({ clusterIP: '' }),
    object('v1', 'PersistentVolumeClaim', 'data', { spec: claim({ volumeName: '' }) }),
    ...scaledDeployment('ignored'),
  ]
  const ignoreDifferences = [
    { group: 'apps', kind: 'Deployment', name: 'ignored', jsonPointers: ['/spec/replicas'] },
    { kind: 'PersistentVolumeClaim', jsonPointers: ['/spec/volumeName'] },
  ]
  const spec = {
    ignoreDifferences,
    syncPolicy: { syncOptions: ['RespectIgnoreDifferences=true', 'ServerSideApply=false'] },
  }
  const report = await lintObjects(objects, { spec, assume: ['diffStrategy=server-side-diff'] })
  expect(kindsOf(report.findings)).toEqual(['error sync-rejected Deployment'])
  expect(kindsOf(report.comparison.fixed)).toEqual(['error empty-value Service'])
  expect([report.comparison.unchanged, report.applications[0].strategy]).toEqual([1, 'server-side-diff'])
})

test('an ignore rule whose drift ends is needless', async () => {
  const statefulSet = workload({
    kind: 'StatefulSet',
    spec: { volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim() }] },
  })
  const jqPathExpressions = ['apiVersion', 'kind'].map((key) => `.spec.volumeClaimTemplates[]?.${key}`)
  const spec = { ...SERVER_SIDE_APPLY, ignoreDifferences: [{ group: 'apps', kind: 'StatefulSet', jqPathExpressions }] }
  const report = await lintObjects([statefulSet], { spec, assume: ['diffStrategy=server-side-diff'] })
  expect(outline(report)).toEqual([expect.stringMatching(/^note ignore-ineffective argocd\/shop.yaml/)])
})

test('Argo CD 3 stops syncing some kinds and tracks by annotation, and Kubernetes stays as it is', async () => {
  const objects = [
    object('v1', 'Endpoints', 'database', { subsets: [{ addresses: [{ ip: '10.0.0.1' }] }] }),
    object('flowcontrol.apiserver.k8s.io/v1beta3', 'FlowSchema', 'shop', {
      spec: { priorityLevelConfiguration: { name: 'low' } },
    }),
  ]
  const spec = { syncPolicy: { syncOptions: ['ApplyOutOfSyncOnly=true'] } }
  const report = await lintObjects(objects, {
    spec,
    files: today({ argoCdVersion: '2.12' }),
    assume: ['argoCdVersion=3.4'],
  })
  expect(outline(report)).toEqual([])
  expect(report.diagnostics.map(({ message }) => message).sort()).toEqual([
    expect.stringContaining('shop needs one sync without ApplyOutOfSyncOnly=true'),
    expect.stringContaining('shop no longer syncs Endpoints database'),
  ])
})

test.for([
  ['0.10.0', []],
  ['0.16.2', ['use external-secrets.io/v1']],
])('a fix must also hold on the release of today, %s', async ([release, applied]) => {
  const files = today({ operators: { 'external-secrets': release } })
  const options = { files, assume: ['operators.external-secrets=2.9'], fix: 'unsafe' }
  const report = await lintObjects([externalSecret({}, { data: [] }, 'v1beta1')], options)
  expect(report.applied.map(({ description }) => description)).toEqual(applied)
  expect(report.findings).toHaveLength(1 - applied.length)
})
