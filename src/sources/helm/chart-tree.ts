import fs from 'node:fs'
import path, { posix } from 'node:path'
import satisfies from 'semver/functions/satisfies.js'
import validVersion from 'semver/functions/valid.js'
import validRange from 'semver/ranges/valid.js'
import { type Document, type Place, placeIn } from '../../model/document.js'
import { type JsonObject, type Path, listAt, mergePatch, objectAt, valueAt } from '../../model/json.js'
import { startsWith } from '../../model/path.js'
import { diskEntry, walk } from '../../repository/disk.js'
import { Snapshot } from '../../repository/snapshot.js'
import { once } from '../../system/collections.js'
import { type Gap, GapError } from '../../system/gap.js'
import { LIMITS } from '../../system/limits.js'
import { refuseIfAbsent } from '../accounting.js'
import type { RenderContext } from '../context.js'
import {
  type Chart,
  type Dependency,
  chartFile,
  loadChart,
  loadPacked,
  loadUnpacked,
  readData,
  textAt,
} from './chart.js'
import { documentOf } from './trace/origin.js'
import { type Layer, settingOf } from './trace/tree.js'

/** A chart at one place among the dependencies. `chart` is absent if it could not be had, or is not needed. */
export interface ChartNode extends Resolved {
  dependency?: Dependency
  folder: string
  /** As in Helm's `# Source:` comments. */
  name: string
  prefix: Path
  /** The line of the repository that pulls it in. */
  place: Place
  /** Its own defaults, those of its ancestors, and the deployment's values. */
  layers: (Layer & { isForeign?: boolean })[]
  enabled: boolean
}

/** A chart and then all charts below it. Only the top one's dependencies are ever built, as by Helm. */
export async function chartTree(
  context: RenderContext,
  top: ChartNode & { chart: Chart },
  builds: boolean,
): Promise<ChartNode[]> {
  const root = withDefaults(top)
  const build = (dependency: Dependency) =>
    buildDependency(context, top.chart, dependency, isEnabled(dependency, root.layers, []))
  const built = builds ? await Promise.all(top.chart.dependencies.map(build)) : undefined
  const nodes = [root]
  for (const node of nodes) {
    if (node.chart) nodes.push(...childrenOf(node, node.chart, node === root ? built : undefined))
    if (nodes.length > LIMITS.subcharts)
      throw new GapError('limit', `it has more subcharts than the limit of ${LIMITS.subcharts}`)
  }
  return nodes
}

function withDefaults(node: ChartNode): ChartNode {
  const { chart, prefix, place, layers } = node
  if (!chart?.files.includes('values.yaml')) return node
  const document = documentOf(chartFile(chart, 'values.yaml', place))
  return { ...node, layers: [{ document, prefix, isForeign: chart.checkout.foreign !== undefined }, ...layers] }
}

function childrenOf(parent: ChartNode, chart: Chart, built?: readonly Resolved[]): ChartNode[] {
  const lineOf = (file: string, ...path: Path) =>
    chart.checkout.foreign === undefined
      ? placeIn(documentOf(chartFile(chart, file, parent.place)), ...path)
      : parent.place
  const declared = chart.dependencies.map((dependency, index) => ({
    ...(built?.[index] ?? { chart: subchartFor(chart, dependency), version: dependency.version }),
    dependency,
    key: dependency.key,
    place: lineOf(chart.requirements, 'dependencies', index, 'name'),
  }))
  const undeclared = chart.subcharts
    .filter(({ name }) => !chart.dependencies.some((dependency) => dependency.name === name))
    .map((subchart) => ({
      chart: subchart,
      version: '',
      dependency: undefined,
      key: subchart.name,
      place: lineOf('Chart.yaml', 'name'),
    }))
  const children = [...declared, ...undeclared]
  const identities = children.map(
    (child) => `${child.chart?.name ?? child.dependency?.name ?? ''} ${child.chart?.version ?? ''}`,
  )
  return children.map(({ key, ...child }, index) => {
    const node = withDefaults({
      ...child,
      // Aliases of one chart share a folder. Its name is ours, since a chart's own could be any path.
      folder: `${parent.folder}/charts/~${identities.indexOf(identities[index] ?? '')}`,
      name: `${parent.name}/charts/${key}`,
      prefix: [...parent.prefix, key],
      layers: parent.layers,
      enabled: parent.enabled,
    })
    return {
      ...node,
      enabled: node.enabled && (!child.dependency || isEnabled(child.dependency, node.layers, parent.prefix)),
    }
  })
}

