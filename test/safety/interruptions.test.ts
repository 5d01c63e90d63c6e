import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { CLI, driftlint } from '../support/bundle.js'
import { filesBelow } from '../support/downloads.js'
import { BYSTANDER, platform, program, programOnPath, statuses } from '../support/platform.js'
import { createRepository, temporaryFolder, write } from '../support/repository.js'

const PASSING = '--fail-on=never'
const PATIENTLY = { timeout: 100_000, interval: 50 }

/** A repository, with a cache and a temporary folder that nothing else uses. */
function setUp(files = platform()) {
  const env = { TMPDIR: temporaryFolder(), DRIFTLINT_CACHE_DIR: temporaryFolder() }
  const root = createRepository(files)
  return {
    root,
    env,
    leftovers: () => fs.readdirSync(env.TMPDIR),
    run: (args, options) => driftlint(root, args, { ...options, env: { ...env, ...options?.env } }),
    start(args, more = {}) {
      const child = spawn(process.execPath, [CLI, '--offline', ...args], {
        cwd: root,
        env: { ...process.env, ...env, ...more },
      })
      onTestFinished(() => void child.kill())
      return child
    },
  }
}

/** A tool that tells its version as the real one does, and runs `script` in place of a render. */
const standIn = (name, script) => program(name, `[ "$1" = version ] && exec ${programOnPath(name)} "$@"\n${script}`)

/** A helm that starts a child and waits. `started` gives the ids of both. */
function hangingHelm() {
  const ids = path.join(temporaryFolder(), 'ids')
  const read = () => /^(\d+) (\d+)\n/.exec(fs.readFileSync(ids, 'utf8')).slice(1).map(Number)
  return {
    helm: standIn('helm', `${programOnPath('sleep')} 110 &\necho $$ $! > ${ids}\nwait`),
    started: () => vi.waitFor(read, PATIENTLY),
  }
}

/** Where nothing reaps orphans, as in a container, an ended process stays listed. */
function isRunning(id) {
  try {
    process.kill(id, 0)
    return process.platform !== 'linux' || !/\) Z /.test(fs.readFileSync(`/proc/${id}/stat`, 'utf8'))
  } catch {
    return false
  }
}

/** The status as a shell gives it, once all output has ended. */
async function statusOf(child) {
  for (const stream of [child.stdout, child.stderr]) stream.resume()
  const [code, signal] = await once(child, 'close')
  return code ?? 128 + os.constants.signals[signal]
}

test.for([
  ['SIGINT', 130],
  ['SIGTERM', 143],
  ['SIGHUP', 129],
  ['SIGQUIT', 131],
  ['SIGKILL', 137],
])('%s ends the renderers, removes their folders and gives the status %i', async ([signal, code]) => {
  const { start, leftovers } = setUp()
  const { helm, started } = hangingHelm()
  const child = start([PASSING, '--helm', helm])
  const ids = await started()
  expect(leftovers()).not.toEqual([])
  child.kill(signal)
  expect(await statusOf(child)).toBe(code)
  await vi.waitFor(() => expect(ids.filter(isRunning)).toEqual([]), PATIENTLY)
  expect(leftovers()).toEqual([])
})

test.for([
  ['SIGINT', 130],
  ['SIGTERM', 143],
])('%s ends a run that is busy and never yields', async ([signal, code]) => {
  const { start, leftovers } = setUp()
  const { helm, started } = hangingHelm()
  const folder = temporaryFolder()
  write(folder, {
    'stall.cjs': `const fs = require('fs')
      setInterval(() => {
        if (!fs.existsSync(__dirname + '/stall')) return
        fs.writeFileSync(__dirname + '/stalled', '')
        for (;;);
      }, 20)`,
  })
  const child = start([PASSING, '--helm', helm], { NODE_OPTIONS: `--require ${folder}/stall.cjs` })
  const ids = await started()
  write(folder, { stall: '' })
  await vi.waitFor(() => fs.statSync(`${folder}/stalled`), PATIENTLY)
  child.kill(signal)
  expect(await statusOf(child)).toBe(code)
  await vi.waitFor(() => expect(ids.filter(isRunning)).toEqual([]), PATIENTLY)
  expect(leftovers()).toEqual([])
})

test('after a kill that cannot be caught, the cache still gives the report of a cold run', async () => {
  const { start, run } = setUp()
  const { helm, started } = hangingHelm()
  const child = start(['--helm', helm])
  await started()
  child.kill('SIGKILL')
  await statusOf(child)
  expect(run(['--format=json'])).toEqual(run(['--format=json'], { env: { DRIFTLINT_CACHE_DIR: temporaryFolder() } }))
})

test('a renderer that outlives such a kill is limited by the system', () => {
  const log = path.join(temporaryFolder(), 'log')
  setUp().run(['--helm', standIn('helm', `ulimit -t > ${log}`)])
  expect(Number(fs.readFileSync(log, 'utf8'))).toBeGreaterThan(0)
})

