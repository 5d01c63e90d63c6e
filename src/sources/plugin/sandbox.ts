import { posix } from 'node:path'
import { pathGlob } from '../../model/glob.js'
import { holdsPlaceholder } from '../../model/placeholder.js'
import type { Snapshot } from '../../repository/snapshot.js'
import { compareText } from '../../system/collections.js'
import { refuseIfAbsent } from '../accounting.js'
import type { Filter } from '../context.js'
import { inSequence } from './fillers.js'

/** A step of a plugin whose effect is not known. `step` is its text, once a command has claimed it. */
export class UnknownStep extends Error {
  step?: string
}

export interface HelmTemplate {
  type: 'helm'
  release: string
  chart: { directory: string } | { repository: string; name: string; version?: string }
  flags: string[]
  /** The content of each `--values`. */
  values: Output[]
  settings: { text: string; forceString: boolean }[]
}

export interface KustomizeBuild {
  type: 'kustomize'
  directory: string
  options: string
}

/** Output that is described and not computed, with the fillers that it has been piped through. */
export type Described = (
  | { type: 'file'; file: string }
  | ((HelmTemplate | KustomizeBuild) & { /** What earlier steps wrote into the repository. */ written: Written })
) & { fillers: Filter[] }

export type Output = (string | Described)[]
export type Written = ReadonlyMap<string, Output>

export interface Result {
  ok: boolean
  output: Output
}

export const succeeded = (...output: Output): Result => ({ ok: true, output })
export const FAILED: Result = { ok: false, output: [] }

/** Where a script finds the repository, if it asks. */
const ROOT = '/driftlint-repository'

/** In commands, names listed and kibibytes handled. A script comes from a pull request, and can double anything. */
const MOST_WORK = 500_000

/** What the commands of a plugin can see and change. It is all in memory: nothing is run, and nothing is written. */
export class Sandbox {
  /** By path in the repository, or by absolute path. */
  readonly written = new Map<string, Output>()
  /** The files whose content decided something. */
  readonly read = new Set<string>()

  /** The folders that were searched. */
  readonly listed = new Set<string>()

  private work = 0

  constructor(
    readonly snapshot: Snapshot,
    public directory: string,
    public variables: Map<string, string>,
  ) {}

  spend(work: number): void {
    this.work += work
    if (this.work > MOST_WORK) throw new UnknownStep('it takes too many steps to follow')
  }

  get workingDirectory(): string {
    return posix.join(ROOT, this.directory)
  }

  /** A name as a path in the repository, or as an absolute one if it lies outside. */
  pathOf(name: string): string {
    if (holdsPlaceholder(name)) throw new UnknownStep('it needs a variable of its sidecar')
    const absolute = posix.resolve(this.workingDirectory, name)
    return `${absolute}/`.startsWith(`${ROOT}/`) ? posix.relative(ROOT, absolute) || '.' : absolute
  }

  typeOf(name: string): 'file' | 'folder' | undefined {
    if (name === '') return undefined
    const path = this.pathOf(name)
    if (this.written.has(path)) return 'file'
    if (this.snapshot.resolve(path) === undefined) throw new UnknownStep(`${name} lies outside the repository`)
    refuseIfAbsent(this.snapshot, path)
    return this.snapshot.isFile(path) ? 'file' : this.snapshot.isDirectory(path) ? 'folder' : undefined
  }

  /** `undefined` if there is no such file. */
  contentOf(name: string): Output | undefined {
    if (this.typeOf(name) !== 'file') return undefined
    const file = this.pathOf(name)
    return this.written.get(file) ?? [{ type: 'file', file, fillers: [] }]
  }

  textOf(output: Output): string {
    const textOf = (part: Output[number]) => {
      if (typeof part === 'string') return part
      if (part.type !== 'file') throw new UnknownStep(`it works on the output of ${part.type}`)
      this.read.add(part.file)
      return inSequence(part.fillers).apply(this.snapshot.text(part.file))
    }
    return output.reduce<string>((all, part) => {
      const text = textOf(part)
      this.spend(text.length / 1024)
      return all + text
    }, '')
  }

  /** The names in a folder, sorted. */
  list(name: string): string[] {
    const folder = this.pathOf(name)
    this.spend(1 + this.written.size + this.snapshot.list(folder).length)
    const written = [...this.written.keys()].filter((path) => posix.dirname(path) === folder)
    return [...new Set([...this.snapshot.list(folder), ...written.map((path) => posix.basename(path))])].sort(
      compareText,
    )
  }

  /** A file or folder and all below it, spelt as `find` spells them. Links to folders are not followed. */
  *walk(name: string, deepest = Infinity, depth = 0): Generator<{ name: string; depth: number; isFile: boolean }> {
    const path = this.pathOf(name)
    const isFile = this.written.has(path) || (depth > 0 ? this.snapshot.entries.has(path) : this.snapshot.isFile(path))
    yield { name, depth, isFile }
    if (isFile || depth >= deepest) return
    this.listed.add(path)
    for (const child of this.list(name)) yield* this.walk(`${name.replace(/\/$/, '')}/${child}`, deepest, depth + 1)
  }

  /** What a shell pattern matches. */
  glob(pattern: string): string[] {
    const matchesOf = (folder: string, step: string) => {
      if (!/[*?[]/.test(step)) return [step]
      const matches = nameTest(step)
      return this.list(folder).filter((name) => matches(name) && (!name.startsWith('.') || step.startsWith('.')))
    }
    return pattern
      .split('/')
      .reduce((found, step) => found.flatMap((at) => matchesOf(at || '.', step).map((name) => `${at}${name}/`)), [''])
      .map((name) => name.slice(0, -1))
      .filter((name) => this.typeOf(name))
  }
}

/** Neither `find` nor Go's `filepath.Match` knows braces. */
export function nameTest(pattern: string): (name: string) => boolean {
  return pathGlob(pattern.replace(/[{},]/g, '\\$&'))
}
