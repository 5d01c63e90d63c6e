import fs from 'node:fs'
import http from 'node:http'
import path from 'node:path'
import { describe } from 'vitest'
import { cacheService } from './support/cache-service.js'
import { test } from './support/runner.js'
import { CONFIG, app } from './support/shop.js'

/** A repository whose one overlay pulls in a file, and jobs for it that each get a new machine. */
async function jobs({ hosting, onTestFinished }) {
  const downloads = []
  const files = http.createServer((request, response) => {
    downloads.push(request.url)
    response.end('apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: private\n')
  })
  await new Promise((resolve) => files.listen(0, '127.0.0.1', resolve))
  onTestFinished(() => files.close())
  const resources = [`http://127.0.0.1:${files.address().port}/private.yaml`]
  const host = await hosting({ ...CONFIG, 'argocd/shop.yaml': app('shop'), 'shop/kustomization.yaml': { resources } })
  const service = await cacheService(onTestFinished)
  const [cache, kustomize, builds] = ['cache', 'kustomize', 'builds'].map((name) => path.join(host.folder, name))
  const script = `#!/bin/sh\nPATH='${process.env.PATH}'\n[ "$1" = build ] && echo >> '${builds}'\nexec kustomize "$@"\n`
  fs.writeFileSync(kustomize, script, { mode: 0o755 })

  const run = async ({ inputs, env, isNewMachine = true, ...options } = {}) => {
    if (isNewMachine) fs.rmSync(cache, { recursive: true, force: true })
    fs.writeFileSync(builds, '')
    // A hosted runner checks out to the same path in every job.
    const workspace = path.join(host.folder, 'work')
    fs.rmSync(workspace, { recursive: true, force: true })
    const [earlierDownloads, earlierEntries] = [downloads.length, service.entries.length]
    const { code } = await host.run({
      event: 'push',
      workspace,
      inputs: { token: '', kustomize, ...inputs },
      env: { ...service.env, ...env },
      ...options,
    })
    return {
      code,
      rendered: fs.statSync(builds).size > 0,
      downloaded: downloads.length > earlierDownloads,
      saved: service.entries.length > earlierEntries,
    }
  }
  return { run, service }
}

describe.concurrent('the cache between runs', () => {
  test('spares a later job the render, and gives no fork a download', async ({ hosting, onTestFinished, expect }) => {
    const { run } = await jobs({ hosting, onTestFinished })
    const repository = { private: true, allow_forking: true }
    expect(await run({ repository })).toEqual({ code: 0, rendered: true, downloaded: true, saved: true })
    expect(await run({ repository })).toEqual({ code: 0, rendered: false, downloaded: true, saved: false })
  })

  test.for([{ repository: { private: true, allow_forking: false } }, { inputs: { cache: 'all' } }])(
    'keeps downloads too with %j',
    async (options, { hosting, onTestFinished, expect }) => {
      const { run } = await jobs({ hosting, onTestFinished })
      await run(options)
      expect(await run(options)).toEqual({ code: 0, rendered: false, downloaded: false, saved: false })
    },
  )

  test("is not written with a stranger's files, from a runner's own cache, or when switched off", async ({
    hosting,
    onTestFinished,
    expect,
  }) => {
    const { run, service } = await jobs({ hosting, onTestFinished })
    await run({ env: { GITHUB_EVENT_NAME: 'pull_request_target' } })
    await run({ isNewMachine: false, inputs: { 'assume-diff': 'server-side-diff' } })
    await run({ inputs: { cache: 'false' } })
    expect(service.entries).toEqual([])
  })

  test('costs only time when the service refuses', async ({ hosting, onTestFinished, expect }) => {
    const { run, service } = await jobs({ hosting, onTestFinished })
    service.isDown = true
    expect(await run()).toEqual({ code: 0, rendered: true, downloaded: true, saved: false })
  })
})