describe.for([
  ['helm', 'chart'],
  ['kustomize', 'overlay'],
])('when %s', ([tool, name]) => {
  test.for([
    ['is killed', 'kill -KILL $$'],
    ['is killed after part of its output', 'echo "kind: ConfigMap"; kill -TERM $$'],
    ['finds the disk full', 'echo "Error: write /tmp/a: no space left on device" >&2; exit 1'],
    ['aborts', 'echo "SIGABRT: abort" >&2; exit 2'],
    ['crashes', 'echo "SIGSEGV: segmentation violation" >&2; exit 2'],
  ])('%s, the run fails and nothing of it is remembered', ([, script]) => {
    const { run, leftovers } = setUp()
    const { status, stdout } = run([PASSING, '--format=json', `--${tool}`, standIn(tool, script)])
    const report = JSON.parse(stdout)
    expect(statuses(report)).toEqual({ chart: 'checked', overlay: 'checked', plain: 'checked', [name]: 'interrupted' })
    expect(status).toBe(2)
    expect(leftovers()).toEqual([])
    expect(statuses(JSON.parse(run(['--format=json']).stdout))[name]).toBe('checked')
  })
})

test("a crash of Go's collector for want of memory is told as the limit", () => {
  const crash = [
    'SIGSEGV: segmentation violation',
    'PC=0x43a1d4 m=3 sigcode=1 addr=0x0',
    '',
    'goroutine 0 gp=0x1 m=3 mp=0x2 [idle]:',
    'runtime.(*spanQueue).tryDrain(0x3, 0x4, 0x5)',
    '\truntime/mgcmark_greenteagc.go:520 +0x54',
  ].join('\n')
  const { stdout } = setUp().run(['--format=json', '--helm', standIn('helm', `echo '${crash}' >&2; exit 2`)])
  expect(statuses(JSON.parse(stdout))).toEqual({ chart: 'limit', overlay: 'checked', plain: 'checked' })
})

test('when git is killed, the run fails', () => {
  const git = program('git', 'kill -KILL $$')
  const env = { PATH: path.dirname(git) + path.delimiter + process.env.PATH }
  expect(setUp().run([PASSING], { env })).toEqual({
    status: 2,
    stdout: '',
    stderr: 'driftlint: git was killed by SIGKILL\n',
  })
})

test.for([[[PASSING]], [['list']], [['render', 'plain']], [['explain']]])(
  'a closed pipe ends %j quietly',
  async ([args]) => {
    const { start, leftovers } = setUp()
    const child = start(args)
    child.stdout.destroy()
    const [stderr, exit] = await Promise.all([child.stderr.toArray(), once(child, 'exit')])
    expect(exit).toEqual([2, null])
    expect(stderr.join('')).not.toMatch(/EPIPE|fault/)
    expect(leftovers()).toEqual([])
  },
)

describe.runIf(fs.existsSync('/dev/full'))('a full disk', () => {
  test('under standard output fails the run', () => {
    const full = fs.openSync('/dev/full', 'w')
    onTestFinished(() => fs.closeSync(full))
    const { status, stderr } = setUp(BYSTANDER).run([PASSING], { stdio: ['ignore', full, 'pipe'] })
    expect({ status, stderr }).toEqual({
      status: 2,
      stderr: expect.stringMatching(/^driftlint: .*no space left on device.*\n$/),
    })
  })

  test('under a report file fails the run', () => {
    const { status, stderr } = setUp(BYSTANDER).run([PASSING, '--output=sarif=/dev/full'])
    expect({ status, stderr }).toEqual({
      status: 2,
      stderr: expect.stringMatching(/^driftlint: .*no space left on device.*\n$/),
    })
  })
})

test('a temporary folder that cannot be written fails the run, and says so', () => {
  const { run, root } = setUp()
  const { status, stdout } = run([PASSING, '--format=json'], { env: { TMPDIR: path.join(root, 'plain/web.yaml') } })
  const report = JSON.parse(stdout)
  expect(statuses(report)).toEqual({ chart: 'interrupted', overlay: 'interrupted', plain: 'checked' })
  expect(report.applications[0].reason).toContain('TMPDIR')
  expect(status).toBe(2)
})

test('a cache that cannot be written, or is damaged, changes nothing', () => {
  const { run, env, leftovers } = setUp()
  const cold = run(['--format=json'])
  for (const file of filesBelow(env.DRIFTLINT_CACHE_DIR)) fs.truncateSync(file, fs.statSync(file).size >> 1)
  expect(run(['--format=json'])).toEqual(cold)
  // Permissions do not hold back root, but nobody can write below a file.
  write(env.DRIFTLINT_CACHE_DIR, { file: '' })
  expect(run(['--format=json'], { env: { DRIFTLINT_CACHE_DIR: path.join(env.DRIFTLINT_CACHE_DIR, 'file') } })).toEqual(
    cold,
  )
  expect(leftovers()).toEqual([])
})
