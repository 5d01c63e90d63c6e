import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { hunksOf, reverted } from '../../src/review/trigger.js'
import { lintFolder } from '../support/lint.js'
import { argocdCm, autoscaler, configMap, deployment, randomChart, scaledDeployment } from '../support/objects.js'
import { ORIGIN, application, commit, createRepository, git, temporaryFolder, write } from '../support/repository.js'

const since = (root, ref = 'HEAD') => lintFolder(root, { offline: true, since: ref })
const names = (findings) => findings.map(({ rule, application }) => `${rule} ${application}`)

const twoApplications = () => ({
  'argocd/all.yaml': [application('shop'), application('billing')],
  'shop/all.yaml': deployment('web', { replicas: 2 }),
  'billing/all.yaml': scaledDeployment(),
})

test('reports what is new and what is fixed, and lists only what the change affects', async () => {
  const root = createRepository(twoApplications())
  expect(await since(root)).toMatchObject({
    applications: [],
    findings: [],
    comparison: { fixed: [], unchanged: 1, unaffected: 2 },
  })

  write(root, { 'shop/hpa.yaml': autoscaler() })
  const added = await since(root)
  expect(names(added.findings)).toEqual(['hpa-replicas shop'])
  expect(added.applications.map(({ name }) => name)).toEqual(['shop'])
  expect(added.findings[0]).toMatchObject({
    location: { file: 'shop/all.yaml' },
    trigger: { file: 'shop/hpa.yaml', line: 1 },
  })

  write(root, { 'billing/all.yaml': [deployment(), autoscaler()] })
  expect(names((await since(root)).comparison.fixed)).toEqual(['hpa-replicas billing'])
})

test('singles out the edit that brings a finding about', async () => {
  const values = (first, password, last) => ({
    'shop/prod.yaml': `first: ${first}\npassword: ${password}\nlast: ${last}\n`,
  })
  const root = createRepository({
    ...randomChart(),
    ...values(1, 'set', 1),
    'argocd/shop.yaml': application('shop', { source: { helm: { valueFiles: ['prod.yaml'] } } }),
  })
  write(root, values(2, '""', 2))
  expect((await since(root)).findings).toMatchObject([
    { location: { file: 'shop/templates/secret.yaml' }, trigger: { file: 'shop/prod.yaml', line: 2 } },
  ])
})

test('--staged reads the index, not the working tree', async () => {
  const root = createRepository(twoApplications())
  write(root, { 'shop/hpa.yaml': autoscaler() })
  const staged = () => lintFolder(root, { offline: true, staged: true })
  expect((await staged()).findings).toEqual([])
  git(root, 'add', '-A')
  write(root, { 'shop/hpa.yaml': configMap() })
  expect(names((await staged()).findings)).toEqual(['hpa-replicas shop'])
})

test('--staged works before the first commit', async () => {
  const root = temporaryFolder()
  git(root, 'init', '-q')
  write(root, { 'all.yaml': scaledDeployment() })
  git(root, 'add', '-A')
  expect(names((await lintFolder(root, { offline: true, staged: true })).findings)).toEqual(['hpa-replicas null'])
})

test('does not credit or blame a branch for what its base did since', async () => {
  const root = createRepository(twoApplications())
  git(root, 'branch', 'feature')
  commit(root, { 'billing/all.yaml': configMap() })
  git(root, 'checkout', '-q', 'feature')
  expect(await since(root, 'main')).toMatchObject({ findings: [], comparison: { fixed: [] } })
})

test('fetches the base into a shallow clone, unless offline', async () => {
  const origin = createRepository(twoApplications())
  git(origin, 'checkout', '-qb', 'feature')
  commit(origin, { 'shop/hpa.yaml': autoscaler() })
  const clone = temporaryFolder()
  git(clone, 'clone', '-q', '--depth=1', `file://${origin}`, '.')
  await expect(since(clone, 'origin/main')).rejects.toThrow('no such commit in this clone')
  await expect(since(clone, '--upload-pack=x')).rejects.toThrow('no such commit')
  expect(names((await lintFolder(clone, { since: 'origin/main', allowedHosts: [] })).findings)).toEqual([
    'hpa-replicas shop',
  ])
})

