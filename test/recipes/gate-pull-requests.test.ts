import fs from 'node:fs'
import path from 'node:path'
import { describe } from 'vitest'
import { parse } from 'yaml'
import { Remote } from '../action/support/remote.js'
import { test } from '../action/support/runner.js'
import { DRIFT, SHOP, anchorsOf } from '../action/support/shop.js'
import { git, temporaryFolder } from '../support/repository.js'
import { recipe, shell } from './recipe.js'

// The hook needs pre-commit itself, so its block is run by test/servers/install.test.ts.
const page = recipe('gate-pull-requests')
const inputsOf = (workflow) => workflow.jobs.driftlint.steps.find(({ uses }) => uses.startsWith('OWNER/')).with

test('the workflow fails new drift, and not old, on each of its events', async ({ hosting, expect }) => {
  const workflow = parse(page.block('merge_group'))
  const [, otherwise] = /^\$\{\{ github\.event\.before \|\| '(\w+)' \}\}$/.exec(inputsOf(workflow).since)
  const host = await hosting(SHOP)
  const before = host.remote.main
  host.remote.pushToMain({ 'README.md': 'Shop\n' })
  host.remote.push(DRIFT)
  const errors = {}
  for (const event of Object.keys(workflow.on)) {
    const inputs = { since: event === 'push' ? before : otherwise, sarif: event === 'push' }
    errors[event] = (await host.run({ event, inputs })).outputs.errors
  }
  expect(errors).toEqual({ pull_request: '1', merge_group: '1', push: '0' })
  expect(anchorsOf(host.api.inline)).toEqual(['shop/web.yaml:6'])

  host.remote.push({ 'shop/web.yaml': SHOP['shop/web.yaml'], 'NOTES.md': 'Taken back\n' })
  await host.run({ inputs: { sarif: false } })
  expect(host.api.inline).toEqual([])
})

test('the code scanning workflow has SARIF to upload, and the permissions to', async ({ hosting, expect }) => {
  const workflow = parse(page.block('upload-sarif@'))
  expect(workflow.permissions).toEqual({ contents: 'read', 'security-events': 'write', actions: 'read' })
  const { code, outputs } = await (await hosting(SHOP)).run({ event: 'push', inputs: inputsOf(workflow) })
  expect(code).toBe(0)
  expect(JSON.parse(fs.readFileSync(outputs['sarif-file'])).runs[0].results).toHaveLength(1)
})

describe("GitLab's job", () => {
  const job = parse(page.block('codequality')).driftlint

  // After the branch left it, main gained drift of its own.
  test.for([
    ['merged results', 'merge', { 'README.md': 'Shop\n' }, 0, 2],
    [
      'merged results',
      'merge',
      {
        'legacy/new.yaml': SHOP['legacy/old.yaml'].replace('name: old', 'name: new'),
        'legacy/scale.yaml': SHOP['legacy/hpa.yaml'].replaceAll('name: old', 'name: new'),
      },
      1,
      3,
    ],
    ['the branch alone', 'head', { 'README.md': 'Shop\n' }, 0, 1],
    ['the branch alone', 'head', DRIFT, 1, 2],
  ])(
    'blames a merge request only for its own change, in a pipeline for %s',
    async ([, commit, files, status, all], { expect }) => {
      const remote = new Remote(temporaryFolder(), SHOP)
      remote.pushToMain(DRIFT)
      remote.push(files)
      const root = temporaryFolder()
      git(root, 'init', '-q')
      git(root, 'remote', 'add', 'origin', `file://${remote.folder}`)
      git(root, 'fetch', '-q', '--depth=1', 'origin', remote[commit])
      git(root, 'checkout', '-q', '--detach', 'FETCH_HEAD')
      const env = {
        CI_MERGE_REQUEST_DIFF_BASE_SHA: remote.eventBase,
        CI_MERGE_REQUEST_TARGET_BRANCH_SHA: commit === 'merge' ? remote.main : '',
      }
      expect(await shell(root, job.script.join('\n'), { env, flags: ['--allow-host', '127.0.0.1'] })).toMatchObject({
        status,
      })
      expect(JSON.parse(fs.readFileSync(path.join(root, job.artifacts.reports.codequality)))).toHaveLength(all)
    },
  )
})
