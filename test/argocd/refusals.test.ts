import { expect } from 'vitest'
import { mergePatch } from '../../src/model/json.js'
import { unique } from '../../src/system/collections.js'
import { lintFiles } from '../support/lint.js'
import { autoscaler, claim, container, object, service, workload } from '../support/objects.js'
import { application } from '../support/repository.js'
import { test } from './lab/fixture.js'

const options = (value) => ({ annotations: { 'argocd.argoproj.io/sync-options': value } })
const job = (name, metadata = {}) => workload({ kind: 'Job', name, metadata })
const volumeClaim = (name, spec) =>
  object('v1', 'PersistentVolumeClaim', name, { spec: claim({ storageClassName: 'fast', ...spec }) })
const named = (name, given) => ({ ...given, metadata: { ...given.metadata, name } })
const withPodLabels = (given, labels) => ({
  ...given,
  spec: { ...given.spec, template: { ...given.spec.template, metadata: { labels } } },
})

const OBJECTS = [
  job('job'),
  job('job-forced', options('Force=true')),
  withPodLabels(job('job-null-labels'), null),
  withPodLabels(job('job-empty-labels'), {}),
  mergePatch(job('job-manual'), { spec: { manualSelector: true, selector: { matchLabels: { app: 'job-manual' } } } }),
  volumeClaim('claim'),
  volumeClaim('claim-respected'),
  volumeClaim('claim-empty', { volumeName: '' }),
  volumeClaim('claim-null', { volumeName: null }),
  volumeClaim('claim-pinned', { volumeName: 'disk' }),
  named('service', service({ type: 'NodePort' })),
  named('service-empty', service({ type: 'NodePort', clusterIP: '', ports: [{ port: 80, nodePort: 0 }] })),
  named('service-null', service({ clusterIP: null, clusterIPs: null })),
  object('v1', 'Pod', 'pod', { spec: { containers: [container()] } }),
  workload({ name: 'deployment' }),
]

async function foreseen(lab, files) {
  const assume = { argoCdVersion: await lab.release(), kubernetesVersion: '1.34.0' }
  const { findings } = await lintFiles({ ...files, '.driftlint.yaml': { assume } })
  return findings.filter(({ severity }) => severity !== 'note')
}

test.for(['Validate=true', 'ServerSideApply=true', 'Replace=true'])(
  'a second sync with %s',
  async (option, { lab }) => {
    const shop = application('shop', {
      syncPolicy: { syncOptions: [option, 'RespectIgnoreDifferences=true'] },
      ignoreDifferences: [
        { kind: 'PersistentVolumeClaim', name: 'claim-respected', jsonPointers: ['/spec/volumeName'] },
      ],
    })
    const files = { 'shop/all.yaml': OBJECTS }
    lab.serve(files)
    await lab.apply(shop)
    const first = await lab.sync('shop')
    for (const { metadata } of OBJECTS.filter(({ kind }) => kind === 'PersistentVolumeClaim')) {
      const to = `PersistentVolumeClaim/${metadata.name}`
      await lab.write({ to, by: 'kube-controller-manager', set: '/spec/volumeName', value: 'disk' })
    }
    const binding = object('v1', 'Binding', 'pod', { target: { kind: 'Node', name: 'node' } })
    await lab.kubernetes.demand('POST', '/api/v1/namespaces/shop/pods/pod/binding', binding)
    const refused = [...first, ...(await lab.sync('shop'))].map(({ name }) => name)

    const findings = await foreseen(lab, { ...files, 'argocd/shop.yaml': shop })
    const namesIn = (rules) =>
      unique(findings.filter(({ rule }) => rules.test(rule)).map(({ resource }) => resource.name))
    expect(refused).toEqual(expect.arrayContaining(namesIn(/sync-rejected/)))
    // An empty value that drifts is reported once, as that.
    expect(namesIn(/sync-rejected|empty-value/)).toEqual(expect.arrayContaining(refused))
    expect(refused).toContain('claim-empty')
  },
)

test('a comparison fails where sync-rejected says', async ({ lab }) => {
  const folders = {
    plain: [workload(), autoscaler()],
    newer: [workload({ name: 'newer', hostnameOverride: 'web' })],
    armored: [workload({ name: 'armored', securityContext: { appArmorProfile: { type: 'RuntimeDefault' } } })],
    'client-empty': [workload({ name: 'empty', imagePullSecrets: [{ name: '' }] })],
    'client-null': [workload({ name: 'none', imagePullSecrets: [null] })],
    'client-account': [object('v1', 'ServiceAccount', 'web', { imagePullSecrets: [{ name: '' }] })],
    empty: [workload({ name: 'empty', imagePullSecrets: [{ name: '' }] })],
  }
  const files = Object.fromEntries(Object.entries(folders).map(([name, objects]) => [`${name}/all.yaml`, objects]))
  const applications = Object.keys(folders).map((name) =>
    application(name, { syncPolicy: { syncOptions: [`ServerSideApply=${!name.startsWith('client')}`] } }),
  )
  lab.serve(files)
  await lab.apply(...applications)
  for (const name of Object.keys(folders)) await lab.sync(name)

  const failing = []
  for (const name of Object.keys(folders)) if ((await lab.verdict(name)).comparisonErrors.length > 0) failing.push(name)
  const findings = await foreseen(lab, { ...files, 'argocd/all.yaml': applications })
  const failures = findings.filter(({ message }) => message.includes('fails to compare'))
  expect(failures.map(({ application }) => application).sort()).toEqual(failing.sort())
  expect(failing).toContain('client-empty')
})
