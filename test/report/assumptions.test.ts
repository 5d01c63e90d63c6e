import { expect, test } from 'vitest'
import { formatText } from '../../src/report/text.js'
import { lintObjects } from '../support/lint.js'

const externalSecret = (name) => ({
  apiVersion: 'external-secrets.io/v1',
  kind: 'ExternalSecret',
  metadata: { name },
  spec: { data: [{ secretKey: 'a', remoteRef: { key: name } }] },
})

test('one cause on many lines keeps a finding for each object, under one causeId', async () => {
  const spec = { syncPolicy: { syncOptions: ['ServerSideApply=true'] } }
  const report = await lintObjects(['a', 'b', 'c'].map(externalSecret), { spec })
  expect(report.findings.map(({ resource }) => resource.name)).toEqual(['a', 'b', 'c'])
  expect(new Set(report.findings.map(({ causeId }) => causeId)).size).toBe(1)
  expect(formatText(report, { colour: false }).match(/\[eso-defaults\]/g)).toHaveLength(1)
})

test('a finding that rests on an assumption names the key that settles it', async () => {
  const budget = { apiVersion: 'policy/v1beta1', kind: 'PodDisruptionBudget', metadata: { name: 'a' } }
  const files = { '.driftlint.yaml': { version: 1, assume: { argoCdVersion: '2.8' } } }
  const { findings } = await lintObjects([budget], { files })
  expect(findings.map(({ severity, settledBy }) => [severity, settledBy])).toEqual([
    ['warning', ['assume.kubernetesVersion']],
  ])
})
