import fs from 'node:fs'
import path from 'node:path'
import { attempt } from '../system/cache-files.js'
import { UsageError } from '../system/errors.js'
import { Disk, type DiskName, MISNAMED, directorySnapshot, diskNameOf } from './disk.js'
import { BlobReader } from './git-blobs.js'
import type { Git } from './git.js'
import {
  type AbsentSubmodule,
  type Entry,
  LINK_MODE,
  NOT_CHECKED_OUT,
  SUBMODULE_MODE,
  Snapshot,
  blobId,
  entryOf,
} from './snapshot.js'

/** A line of `git ls-files` or `git ls-tree`. */
interface Listed extends DiskName {
  /** From `ls-files -v`: `H` as in the index, `C` changed, `S` left out of a sparse checkout, `?` untracked. */
  tag: string
  mode: string
  id: string
}

const COLUMNS = /^(?:([A-Za-z?]) )?(?:(?<!\? )(\d{6}) (?:blob |commit )?([\da-f]+)(?: \d)?\t)?/

/** The files on disk that git tracks or would add, and those that a sparse checkout leaves out. */
export async function workingTreeSnapshot(git: Git): Promise<Snapshot> {
  const listing = await list(git, 'ls-files', '-z', '-v', '--stage', '--modified', '--others', '--exclude-standard')
  const changed = new Set(listing.filter(({ tag }) => tag !== 'H').map(({ file }) => file))
  const disk = new Disk(git.cwd)
  const blobs = new BlobReader(git, () => listing.filter(({ tag }) => tag.toUpperCase() === 'S'))
  const entries = new Map<string, Entry>()
  const submodules = new Map<string, string | undefined>()
  for (const listed of listing) {
    const { file, tag, mode, id } = listed
    const onDisk = disk.entryAt(listed)
    if (onDisk) entries.set(file, changed.has(file) ? onDisk : { ...onDisk, storedId: id })
    else if (mode === SUBMODULE_MODE) submodules.set(file, id)
    // A repository within this one is listed as a folder, and `git add` would make it a submodule.
    else if (file.endsWith('/')) submodules.set(file.slice(0, -1), undefined)
    else if (tag.toUpperCase() === 'S')
      entries.set(file, {
        ...entryOf(() => blobs.read(listed), mode === LINK_MODE),
        storedId: id,
        readOnly: 'it is outside the sparse checkout',
      })
  }
  return withSubmodules(git, entries, submodules, workingTreeSnapshot)
}

export async function commitSnapshot(git: Git, commit: string): Promise<Snapshot> {
  return storedSnapshot(git, await list(git, 'ls-tree', '-r', '-z', commit))
}

export async function indexSnapshot(git: Git): Promise<Snapshot> {
  return storedSnapshot(git, await list(git, 'ls-files', '-z', '--stage'))
}

async function list(git: Git, ...args: string[]): Promise<Listed[]> {
  const records = (await git.bytes(...args)).toString('latin1').split('\0').slice(0, -1)
  return records.map((record) => {
    const columns = COLUMNS.exec(record)
    const { file, raw } = diskNameOf(record.slice(columns?.[0].length))
    return { file, raw, tag: columns?.[1] ?? 'H', mode: columns?.[2] ?? '', id: columns?.[3] ?? '' }
  })
}

function storedSnapshot(git: Git, listing: Listed[]): Promise<Snapshot> {
  const disk = new Disk(git.cwd)
  const blobs = new BlobReader(git, () => listing)
  // Most files equal their copy on disk, which is far cheaper to read than to ask git for.
  const load = (listed: Listed) => {
    const onDisk = attempt(() => disk.entryAt(listed)?.read())
    return onDisk && blobId(onDisk) === listed.id ? onDisk : blobs.read(listed)
  }
  const entries = new Map<string, Entry>()
  const submodules = new Map<string, string>()
  for (const listed of listing) {
    if (listed.mode === SUBMODULE_MODE) submodules.set(listed.file, listed.id)
    else entries.set(listed.file, storedEntry(listed, load))
  }
  return withSubmodules(git, entries, submodules, pinnedSnapshot)
}

/** Most are never read, so each is made of as little as can be. */
function storedEntry(listed: Listed, load: (listed: Listed) => Buffer): Entry {
  const { id, mode, raw } = listed
  let kept: Entry | undefined
  const read = () => (kept ??= entryOf(() => load(listed))).read()
  return { id: () => id, read, isLink: mode === LINK_MODE, storedId: id, readOnly: raw && MISNAMED }
}

type OpenSubmodule = (git: Git, commit: string) => Promise<Snapshot | undefined>

/** A submodule at the commit that its parent pins. A shallow checkout has only the head's. */
async function pinnedSnapshot(git: Git, commit: string): Promise<Snapshot | undefined> {
  return (await git.commitOf(commit)) === undefined ? undefined : commitSnapshot(git, commit)
}

/** Argo CD checks submodules out. `pins` are their commits, by folder. */
async function withSubmodules(
  git: Git,
  entries: Map<string, Entry>,
  pins: ReadonlyMap<string, string | undefined>,
  open: OpenSubmodule,
): Promise<Snapshot> {
  const absent = new Map<string, AbsentSubmodule>()
  for (const [folder, commit = ''] of pins) {
    const inner = await filesOfSubmodule(git, folder, commit, open)
    if (typeof inner === 'string') {
      absent.set(folder, { commit, why: inner })
      continue
    }
    const readOnly = `it is in the submodule ${folder}`
    for (const [file, entry] of inner.entries) entries.set(`${folder}/${file}`, { ...entry, readOnly })
    for (const [nested, submodule] of inner.absent) absent.set(`${folder}/${nested}`, submodule)
  }
  return new Snapshot(entries, absent)
}

/** Its files, or why they cannot be had. */
async function filesOfSubmodule(git: Git, folder: string, commit: string, open: OpenSubmodule) {
  const absolute = path.join(git.cwd, folder)
  if (!new Disk(git.cwd).isRealFolder({ file: folder })) return NOT_CHECKED_OUT
  if (!fs.existsSync(path.join(absolute, '.git'))) {
    // Copied without its git folder, as into a container.
    const copy = directorySnapshot(absolute)
    return copy.files.length > 0 ? copy : NOT_CHECKED_OUT
  }
  try {
    return (await open(git.within(absolute), commit)) ?? `lacks the commit ${commit.slice(0, 12)}`
  } catch (error) {
    if (error instanceof UsageError) return `cannot be read (${error.message})`
    throw error
  }
}
