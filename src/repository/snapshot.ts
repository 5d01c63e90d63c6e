import { createHash } from 'node:crypto'
import { posix } from 'node:path'
import { attempt } from '../system/cache-files.js'
import { once } from '../system/collections.js'
import { digest } from '../system/digest.js'
import { type Gap, GapError } from '../system/gap.js'
import { LIMITS } from '../system/limits.js'
import { decodeText } from '../system/text.js'

export interface Entry {
  /** Git's id of the content. */
  id(): string
  /** For a symbolic link, its target. */
  read(): Buffer
  isLink: boolean
  /** The id under which git holds it, where git knows it to be unchanged. Line ends or a filter may make `id` another. */
  storedId?: string
  /** Why an edit to it would not be an edit to the user's checkout. */
  readOnly?: string
}

/** A submodule whose files cannot be had. */
export interface AbsentSubmodule {
  commit?: string
  /** Ends the sentence "The submodule …". */
  why: string
}

/** As git lists them. */
export const LINK_MODE = '120000'
export const SUBMODULE_MODE = '160000'

export const NOT_CHECKED_OUT = 'is not checked out'

const MAX_LINK_HOPS = 40
const KEPT_BYTES = 16 * 1024

export function blobId(content: Buffer): string {
  return createHash('sha1').update(`blob ${content.length}\0`).update(content).digest('hex')
}

/** A file is scanned, hashed, copied and traced, so a small one is read only once. */
export function entryOf(load: () => Buffer, isLink = false): Entry {
  let kept: Buffer | undefined
  const read = () => {
    const content = kept ?? load()
    if (content.length <= KEPT_BYTES) kept = content
    return content
  }
  return { id: once(() => blobId(read())), read, isLink }
}

/**
 * A fixed set of files: the working tree, a commit, the index, a download or a trial fix. Paths are relative, with
 * forward slashes, and `.` is the root. Links are followed within it only, so nothing outside can be read through it.
 */
export class Snapshot {
  readonly absent: ReadonlyMap<string, AbsentSubmodule>
  /** The folders of `absent`. */
  readonly submodules: readonly string[]
  // A run that the cache answers never looks at folders.
  private readonly tree = once(() => treeOf(this.entries))
  private readonly layout = once(() => {
    const files = [...this.entries.keys()].sort()
    const links = files.filter((file) => this.entries.get(file)?.isLink)
    return digest(
      files,
      links,
      links.map((file) => attempt(() => this.entries.get(file)?.id())),
      [...this.absent],
    )
  })

  /**
   * @param absent The submodules whose files cannot be had, by folder. A list names those that are not checked out.
   * @param asked Collects the files whose content or id is asked for, here or in a snapshot made from this one.
   */
  constructor(
    readonly entries: ReadonlyMap<string, Entry>,
    absent: ReadonlyMap<string, AbsentSubmodule> | readonly string[] = [],
    readonly asked = new Set<string>(),
  ) {
    this.absent = 'length' in absent ? new Map(absent.map((folder) => [folder, { why: NOT_CHECKED_OUT }])) : absent
    this.submodules = [...this.absent.keys()]
  }

  /** Sorted, symbolic links included. */
  get files(): readonly string[] {
    return this.tree().files
  }

  /** Every folder below the root that holds a file, sorted. */
  get directories(): readonly string[] {
    return this.tree().directories()
  }

  static of(files: Iterable<readonly [string, string | Buffer]>): Snapshot {
    return new Snapshot(new Map()).with(files)
  }

  /** A snapshot in which these files are replaced or added. */
  with(files: Iterable<readonly [string, string | Buffer]>): Snapshot {
    const entries = new Map(this.entries)
    for (const [file, content] of files) {
      const bytes = typeof content === 'string' ? Buffer.from(content) : content
      entries.set(file, { ...entryOf(() => bytes), readOnly: this.entries.get(file)?.readOnly })
    }
    return new Snapshot(entries, this.absent, this.asked)
  }

  /** The same files. Each whose content or id is asked of this view is also noted in `noted`. */
  watched(noted: Set<string>): Snapshot {
    const entry = (file: string) => {
      const found = this.entry(file)
      noted.add(this.resolve(file) ?? file)
      return found
    }
    return Object.assign(Object.create(this) as Snapshot, { entry })
  }

  /** Why a fix must leave a file alone, such as `it is in the submodule vendor`. */
  whyNotEditable(file: string): string | undefined {
    return this.entries.get(this.resolve(file) ?? file)?.readOnly
  }

  /** One for each submodule at, above or below a path whose files cannot be had. */
  gapsAt(path: string): Gap[] {
    const real = this.resolve(path) ?? path
    return [...this.absent]
      .filter(([folder]) => isWithin(folder, real) || isWithin(real, folder))
      .map(([folder, { why }]) => ({ code: 'other-repository', reason: `the submodule ${folder} ${why}` }))
  }

