import { posix } from 'node:path'
import { type JsonObject, listAt, stringAt } from '../../model/json.js'
import type { Snapshot } from '../../repository/snapshot.js'
import { readKustomization } from '../../sources/kustomize/kustomization.js'
import { kustomizationIn, referencedPaths } from '../../sources/kustomize/references.js'
import { KUSTOMIZATION_NAMES } from '../../sources/source-type.js'
import { groupBy, memoized, unique } from '../../system/collections.js'
import { GapError } from '../../system/gap.js'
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

const CHART_FOLDERS = new Set(['templates', 'charts', 'crds', 'ci'])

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
  ) {
    const isMarker = (file: string) => ['Chart.yaml', ...KUSTOMIZATION_NAMES].includes(posix.basename(file))
    const directories = unique(files.filter(isMarker).map((file) => posix.dirname(file)))
    const packages = directories
      .filter((folder) => !this.isInsideChart(`${folder}/`))
      .map((each) => readPackage(snapshot, each))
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
    const steps = path.split('/')
    const isChart = (length: number) => this.snapshot.isFile([...steps.slice(0, length), 'Chart.yaml'].join('/'))
    return steps.slice(0, -1).some((step, index) => CHART_FOLDERS.has(step) && isChart(index))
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
function readPackage(snapshot: Snapshot, directory: string): Package {
  const kustomization = kustomizationIn(snapshot, directory)
  const file = kustomization ?? posix.join(directory, 'Chart.yaml')
  const base = { type: kustomization ? 'kustomize' : 'helm', directory, file } as const
  try {
    const data = snapshot.isFile(file) ? dataOf(snapshot, file) : {}
    return kustomization
      ? { ...base, isPart: data.kind === 'Component', references: referencedPaths(snapshot, directory) }
      : {
          ...base,
          name: stringAt(data, 'name'),
          charts: listAt(data, 'dependencies').flatMap((dependency) => stringAt(dependency, 'name') ?? []),
          isPart: data.type === 'library',
          references: localDependencies(snapshot, directory, data),
        }
  } catch (error) {
    // Its render will meet the same refusal, and report it.
    if (error instanceof GapError) return { ...base, isPart: false, references: [] }
    throw error
  }
}

const charts = new Map<string, JsonObject>()

function dataOf(snapshot: Snapshot, file: string): JsonObject {
  if (!file.endsWith('Chart.yaml')) return readKustomization(snapshot, file).data
  return memoized(charts, snapshot.contentId(file), () => parseObject(snapshot.text(file)).data)
}

function localDependencies(snapshot: Snapshot, directory: string, chart: JsonObject): string[] {
  return listAt(chart, 'dependencies').flatMap((dependency) => {
    const [, path] = /^file:\/\/(.+)/.exec(stringAt(dependency, 'repository') ?? '') ?? []
    return (path && snapshot.resolve(`${directory}/${path}`)) || []
  })
}
