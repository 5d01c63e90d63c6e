// Run it in a lab on 2.12 and in one on 3.4: each holds one side of what --assume foretells.
import { expect } from 'vitest'
import { mergePatch } from '../../src/model/json.js'
import { isAtLeast } from '../../src/model/version.js'
import { unique } from '../../src/system/collections.js'
import { TEXT, cartDefinition } from '../support/definitions.js'
import { lintFiles } from '../support/lint.js'
import { SERVER_SIDE_APPLY, object, service, workload } from '../support/objects.js'
import { application } from '../support/repository.js'
import { test } from './lab/fixture.js'

const OLD = '2.12.3'
const armored = (container = {}) =>
  workload({ container, securityContext: { appArmorProfile: { type: 'RuntimeDefault' } } })
const marked = (metadata) => object('v1', 'ConfigMap', 'web', { metadata, data: { a: 'b' } })

const FOLDERS = {
  'always-clean': [workload()],
  'always-drifts': [service({ clusterIP: '' })],
  'preserve-flag': [mergePatch(cartDefinition({ note: TEXT }), { spec: { preserveUnknownFields: false } })],
  'declared-status': [{ ...workload(), status: { replicas: 5 } }],
  'null-label': [marked({ labels: { team: null } })],
  'null-annotation': [marked({ annotations: { team: null } })],
  'newer-field': [armored({ resources: { requests: { cpu: '1000m' } } })],
  'forced-merged': [marked({ annotations: { 'argocd.argoproj.io/sync-options': 'Force=true' } })],
  'newer-field-merged': [armored()],
}
const applications = Object.keys(FOLDERS).map((name) =>
  application(name, name.endsWith('-merged') ? SERVER_SIDE_APPLY : {}),
)
const manifests = Object.fromEntries(Object.entries(FOLDERS).map(([name, objects]) => [`${name}/all.yaml`, objects]))
const failingIn = (findings) =>
  unique(findings.filter(({ severity }) => severity !== 'note').map((finding) => finding.application))

test('--assume argoCdVersion foretells which Applications this release has trouble with', async ({ lab }) => {
  lab.serve(manifests)
  await lab.apply(...applications)
  const troubled = []
  for (const name of Object.keys(FOLDERS)) {
    await lab.sync(name)
    const { drift, rejected, comparisonErrors } = await lab.verdict(name)
    if (drift.length + rejected.length + comparisonErrors.length > 0) troubled.push(name)
  }

  // From the other side of the upgrade to this one.
  const release = await lab.release()
  const assume = { argoCdVersion: isAtLeast(release, 3, 0) ? OLD : '3.4.3', kubernetesVersion: '1.34' }
  const files = { ...manifests, 'argocd/all.yaml': applications, '.driftlint.yaml': { assume } }
  const today = await lintFiles(files)
  const { findings, comparison } = await lintFiles(files, { assume: [`argoCdVersion=${release}`] })
  const stays = today.findings.filter(
    (one) => !comparison.fixed.some(({ fingerprint }) => fingerprint === one.fingerprint),
  )
  expect(failingIn([...stays, ...findings]).sort()).toEqual(troubled.sort())
  expect([findings.length, comparison.fixed.length]).not.toContain(0)
})