/** The layers that apply to the subchart at `prefix`, each as that chart sees it. */
export function scopedValues(layers: readonly Layer[], prefix: Path): Document[] {
  return layers
    .filter((layer) => startsWith(prefix, layer.prefix))
    .map(({ document, prefix: own }) =>
      own.length === prefix.length ? document : scoped(document, prefix.slice(own.length)),
    )
}

/** A parent's `global` values reach every subchart, and outrank the subchart's own. */
function scoped(document: Document, prefix: Path): Document {
  const data = once((): JsonObject => {
    const own = objectAt(document.data, ...prefix)
    const global = objectAt(document.data, 'global')
    return Object.keys(global).length > 0 ? { ...own, global: mergePatch(objectAt(own, 'global'), global) } : own
  })
  return {
    get data() {
      return data()
    },
    trace(path) {
      const isInherited = path[0] === 'global' && path.length > 1 && valueAt(document.data, ...path) !== undefined
      return document.trace(isInherited ? path : [...prefix, ...path])
    },
  }
}

/** The first condition that is a boolean decides; else tags do (helm/helm pkg/chart/v2/util/dependencies.go). */
function isEnabled({ conditions, tags }: Dependency, layers: readonly Layer[], parent: Path): boolean {
  const flags = (paths: Path[]) =>
    paths.map((path) => settingOf(layers, path)?.value).filter((value) => typeof value === 'boolean')
  const [decided] = flags(conditions.map((condition) => [...parent, ...condition.split('.')]))
  const tagged = flags(tags.map((tag) => ['tags', tag]))
  return decided ?? (tagged.length === 0 || tagged.includes(true))
}

/** What became of a dependency. `fault` is why `helm dependency build` would fail. */
interface Resolved {
  chart?: Chart
  /** Exact where the lock file settles it. */
  version: string
  gap?: Gap
  fault?: string
}

/** Helm's ranges also take commas. */
export function rangeOf(range: string): string | null {
  return validRange(range.replaceAll(',', ' '), { loose: true })
}

/** A range or version that cannot be read is given the benefit of the doubt. */
function fitsVersion(version: string, range: string): boolean {
  const constraint = rangeOf(range)
  if (constraint === null || validVersion(version, { loose: true }) === null) return true
  return satisfies(version, constraint, { loose: true, includePrerelease: true })
}

function lockFileOf({ requirements }: Chart): string {
  return requirements.replace('.yaml', '.lock')
}

/** The subchart that Helm takes for a dependency: one of its name, if possible of a fitting version. */
function subchartFor({ subcharts }: Chart, { name, version }: Dependency): Chart | undefined {
  const named = subcharts.filter((subchart) => subchart.name === name)
  return named.find((subchart) => fitsVersion(subchart.version, version)) ?? named[0]
}

/** Argo CD runs `helm dependency build` only if a name is missing from charts/. */
export function needsBuild(chart: Chart): boolean {
  return chart.dependencies.some((dependency) => !subchartFor(chart, dependency))
}

