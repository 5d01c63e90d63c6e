import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { lintFolder } from '../support/lint.js'
import { configMap, scaledDeployment } from '../support/objects.js'
import { application, createRepository, write } from '../support/repository.js'

const lint = (root, options = {}) => lintFolder(root, { offline: true, baseline: 'baseline.json', ...options })
const stored = (root) => JSON.parse(fs.readFileSync(path.join(root, 'baseline.json'), 'utf8'))

async function recorded() {
  const root = createRepository({ 'argocd/shop.yaml': application(), 'shop/all.yaml': scaledDeployment() })
  expect((await lint(root, { updateBaseline: true })).findings).toEqual([])
  return root
}

test('hides recorded findings wherever they move, and reports new ones', async () => {
  const root = await recorded()
  write(root, {
    'shop/all.yaml': null,
    'shop/moved.yaml': [configMap(), ...scaledDeployment('api'), ...scaledDeployment()],
  })
  const { findings, baseline } = await lint(root)
  expect(findings.map(({ resource }) => resource.name)).toEqual(['api'])
  expect(baseline).toEqual({ file: 'baseline.json', matched: 1, stale: [] })
})

test('lists an entry as stale once its finding is gone, and an update drops it', async () => {
  const root = await recorded()
  write(root, { 'shop/all.yaml': configMap() })
  expect((await lint(root)).baseline.stale).toMatchObject([{ rule: 'hpa-replicas', resource: 'Deployment/shop/web' }])
  await lint(root, { updateBaseline: true })
  expect(stored(root)).toEqual({ version: 1, findings: [] })
})

test('keeps the entries of an Application that could not be checked', async () => {
  const root = await recorded()
  const before = stored(root)
  write(root, { 'argocd/shop.yaml': application('shop', { source: { plugin: { name: 'custom' } } }) })
  expect((await lint(root, { updateBaseline: true })).baseline.stale).toEqual([])
  expect(stored(root)).toEqual(before)
})

test("follows an Application whose file moves to an environment's folder, and no further", async () => {
  const root = await recorded()
  const deployedTo = (name) => application('shop', { destination: { server: `https://${name}.example.com` } })
  write(root, { 'argocd/shop.yaml': null, 'clusters/prod/shop.yaml': deployedTo('prod') })
  const moved = await lint(root)
  expect(moved.applications[0].id).not.toBe(stored(root).findings[0].target)
  expect(moved).toMatchObject({ findings: [], baseline: { matched: 1, stale: [] } })

  write(root, { 'shop/api.yaml': scaledDeployment('api'), 'clusters/staging/shop.yaml': deployedTo('staging') })
  const names = (await lint(root)).findings.map(({ resource }) => resource.name)
  expect(names.sort()).toEqual(['api', 'api', 'web'])
})

test("the configuration names it from the repository's root, and never outside", async () => {
  const root = await recorded()
  write(root, { '.driftlint.yaml': { baseline: 'baseline.json' } })
  expect(await lintFolder(path.join(root, 'shop'), { offline: true })).toMatchObject({ findings: [] })
  for (const baseline of ['../baseline.json', '/tmp/baseline.json', '.git/hooks/pre-push', 'shop/../.GIT/x']) {
    write(root, { '.driftlint.yaml': { baseline } })
    await expect(lint(root, { baseline: undefined, updateBaseline: true })).rejects.toThrow(
      `.driftlint.yaml:1: ${baseline} is outside the repository`,
    )
  }
})

test.for([
  [null, 'create it with --update-baseline'],
  ['{\n<<<<<<< HEAD\n', 'baseline.json:2: resolve this merge conflict'],
  [
    '{\n  "version": 1,\n  "findings": [\n    {},\n\n  ]\n}',
    'baseline.json:4: this is not valid JSON; remove the comma',
  ],
  ['{\n  "version": 1\n  "findings": []\n}', 'baseline.json:3: this is not valid JSON'],
  ['{"version": 2, "findings": []}', 'upgrade driftlint'],
  ['{"name": "package"}', 'is not a driftlint baseline'],
  ['{"version": 1, "findings": [{}]}', 'entry 1 has no fingerprint'],
])('explains a baseline that holds %j', async ([content, message]) => {
  const root = await recorded()
  write(root, { 'baseline.json': content })
  await expect(lint(root)).rejects.toThrow(message)
})
