import type { Rendering } from '../model/source.js'
import { type Snapshot, isWithin } from '../repository/snapshot.js'
import { memoized } from '../system/collections.js'
import { type Gap, GapError } from '../system/gap.js'
import { listOf } from '../system/prose.js'
import type { SourceRequest } from './context.js'

/** What a renderer returns. It has to say which files it may leave unread, so no type of source can lose one. */
export interface Accounted extends Rendering {
  /** Whether a path below the source's folder has no bearing on the render. A folder's path ends in a slash. */
  ignores: (path: string) => boolean
}

type Folder = Pick<SourceRequest, 'checkout' | 'directory'>

/** Names as unchecked each file below a source that its renderer neither read nor knows not to matter. */
export function accountFor(folder: Folder, { ignores, ...rendering }: Accounted): Rendering {
  const read = new Set(rendering.inputs)
  const unread = ownFiles(folder).filter((file) => !read.has(file) && !ignores(file))
  const absent = absentSubmodules(folder, ignores)
  // A render that stopped early has said why.
  const hasStopped = rendering.gaps.length + rendering.failures.length > 0
  const reason = `${listOf(unread)} ${unread.length > 1 ? 'were' : 'was'} not read`
  const gaps: Gap[] = unread.length > 0 && !hasStopped ? [{ code: 'unsupported', reason }] : []
  return {
    ...rendering,
    inputs: [...rendering.inputs, ...unread, ...absent.inputs],
    gaps: [...rendering.gaps, ...gaps, ...absent.gaps],
  }
}

/** The inputs of a source of which nothing is known: a change to any file of its folder may reach it. */
export function everythingUnder(folder: Folder): string[] {
  return [...ownFiles(folder), ...absentSubmodules(folder, () => false).inputs]
}

export function absentSubmodules({ checkout, directory }: Folder, ignores: Accounted['ignores']) {
  const paths = checkout.snapshot.submodules.filter((path) => isWithin(directory, path) && !ignores(`${path}/`))
  return {
    inputs: checkout.foreign === undefined ? paths : [],
    gaps: paths.flatMap((path) => checkout.snapshot.gapsAt(path)),
  }
}

/** Throws if a path that is not there lies in a submodule whose files cannot be had. That becomes one of `inputs`. */
export function refuseIfAbsent(snapshot: Snapshot, path: string, inputs?: string[]): void {
  const submodule = snapshot.submodules.find((folder) => isWithin(folder, path))
  const [gap] = submodule === undefined ? [] : snapshot.gapsAt(submodule)
  if (submodule === undefined || !gap) return
  inputs?.push(submodule)
  throw new GapError(gap.code, `${path} cannot be read: ${gap.reason}`)
}

// Many Applications may share a large folder.
const listings = new WeakMap<Snapshot, Map<string, string[]>>()

function ownFiles({ checkout: { snapshot, foreign }, directory }: Folder): string[] {
  if (foreign !== undefined) return []
  const byFolder = memoized(listings, snapshot, () => new Map<string, string[]>())
  return memoized(byFolder, directory, () => snapshot.filesUnder(directory))
}

/** A path below a folder, as seen from there. */
export function pathWithin(folder: string, path: string): string {
  return folder === '.' ? path : path.slice(folder.length + 1)
}