/** Gets a dependency as `helm dependency build` would. One that is switched off is not worth a download. */
async function buildDependency(
  context: RenderContext,
  parent: Chart,
  dependency: Dependency,
  isEnabled: boolean,
): Promise<Resolved> {
  const locked = lockedVersion(parent, dependency)
  const version = locked ?? dependency.version
  if (locked === '') {
    return {
      version: dependency.version,
      fault: `${lockFileOf(parent)} is out of sync with ${parent.requirements} for ${dependency.name}; run helm dependency update`,
    }
  }
  const present = subchartFor(parent, { ...dependency, version })
  // The build replaces an archive of another version, and leaves folders alone.
  if (present && (!present.archive || fitsVersion(present.version, version))) return { chart: present, version }
  if (dependency.repository !== '' && parent.isIgnored?.(`charts/${dependency.name}-${version}.tgz`)) {
    return {
      version,
      fault: `.helmignore hides the archive of the dependency ${dependency.name}, so Helm finds it missing after the build`,
    }
  }
  try {
    if (dependency.repository === '' || dependency.repository.startsWith('file://')) {
      return { version, ...(await localDependency(context, parent, dependency)) }
    }
    return {
      version,
      chart: isEnabled ? await remoteDependency(context, parent, { ...dependency, version }) : undefined,
    }
  } catch (error) {
    if (!(error instanceof GapError)) throw error
    return { version, gap: error.gap }
  }
}

/** Empty if there is a lock file, and it has no version that fits. */
function lockedVersion(parent: Chart, { name, version }: Dependency): string | undefined {
  const entries = listAt(readData(parent.checkout, parent.directory, lockFileOf(parent)), 'dependencies')
  if (entries.length === 0) return undefined
  const versions = entries.filter((entry) => textAt(entry, 'name') === name).map((entry) => textAt(entry, 'version'))
  const fitting = versions.find((locked) => locked === version || fitsVersion(locked, version))
  return fitting === undefined ? '' : fitting || undefined
}

async function localDependency(context: RenderContext, parent: Chart, { name, version, repository }: Dependency) {
  const { snapshot } = parent.checkout
  const relative = repository === '' ? `charts/${name}` : repository.slice('file://'.length)
  const directory = posix.isAbsolute(relative) ? undefined : snapshot.resolve(`${parent.directory}/${relative}`)
  if (directory === undefined)
    throw new GapError('outside-repository', `the dependency ${name} lies outside the repository`)
  if (!snapshot.isFile(posix.join(directory, 'Chart.yaml'))) {
    refuseIfAbsent(snapshot, directory)
    return { fault: `the dependency ${name} has no chart at ${directory}` }
  }
  const chart = await loadChart(context.runtime, parent.checkout, directory)
  if (chart.name !== name) return { fault: `the dependency ${name} leads to a chart named ${chart.name}` }
  return fitsVersion(chart.version, version)
    ? { chart }
    : { fault: `the dependency ${name} asks for version ${version}, but ${directory} holds ${chart.version}` }
}

async function remoteDependency(context: RenderContext, parent: Chart, dependency: Dependency): Promise<Chart> {
  const built = await builtOnDisk(context, parent, dependency)
  if (built) return built
  const { downloadChart } = await import('../../fetch/chart.js')
  const { repository, name, version } = dependency
  return loadUnpacked(context.runtime, (await downloadChart(context.runtime, { repository, name, version })).snapshot)
}

/** What `helm dependency build` left in the working tree, which git ignores and so no snapshot holds. */
async function builtOnDisk({ root, runtime }: RenderContext, parent: Chart, { name, version }: Dependency) {
  const folder = path.join(root, parent.directory, 'charts')
  runtime.cache.outside.add(folder)
  const stats = fs.lstatSync(folder, { throwIfNoEntry: false })
  if (parent.checkout.foreign !== undefined || !stats?.isDirectory()) return undefined
  if (!fs.realpathSync(folder).startsWith(fs.realpathSync(root) + path.sep)) return undefined
  for (const file of fs
    .readdirSync(folder)
    .filter((entry) => entry.startsWith(name))
    .sort()) {
    const fileStats = fs.lstatSync(path.join(folder, file))
    const entry = file.endsWith('.tgz') && fileStats.isFile() ? diskEntry(folder, file, fileStats) : undefined
    const chart = entry
      ? await loadPacked(runtime, new Snapshot(new Map([[file, entry]])), file)
      : fileStats.isDirectory()
        ? await loadUnpacked(runtime, new Snapshot(new Map(walk(path.join(folder, file)))))
        : undefined
    if (chart?.name === name && fitsVersion(chart.version, version)) return { ...chart, archive: undefined }
  }
  return undefined
}
