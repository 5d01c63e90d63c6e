import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { parse } from 'yaml'
import { printYaml } from '../../src/yaml/print.js'
import { lintFiles, outline } from '../support/lint.js'
import { WRITTEN_AT, liveForm, why } from '../support/live.js'
import { autoscaler, claim, deployment, object, scaledDeployment } from '../support/objects.js'
import { application, createRepository } from '../support/repository.js'

const settings = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'settings' },
  data: { mode: 'slow', size: '1' },
}
const written = (by, value = 'fast') => liveForm(settings, { writes: [{ by, path: ['data', 'mode'], value }] })
const repositoryOf = (objects, spec = {}) => ({
  'argocd/shop.yaml': application('shop', spec),
  'shop/all.yaml': objects,
})
const explain = (objects, live, { spec = {}, ...options } = {}) =>
  why(
    createRepository(repositoryOf(objects, spec)),
    'shop',
    typeof live === 'string' ? live : JSON.stringify(live),
    options,
  )
const messages = ({ diagnostics }) => diagnostics.map(({ message }) => message).join('\n')

describe('who wrote it', () => {
  test.for([
    ['kubectl-edit', 'a person with kubectl edit'],
    ['keda', 'KEDA'],
    ['tuner', 'the field manager tuner'],
  ])('%s is named as %s, with the line, the time and both values', async ([manager, who]) => {
    const report = await explain(settings, written(manager))
    expect(outline(report)).toEqual(['error live-drift ConfigMap/settings /data/mode shop/all.yaml:6'])
    const [{ message, details, diff }] = report.findings
    expect(message).toBe(`ConfigMap settings declares data.mode, but ${who} changed it`)
    expect(details[0]).toContain(WRITTEN_AT)
    expect(diff).toMatch(/< +mode: fast\n---\n> +mode: slow/)
  })

  test('nobody is named for a removal', async () => {
    const live = liveForm(settings, { writes: [{ by: 'tuner', path: ['data', 'mode'], value: undefined }] })
    const [{ severity, details }] = (await explain(settings, live)).findings
    expect([severity, details[0]]).toEqual(['error', 'no manager is on record'])
  })

  test("a rule's finding is confirmed, unless the record names a person", async () => {
    const [web, hpa] = scaledDeployment()
    const scaledBy = (by) => [liveForm(web, { writes: [{ by, path: ['spec', 'replicas'], value: 7 }] }), liveForm(hpa)]
    const { findings } = await explain([web, hpa], scaledBy('kube-controller-manager'))
    expect(findings).toMatchObject([
      { rule: 'hpa-replicas', severity: 'error', diff: expect.stringContaining('replicas: 7') },
    ])
    expect(findings[0].details[0]).toContain('confirmed')
    expect((await explain([web, hpa], scaledBy('kubectl-patch'))).findings).toMatchObject([{ rule: 'live-drift' }])
    expect((await explain([web, hpa], [liveForm(web), liveForm(hpa)])).findings).toEqual([])
  })
})

describe('fixes', () => {
  test("a person's edit is adopted by a safe fix", async () => {
    const root = createRepository(repositoryOf(settings))
    expect((await why(root, 'shop', JSON.stringify(written('kubectl-edit')), { fix: 'safe' })).findings).toEqual([])
    expect(parse(fs.readFileSync(path.join(root, 'shop/all.yaml'), 'utf8')).data).toEqual({ mode: 'fast', size: '1' })
  })

  test('a safe fix takes no field out of Git, be it removed or yet to be synced', async () => {
    const unsynced = liveForm({ ...settings, data: { mode: 'slow' } }, { mode: 'server-side' })
    const removed = liveForm(settings, { writes: [{ by: 'kubectl-edit', path: ['data', 'size'] }] })
    for (const [live, syncOptions] of [
      [unsynced, ['ServerSideApply=true']],
      [removed, []],
    ]) {
      const root = createRepository(repositoryOf(settings, { syncPolicy: { syncOptions } }))
      const { findings, applied } = await why(root, 'shop', JSON.stringify(live), { fix: 'safe' })
      expect([findings.flatMap(({ fields }) => fields), applied]).toEqual([['/data/size'], []])
    }
  })

  test('the printed row makes the linter foresee it', async () => {
    const [{ fixes }] = (await explain(settings, written('tuner'), { prove: true })).findings
    expect(fixes.filter(({ proven }) => proven).map(({ kind }) => kind)).toContain('source')
    const row = fixes.find(({ snippet }) => snippet?.startsWith('controllers:')).snippet
    expect(outline(await lintFiles({ ...repositoryOf(settings), '.driftlint.yaml': row }))).toEqual([
      'error controller-owned-field ConfigMap/settings /data/mode shop/all.yaml:6',
    ])
  })

  test("the Application's ignore rules apply", async () => {
    const spec = { ignoreDifferences: [{ kind: 'ConfigMap', managedFieldsManagers: ['tuner'] }] }
    const report = await explain(settings, written('tuner'), { spec })
    expect(report.findings).toEqual([])
    expect(messages(report)).toMatch(/in sync.*another revision.*settings that are not in the repository/)
  })
})

