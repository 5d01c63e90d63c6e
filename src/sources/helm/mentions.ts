import { memoized, unique } from '../../system/collections.js'
import type { Runtime } from '../../system/runtime.js'
import { type TreeFile, textOf } from './trace/tree.js'

/** What templates and values could ask of their surroundings. Whatever they cannot ask stays out of the cache key. */
export interface Mentions {
  readsFiles: boolean
  /** `named` asks only for API versions spelt in the call, `mentioned` for any that the text holds. */
  asks: 'named' | 'mentioned' | 'all'
  /** The arguments of `APIVersions.Has`. */
  named: string[]
  /** Whatever looks like an API group. */
  groups: string[]
}

const scanned = new Map<string, Mentions>()
// A few files are quicker to read again than a cache entry is to write.
const WORTH_CACHING = 8

export function mentionsIn(runtime: Runtime, files: readonly TreeFile[]): Promise<Mentions> {
  const scanAll = () =>
    Promise.resolve(mergeMentions(files.map((file) => memoized(scanned, file.id, () => scan(textOf(file))))))
  if (files.length < WORTH_CACHING) return scanAll()
  return runtime.cache.remember(
    'helm-mentions',
    files.map(({ id }) => id),
    scanAll,
  )
}

export function mergeMentions(all: readonly Mentions[]): Mentions {
  return {
    readsFiles: all.some(({ readsFiles }) => readsFiles),
    asks: (['all', 'mentioned'] as const).find((level) => all.some(({ asks }) => asks === level)) ?? 'named',
    named: unique(all.flatMap(({ named }) => named)),
    groups: unique(all.flatMap(({ groups }) => groups)),
  }
}

function scan(text: string): Mentions {
  const uses = [...text.matchAll(/\.APIVersions\b(\.Has\b(?: +\\?["`]([^"`\\]*))?)?/g)]
  const groups = text.matchAll(
    /(?<![\w.-])([a-z][a-z\d.-]{0,252})\/(?:v\d|%)|"((?:[a-z\d-]{1,63}\.){1,6}[a-z]{1,63})\/?"/g,
  )
  return {
    readsFiles: /\bFiles\b/.test(text),
    asks: uses.some(([, has]) => !has)
      ? 'all'
      : uses.some(([, , named]) => named === undefined)
        ? 'mentioned'
        : 'named',
    named: uses.flatMap(([, , named]) => named ?? []),
    groups: unique([...groups].map(([, versioned, quoted]) => versioned ?? quoted ?? '')),
  }
}
