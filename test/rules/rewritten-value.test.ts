import fc from 'fast-check'
import { expect, test } from 'vitest'
import { canonicalDuration, canonicalQuantity, parseQuantity } from '../../src/model/quantity.js'
import { findingsOf } from '../support/findings.js'
import { container, object, workload } from '../support/objects.js'

const running = (operators) => ({ files: { '.driftlint.yaml': { assume: { operators } } } })
const certificate = object('cert-manager.io/v1', 'Certificate', 'web', {
  spec: { duration: '2160h', renewBefore: '360h0m0s' },
})
const resources = { limits: { cpu: '1000m', memory: '1Gi' } }
const database = object('postgresql.cnpg.io/v1', 'Cluster', 'web', { spec: { resources } })

test('a duration is respelt only by the releases that do so', async () => {
  const warning = ['warning rewritten-value Certificate /spec/duration']
  expect(await findingsOf([certificate])).toEqual(warning)
  expect(await findingsOf([certificate], running({ 'cert-manager': '1.12.0' }))).toEqual(warning)
  expect(await findingsOf([certificate], running({ 'cert-manager': '1.17.0' }))).toEqual([])
})

test('knownTypeFields evens a quantity out, as the built-in entry does for Rollouts', async () => {
  const settings = object('v1', 'ConfigMap', 'web', {
    metadata: { name: 'argocd-cm', namespace: 'argocd' },
    data: {
      'resource.customizations.knownTypeFields.postgresql.cnpg.io_Cluster':
        '- field: spec.resources\n  type: core/v1/ResourceRequirements\n',
    },
  })
  const rollout = {
    ...workload({ kind: 'Rollout', containers: [container({ resources })] }),
    apiVersion: 'argoproj.io/v1alpha1',
  }
  expect(await findingsOf([database, rollout])).toEqual(['warning rewritten-value Cluster /spec/resources/limits/cpu'])
  expect(await findingsOf([database, settings])).toEqual([])
})

test('a respelling that the next sync undoes is a note', async () => {
  const secret = object('external-secrets.io/v1', 'ExternalSecret', 'web', { spec: { refreshInterval: '1h' } })
  expect(await findingsOf([secret], running({ 'external-secrets': '1.0.0' }))).toEqual([
    'note rewritten-value ExternalSecret /spec/refreshInterval',
  ])
  expect(await findingsOf([secret])).toEqual([])
})

test("an exported manifest keeps the API server's own metadata", async () => {
  expect(
    await findingsOf([object('v1', 'ConfigMap', 'web', { metadata: { resourceVersion: '81', uid: '' } })]),
  ).toEqual(['error rewritten-value ConfigMap /metadata/resourceVersion'])
})

test.each([
  ['1000m', '1'],
  [0.5, '500m'],
  [2, '2'],
  ['1024Mi', '1Gi'],
  ['1.5Gi', '1536Mi'],
  ['1000M', '1G'],
  ['0Gi', '0'],
  ['1.250', '1.250'],
  ['1Gb', undefined],
  ['', undefined],
])('the quantity %j is written %j', (written, canonical) => {
  expect(canonicalQuantity(written)).toBe(canonical)
})

test.each([
  ['8760h', '8760h0m0s'],
  ['90m', '1h30m0s'],
  ['1.5h', '1h30m0s'],
  ['60s', '1m0s'],
  ['10s', '10s'],
  ['1500ms', '1.5s'],
  ['0.25s', '250ms'],
  ['0', '0s'],
  ['1d', undefined],
])('the duration %j is written %j', (written, canonical) => {
  expect(canonicalDuration(written)).toBe(canonical)
})

test('a canonical spelling keeps the amount and is final, and no text makes a parser throw', () => {
  const amount = fc.tuple(fc.nat(99_999), fc.constantFrom('', '.5', '.125', '.010')).map((parts) => parts.join(''))
  const suffix = fc.constantFrom('', 'm', 'k', 'Mi', 'Gi', 'e2', 'h', 's', 'ms')
  const text = fc.oneof(
    fc.string(),
    fc.tuple(amount, suffix).map((parts) => parts.join('')),
  )
  const holds = (written) => {
    const [quantity, duration] = [canonicalQuantity(written), canonicalDuration(written)]
    expect(parseQuantity(quantity)?.nanos).toBe(parseQuantity(written)?.nanos)
    expect(canonicalDuration(duration)).toBe(duration)
  }
  fc.assert(fc.property(text, holds), { seed: 11, numRuns: 1000 })
})
