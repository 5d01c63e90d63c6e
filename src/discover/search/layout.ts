import { posix } from 'node:path'
import { type JsonObject, listAt, stringAt } from '../../model/json.js'
import type { Snapshot } from '../../repository/snapshot.js'
import { readKustomization } from '../../sources/kustomize/kustomization.js'
import { existingPaths, kustomizationIn, localTargets } from '../../sources/kustomize/references.js'
import { KUSTOMIZATION_NAMES } from '../../sources/source-type.js'
import { groupBy, unique } from '../../system/collections.js'
import { GapError } from '../../system/gap.js'
import type { Sieve } from '../../system/sieve.js'
import { parseObject } from '../../yaml/parse.js'

/** A chart or a kustomization. */
export interface Package {
  type: 'helm' | 'kustomize'
  directory: string
  /** Its Chart.yaml or kustomization file. */
  file: string
  /** The chart's own name. */
  name?: string
  /** The names of the charts that it depends on. */
  charts?: string[]
  /** A library chart or a component, which cannot be rendered by itself. */
  isPart: boolean
  /** The local files and folders that it pulls in. */
  references: string[]
}

const CHART_FOLDER = /(?<=^|\/)(?:templates|charts|crds|ci)\//g
const MARKERS = new Set(['Chart.yaml', ...KUSTOMIZATION_NAMES])

export function marksPackage(file: string): boolean {
  return MARKERS.has(file.slice(file.lastIndexOf('/') + 1))
}

/** The folders that hold a path, nearest first, down to `.`. */
export function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path)
  return folder === path ? [] : [folder, ...foldersAbove(folder)]
}

/** How the charts and kustomizations of a snapshot pull each other in, read without rendering. */
export class Layout {
  readonly packages: ReadonlyMap<string, Package>
  private readonly referrers: ReadonlyMap<string, { from: Package }[]>

  constructor(
    private readonly snapshot: Snapshot,
    files: readonly string[],
    sieve: Sieve,
  ) {
    const directories = unique(files.filter(marksPackage).map((file) => posix.dirname(file)))
    const packages = directories
      .filter((folder) => !this.isInsideChart(`${folder}/`))
      .map((each) => readPackage(snapshot, each, sieve))
    this.packages = new Map(packages.map((each) => [each.directory, each]))
    const edges = packages.flatMap((from) => from.references.map((to) => ({ from, to })))
    this.referrers = groupBy(
      edges.filter(({ from, to }) => to !== from.directory),
      ({ to }) => to,
    )
  }

  /** Those that nothing else pulls in. */
  tops(): Package[] {
    return [...this.packages.values()].filter(({ isPart, directory }) => !isPart && !this.isReferenced(directory))
  }

  isReferenced(path: string): boolean {
    return this.referrers.has(path)
  }

  /** Whether a path lies among a chart's templates, CRDs, subcharts or test values. */
  isInsideChart(path: string): boolean {
    for (const { index } of path.matchAll(CHART_FOLDER))
      if (this.snapshot.isFile(`${path.slice(0, index)}Chart.yaml`)) return true
    return false
  }

  /** The folders whose render may take in one of these files. */
  foldersReaching(files: readonly string[]): Set<string> {
    const reached = new Set(files)
    for (const path of reached) {
      for (const folder of foldersAbove(path)) reached.add(folder)
      for (const { from } of this.referrers.get(path) ?? []) reached.add(from.directory)
    }
    return reached
  }
}

/** Argo CD takes a folder that has both for a kustomization. */
export function readPackage(snapshot: Snapshot, directory: string, sieve: Sieve): Package {
  const kustomization = kustomizationIn(snapshot, directory)
  const file = kustomization ?? posix.join(directory, 'Chart.yaml')
  const type = kustomization ? 'kustomize' : 'helm'
  const read = () =>
    kustomization
      ? namesInKustomization(readKustomization(snapshot, file).data)
      : namesInChart(parseObject(snapshot.text(file)).data)
  try {
    const found = snapshot.isFile(file) ? sieve.note(type, snapshot.contentId(file), read) : undefined
    const { name, charts, isPart, targets } = found ?? namesInChart({})
    const references = kustomization
      ? existingPaths(snapshot, directory, targets)
      : targets.flatMap((target) => snapshot.resolve(`${directory}/${target}`) ?? [])
    return { type, directory, file, name, charts, isPart, references }
  } catch (error) {
    // Its render will meet the same refusal, and report it.
    if (error instanceof GapError) return { type, directory, file, isPart: false, references: [] }
    throw error
  }
}

/** What its file says of a package, wherever that lies. */
type Names = Pick<Package, 'name' | 'charts' | 'isPart'> & { targets: string[] }

function namesInKustomization(data: JsonObject): Names {
  return { isPart: data.kind === 'Component', targets: localTargets(data) }
}

function namesInChart(data: JsonObject): Names {
  const dependencies = listAt(data, 'dependencies')
  return {
    name: stringAt(data, 'name'),
    charts: dependencies.flatMap((dependency) => stringAt(dependency, 'name') ?? []),
    isPart: data.type === 'library',
    targets: dependencies.flatMap((each) => /^file:\/\/(.+)/.exec(stringAt(each, 'repository') ?? '')?.[1] ?? []),
  }
}
