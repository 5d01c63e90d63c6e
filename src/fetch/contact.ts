import { setTimeout as sleep } from 'node:timers/promises'
import pLimit, { type LimitFunction } from 'p-limit'
import { memoized } from '../system/collections.js'
import { GapError } from '../system/gap.js'
import type { Runtime } from '../system/runtime.js'
import { requireAllowed } from './hosts.js'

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
