import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { exitCodeFor } from '../../src/report/exit-code.js'
import { openRepository } from '../../src/repository/open.js'
import { lintFolder } from '../support/lint.js'
import { autoscaler, configMap, deployment, scaledDeployment } from '../support/objects.js'
import { program } from '../support/platform.js'
import { ORIGIN, application, commit, createRepository, git, temporaryFolder, write } from '../support/repository.js'

const lint = (root, options) => lintFolder(root, { offline: true, ...options })
const found = ({ findings }) => findings.map(({ rule, location }) => `${rule} ${location.file}`)
const statuses = ({ applications }) => applications.map(({ name, status }) => `${name} ${status}`)
const unchecked = ({ uncheckedFiles = [] }) => uncheckedFiles.map(({ file, reasonCode }) => `${file} ${reasonCode}`)
const strictly = (report) => exitCodeFor(report, { failOn: 'never', requireComplete: true })
const snapshotOf = async (cwd) => (await openRepository({ cwd, paths: [] }, process.env)).workingTree()

describe('a change beside an Application that a plugin renders', () => {
  const afterChange = (change) => {
    const root = createRepository({
      'argocd/shop.yaml': application('shop', { source: { plugin: { name: 'in-house' } } }),
      'argocd/billing.yaml': application('billing'),
      'shop/settings.conf': 'include ../billing/all.yaml\n',
      'billing/all.yaml': configMap(),
      'billing/other.yaml': configMap('other'),
    })
    write(root, change)
    git(root, 'add', '-A')
    return lint(root, { staged: true })
  }

  test.for([
    ['a new file in its folder', { 'shop/web.yaml': deployment() }, ['shop not-checked'], []],
    ['a removed file', { 'shop/settings.conf': null, 'shop/a': '' }, ['shop not-checked'], []],
    ['a file that it names', { 'billing/all.yaml': deployment() }, ['billing checked', 'shop not-checked'], []],
    ['data that nothing reads', { 'shared/values.yaml': 'a: 1\n' }, [], ['shared/values.yaml plugin']],
  ])('is not called clean for %s', async ([, change, applications, files]) => {
    const report = await afterChange(change)
    expect([statuses(report), unchecked(report), strictly(report)]).toEqual([applications, files, 1])
  })

  test("is clean for prose and for another Application's own file", async () => {
    const report = await afterChange({ 'README.md': 'a', 'billing/other.yaml': deployment() })
    expect([statuses(report), strictly(report)]).toEqual([['billing checked'], 0])
  })
})

test('a changed file that seems to define an Application, and cannot be read, is named', async () => {
  const root = createRepository({ 'argocd/shop.yaml': application(), 'shop/all.yaml': configMap() })
  write(root, { 'argocd/new.yaml': 'apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: [\n' })
  expect(unchecked(await lint(root, { since: 'HEAD' }))).toEqual(['argocd/new.yaml unsupported'])
})

