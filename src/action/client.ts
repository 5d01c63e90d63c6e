import { setTimeout as sleep } from 'node:timers/promises'
import { debug } from '@actions/core'
import { defaults } from '@actions/github/lib/utils'
import { retry } from '@octokit/plugin-retry'
import { throttling } from '@octokit/plugin-throttling'
import { Octokit } from '@octokit/rest'
import { log } from './step.js'

const RETRIES = 2
/** A longer wait costs more runner time than a comment is worth. */
const LONGEST_WAIT_SECONDS = 120
const SETTLE_MILLISECONDS = 1000

/** Spread into a call that creates something: after a 502 it may exist all the same. */
export const NO_RETRY = { request: { retries: 0 } }

/** It spaces writes out, waits for a rate limit to pass, and repeats a call that met a passing fault. */
export function createClient(token: string): Octokit {
  const waitOut = (seconds: number, _request: unknown, _client: unknown, retries: number) => {
    const willRetry = retries < RETRIES && seconds <= LONGEST_WAIT_SECONDS
    if (willRetry) log(`GitHub asks to wait ${seconds} s for a rate limit.`)
    return willRetry
  }
  return new (Octokit.plugin(retry, throttling))({
    // The runner's API address, which is another on Enterprise Server, and its proxy.
    ...defaults,
    auth: token,
    userAgent: 'driftlint',
    log: { debug: () => undefined, info: () => undefined, warn: debug, error: debug },
    retry: { retries: RETRIES, doNotRetry: [400, 401, 403, 404, 410, 413, 422, 429, 451] },
    throttle: { onRateLimit: waitOut, onSecondaryRateLimit: waitOut },
  })
}

export function httpStatus(error: unknown): number | undefined {
  return error instanceof Error && 'status' in error && typeof error.status === 'number' ? error.status : undefined
}

/** The token may not do this. A rate limit has the same status. */
export function isDenied(error: unknown): boolean {
  return httpStatus(error) === 403 && error instanceof Error && !/rate limit/i.test(error.message)
}

/** Repeats a creating call that met a passing fault, but only after seeing that it left nothing behind. */
export async function createOnce(create: () => Promise<unknown>, exists: () => Promise<boolean>): Promise<void> {
  for (let retries = 0; ; retries++) {
    try {
      await create()
      return
    } catch (error) {
      // Octokit reports a broken connection as 500.
      if ((httpStatus(error) ?? 0) < 500) throw error
      await sleep(SETTLE_MILLISECONDS * 2 ** retries)
      if (await exists()) return
      if (retries === RETRIES) throw error
    }
  }
}
