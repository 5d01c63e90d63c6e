import { expect, test } from 'vitest'
import { outline } from '../support/lint.js'
import { liveForm, why } from '../support/live.js'
import { application, createRepository } from '../support/repository.js'

const settings = (data) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data })

async function explain(inGit, live, spec = {}) {
  const root = createRepository({
    '.driftlint.yaml': { version: 1, assume: { argoCdVersion: '3.4.3' } },
    'argocd/shop.yaml': application('shop', spec),
    'shop/all.yaml': settings(inGit),
  })
  return outline(await why(root, 'shop', JSON.stringify(live)))
    .map((line) => line.replace(/ shop\/.*/, ''))
    .sort()
}

test('a field that Git has changed, added or dropped since the last sync is no drift', async () => {
  expect(await explain({ a: '2', c: '1' }, liveForm(settings({ a: '1', b: '1' })))).toEqual(
    ['a', 'b', 'c'].map((key) => `note needs-sync ConfigMap/settings /data/${key}`),
  )
})

test('a field that has also been written on the cluster is drift', async () => {
  const live = liveForm(settings({ a: '1', b: '1' }), { writes: [{ by: 'tuner', path: ['data', 'a'], value: '3' }] })
  expect(await explain({ a: '2', b: '2' }, live)).toEqual([
    'error live-drift ConfigMap/settings /data/a',
    'note needs-sync ConfigMap/settings /data/b',
  ])
})

test('without a last applied state, a field that Argo CD owns is no error', async () => {
  const spec = { syncPolicy: { syncOptions: ['ServerSideApply=true'] } }
  expect(await explain({ a: '2' }, liveForm(settings({ a: '1' }), { mode: 'server-side' }), spec)).toEqual([
    'warning live-drift ConfigMap/settings /data/a',
  ])
})

test('what a sync that respects ignore rules took from the cluster is no commit to catch up with', async () => {
  const spec = {
    ignoreDifferences: [{ kind: 'ConfigMap', jqPathExpressions: ['.metadata.finalizers[]?'] }],
    syncPolicy: { syncOptions: ['RespectIgnoreDifferences=true'] },
  }
  const adopted = { ...settings({ a: '1' }), metadata: { name: 'settings', finalizers: ['example.com/keep'] } }
  expect(await explain({ a: '2' }, liveForm(adopted), spec)).toEqual([
    'error live-drift ConfigMap/settings /metadata/finalizers',
    'note needs-sync ConfigMap/settings /data/a',
  ])
})

test('an object that another Application applied last is a fight while both deploy it, and behind once it has moved', async () => {
  const live = JSON.stringify(liveForm(settings({ a: '1' }), { application: 'billing' }))
  const ruleWith = async (inBilling) => {
    const root = createRepository({
      'argocd/all.yaml': [application('shop'), application('billing', { destination: { namespace: 'shop' } })],
      'shop/all.yaml': settings({ a: '1' }),
      'billing/all.yaml': inBilling,
    })
    return (await why(root, 'shop', live)).findings.map(({ severity, rule }) => `${severity} ${rule}`)
  }
  expect(await ruleWith(settings({ a: '1' }))).toEqual(['error shared-resource'])
  expect(await ruleWith({ ...settings({}), metadata: { name: 'other' } })).toEqual(['note needs-sync'])
})

test('an object that only the next sync will put OutOfSync is a warning', async () => {
  const live = liveForm(settings(undefined), { writes: [{ by: 'tuner', path: ['data', 'mode'], value: 'fast' }] })
  const ignoreDifferences = [{ kind: 'ConfigMap', jsonPointers: ['/data/mode'] }]
  const syncPolicy = { syncOptions: ['RespectIgnoreDifferences=true'] }
  expect(await explain(undefined, live, { ignoreDifferences })).toEqual([])
  expect(await explain(undefined, live, { ignoreDifferences, syncPolicy })).toEqual([
    expect.stringMatching(/^warning ignore-ineffective ConfigMap\/settings \/data /),
  ])
})

test("Argo CD's mask for an empty Secret value is no difference", async () => {
  const secret = (token) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'keys' }, data: { token } })
  const root = createRepository({ 'argocd/shop.yaml': application('shop'), 'shop/all.yaml': secret('') })
  expect((await why(root, 'shop', JSON.stringify(liveForm(secret('++++++++'))))).findings).toEqual([])
})