  /** The path with `..` and links resolved, whether or not it exists; `undefined` if it leaves the snapshot. */
  resolve(path: string): string | undefined {
    if (this.entries.get(path)?.isLink === false || this.tree().children.has(path)) return path
    if (posix.isAbsolute(path)) return undefined
    const resolved: string[] = []
    const pending = path.split('/')
    for (let hops = 0, step = pending.shift(); step !== undefined; step = pending.shift()) {
      if (step === '' || step === '.') continue
      if (step === '..') {
        if (resolved.pop() === undefined) return undefined
        continue
      }
      const entry = this.tree().hasLinks ? this.entries.get([...resolved, step].join('/')) : undefined
      if (!entry?.isLink) {
        resolved.push(step)
        continue
      }
      // A link that cannot be read stays a file that cannot be read.
      const target = attempt(() => entry.read().toString())
      if (target === undefined) return [...resolved, step].join('/')
      if (posix.isAbsolute(target) || ++hops > MAX_LINK_HOPS) return undefined
      pending.unshift(...target.split('/'))
    }
    return resolved.join('/') || '.'
  }

  isFile(path: string): boolean {
    return this.entries.has(this.resolve(path) ?? '')
  }

  isDirectory(path: string): boolean {
    return this.tree().children.has(this.resolve(path) ?? '')
  }

  /** Names of what lies directly in a folder. */
  list(directory: string): readonly string[] {
    return this.tree().children.get(this.resolve(directory) ?? '') ?? []
  }

  /**
   * Paths of the files at any depth below a folder, but not through links to folders. Dangling links are left out; a
   * link that leaves the snapshot is listed, and reading it throws.
   */
  filesUnder(directory: string): string[] {
    return this.walk(directory, () => false)
  }

  /** As `filesUnder`, and through links to folders too. Those can multiply without end, so this may throw a GapError. */
  filesReachedFrom(directory: string): string[] {
    let linked = 0
    return this.walk(directory, (link) => {
      linked += 1 + this.filesUnder(link).length
      if (linked <= LIMITS.linkedFiles) return true
      throw new GapError('limit', `links below ${directory} add more than the limit of ${LIMITS.linkedFiles} files`)
    })
  }

  /** Throws a GapError for a file that is outside, unreadable or over the size limit. */
  read(file: string): Buffer {
    return this.entry(file).read()
  }

  text(file: string): string {
    return decodeText(this.read(file))
  }

  /** Changes whenever the file's content does. */
  contentId(file: string): string {
    return this.entry(file).id()
  }

  /** Changes whenever the content of one of these files does, a link leads elsewhere, or any file comes or goes. */
  stampOf(files: Iterable<string>): string {
    const ids = [...files].map((file) => attempt(() => this.contentId(file)))
    return digest(this.layout(), ids)
  }

  private walk(directory: string, follows: (link: string) => boolean, ancestors: readonly string[] = []): string[] {
    const real = this.resolve(directory) ?? ''
    if (ancestors.includes(real)) return []
    return this.list(real).flatMap((name) => {
      const path = posix.join(directory, name)
      if (!this.isDirectory(path)) return this.isFile(path) || this.resolve(path) === undefined ? [path] : []
      const isLink = this.entries.has(posix.join(real, name))
      return isLink && !follows(path) ? [] : this.walk(path, follows, [...ancestors, real])
    })
  }

  private entry(file: string): Entry {
    const real = this.resolve(file)
    if (real === undefined) throw new GapError('outside-repository', `${file} leads out of the repository`)
    const entry = this.entries.get(real)
    if (!entry) throw new Error(`${file} is not in the snapshot`)
    this.asked.add(real)
    return entry
  }
}

/** Whether a path is a folder or lies below it. */
export function isWithin(folder: string, path: string): boolean {
  return folder === '.' || path === folder || path.startsWith(`${folder}/`)
}

function treeOf(entries: ReadonlyMap<string, Entry>) {
  const files = [...entries.keys()].sort()
  const children = new Map<string, string[]>([['.', []]])
  const register = (path: string): void => {
    const slash = path.lastIndexOf('/')
    const [parent, name] = [slash < 0 ? '.' : path.slice(0, slash), path.slice(slash + 1)]
    const siblings = children.get(parent)
    if (siblings) siblings.push(name)
    else {
      children.set(parent, [name])
      register(parent)
    }
  }
  files.forEach(register)
  return {
    files,
    children,
    directories: once(() => [...children.keys()].filter((folder) => folder !== '.').sort()),
    hasLinks: [...entries.values()].some((entry) => entry.isLink),
  }
}
