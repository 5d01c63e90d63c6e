// Times programs, and prints rows that hold a time against its target.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { parseArgs } from 'node:util'
import { tsImport } from 'tsx/esm/api'

const { rendererEnvironment } = await tsImport('../../src/fetch/tools/run-renderer.ts', import.meta.url)
const { programsOnPath } = await tsImport('../../src/system/search-path.ts', import.meta.url)

export const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    cli: { type: 'string', default: path.resolve(import.meta.dirname, '../../dist/cli.js') },
    against: { type: 'string' },
    phalanx: { type: 'string' },
    runs: { type: 'string' },
    cpu: { type: 'boolean' },
  },
})

// Loading these would triple the time of `node -e 0`, and flatter every ratio to it.
delete process.env.NODE_EXTRA_CA_CERTS
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'driftlint-bench-'))
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }))

export const newFolder = () => fs.mkdtempSync(path.join(scratch, 'run-'))

/** The median of each measure, taken in turns so that a machine whose speed drifts treats them alike. */
export function inTurns(count, ...measures) {
  const rounds = Array.from({ length: Number(flags.runs ?? count) }, () => measures.map((measure) => measure?.()))
  const median = (values) => values.toSorted((left, right) => left - right)[values.length >> 1]
  return measures.map((_, index) => median(rounds.map((round) => round[index])))
}

/** With `--cpu`, the processor time of our ended children, which Linux counts in hundredths of a second. */
function clock() {
  if (!flags.cpu) return performance.now() / 1000
  const fields = fs
    .readFileSync('/proc/self/stat', 'utf8')
    .replace(/^.*\) /, '')
    .split(' ')
  return (Number(fields[13]) + Number(fields[14])) / 100
}

function timed(program, args, options) {
  const start = clock()
  const result = spawnSync(program, args, { encoding: 'utf8', maxBuffer: 1 << 30, ...options })
  return { ...result, seconds: clock() - start }
}

export const bareNode = () => timed(process.execPath, ['-e', '0']).seconds

/** One run of helm or kustomize for each Application, one job for each core. */
export function floor({ floorRoot: cwd, commands }) {
  const located = (name) => programsOnPath(process.env, name)[0]
  const quoted = (words) => words.map((word) => `'${word}'`).join(' ')
  const input = commands.map(([program, ...args]) => `${quoted([located(program), ...args])}\n`).join('')
  const args = ['-P', String(os.availableParallelism()), '-L', '1', located('env')]
  const env = rendererEnvironment(newFolder())
  const { status, stderr, seconds } = timed(located('xargs'), args, {
    cwd,
    env,
    input,
    stdio: ['pipe', 'ignore', 'pipe'],
  })
  // 123 says that some chart failed, as one does that needs a remote dependency.
  if (status !== 0 && status !== 123) throw new Error(`the floor failed: ${stderr}`)
  return seconds
}

const REPORT_MEMORY = 'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))'

/** Runs the command. `expect` checks the report, since a run that does nothing would be fast. */
export function driftlint(cwd, args, { cache = newFolder(), cli = flags.cli, withMemory, expect }) {
  const command = [...(withMemory ? ['--import', REPORT_MEMORY] : []), path.resolve(cli), ...args]
  const { status, stdout, stderr, seconds } = timed(process.execPath, [...command, '--offline', '--format=json'], {
    cwd,
    env: { ...process.env, DRIFTLINT_CACHE_DIR: cache },
  })
  if (status !== 0 && status !== 1) throw new Error(`driftlint ${args.join(' ')} failed: ${stderr}`)
  if (!expect(JSON.parse(stdout))) throw new Error(`driftlint ${args.join(' ')} does not pass ${expect}`)
  return { seconds, mebibytes: Number(/peak (\d+)/.exec(stderr)?.[1]) / 1024 }
}

export function heading(title) {
  console.log(`\n| ${title} | Time | Result | Target | |\n|---|--:|--:|--:|---|`)
}

/** `unit` follows the figure and the target. */
export function row(name, seconds, figure, target, unit) {
  const time = seconds === undefined ? '' : `${seconds.toFixed(2)} s`
  const held =
    target === undefined
      ? ['', '', '']
      : [`${Number(figure.toPrecision(3))}${unit}`, target, figure <= target ? 'met' : 'MISSED']
  console.log(`| ${[name, time, ...held].join(' | ')} |`)
}
