import fs from 'node:fs'
import path from 'node:path'
import { PARTIAL_SUFFIX, writeAtomically } from './atomic-write.js'
import { digest } from './digest.js'
import { LIMITS } from './limits.js'
import type { Runtime } from './runtime.js'

const USE_PRECISION_MS = 60 * 60 * 1000

/** Writes a private file that other runs see whole or not at all. False if the disk is full or read-only. */
export function store(file: string, chunks: Iterable<string | Uint8Array>, mode = 0o600): boolean {
  try {
    writeAtomically(file, chunks, mode)
    return true
  } catch {
    return false
  }
}

/** JSON behind its checksum. The checksum covers the entry's name too, so no entry can pass for another. */
export function withChecksum(file: string, value: unknown): string {
  const json = JSON.stringify({ value })
  return `${digest(path.basename(file), json)}\n${json}`
}

/** What `withChecksum` was given; `undefined` if the text has changed since. */
export function verified(file: string, text: string): { value: unknown } | undefined {
  const start = text.indexOf('\n')
  const json = text.slice(start + 1)
  const isIntact = text.slice(0, start) === digest(path.basename(file), json)
  return isIntact ? (JSON.parse(json) as { value: unknown }) : undefined
}

export function writeRecord(file: string, value: unknown): boolean {
  return store(file, [withChecksum(file, value)])
}

/** `undefined` for an entry that is absent, unreadable or corrupt. */
export function readRecord(file: string): { value: unknown } | undefined {
  const bytes = readUsed(file)
  return bytes && verified(file, bytes.toString())
}

export function readUsed(file: string): Buffer | undefined {
  const stats = attempt(() => fs.statSync(file, { throwIfNoEntry: false }))
  if (!stats?.isFile()) return undefined
  markUsed(file, stats)
  return attempt(() => fs.readFileSync(file))
}

/** Pruning goes by access time, which many file systems do not keep by themselves. */
export function markUsed(file: string, stats: fs.Stats): void {
  if (Date.now() - stats.atimeMs > USE_PRECISION_MS) attempt(() => fs.utimesSync(file, new Date(), stats.mtime))
}

/** Changes when one of these files does, or one at any depth in these folders; also when one comes or goes. */
export function diskStamp(files: Iterable<string>): string {
  const stateOf = (file: string): unknown => {
    const stats = attempt(() => fs.lstatSync(file, { throwIfNoEntry: false }))
    if (!stats?.isDirectory()) return stats && [stats.ino, stats.size, Math.round(stats.mtimeMs)]
    return attempt(() => fs.readdirSync(file))?.map((name) => [name, stateOf(path.join(file, name))])
  }
  return digest([...files].map((file) => [file, stateOf(file)]))
}

/** A cache that cannot be used only costs time, so its faults are not errors. */
export function attempt<Result>(operation: () => Result): Result | undefined {
  try {
    return operation()
  } catch {
    return undefined
  }
}

const HOUR_MS = 60 * 60 * 1000
/** A small file still takes a block of the disk. */
const BLOCK_BYTES = 4096
/** The user may name a folder that holds other things too, so only files named as ours are ever removed. */
const OWN_FILE = /^(results|reports|downloads)\/[^/]*[\da-f]{32}[^/]*$|^tools\/[^/]+-[\da-f]{16}\/[^/]+$/

/**
 * Removes what killed runs left, then the least recently used entries until the rest fit the limit. It looks at most
 * once an hour, and only after a run that added something.
 */
export function pruneCache({ cache }: Runtime): void {
  if (!cache.hasGrown) return
  const stamp = path.join(cache.directory, 'pruned')
  const now = Date.now()
  if (Math.abs(now - Number(readRecord(stamp)?.value)) < HOUR_MS) return
  writeRecord(stamp, now)

  let bytes = 0
  for (const { file, stats } of entriesOf(cache.directory)) {
    const isPartial = file.endsWith(PARTIAL_SUFFIX)
    if (!isPartial) bytes += Math.max(stats.size, BLOCK_BYTES)
    if (isPartial ? now - stats.mtimeMs > HOUR_MS : bytes > LIMITS.cacheBytes) attempt(() => fs.rmSync(file))
  }
}

/** The most recently used first. */
function entriesOf(directory: string): { file: string; stats: fs.Stats }[] {
  const list = (folder: string) =>
    (attempt(() => fs.readdirSync(path.join(directory, folder))) ?? []).map((name) => `${folder}/${name}`)
  return ['results', 'reports', 'downloads', ...list('tools')]
    .flatMap(list)
    .filter((name) => OWN_FILE.test(name))
    .flatMap((name) => {
      const file = path.join(directory, name)
      const stats = attempt(() => fs.lstatSync(file))
      return stats?.isFile() ? [{ file, stats }] : []
    })
    .sort((left, right) => right.stats.atimeMs - left.stats.atimeMs)
}