test('taking every hunk back gives the old file', () => {
  const lines = fc.array(fc.constantFrom('a', 'b', 'c', ''))
  fc.assert(
    fc.property(
      lines,
      lines,
      (before, after) => void expect(reverted(after, hunksOf('f', before, after))).toEqual(before),
    ),
    { seed: 20261225, numRuns: 500 },
  )
})

test('reports exactly the difference between two full runs, after random edits', async () => {
  const ignoreReplicas = [{ group: 'apps', kind: 'Deployment', jsonPointers: ['/spec/replicas'] }]
  const choices = {
    'base/web.yaml': [deployment(), deployment('web', { replicas: 2 }), deployment('web', { replica: 2 })],
    'shop/kustomization.yaml': [
      { resources: ['../base'] },
      { resources: ['../base'], replicas: [{ name: 'web', count: 3 }] },
    ],
    'scaling/all.yaml': [configMap(), autoscaler()],
    'chart/prod.yaml': ['password: set\n', 'password: ""\n', '# moved\npassword: other\n'],
    'argocd/shop.yaml': [application(), application('shop', { ignoreDifferences: ignoreReplicas })],
    'argocd/chart.yaml': [
      application('chart'),
      application('chart', { source: { helm: { valueFiles: ['prod.yaml'] } } }),
    ],
    'argocd/cm.yaml': [
      argocdCm({}),
      argocdCm({ 'resource.customizations.ignoreDifferences.apps_Deployment': 'jsonPointers: [/spec/replicas]' }),
    ],
  }
  const state = fc.record(
    Object.fromEntries(Object.entries(choices).map(([file, contents]) => [file, fc.constantFrom(...contents)])),
  )
  const root = createRepository({
    ...randomChart('chart'),
    'base/kustomization.yaml': { resources: ['web.yaml'] },
    'argocd/scaling.yaml': application('scaling', { destination: { namespace: 'shop' } }),
  })
  const prints = (findings) => findings.map(({ fingerprint }) => fingerprint).sort()
  const without = (left, right) => left.filter((print) => !right.includes(print))
  let differences = 0

  const property = fc.asyncProperty(state, state, async (base, head) => {
    commit(root, base)
    const before = prints((await lintFolder(root, { offline: true })).findings)
    write(root, head)
    const after = prints((await lintFolder(root, { offline: true })).findings)
    const { findings, comparison } = await since(root)
    expect(prints(findings)).toEqual(without(after, before))
    expect(prints(comparison.fixed)).toEqual(without(before, after))
    differences += findings.length + comparison.fixed.length
  })
  await fc.assert(property, { seed: 20261225, numRuns: 25, endOnFailure: true })
  expect(differences).toBeGreaterThan(15)
})

