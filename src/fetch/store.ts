import fs from 'node:fs'
import path from 'node:path'
import { refuseIfTooLarge } from '../repository/disk.js'
import { type Entry, Snapshot, blobId } from '../repository/snapshot.js'
import { attempt, markUsed, readRecord, verified, withChecksum, writeRecord } from '../system/cache-files.js'
import type { Cache } from '../system/cache.js'
import { digest } from '../system/digest.js'
import { errorCode } from '../system/errors.js'
import { type Gap, GapError } from '../system/gap.js'
import type { Runtime } from '../system/runtime.js'

export interface Download {
  snapshot: Snapshot
  version: string
}

/** What a wanted version or revision means today. */
export interface Located {
  version: string
  /** It will mean the same for ever. */
  isPinned: boolean
  load: () => Promise<Snapshot>
}

interface Wanted {
  /** Names the chart, repository or file, without credentials. */
  source: string[]
  version: string
  /** Such as `chart vault 0.31.0`. */
  label: string
  /** The only step that uses the network. */
  locate: () => Promise<Located>
}

interface Resolution extends Omit<Located, 'load'> {
  checkedAt: number
}

/** Downloads outlive the build that made them. Raise this when their layout changes. */
const LAYOUT = 1
const REFRESH_AFTER_MS = 10 * 60 * 1000

/** From the cache where it can answer, and otherwise downloaded into it. */
export function obtain(runtime: Runtime, wanted: Wanted): Promise<Download> {
  const { cache } = runtime
  const record = path.join(cache.directory, 'downloads', `${digest(LAYOUT, wanted.source, wanted.version)}.version`)
  const packFor = (version: string) => path.join('downloads', `${digest(LAYOUT, wanted.source, version)}.pack`)

  return cache.share(record, async () => {
    // Without a record, a range may have brought this very version.
    const known = (readRecord(record)?.value as Resolution | undefined) ?? {
      version: wanted.version,
      isPinned: true,
      checkedAt: 0,
    }
    const snapshot = openPack(cache, packFor(known.version))
    const cached = snapshot && { snapshot, version: known.version }
    const isCurrent = known.isPinned || Math.abs(Date.now() - known.checkedAt) < REFRESH_AFTER_MS
    cache.outside.add(record).add(path.join(cache.directory, packFor(known.version)))
    if (!runtime.offline && !(cached && known.isPinned)) cache.isRepeatable = false
    if (cached && (isCurrent || runtime.offline)) return cached
    if (runtime.offline) throw new GapError('offline', `${wanted.label} is not cached`)

    try {
      const { version, isPinned, load } = await wanted.locate()
      const pack = packFor(version)
      const fresh = await cache.share(pack, async () => openPack(cache, pack) ?? storePack(cache, pack, await load()))
      writeRecord(record, { version, isPinned, checkedAt: Date.now() } satisfies Resolution)
      return { snapshot: fresh, version }
    } catch (error) {
      const { code, reason, transient } = gapOf(error)
      if (!cached || !transient) throw new GapError(code, `${wanted.label} was not downloaded: ${reason}`, transient)
      runtime.progress.announce(`Using the cached ${wanted.label}: ${reason}`)
      return cached
    }
  })
}

function gapOf(error: unknown): Gap {
  if (error instanceof GapError) return error.gap
  if (errorCode(error) === 'ENOSPC') return { code: 'interrupted', reason: 'the disk is full', transient: true }
  throw error
}

/**
 * A pack is one download in one file, so that one rename publishes it: the length of its table, the table, then each
 * file's content. Opening one reads only the table.
 */
interface Table {
  files: { file: string; id: string; size: number; isLink: boolean }[]
  submodules: readonly string[]
}

const LENGTH_BYTES = 4
/** A pack known to be whole carries this modification time. Any write changes it, and the pack is checked again. */
const VERIFIED_AT = new Date('2000-01-01T00:00:00Z')

/** Gives a snapshot that reads from the pack, so that the content need not stay in memory. */
function storePack(cache: Cache, name: string, snapshot: Snapshot): Snapshot {
  const entries = [...snapshot.entries].map(([file, entry]) => ({ file, entry, content: entry.read() }))
  const files = entries.map(({ file, entry, content }) => ({
    file,
    id: entry.id(),
    size: content.length,
    isLink: entry.isLink,
  }))
  const table = Buffer.from(withChecksum(name, { files, submodules: snapshot.submodules } satisfies Table))
  const length = Buffer.alloc(LENGTH_BYTES)
  length.writeUInt32BE(table.length)
  const pack = cache.keep(name, [length, table, ...entries.map(({ content }) => content)])
  return (pack && attempt(() => readPack(pack))) || snapshot
}

/** `undefined` if the pack is absent or damaged. */
function openPack(cache: Cache, name: string): Snapshot | undefined {
  return attempt(() => readPack(path.join(cache.directory, name)))
}

function readPack(pack: string): Snapshot | undefined {
  const stats = fs.statSync(pack)
  const tableBytes = readRange(pack, 0, LENGTH_BYTES).readUInt32BE()
  let end = LENGTH_BYTES + tableBytes
  if (end > stats.size) return undefined
  const table = verified(pack, readRange(pack, LENGTH_BYTES, tableBytes).toString())?.value as Table | undefined
  if (!table) return undefined

  const isVerified = stats.mtimeMs === VERIFIED_AT.getTime()
  const entries = new Map<string, Entry>()
  for (const { file, id, size, isLink } of table.files) {
    const start = end
    end += size
    if (!isVerified && blobId(readRange(pack, start, size)) !== id) return undefined
    const read = () => {
      refuseIfTooLarge(file, size)
      const content = attempt(() => readRange(pack, start, size))
      if (content && blobId(content) === id) return content
      attempt(() => fs.rmSync(pack))
      throw new GapError('interrupted', `the cached copy of ${file} was removed or damaged; run again`, true)
    }
    entries.set(file, { id: () => id, read, isLink })
  }
  if (end !== stats.size) return undefined
  if (isVerified) markUsed(pack, stats)
  else attempt(() => fs.utimesSync(pack, new Date(), VERIFIED_AT))
  return new Snapshot(entries, table.submodules)
}

function readRange(file: string, position: number, length: number): Buffer {
  const descriptor = fs.openSync(file, 'r')
  try {
    const bytes = Buffer.alloc(length)
    fs.readSync(descriptor, bytes, { position })
    return bytes
  } finally {
    fs.closeSync(descriptor)
  }
}
