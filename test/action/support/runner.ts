import { execFile } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { test as baseTest } from 'vitest'
import { parse } from 'yaml'
import { ACTION } from '../../support/bundle.js'
import { git } from '../../support/repository.js'
import { commandsIn } from '../../support/workflow-commands.js'
import { PULL, Remote } from './remote.js'
import { GIT_HEADER, Server, TOKEN } from './server.js'

const manifest = parse(fs.readFileSync(new URL('../../../action.yml', import.meta.url), 'utf8'))

/** Each event's ref, commit and payload. */
const EVENTS = {
  pull_request: ({ merge, head, eventBase }) => [
    `refs/pull/${PULL}/merge`,
    merge,
    { pull_request: { number: PULL, head: { sha: head }, base: { sha: eventBase, ref: 'main' } } },
  ],
  merge_group: ({ merge, main }) => [
    `refs/heads/gh-readonly-queue/main/pr-${PULL}`,
    merge,
    { merge_group: { base_sha: main, head_sha: merge, base_ref: 'refs/heads/main' } },
  ],
  push: ({ main }) => ['refs/heads/main', main, { after: main }],
}

/** One repository on a loopback GitHub, and a runner for its jobs. */
class Host {
  constructor(folder, files) {
    this.folder = folder
    this.remote = new Remote(folder, files)
    this.server = new Server(this.remote)
    this.api = this.server.api
  }

  /** A clone of one commit, as actions/checkout leaves it. */
  checkOut(workspace, commit, { persistCredentials, sparse }) {
    git(this.folder, 'init', '-q', workspace)
    git(workspace, 'remote', 'add', 'origin', `file://${this.remote.folder}`)
    git(workspace, 'fetch', '-q', '--no-tags', '--depth=1', ...(sparse ? ['--filter=blob:none'] : []), 'origin', commit)
    if (sparse) git(workspace, 'sparse-checkout', 'set', ...sparse)
    git(workspace, 'checkout', '-q', '--detach', commit)
    git(workspace, 'remote', 'set-url', 'origin', `${this.server.url}/acme/gitops`)
    if (persistCredentials)
      git(workspace, 'config', `http.${this.server.url}/.extraheader`, `AUTHORIZATION: ${GIT_HEADER}`)
  }

  /** Runs the bundled Action as one step of a new job. `before` is an earlier step, and gets the workspace. */
  async run({ event = 'pull_request', inputs = {}, checkout, at = this.remote, before, ...more } = {}) {
    const job = fs.mkdtempSync(path.join(this.folder, 'job-'))
    const [eventFile, outputFile, summaryFile] = ['event.json', 'output', 'summary'].map((name) => path.join(job, name))
    const { workspace = path.join(job, 'work') } = more
    const [ref, sha, payload] = EVENTS[event](at)
    this.checkOut(workspace, checkout ?? sha, more)
    await before?.(workspace)
    fs.writeFileSync(eventFile, JSON.stringify({ ...payload, repository: more.repository }))
    for (const file of [outputFile, summaryFile]) fs.writeFileSync(file, '')
    const env = {
      PATH: process.env.PATH,
      HOME: job,
      CI: 'true',
      DRIFTLINT_CACHE_DIR: path.join(this.folder, 'cache'),
      GITHUB_ACTIONS: 'true',
      GITHUB_API_URL: `${this.server.url}/api/v3`,
      GITHUB_SERVER_URL: this.server.url,
      GITHUB_REPOSITORY: 'acme/gitops',
      GITHUB_EVENT_NAME: event,
      GITHUB_EVENT_PATH: eventFile,
      GITHUB_REF: ref,
      GITHUB_SHA: sha,
      GITHUB_WORKSPACE: workspace,
      GITHUB_OUTPUT: outputFile,
      GITHUB_STEP_SUMMARY: summaryFile,
      RUNNER_TEMP: job,
      ...inputVariables({ token: TOKEN, 'allowed-hosts': '127.0.0.1', ...inputs }),
      ...more.env,
    }
    this.server.calls = []
    const { code, log } = await execute(workspace, env)
    const { calls } = this.server
    return {
      code,
      log,
      workspace,
      calls,
      writes: calls.filter((call) => !call.startsWith('GET')),
      commands: commandsIn(log).filter(({ name }) => name !== 'debug'),
      outputs: outputsIn(fs.readFileSync(outputFile, 'utf8')),
      summary: fs.readFileSync(summaryFile, 'utf8'),
    }
  }
}

function inputVariables(given) {
  return Object.fromEntries(
    Object.entries(manifest.inputs).map(([name, input]) => [
      `INPUT_${name.toUpperCase()}`,
      String(given[name] ?? input.default ?? ''),
    ]),
  )
}

function execute(cwd, env) {
  return new Promise((resolve) => {
    execFile(process.execPath, [ACTION], { cwd, env, maxBuffer: 1 << 26 }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, log: stdout + stderr }),
    )
  })
}

function outputsIn(text) {
  return Object.fromEntries([...text.matchAll(/^(.+)<<(.+)\n([^]*?)\n\2$/gm)].map(([, name, , value]) => [name, value]))
}

/** `hosting(files)` puts a repository on a server of the test's own, so tests can wait on rate limits side by side. */
export const test = baseTest.extend({
  hosting: async ({ onTestFinished }, use) => {
    await use(async (files) => {
      const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'github-')))
      const host = new Host(folder, files)
      await host.server.start()
      onTestFinished(() => {
        host.server.stop()
        fs.rmSync(folder, { recursive: true, force: true })
      })
      return host
    })
  },
})
