import { spawn } from 'node:child_process'
import path from 'node:path'
import { IS_POSIX, remove, removeOnExit } from './cleanup.js'
import { GapError } from './gap.js'
import { LIMITS, mebibytes } from './limits.js'

export interface RunOptions {
  cwd?: string
  /** The program's whole environment. */
  env: NodeJS.ProcessEnv
  input?: string | Uint8Array
  seconds?: number
  outputBytes?: number
  memoryBytes?: number
}

export interface RunResult {
  code: number
  stdout: Buffer
  stderr: string
}

const STDERR_BYTES = 1 << 20
/** More than a renderer keeps busy. */
const BUSY_CORES = 8
/** Go says so, unless it is its collector that gets no memory: that one follows the null pointer and crashes. */
const OUT_OF_MEMORY =
  /^(?:fatal error|runtime): .*(?:out of|cannot allocate) memory|^SIGSEGV: .*\nPC=.* addr=0x0\n+.*\n.*\n\truntime\/mgc/m
const MACHINE_FAULT = /no space left on device|disk quota exceeded|too many open files|failed to create new OS thread/

/** Runs a program to its end. A non-zero exit is a result; a limit, a kill or a missing program is a GapError. */
export function run(program: string, args: readonly string[], options: RunOptions): Promise<RunResult> {
  const { cwd, env, input, seconds = LIMITS.renderSeconds, outputBytes = LIMITS.renderOutputBytes } = options
  const name = path.basename(program)
  const [command, commandArgs] = underSystemLimits(program, args, seconds, options.memoryBytes)
  return new Promise((resolve, reject) => {
    // Its own process group lets one signal end the program and whatever it started.
    const child = spawn(command, commandArgs, { cwd, env, detached: IS_POSIX, windowsHide: true })
    const started = child.pid === undefined ? undefined : { group: child.pid }
    const cancelKill = started && removeOnExit(started)
    let refusal: GapError | undefined
    const refuse = (error: GapError) => {
      refusal ??= error
      if (started) remove(started)
    }
    const timer = setTimeout(
      () => refuse(new GapError('limit', `${name} ran longer than the limit of ${seconds} s`, true)),
      seconds * 1000,
    )

    const stdout: Buffer[] = []
    let stdoutBytes = 0
    let stderr = ''
    child.stdout.on('data', (chunk: Buffer) => {
      stdoutBytes += chunk.length
      if (stdoutBytes <= outputBytes) stdout.push(chunk)
      else refuse(new GapError('limit', `${name} printed more than the limit of ${mebibytes(outputBytes)}`))
    })
    child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
      if (stderr.length < STDERR_BYTES) stderr += chunk
    })
    // A program may exit without reading its input; its exit code tells the rest.
    child.stdin.on('error', () => undefined).end(input)
    child.on(
      'error',
      (error) => (refusal ??= new GapError('tool-missing', `${name} could not be started: ${error.message}`)),
    )
    child.on('close', (code, signal) => {
      clearTimeout(timer)
      cancelKill?.()
      if (code !== 0) refusal ??= abnormalEnd(name, signal, stderr, options.memoryBytes)
      if (refusal) reject(refusal)
      else resolve({ code: code ?? 1, stdout: Buffer.concat(stdout), stderr })
    })
  })
}

/** An end that says nothing about the program's input, and so must be neither reported as its fault nor cached. */
function abnormalEnd(name: string, signal: string | null, stderr: string, memoryBytes?: number): GapError | undefined {
  if (memoryBytes && OUT_OF_MEMORY.test(stderr))
    return new GapError('limit', `${name} needed more memory than the limit of ${mebibytes(memoryBytes)}`)
  // Go catches these, prints the name and exits.
  const killedBy = signal ?? /^SIG(?:ABRT|BUS|QUIT|SEGV)(?=: )/m.exec(stderr)?.[0]
  if (killedBy) return new GapError('interrupted', `${name} was killed by ${killedBy}`, true)
  const [lack] = MACHINE_FAULT.exec(stderr) ?? []
  return lack ? new GapError('interrupted', `${name} could not finish: ${lack}`, true) : undefined
}

// Go reserves far more address space than it uses, so the limit is on data (-d), not on virtual memory (-v). The limit
// on processor time (-t) ends a program whose timer is gone because we were killed.
function underSystemLimits(
  program: string,
  args: readonly string[],
  seconds: number,
  bytes?: number,
): [string, readonly string[]] {
  if (!bytes || !IS_POSIX) return [program, args]
  const limits = `ulimit -d ${bytes / 1024}; ulimit -t ${Math.ceil(seconds * BUSY_CORES)}`
  return ['/bin/sh', ['-c', `{ ${limits}; } 2>/dev/null; exec "$0" "$@"`, program, ...args]]
}