describe('a submodule', () => {
  /** The last commit moves the submodule to one that brings replicas beside an autoscaler. */
  function bumped(folder = 'shop/vendor') {
    const library = createRepository({ 'web.yaml': deployment(), 'hpa.yaml': autoscaler() })
    const root = createRepository({
      'argocd/shop.yaml': application('shop', { source: { directory: { recurse: true } } }),
      'shop/own.yaml': configMap(),
    })
    git(root, '-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library, folder)
    commit(root)
    commit(library, { 'web.yaml': deployment('web', { replicas: 2 }) })
    git(path.join(root, folder), 'pull', '-q')
    commit(root)
    return root
  }

  test('is read at the commit that each side pins', async () => {
    const root = bumped()
    expect(found(await lint(root, { since: 'HEAD~1' }))).toEqual(['hpa-replicas shop/vendor/web.yaml'])
    git(root, 'reset', '-q', '--soft', 'HEAD~1')
    git(path.join(root, 'shop/vendor'), 'checkout', '-q', 'HEAD~1')
    const env = { ...process.env, GIT_INDEX_FILE: path.join(root, '.git/index'), GIT_DIR: path.join(root, '.git') }
    expect(found(await lint(root, { staged: true, env }))).toEqual(['hpa-replicas shop/vendor/web.yaml'])
  })

  test('whose earlier commit a shallow checkout lacks is named', async () => {
    const root = bumped()
    const library = git(path.join(root, 'shop/vendor'), 'remote', 'get-url', 'origin')
    fs.rmSync(path.join(root, 'shop/vendor'), { recursive: true })
    git(root, 'clone', '-q', '--depth=1', `file://${library}`, 'shop/vendor')
    const report = await lint(root, { since: 'HEAD~1' })
    expect([found(report), unchecked(report)]).toEqual([
      ['hpa-replicas shop/vendor/web.yaml'],
      ['shop/vendor other-repository'],
    ])
  })

  test("in another user's checkout is trusted as that is", async () => {
    const root = bumped()
    const settings = path.join(temporaryFolder(), 'settings')
    fs.writeFileSync(settings, `[safe]\n  directory = ${root}\n`)
    const env = { ...process.env, GIT_TEST_ASSUME_DIFFERENT_OWNER: '1', GIT_CONFIG_GLOBAL: settings }
    expect(found(await lint(root, { env }))).toEqual(['hpa-replicas shop/vendor/web.yaml'])
  })

  test('is not ours to edit', async () => {
    const snapshot = (await snapshotOf(bumped())).with([['shop/vendor/web.yaml', '']])
    expect(['shop/vendor/web.yaml', 'shop/own.yaml'].map((file) => snapshot.whyNotEditable(file))).toEqual([
      'it is in the submodule shop/vendor',
      undefined,
    ])
  })

  test.for([
    ['shop/vendor', ['shop partly-checked'], []],
    ['vendor', [], ['vendor other-repository']],
  ])('at %s that is bumped and not checked out is not called clean', async ([folder, applications, files]) => {
    const root = bumped(folder)
    git(root, 'submodule', 'deinit', '-q', '-f', folder)
    const report = await lint(root, { since: 'HEAD~1' })
    expect([statuses(report), unchecked(report), strictly(report)]).toEqual([applications, files, 1])
  })
})

describe('a checkout with part of the files', () => {
  function cloned(...options) {
    const origin = createRepository({
      'argocd/shop.yaml': application(),
      'more/billing.yaml': application('billing'),
      'shop/all.yaml': [deployment(), autoscaler()],
      'billing/all.yaml': configMap(),
    })
    commit(origin, { 'shop/all.yaml': scaledDeployment() })
    git(origin, 'config', 'uploadpack.allowFilter', 'true')
    const root = temporaryFolder()
    git(root, 'clone', '-q', ...options, `file://${origin}`, '.')
    git(root, 'remote', 'add', 'upstream', ORIGIN)
    if (options.includes('--sparse')) git(root, 'sparse-checkout', 'set', 'argocd')
    return root
  }

  test.for([
    ['sparse', ['--sparse'], { offline: true }],
    ['sparse and blobless', ['--sparse', '--filter=blob:none'], { offline: false }],
  ])('is checked whole when %s', async ([, options, network]) => {
    const root = cloned(...options)
    const report = await lint(root, network)
    expect([statuses(report), found(report)]).toEqual([
      ['billing checked', 'shop checked'],
      ['hpa-replicas shop/all.yaml'],
    ])
    expect((await snapshotOf(root)).whyNotEditable('shop/all.yaml')).toBe('it is outside the sparse checkout')
  })

  test('names what a blobless one lacks, and fetches nothing offline', async () => {
    const report = await lint(cloned('--sparse', '--filter=blob:none'))
    expect([statuses(report), found(report), strictly(report)]).toEqual([['shop not-checked'], [], 1])
    expect(unchecked(report)).toContain('more/billing.yaml offline')
  })

  test('says why the fetch failed', async () => {
    const root = cloned('--sparse', '--filter=blob:none')
    git(root, 'remote', 'set-url', 'origin', `file://${temporaryFolder()}`)
    expect((await lint(root, { offline: false })).applications).toMatchObject([
      { reasonCode: 'download-failed', reason: expect.stringContaining('does not appear to be a git repository') },
    ])
  })

  test('compares with a base that a blobless one lacks, or says that it cannot', async () => {
    const root = cloned('--filter=blob:none')
    expect(unchecked(await lint(root, { since: 'HEAD~1' }))).toEqual(['shop/all.yaml offline'])
    const report = await lint(root, { since: 'HEAD~1', offline: false })
    expect([found(report), unchecked(report)]).toEqual([['hpa-replicas shop/all.yaml'], []])
  })
})

test.runIf(process.platform === 'linux')('a file whose name is not UTF-8 is read', async () => {
  const root = createRepository({ 'argocd/shop.yaml': application(), 'shop/é.yaml': autoscaler() })
  write(root, { 'web.yaml': deployment('web', { replicas: 2 }) })
  fs.renameSync(path.join(root, 'web.yaml'), Buffer.from(`${root}/shop/caf\xe9.yaml`, 'latin1'))
  const expected = ['hpa-replicas shop/caf%E9.yaml']
  expect(found(await lint(root))).toEqual(expected)
  git(root, 'add', '-A')
  expect(found(await lint(root, { staged: true }))).toEqual(expected)
  expect((await snapshotOf(root)).whyNotEditable('shop/caf%E9.yaml')).toBe('its name is not UTF-8')
  fs.rmSync(path.join(root, '.git'), { recursive: true })
  expect(found(await lint(root))).toEqual(expected)
})

describe('git', () => {
  const shop = () => createRepository({ 'argocd/shop.yaml': application(), 'shop/all.yaml': scaledDeployment() })

  test("refuses another user's checkout, and the run says how to allow it", async () => {
    const env = { ...process.env, GIT_TEST_ASSUME_DIFFERENT_OWNER: '1', GIT_CONFIG_GLOBAL: '/dev/null' }
    await expect(lint(shop(), { env: { ...env, GIT_CONFIG_NOSYSTEM: '1' } })).rejects.toThrow(/--add safe\.directory/)
  })

  test.for([
    ['index', /git ls-files failed: .*index/],
    ['config', /git rev-parse failed: bad config/],
  ])('cannot read its %s, and the run says so', async ([file, message]) => {
    const root = shop()
    write(root, { [`.git/${file}`]: '[damaged' })
    await expect(lint(root)).rejects.toThrow(message)
  })

  test('knows nothing of a copied worktree, and the run says so', async () => {
    const root = shop()
    fs.rmSync(path.join(root, '.git'), { recursive: true })
    write(root, { '.git': 'gitdir: /nowhere\n' })
    const report = await lint(root)
    expect(found(report)).toEqual(['hpa-replicas shop/all.yaml'])
    expect(report.diagnostics[0].message).toContain('git does not take this folder for a repository')
  })

  test('is not taken from the working directory, and its absence is said', async () => {
    const root = shop()
    const log = path.join(temporaryFolder(), 'ran')
    fs.copyFileSync(program('git', `: > ${log}`), path.join(root, 'git'))
    const report = await lint(root, { env: { ...process.env, PATH: `.${path.delimiter}` } })
    expect([found(report), fs.existsSync(log)]).toEqual([['hpa-replicas shop/all.yaml'], false])
    expect(report.diagnostics[0].message).toContain('git was not found')
  })
})
