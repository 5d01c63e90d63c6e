import { type Document, type Place, placeIn } from '../../model/document.js'
import { type JsonObject, type Path, mergePatch, objectAt, valueAt } from '../../model/json.js'
import { startsWith } from '../../model/path.js'
import { once } from '../../system/collections.js'
import { GapError } from '../../system/gap.js'
import { LIMITS } from '../../system/limits.js'
import type { RenderContext } from '../context.js'
import type { Chart, Dependency } from './chart.js'
import { type Resolved, buildDependency, subchartFor } from './dependencies.js'
import { chartFile } from './files.js'
import { documentOf } from './trace/origin.js'
import { type Layer, settingOf } from './trace/tree.js'

/** A chart at one place among the dependencies. `chart` is absent if it could not be had, or is not needed. */
export interface Node extends Resolved {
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
  top: Node & { chart: Chart },
  builds: boolean,
): Promise<Node[]> {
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

function withDefaults(node: Node): Node {
  const { chart, prefix, place, layers } = node
  if (!chart?.files.includes('values.yaml')) return node
  const document = documentOf(chartFile(chart, 'values.yaml', place))
  return { ...node, layers: [{ document, prefix, isForeign: chart.checkout.foreign !== undefined }, ...layers] }
}

function childrenOf(parent: Node, chart: Chart, built?: readonly Resolved[]): Node[] {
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
