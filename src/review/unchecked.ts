import type { UncheckedFile } from '../model/report.js'
import type { Discovery } from '../model/target.js'
import { pathMatcher } from '../repository/globs.js'
import { type Snapshot, isWithin } from '../repository/snapshot.js'
import type { Workspace } from '../repository/workspace.js'
import { unique, uniqueBy } from '../system/collections.js'
import { type Gap, GapError } from '../system/gap.js'
import { listOf } from '../system/prose.js'
import { type Change, inputListsOf, isOpaque } from './changed-files.js'

type Side = Discovery & { workspace: Workspace }

/** What a program may turn into objects. A hidden folder belongs to another tool. */
export const DATA_FILE = /^(?!\.).*\.(?:ya?ml|json|jsonnet|libsonnet|cue|tpl|gotmpl|env)$/

/** The files in which an Application may be defined, and that could not be read. */
export function unreadFiles({ notices, workspace: { snapshot } }: Side): UncheckedFile[] {
  const unread = notices.flatMap(({ file, message }) =>
    file === undefined
      ? []
      : { file, reasonCode: whyUnreadable(snapshot, file)?.code ?? 'unsupported', reason: message },
  )
  return uniqueBy(unread, ({ file }) => file)
}

/**
 * Each path that a change touches was read, reaches an Application that is listed with its gaps, or is no input of
 * anything. These are the rest.
 */
export function uncheckedPaths(change: Change, base: Side, head: Side): UncheckedFile[] {
  const unread = new Map(unreadFiles(head).map((entry) => [entry.file, entry]))
  const targets = unique([...base.targets, ...head.targets])
  const inputs = new Set(
    targets.flatMap(inputListsOf).flatMap((files) => files.filter((file) => change.paths.has(file))),
  )
  const unfinished = targets.flatMap(({ sources }) =>
    sources.flatMap(({ gaps, directory }) => (gaps[0] && directory) ?? []),
  )
  const opaque = unique(head.targets.filter(({ sources }) => sources.some(isOpaque)).map(({ name }) => name))
  const isExcluded = pathMatcher(head.workspace.config.exclude)

  const gapOf = (path: string): Gap | undefined => {
    const isOnlyAtHead = change.before.absent.has(path) && change.after.isDirectory(path)
    const atBase = isOnlyAtHead ? change.before.gapsAt(path)[0] : inputs.has(path) && whyUnreadable(change.before, path)
    if (atBase) return { ...atBase, reason: `it cannot be compared with its earlier version: ${atBase.reason}` }
    if (inputs.has(path) || isExcluded(path)) return undefined
    if (unfinished.some((folder) => isWithin(folder, path) || isWithin(path, folder))) return undefined
    if (change.after.absent.has(path)) return change.after.gapsAt(path)[0]
    if (opaque.length === 0 || !DATA_FILE.test(path)) return undefined
    const reason = `nothing that was rendered reads it, but the program that renders ${listOf(opaque, 3)} may`
    return { code: 'plugin', reason }
  }
  return [...change.paths].sort().flatMap((file) => {
    const gap = gapOf(file)
    return unread.get(file) ?? (gap ? { file, reasonCode: gap.code, reason: gap.reason } : [])
  })
}

function whyUnreadable(snapshot: Snapshot, file: string): Gap | undefined {
  try {
    if (snapshot.isFile(file)) snapshot.read(file)
    return undefined
  } catch (error) {
    if (error instanceof GapError) return error.gap
    throw error
  }
}
