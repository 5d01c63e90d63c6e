import { setTimeout as sleep } from 'node:timers/promises'
import pLimit, { type LimitFunction } from 'p-limit'
import { memoized } from '../system/collections.js'
import { GapError } from '../system/gap.js'
import { LIMITS } from '../system/limits.js'
import { type RunOptions, run } from '../system/process.js'
import type { Runtime } from '../system/runtime.js'
import { splitLines } from '../system/text.js'
import { requireAllowed, withoutCredentials } from './hosts.js'

const RETRY_DELAYS_MS = [300, 1200]
/** A fault that took longer than this to show is not waited for again. */
const RETRY_WITHIN_MS = 20_000
const REQUESTS_PER_HOST = 4
/** One broken address says little about its host; this many in a row do. */
const FAILURES_OF_A_DEAD_HOST = 3

/** No answer came at all, so other addresses of the host will fare no better. */
export class UnreachableError extends GapError {
  constructor(url: URL, cause: string) {
    super('download-failed', `${url.host} cannot be reached (${cause})`, true)
  }
}

interface Host {
  slot: LimitFunction
  failures: number
  givenUp?: GapError
}

const hostsByRun = new WeakMap<Runtime, Map<string, Host>>()

/** Every call to a host goes through here: it must be allowed, passing faults are retried, and a dead host is left. */
export async function contact<Result>(runtime: Runtime, url: URL, call: () => Promise<Result>): Promise<Result> {
  requireAllowed(runtime, url)
  const hosts = memoized(hostsByRun, runtime, () => new Map<string, Host>())
  const host = memoized(hosts, url.protocol + url.host, (): Host => ({ slot: pLimit(REQUESTS_PER_HOST), failures: 0 }))
  return host.slot(async () => {
    if (host.givenUp) throw host.givenUp
    try {
      const result = await withRetries(call)
      host.failures = 0
      return result
    } catch (error) {
      host.failures = isTransient(error) ? host.failures + 1 : 0
      if (error instanceof UnreachableError) host.givenUp = error
      else if (host.failures >= FAILURES_OF_A_DEAD_HOST)
        host.givenUp = new GapError('download-failed', `${url.host} keeps failing`, true)
      throw error
    }
  })
}

export function isTransient(error: unknown): boolean {
  return error instanceof GapError && error.gap.transient === true
}

async function withRetries<Result>(call: () => Promise<Result>): Promise<Result> {
  const deadline = Date.now() + RETRY_WITHIN_MS
  for (const delay of RETRY_DELAYS_MS) {
    try {
      return await call()
    } catch (error) {
      if (!isTransient(error) || Date.now() > deadline) throw error
      await sleep(delay)
    }
  }
  return call()
}

const NO_ANSWER =
  /connection refused|could not resolve host|no such host|name resolution|server misbehaving|network is unreachable|no route to host|(couldn't|failed to|unable to) (connect|look up)|(connection|operation) timed out|i\/o timeout/i
const DENIED =
  /unauthorized|denied|forbidden|authentication (failed|required)|could not read (username|password)|credential not found|host key verification|(error|code|status):? 40[13]\b/i
const PASSING =
  /(error|code|status|HTTP):? (5\d\d|429|408)\b|toomanyrequests|connection reset|early EOF|unexpected (EOF|disconnect)|empty reply|too slow|handshake timeout|: EOF/i

interface ClientOptions extends RunOptions {
  /** How to give this program credentials. */
  login: string
}

/** Runs git or helm against a host and gives its output. A failure becomes a gap of the right kind. */
export async function runClient(program: string, args: string[], url: URL, options: ClientOptions): Promise<Buffer> {
  const { seconds = LIMITS.downloadSeconds } = options
  const { code, stdout, stderr } = await run(program, args, { ...options, seconds }).catch((error: unknown) => {
    const isTimeout = error instanceof GapError && error.gap.code === 'limit' && error.gap.transient
    throw isTimeout ? new UnreachableError(url, `not done after ${seconds} s`) : error
  })
  if (code === 0) return stdout

  const silence = NO_ANSWER.exec(stderr)?.[0]
  if (silence) throw new UnreachableError(url, silence.toLowerCase())
  if (/returned error: 30\d/.test(stderr))
    throw new GapError('host-not-allowed', 'it redirects, and git follows no redirect while hosts are limited')
  if (DENIED.test(stderr)) throw new GapError('access-denied', `${url.host} refused access; ${options.login}`)
  const lines = splitLines(stderr.trim())
  const cause = (lines.find((line) => /^(fatal|error):/i.test(line)) ?? lines[0] ?? '').replace(/^(fatal|error): /i, '')
  const reason = withoutCredentials(cause).slice(0, 300) || `it ended with exit code ${code}`
  throw new GapError('download-failed', reason, PASSING.test(stderr))
}
