import { isUtf8 } from 'node:buffer'
import fs from 'node:fs'
import path from 'node:path'
import { memoized } from '../system/collections.js'
import { errorCode, messageOf } from '../system/errors.js'
import { GapError } from '../system/gap.js'
import { LIMITS, mebibytes } from '../system/limits.js'
import { type Entry, Snapshot, entryOf } from './snapshot.js'

const NEVER_DEPLOYED = new Set(['.git', 'node_modules'])
const BEYOND_ASCII = /[\x80-\xff]/g

export const MISNAMED = 'its name is not UTF-8'

/** A path from the root. */
export interface DiskName {
  file: string
  /** Where the path is not UTF-8, its bytes as Latin-1. `file` then has escapes such as `%E9`. */
  raw?: string
}

/** The name of a path whose bytes are given as Latin-1. */
export function diskNameOf(raw: string): DiskName {
  if (raw.search(BEYOND_ASCII) < 0) return { file: raw }
  const escape = (byte: string) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`
  const steps = raw.split('/').map((step) => {
    const bytes = Buffer.from(step, 'latin1')
    return isUtf8(bytes) ? bytes.toString() : step.replace(BEYOND_ASCII, escape)
  })
  return { file: steps.join('/'), ...(!isUtf8(Buffer.from(raw, 'latin1')) && { raw }) }
}

export function refuseIfTooLarge(file: string, bytes: number): void {
  if (bytes > LIMITS.fileBytes)
    throw new GapError('limit', `${file} is larger than the limit of ${mebibytes(LIMITS.fileBytes)}`)
}

function absolutePath(root: string, { file, raw }: DiskName): string | Buffer {
  return raw === undefined ? `${root}/${file}` : Buffer.concat([Buffer.from(`${root}/`), Buffer.from(raw, 'latin1')])
}

function parentOf({ file, raw }: DiskName): DiskName {
  return raw === undefined ? { file: path.posix.dirname(file) } : diskNameOf(path.posix.dirname(raw))
}

function unreadable(file: string, error: unknown): GapError {
  return new GapError('access-denied', `${file} cannot be read (${errorCode(error) ?? messageOf(error)})`)
}

/** An entry for a regular file or a link; `undefined` for anything else, such as a pipe that would block a read. */
export function diskEntry(root: string, file: string, stats: fs.Stats, raw?: string): Entry | undefined {
  const absolute = absolutePath(root, { file, raw })
  const [isLink, { size }] = [stats.isSymbolicLink(), stats]
  if (!isLink && !stats.isFile()) return undefined
  const entry = entryOf(() => {
    refuseIfTooLarge(file, size)
    try {
      return isLink ? fs.readlinkSync(absolute, 'buffer') : fs.readFileSync(absolute)
    } catch (error) {
      throw unreadable(file, error)
    }
  }, isLink)
  return raw === undefined ? entry : { ...entry, readOnly: MISNAMED }
}

/** Entries for everything below a folder, by their paths from it. */
export function walk(root: string, below = ''): [string, Entry][] {
  return fs.readdirSync(absolutePath(root, diskNameOf(below)), 'latin1').flatMap((step): [string, Entry][] => {
    if (NEVER_DEPLOYED.has(step)) return []
    const name = diskNameOf(below + step)
    const stats = fs.lstatSync(absolutePath(root, name), { throwIfNoEntry: false })
    if (stats?.isDirectory()) return walk(root, `${below}${step}/`)
    const entry = stats && diskEntry(root, name.file, stats, name.raw)
    return entry ? [[name.file, entry]] : []
  })
}

/** A folder as it stands, with no regard to git. */
export function directorySnapshot(root: string): Snapshot {
  return new Snapshot(new Map(walk(root)))
}

/** A checkout. Its index may still list files below a folder that has since become a link to somewhere else. */
export class Disk {
  private readonly folders = new Map([['.', true]])

  constructor(private readonly root: string) {}

  /** `undefined` if no file is there. One that the user may not look at gives an entry that cannot be read. */
  entryAt(name: DiskName): Entry | undefined {
    const { file, raw } = name
    try {
      const stats = this.isRealFolder(parentOf(name)) ? this.statsOf(name) : undefined
      return stats && diskEntry(this.root, file, stats, raw)
    } catch (error) {
      return entryOf(() => {
        throw unreadable(file, error)
      })
    }
  }

  isRealFolder(name: DiskName): boolean {
    return memoized(
      this.folders,
      name.file,
      () => this.isRealFolder(parentOf(name)) && this.statsOf(name)?.isDirectory() === true,
    )
  }

  private statsOf(name: DiskName): fs.Stats | undefined {
    return fs.lstatSync(absolutePath(this.root, name), { throwIfNoEntry: false })
  }
}