describe('Secrets', () => {
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' }, data: { dsn: btoa('hunter2') } }
  const changed = (value) => liveForm(secret, { writes: [{ by: 'rotator', path: ['data', 'dsn'], value }] })

  test('a real value is compared and never printed', async () => {
    expect((await explain(secret, liveForm(secret))).findings).toEqual([])
    const report = await explain(secret, changed(btoa('hunter3')), { prove: true })
    expect(report.findings).toMatchObject([{ rule: 'live-drift', fields: ['/data/dsn'] }])
    expect(JSON.stringify(report)).not.toMatch(/hunter|aHVudGVy/)
  })

  test("a live Secret's value is not copied from another object", async () => {
    const live = [written('kubectl-edit', 'Xk29-live-only'), changed(btoa('Xk29-live-only'))]
    const root = createRepository(repositoryOf([settings, secret]))
    const report = await why(root, 'shop', JSON.stringify(live), { fix: 'safe' })
    expect(report.findings).toHaveLength(2)
    expect(JSON.stringify(report) + fs.readFileSync(path.join(root, 'shop/all.yaml'), 'utf8')).not.toContain('Xk29')
  })

  test('plus signs are drift only where a longer mask and another manager agree', async () => {
    const masked = (live, mask) => JSON.stringify(live).replaceAll(btoa('hunter2'), mask)
    expect((await explain(secret, masked(liveForm(secret), '++++++++'))).findings).toEqual([])
    expect((await explain(secret, masked(liveForm(secret), '++++++++++++'))).findings).toEqual([])
    expect((await explain(secret, changed('++++++++'))).findings).toEqual([])
    expect((await explain(secret, changed('++++++++++++'))).findings).toHaveLength(1)
  })
})

test('the owned fields stand in for a CRD that is not at hand', async () => {
  const text = { type: 'string' }
  const items = { type: 'array', listType: 'keyed', keys: ['id'], items: { fields: { id: text } } }
  const schema = { fields: { spec: { fields: { merged: items, whole: { ...items, listType: undefined } } } } }
  const cart = {
    apiVersion: 'example.com/v1',
    kind: 'Cart',
    metadata: { name: 'a' },
    spec: { merged: [{ id: 'a' }], whole: [{ id: 'a' }] },
  }
  const writes = ['merged', 'whole'].map((list) => ({ by: 'tuner', path: ['spec', list, 1], value: { id: 'b' } }))
  const spec = { syncPolicy: { syncOptions: ['ServerSideApply=true'] } }
  const { findings } = await explain(cart, liveForm(cart, { writes, schema, mode: 'server-side' }), { spec })
  expect(findings).toMatchObject([{ fields: ['/spec/whole/1'], message: expect.stringContaining('tuner added it') }])
})

describe('input', () => {
  test.for([
    ['a YAML stream', (live) => `---\n${printYaml(live)}---\nnull\n`],
    ['a List', (live) => printYaml({ apiVersion: 'v1', kind: 'List', items: [live] })],
    ['JSON with Windows line ends', (live) => JSON.stringify(live, null, 2).replaceAll('\n', '\r\n')],
  ])('%s is read', async ([, print]) => {
    expect((await explain(settings, print(written('tuner')))).findings).toHaveLength(1)
  })

  test.for([
    ['', 'is empty'],
    ['===== /ConfigMap shop/settings ======\n3c3\n<   mode: fast\n---\n>   mode: slow\n', 'argocd app diff'],
    ['FATA[0000] rpc error', 'no Kubernetes object'],
    [liveForm(deployment(), { application: 'billing' }), 'belong to the Application billing'],
  ])('%j is refused with the right command', async ([input, cause]) => {
    await expect(explain(settings, input)).rejects.toThrow(
      new RegExp(`${cause}.*argocd app manifests shop --source live`),
    )
  })

  test("an Application is found under Argo CD's qualified name", async () => {
    const report = await why(createRepository(repositoryOf(settings)), 'argocd/shop', JSON.stringify(written('tuner')))
    expect(report.findings).toMatchObject([{ rule: 'live-drift', application: 'shop' }])
  })

  test('a difference whose rule is off is counted', async () => {
    const root = createRepository({ ...repositoryOf(settings), '.driftlint.yaml': { rules: { 'live-drift': 'off' } } })
    expect(messages(await why(root, 'shop', JSON.stringify(written('tuner'))))).toContain(
      '1 difference is not shown, as the configuration turns off live-drift',
    )
  })

  test('what could not be compared is said once', async () => {
    const { metadata, ...live } = written('tuner')
    const input = [
      { ...live, metadata: { ...metadata, managedFields: undefined } },
      liveForm({ ...settings, metadata: { name: 'old' } }),
    ]
    const report = await explain([settings, deployment(), autoscaler()], input)
    expect(report.findings).toMatchObject([{ severity: 'error', details: ['no manager is on record'] }])
    expect(report.applications).toMatchObject([
      {
        status: 'partly-checked',
        reason: expect.stringContaining('not compared: Deployment web and HorizontalPodAutoscaler web'),
      },
    ])
    expect(messages(report)).toMatch(/no longer in Git.*ConfigMap old/)
    expect(messages(report)).toMatch(/1 object has no managedFields.*--show-managed-fields/)
  })
})

test('a field that can no longer change is declared as the cluster has it, and not dropped', async () => {
  const volumeClaim = object('v1', 'PersistentVolumeClaim', 'data', { spec: claim({ volumeName: '' }) })
  const writes = [{ by: 'kube-controller-manager', path: ['spec', 'volumeName'], value: 'pvc-0a1b' }]
  const root = createRepository(repositoryOf([volumeClaim]))
  await why(root, 'shop', JSON.stringify(liveForm(volumeClaim, { writes })), { fix: 'unsafe' })
  expect(parse(fs.readFileSync(path.join(root, 'shop/all.yaml'), 'utf8')).spec.volumeName).toBe('pvc-0a1b')
})
