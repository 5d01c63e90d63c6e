import os from 'node:os'
import pLimit, { type LimitFunction } from 'p-limit'
import { Cache, defaultCacheDirectory } from './cache.js'

export interface Progress {
  /** Something that the user should see happen, such as a download or an install. */
  announce(message: string): void
  /** Renders done, of those known so far. */
  advance(done: number, total: number): void
}

/** What comes from the person or workflow that runs driftlint. Nothing here is read from the repository. */
export interface RuntimeOptions {
  offline?: boolean
  helm?: string
  kustomize?: string
  /** Hosts that may be contacted; globs are allowed. Without a list, any host. */
  allowedHosts?: string[]
  /** Sent to this origin, and to no other, when git fetches. */
  gitToken?: { origin: string; token: string }
  jobs?: number
  env?: NodeJS.ProcessEnv
  progress?: Progress
}

/** One run's machine: shared by the base, the head and every trial fix. */
export interface Runtime extends RuntimeOptions {
  env: NodeJS.ProcessEnv
  progress: Progress
  cache: Cache
  /** Hold one from laying out a scratch folder until its renderer ends. Never wait for another while holding one. */
  renderSlot: LimitFunction
}

export function createRuntime(options: RuntimeOptions = {}): Runtime {
  const env = options.env ?? process.env
  return {
    ...options,
    env,
    progress: options.progress ?? { announce: () => undefined, advance: () => undefined },
    cache: new Cache(defaultCacheDirectory(env)),
    // One more than the cores keeps them busy while this process lays out files and parses output.
    renderSlot: pLimit(options.jobs ?? os.availableParallelism() + 1),
  }
}
