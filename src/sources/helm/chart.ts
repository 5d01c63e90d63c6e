import { posix } from 'node:path'
import type { Place } from '../../model/document.js'
import { pathGlob } from '../../model/glob.js'
import { type Json, type JsonObject, listAt, stringsAt, valueAt } from '../../model/json.js'
import type { Snapshot } from '../../repository/snapshot.js'
import { groupBy, memoized } from '../../system/collections.js'
import { GapError } from '../../system/gap.js'
import { LIMITS } from '../../system/limits.js'
import type { Runtime } from '../../system/runtime.js'
import { splitLines } from '../../system/text.js'
import { parseObject } from '../../yaml/parse.js'
import { pathWithin } from '../accounting.js'
import type { Checkout } from '../context.js'
import { type Origin, type TreeFile, textOf } from './trace/tree.js'

export interface Dependency {
  name: string
  /** The alias, else the name: its key in the values. */
  key: string
  version: string
  repository: string
  conditions: string[]
  tags: string[]
  importsValues: boolean
}

/** A chart as Helm's loader finds it, whichever Application deploys it. */
export interface Chart {
  checkout: Checkout
  directory: string
  name: string
  version: string
  appVersion?: string
  /** Relative to `directory`, without those of its subcharts. */
  files: string[]
  dependencies: Dependency[]
  /** The file that lists them. */
  requirements: 'Chart.yaml' | 'requirements.yaml'
  /** What lies in its charts folder. */
  subcharts: Chart[]
  /** For a packed chart, its archive in the parent's checkout. */
  archive?: string
  /** Whether its .helmignore hides a path from Helm. A folder's path ends in a slash. */
  isIgnored?: (path: string) => boolean
}

const charts = new WeakMap<Snapshot, Map<string, Promise<Chart>>>()

function remembered(snapshot: Snapshot, key: unknown[], load: () => Promise<Chart>): Promise<Chart> {
  const own = memoized(charts, snapshot, () => new Map<string, Promise<Chart>>())
  return memoized(own, JSON.stringify(key), load)
}

export function loadChart(runtime: Runtime, checkout: Checkout, directory: string): Promise<Chart> {
  const { snapshot, foreign } = checkout
  return remembered(snapshot, [foreign, directory], async () => {
    const rules = posix.join(directory, '.helmignore')
    const isIgnored = helmIgnore(snapshot.isFile(rules) ? snapshot.text(rules) : '')
    const files = snapshot
      .filesReachedFrom(directory)
      .map((file) => pathWithin(directory, file))
      .filter((file) => file === '.helmignore' || !isIgnored(file))
    return { ...(await readChart(runtime, checkout, directory, files, 0)), isIgnored }
  })
}

export function readData({ snapshot }: Checkout, directory: string, name: string): JsonObject {
  const file = posix.join(directory, name)
  return snapshot.isFile(file) ? parseObject(snapshot.text(file)).data : {}
}

/** Helm takes a number where it wants a string. */
export function textAt(data: Json | undefined, key: string): string {
  const value = valueAt(data, key)
  return typeof value === 'string' || typeof value === 'number' ? String(value) : ''
}

async function readChart(
  runtime: Runtime,
  checkout: Checkout,
  directory: string,
  paths: string[],
  depth: number,
): Promise<Chart> {
  if (depth > LIMITS.subchartDepth)
    throw new GapError('limit', `subcharts are nested deeper than the limit of ${LIMITS.subchartDepth}`)
  const metadata = readData(checkout, directory, 'Chart.yaml')
  const requirements = paths.includes('requirements.yaml') ? 'requirements.yaml' : 'Chart.yaml'
  const listed = requirements === 'Chart.yaml' ? metadata : readData(checkout, directory, requirements)
  const entries = groupBy(paths, (path) => /^charts\/[^/]+/.exec(path)?.[0])
  const files: string[] = [...(entries.get(undefined) ?? [])]
  const subcharts: Promise<Chart>[] = []
  for (const [entry, own] of entries) {
    if (entry === undefined || /^charts\/[_.]|\.prov$/.test(entry)) continue
    const path = posix.join(directory, entry)
    const inner = own.map((file) => file.slice(entry.length + 1))
    if (own[0] === entry && entry.endsWith('.tgz'))
      subcharts.push(loadPacked(runtime, checkout.snapshot, path, depth + 1))
    else if (inner.includes('Chart.yaml')) subcharts.push(readChart(runtime, checkout, path, inner, depth + 1))
    // Helm refuses whatever else lies there, and one file of it is enough to have it say so.
    else files.push(own[0])
  }
  return {
    checkout,
    directory,
    name: textAt(metadata, 'name'),
    version: textAt(metadata, 'version'),
    appVersion: textAt(metadata, 'appVersion') || undefined,
    files,
    dependencies: listAt(listed, 'dependencies').map(dependencyOf),
    requirements,
    subcharts: await Promise.all(subcharts),
  }
}

