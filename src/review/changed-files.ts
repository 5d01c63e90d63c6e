import { posix } from 'node:path'
import type { RenderedSource } from '../model/source.js'
import type { Target } from '../model/target.js'
import { type Snapshot, isWithin } from '../repository/snapshot.js'
import { attempt } from '../system/cache-files.js'
import { once, oncePer, unique } from '../system/collections.js'

const RELATIVE_PATH = /(?<![\w./-])(?:\.\.\/)+[\w./-]*/g

/** What differs between two snapshots. */
export class Change {
  /** The files, links and absent submodules that were added, edited or removed. */
  readonly paths: ReadonlySet<string>

  constructor(
    readonly before: Snapshot,
    readonly after: Snapshot,
  ) {
    const paths = new Set<string>()
    after.entries.forEach((now, file) => {
      const old = before.entries.get(file)
      const isSame =
        old?.isLink === now.isLink &&
        ((now.storedId !== undefined && old.storedId === now.storedId) || attempt(() => old.id() === now.id()) === true)
      if (!isSame) paths.add(file)
    })
    for (const file of before.entries.keys()) if (!after.entries.has(file)) paths.add(file)
    for (const folder of [...before.submodules, ...after.submodules])
      if (before.absent.get(folder)?.commit !== after.absent.get(folder)?.commit) paths.add(folder)
    this.paths = paths
  }

  /** Whether no file comes or goes, and no link or submodule is involved. */
  readonly onlyEdits = once(() =>
    [...this.paths].every((path) =>
      [this.before, this.after].every(({ entries }) => entries.get(path)?.isLink === false),
    ),
  )

  /** Also where a link on the way to the file leads elsewhere than it did. */
  readonly touches = (file: string): boolean => {
    if (this.paths.has(file)) return true
    if (this.after.entries.get(file)?.isLink === false) return false
    const [old, now] = [this.before.resolve(file), this.after.resolve(file)]
    return old !== now || this.paths.has(now ?? file)
  }

  /** Whether the change may alter what a source renders. `side` is the snapshot that it was rendered from. */
  reaches(source: RenderedSource, side: Snapshot): boolean {
    if (source.inputs.some(this.touches)) return true
    const folders = unreadPathsOf(source, side)
    if (folders.length === 0) return false
    return [...this.paths].some((path) => folders.some((folder) => isWithin(folder, path) || isWithin(path, folder)))
  }
}

const changes = oncePer((before: Snapshot) => oncePer((after: Snapshot) => new Change(before, after)))

export function changeBetween(before: Snapshot, after: Snapshot): Change {
  return changes(before)(after)
}

/** The files and folders that a source which was not rendered in full may depend on, beyond its inputs. */
export function unreadPathsOf(source: RenderedSource, snapshot: Snapshot): string[] {
  if (source.directory === undefined || source.gaps.length + source.failures.length === 0) return []
  return isOpaque(source) ? pathsNamedBy(snapshot)(source) : [source.directory]
}

/** A program that is not run decides which files it reads. */
export function isOpaque({ directory, gaps }: RenderedSource): boolean {
  return directory !== undefined && gaps.some(({ code }) => code === 'plugin' || code === 'jsonnet')
}

/** The paths beyond its folder that the files of a source name, such as a base or a library, and those that they name. */
const pathsNamedBy = oncePer((snapshot: Snapshot) =>
  oncePer(({ directory = '.' }: RenderedSource) => {
    const paths = new Set([directory])
    for (const path of paths) {
      for (const file of snapshot.isFile(path) ? [path] : snapshot.filesUnder(path)) {
        const text = file.endsWith('.md') ? '' : (attempt(() => snapshot.text(file)) ?? '')
        for (const [relative] of text.matchAll(RELATIVE_PATH)) {
          const named = snapshot.resolve(posix.join(posix.dirname(file), relative))
          if (named !== undefined && !isWithin(named, directory)) paths.add(named)
        }
      }
    }
    return [...paths]
  }),
)

export function inputsOf(target: Target): string[] {
  return unique(inputListsOf(target).flat())
}

/** For a pass over every target, where joining the lists would cost more than the pass. */
export function inputListsOf({ origin, sources }: Target): string[][] {
  return [origin, ...sources].map(({ inputs }) => inputs)
}
