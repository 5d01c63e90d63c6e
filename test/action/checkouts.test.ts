import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import http from 'node:http'
import path from 'node:path'
import { describe } from 'vitest'
import { git } from '../support/repository.js'
import { test } from './support/runner.js'
import { DRIFT, SHOP, anchorsOf, annotationsOf, app, autoscaler, deployment } from './support/shop.js'

const CLEAN = { 'shop/web.yaml': deployment('web'), 'shop/hpa.yaml': autoscaler('web') }

describe.concurrent('a private repository, checked out at one commit', () => {
  /** `v1` is clean, `v2` drifts, and the Application is pinned to `v1`. */
  async function released(hosting) {
    const host = await hosting(CLEAN)
    const { remote, server } = host
    const pinned = (targetRevision) => ({
      'argocd/shop.yaml': app('shop', { source: { repoURL: `${server.url}/acme/gitops`, targetRevision } }),
    })
    git(remote.folder, 'tag', 'v1')
    remote.pushToMain(DRIFT)
    git(remote.folder, 'tag', '-m', 'annotated', 'v2')
    remote.pushToMain({ ...CLEAN, ...pinned('v1') })
    git(remote.folder, 'branch', '-f', 'change')
    return { host, pinned }
  }

  test('fails a pull request that promotes an Application to a tag that drifts', async ({ hosting, expect }) => {
    const { host, pinned } = await released(hosting)
    host.remote.push(pinned('v2'))
    expect(await host.run()).toMatchObject({ code: 1, outputs: { errors: '1', 'not-checked': '0' } })
  })

  test('does not blame an edit of main on the pinned Application', async ({ hosting, expect }) => {
    const { host } = await released(hosting)
    host.remote.push(DRIFT)
    expect(await host.run()).toMatchObject({ code: 0, outputs: { errors: '0' } })
  })

  test('says that a tag could not be had, and lints nothing in its place', async ({ hosting, expect }) => {
    const { host } = await released(hosting)
    const run = await host.run({ event: 'push', inputs: { token: '', 'require-complete': true } })
    expect(run).toMatchObject({ code: 1, outputs: { errors: '0', 'not-checked': '1' } })
    expect(run.summary).toContain('v1')
  })

  test('gives its token to no other host', async ({ hosting, onTestFinished, expect }) => {
    const heard = []
    const other = http.createServer((request, response) => {
      heard.push(request.headers.authorization)
      response.writeHead(401).end()
    })
    await new Promise((resolve) => other.listen(0, '127.0.0.1', resolve))
    onTestFinished(() => other.close())
    const repoURL = `http://127.0.0.1:${other.address().port}/team/charts`
    const host = await hosting({
      ...SHOP,
      'argocd/other.yaml': app('other', { source: { repoURL, targetRevision: 'v1' } }),
    })
    await host.run({ event: 'push', persistCredentials: true })
    expect([...new Set(heard)]).toEqual([undefined])
  })

  test('reads what a sparse, blobless checkout left out', async ({ hosting, expect }) => {
    const host = await hosting(SHOP)
    host.remote.push(DRIFT)
    const run = await host.run({ sparse: ['argocd'] })
    expect(fs.existsSync(path.join(run.workspace, 'shop'))).toBe(false)
    expect(run).toMatchObject({ code: 1, outputs: { errors: '1', 'not-checked': '0' } })
    expect(anchorsOf(host.api.inline)).toEqual(['shop/web.yaml:6'])
  })
})

describe.concurrent('a container job', () => {
  // Only root can give files away, so elsewhere git is told to act as if that had been done.
  const anotherUsers =
    process.getuid() === 0
      ? { before: (workspace) => execFileSync('chown', ['-R', '1001', workspace]) }
      : { env: { GIT_TEST_ASSUME_DIFFERENT_OWNER: '1' } }

  test('reviews a checkout that belongs to another user', async ({ hosting, expect }) => {
    const host = await hosting(SHOP)
    host.remote.push(DRIFT)
    expect(await host.run(anotherUsers)).toMatchObject({ code: 1, outputs: { errors: '1' } })
    expect(anchorsOf(host.api.inline)).toEqual(['shop/web.yaml:6'])
  })

  test('says why it cannot compare where its image has no git', async ({ hosting, expect }) => {
    const host = await hosting(SHOP)
    host.remote.push(DRIFT)
    const run = await host.run({ before: (workspace) => fs.rmSync(path.join(workspace, '.git'), { recursive: true }) })
    expect(run).toMatchObject({ code: 1, outputs: { errors: '2' } })
    expect(run.log).toContain('a container job needs git in its image')
  })
})

test('a merge queue fails the entry that completes a drift, and not the one behind it', async ({ hosting, expect }) => {
  const host = await hosting({ ...SHOP, 'shop/hpa.yaml': autoscaler('other') })
  const { remote } = host
  // Each entry is a commit on top of the one before it, and main has none of them yet.
  git(remote.folder, 'checkout', '-q', 'change')
  const entries = [DRIFT, { 'shop/hpa.yaml': autoscaler('web') }, { 'README.md': 'Shop\n' }].map((files) => {
    const main = remote.head ?? remote.main
    remote.push(files)
    return { main, merge: remote.head }
  })
  const results = []
  for (const at of entries) results.push(annotationsOf(await host.run({ event: 'merge_group', at })))
  expect(results).toEqual([[], [expect.stringMatching(/^error shop\/hpa.yaml:/)], []])
})

test('a pull request that loosens the configuration gets a summary that says so', async ({ hosting, expect }) => {
  const host = await hosting(SHOP)
  host.remote.push({ ...DRIFT, '.driftlint.yaml': { ...SHOP['.driftlint.yaml'], failOn: 'never', exclude: ['shop'] } })
  const run = await host.run()
  expect(run.code).toBe(0)
  for (const text of [run.summary, host.api.comments[0].body])
    expect(text).toMatch(/shop is now excluded[^]*error to never/)
})