function dependencyOf(entry: Json): Dependency {
  const name = textAt(entry, 'name')
  return {
    name,
    key: textAt(entry, 'alias') || name,
    version: textAt(entry, 'version'),
    repository: textAt(entry, 'repository'),
    conditions: textAt(entry, 'condition').trim().split(',').filter(Boolean),
    tags: stringsAt(entry, 'tags'),
    importsValues: listAt(entry, 'import-values').length > 0,
  }
}

export async function loadPacked(runtime: Runtime, snapshot: Snapshot, archive: string, depth = 0): Promise<Chart> {
  const unpacked = await runtime.cache.share(`unpacked ${snapshot.contentId(archive)} ${archive}`, async () => {
    const bytes = snapshot.read(archive)
    if (bytes.toString('latin1', 0, 23) === 'version https://git-lfs') {
      throw new GapError('unsupported', `${archive} is a Git LFS pointer, not the chart itself`)
    }
    const { unpackChart } = await import('../../fetch/archive.js')
    return unpackChart(bytes, archive)
  })
  return { ...(await loadUnpacked(runtime, unpacked, depth)), archive }
}

/** Helm reads every file of an archive, whatever its .helmignore says. */
export function loadUnpacked(runtime: Runtime, snapshot: Snapshot, depth = 0): Promise<Chart> {
  return remembered(snapshot, [depth], () => {
    const metadata = readData({ snapshot }, '.', 'Chart.yaml')
    const foreign = `chart ${textAt(metadata, 'name')} ${textAt(metadata, 'version')}`
    return readChart(runtime, { snapshot, foreign }, '.', [...snapshot.files], depth)
  })
}

/**
 * Tests paths within a chart as Helm's loader does (helm/helm pkg/ignore/rules.go). Applying the rules here keeps them
 * off unpacked subcharts and generated files, which Helm would never have tested.
 */
function helmIgnore(text: string): (path: string) => boolean {
  const rules = splitLines(text)
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'))
    .map((line) => {
      const pattern = line.replace(/^!|\/$/g, '')
      // Go's filepath.Match has no braces.
      const glob = pathGlob(pattern.replace(/^\//, '').replace(/[{},]/g, '\\$&'))
      const matches = (path: string) => glob(pattern.includes('/') ? path : posix.basename(path))
      return { negated: line.startsWith('!'), onlyFolders: line.endsWith('/'), matches }
    })
  // A negated rule does not bring files back: it ignores all that it does not match.
  const ignores = (path: string, isFolder: boolean) =>
    /^templates\/\.[^/]+$/.test(path) ||
    rules.some(({ negated, onlyFolders, matches }) => negated !== ((isFolder || !onlyFolders) && matches(path)))
  const isIgnored = (path: string, isFolder: boolean): boolean =>
    path !== '.' && (ignores(path, isFolder) || isIgnored(posix.dirname(path), true))
  return (path) => isIgnored(path.replace(/\/$/, ''), path.endsWith('/'))
}

/** The file as Helm gets it: with only the rules that Helm refuses, since the others have been applied. */
export function refusedRules(file: TreeFile): TreeFile {
  const refused = () => splitLines(textOf(file)).filter((line) => line.includes('**'))
  return { ...file, read: () => Buffer.from(refused().join('\n')) }
}

const NEVER_EXECUTED =
  /^(?:crds\/|charts\/|(?:(?:Chart|requirements)\.(?:yaml|lock)|values\.schema\.json|\.helmignore)$)/

/** A file of a checkout. If that is foreign, its lines are reported at `pullsIn`. */
export function checkoutFile(
  { snapshot, foreign }: Checkout,
  file: string,
  pullsIn: Place,
  role?: TreeFile['role'],
): TreeFile & { origin: Origin } {
  const real = snapshot.resolve(file) ?? file
  return {
    id: snapshot.contentId(file),
    read: () => snapshot.read(file),
    role,
    origin: { file: real, ...(foreign !== undefined && { foreign: { name: foreign, place: pullsIn } }) },
  }
}

export function fileRoleOf(name: string): TreeFile['role'] {
  if (name.startsWith('templates/')) return 'template'
  if (name === 'values.yaml') return 'values'
  return NEVER_EXECUTED.test(name) ? undefined : 'text'
}

export function chartFile({ checkout, directory }: Chart, name: string, pullsIn: Place) {
  return checkoutFile(checkout, posix.join(directory, name), pullsIn, fileRoleOf(name))
}

/** What a change to the snapshot under test must touch to change this file: its path, and the target of a link. */
export function pathsBehind({ snapshot, foreign }: Checkout, file: string): string[] {
  return foreign === undefined ? [file, snapshot.resolve(file) ?? file] : []
}