describe('a change in another place', () => {
  const ignoreReplicas = {
    'resource.customizations.ignoreDifferences.apps_Deployment': 'jsonPointers: [/spec/replicas]',
  }
  const respecting = application('shop', { syncPolicy: { syncOptions: ['RespectIgnoreDifferences=true'] } })
  const ignored = () => ({
    'argocd/shop.yaml': respecting,
    'argocd/cm.yaml': argocdCm({ a: '1', ...ignoreReplicas, z: '1' }),
    'shop/all.yaml': scaledDeployment(),
    'shop/settings.yaml': configMap(),
  })
  const unrelatedEdit = { 'shop/settings.yaml': configMap('settings', { mode: 'dev' }) }
  async function after(files, change) {
    const root = createRepository(files)
    write(root, change)
    const { findings, comparison } = await since(root)
    const triggered = ({ rule, application, trigger }) =>
      `${rule} ${application}${trigger ? ` by ${trigger.file}:${trigger.line}` : ''}`
    return { added: findings.map(triggered), fixed: names(comparison.fixed) }
  }

  test("a setting is the trigger, not an edit to the Application's own files", async () => {
    expect(await after(ignored(), { ...unrelatedEdit, 'argocd/cm.yaml': argocdCm({ a: '1', z: '1' }) })).toEqual({
      added: ['hpa-replicas shop by argocd/cm.yaml:8'],
      fixed: [],
    })
  })

  test('a deleted file puts the blame on no line', async () => {
    expect((await after(ignored(), { ...unrelatedEdit, 'argocd/cm.yaml': null })).added).toEqual(['hpa-replicas shop'])
  })

  test('moved files and Applications that come and go leave old findings old', async () => {
    const files = { 'argocd/shop.yaml': application(), 'shop/all.yaml': scaledDeployment() }
    const change = {
      'argocd/shop.yaml': null,
      'clusters/prod/apps/shop.yml': application('shop', { source: { path: 'apps/shop' } }),
      'shop/all.yaml': null,
      'apps/shop/web.yaml': scaledDeployment().reverse(),
      'clusters/staging/billing.yaml': application('billing'),
      'billing/all.yaml': configMap(),
    }
    expect(await after(files, change)).toEqual({ added: [], fixed: [] })
  })

  test('a second root, for another environment, leaves the findings of the first old', async () => {
    const files = { 'clusters/north/shop.yaml': application(), 'shop/all.yaml': scaledDeployment() }
    const change = {
      'clusters/south/shop.yaml': application('shop', { source: { path: 'small' } }),
      'small/all.yaml': configMap(),
    }
    expect(await after(files, change)).toEqual({ added: [], fixed: [] })
  })

  test('a deleted Application takes its findings with it', async () => {
    const change = { 'argocd/all.yaml': application(), 'billing/all.yaml': null }
    expect(await after(twoApplications(), change)).toEqual({ added: [], fixed: ['hpa-replicas billing'] })
  })

  test("a generator's file is the trigger in the Application that it makes", async () => {
    const generator = { git: { repoURL: ORIGIN, revision: 'HEAD', files: [{ path: 'envs/*.yaml' }] } }
    const template = {
      metadata: { name: '{{name}}' },
      spec: application('shop', { source: { path: '{{folder}}' } }).spec,
    }
    const set = { ...application('all'), kind: 'ApplicationSet', spec: { generators: [generator], template } }
    const files = {
      'argocd/set.yaml': set,
      'envs/prod.yaml': { name: 'prod', folder: 'plain' },
      'plain/all.yaml': deployment(),
      'scaled/all.yaml': scaledDeployment(),
    }
    expect((await after(files, { 'envs/prod.yaml': { name: 'prod', folder: 'scaled' } })).added).toEqual([
      'hpa-replicas prod by envs/prod.yaml:2',
    ])
  })

  test('a rule that the configuration switches on is new, and one that it switches off is not fixed', async () => {
    const [off, on] = ['off', 'error'].map((level) => ({ '.driftlint.yaml': { rules: { 'hpa-replicas': level } } }))
    expect((await after({ ...twoApplications(), ...off }, on)).added).toEqual([
      'hpa-replicas billing by .driftlint.yaml:2',
    ])
    expect(await after({ ...twoApplications(), ...on }, off)).toEqual({ added: [], fixed: [] })
  })

  test('a random call that is added above another is the new one', async () => {
    const files = { ...randomChart(), 'argocd/shop.yaml': application() }
    const root = createRepository(files)
    const file = 'shop/templates/secret.yaml'
    write(root, { [file]: files[file].replace('  password', '  token: {{ randAlphaNum 8 | b64enc }}\n  password') })
    expect((await since(root)).findings.map(({ fields }) => fields)).toEqual([['/data/token']])
  })

  test('a chart upgrade that moves the call into a helper brings nothing new', async () => {
    const files = { ...randomChart(), 'argocd/shop.yaml': application() }
    const change = {
      'shop/Chart.yaml': { apiVersion: 'v2', name: 'shop', version: '2.0.0' },
      'shop/templates/_helpers.tpl': '{{ define "fresh" }}{{ randAscii 24 }}{{ end }}',
      'shop/templates/secret.yaml': files['shop/templates/secret.yaml'].replace('randAlphaNum 24', 'include "fresh" .'),
    }
    expect(await after(files, change)).toEqual({ added: [], fixed: [] })
  })
})

test('counts old findings by cause, as it does new ones', async () => {
  const twice = ['a', 'b'].map((name) => application(name, { source: { path: 'shop' } }))
  const root = createRepository({ 'argocd/all.yaml': twice, 'shop/all.yaml': scaledDeployment() })
  expect((await since(root)).comparison.unchanged).toBe(1)
})
