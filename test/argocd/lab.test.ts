import { expect } from 'vitest'
import { application } from '../support/repository.js'
import { test } from './lab/fixture.js'

const settings = (data) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data })

test('a write drifts until Git agrees with it', async ({ lab }) => {
  const repository = lab.serve({ 'shop/settings.yaml': settings({ mode: 'slow' }) })
  await lab.apply(application('shop'))
  expect(await lab.sync('shop')).toEqual([])
  expect((await lab.verdict('shop')).drift).toEqual([])

  await lab.write({ to: 'ConfigMap/settings', by: 'tuner', set: '/data/mode', value: 'fast' })
  expect((await lab.verdict('shop')).drift).toMatchObject([{ name: 'settings', fields: ['/data/mode'] }])
  const [{ metadata }] = await lab.live('shop')
  expect(metadata.managedFields.map(({ manager }) => manager)).toContain('tuner')
  expect(await lab.argocd('app', 'diff', 'shop')).toMatchObject({ code: 1, stdout: expect.stringContaining('fast') })

  repository.commit({ 'shop/settings.yaml': settings({ mode: 'fast' }) })
  expect((await lab.verdict('shop')).drift).toEqual([])
})

test('edits are made on admission, and a refused object does not hold up the rest', async ({ lab }) => {
  const edit = { resource: 'configmaps', name: 'settings' }
  await lab.admit([
    { ...edit, set: '/metadata/labels/example.com~1team', value: 'red' },
    { ...edit, remove: '/data/mode' },
    { ...edit, append: '/metadata/finalizers', value: 'example.com/keep' },
  ])
  lab.serve({ 'shop/all.yaml': [settings({ mode: 'slow', size: '1' }), { ...settings({}), metadata: { name: 'A' } }] })
  await lab.apply(application('shop'))

  expect(await lab.sync('shop')).toMatchObject([{ kind: 'ConfigMap', name: 'A' }])
  const [{ data, metadata }] = await lab.live('shop')
  expect(data).toEqual({ size: '1' })
  expect(metadata).toMatchObject({ labels: { 'example.com/team': 'red' }, finalizers: ['example.com/keep'] })
})
