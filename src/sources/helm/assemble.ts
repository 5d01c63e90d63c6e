import { posix } from 'node:path'
import minVersion from 'semver/ranges/min-version.js'
import { type Document, type Place, below, tracePlace } from '../../model/document.js'
import { type ChartUse, type RenderFailure, failureAt } from '../../model/source.js'
import { unique, uniqueBy } from '../../system/collections.js'
import { decodeText } from '../../system/text.js'
import { absentSubmodules, pathWithin } from '../accounting.js'
import type { Checkout, RenderContext } from '../context.js'
import { mentionsIn } from './capabilities.js'
import { type ChartNode, chartTree, needsBuild, rangeOf, scopedValues } from './chart-tree.js'
import { chartFile, fileRoleOf, loadChart, pathsBehind, refusedRules } from './chart.js'
import { traceSpan } from './trace/origin.js'
import { type Assembly, type TreeFile, writtenFile } from './trace/tree.js'

const ADAPTED = new Map([
  ['values.schema.json', selfContained],
  ['.helmignore', refusedRules],
])

interface AssemblyRequest {
  checkout: Checkout
  directory: string
  /** The line that pulls the chart in. */
  place: Place
  /** Where the chart is to lie in the scratch tree. */
  folder: string
  /** The deployment's own values, lowest precedence first. */
  values: Document[]
  parameters?: Document[]
  /** The files that hold those values. They can pass `.Files` to `tpl` too. */
  valueFiles?: TreeFile[]
  valuesHome?: Place
  repository?: string
  /** Take charts/ as it is, as Kustomize does. */
  asIs?: boolean
}

/** Gathers a chart and its dependencies, with archives unpacked. What cannot be had is replaced by an empty chart. */
export async function assembleChart(context: RenderContext, request: AssemblyRequest): Promise<Assembly> {
  const { checkout, directory, place, folder, values, parameters = [], valuesHome } = request
  const chart = await loadChart(context.runtime, checkout, directory)
  const layers = [
    ...values.map((document) => ({ document, prefix: [] })),
    ...parameters.map((document) => ({ document, prefix: [], isParameter: true })),
  ]
  const builds = !request.asIs && needsBuild(chart)
  const top = { chart, version: chart.version, folder, name: chart.name, prefix: [], place, layers, enabled: true }
  const nodes = await chartTree(context, top, builds)
  const missing = nodes.filter(({ enabled, gap }) => enabled && gap)
  // Subcharts come first, as in the precedence of their values.
  const inward = nodes.toReversed()
  const { files, inputs, wide } = await layOut(context, inward, request.valueFiles ?? [])
  const absent = nodes.flatMap(({ chart: each, enabled }) =>
    each && enabled
      ? absentSubmodules(each, (path) => each.isIgnored?.(pathWithin(each.directory, path)) ?? each !== chart)
      : [],
  )
  return {
    folder,
    files: new Map([...files, ...(builds ? placeholders(nodes) : [])]),
    scopes: nodes.map((node) => ({ name: node.name, folder: node.folder, prefix: node.prefix })),
    layers: unique(inward.flatMap((node) => node.layers).reverse()).reverse(),
    valuesHome,
    missing: missing.flatMap(({ dependency }) => dependency ?? []),
    charts: nodes.filter(({ enabled }) => enabled).map((node) => useOf(node, request)),
    inputs: [...inputs, ...absent.flatMap((each) => each.inputs)],
    gaps: uniqueBy(
      [...missing.flatMap(({ gap }) => gap ?? []), ...absent.flatMap(({ gaps }) => gaps)],
      ({ reason }) => reason,
    ),
    failures: nodes.flatMap((node) => [
      ...(node.fault ? [failureAt('render', node.place, node.fault)] : []),
      ...(wide.size > 0 && node.enabled ? wideTemplates(node, wide) : []),
    ]),
  }
}

/** Helm finds no action in such a file, and prints its bytes among the manifests. */
function wideTemplates({ chart, place }: ChartNode, wide: ReadonlySet<string>): RenderFailure[] {
  const printed = chart?.files.filter((name) => /^templates\/(?!(?:.*\/)?(?:_[^/]*|NOTES\.txt)$)/.test(name)) ?? []
  return printed.flatMap((name) => {
    const file = chart && chartFile(chart, name, place)
    if (!file || !wide.has(file.id)) return []
    const trace = async () => (await traceSpan(file, { start: 0, end: 1 }, { quote: false })) ?? tracePlace(place)
    return [{ kind: 'render', message: `${name} is in UTF-16, which Helm cannot render; save it as UTF-8`, trace }]
  })
}

function useOf({ chart, dependency, version, layers, prefix, place }: ChartNode, request: AssemblyRequest): ChartUse {
  return {
    name: chart?.name ?? dependency?.name ?? '',
    version: (chart?.version ?? version) || undefined,
    appVersion: chart?.appVersion,
    repository: (prefix.length === 0 ? request.repository : dependency?.repository) || undefined,
    place,
    values: scopedValues(
      layers.filter(({ isForeign }) => !isForeign),
      prefix,
    ),
    valuesHome: request.valuesHome && below(request.valuesHome, ...prefix),
  }
}

/** Helm renders nothing until charts/ holds every name that the top chart lists. */
function placeholders(nodes: readonly ChartNode[]): [string, TreeFile][] {
  const direct = nodes.filter(({ prefix }) => prefix.length === 1)
  return direct.flatMap(({ dependency, version: wanted, folder }): [string, TreeFile][] => {
    if (!dependency || direct.some(({ chart }) => chart?.name === dependency.name)) return []
    const version = minVersion(rangeOf(wanted) ?? '*')?.version ?? '0.0.0'
    return [[`${folder}/Chart.yaml`, writtenFile(JSON.stringify({ apiVersion: 'v2', name: dependency.name, version }))]]
  })
}

/** Files that only `.Files` could read are left out unless something mentions it, so an edit to one costs no render. */
async function layOut(context: RenderContext, nodes: readonly ChartNode[], valueFiles: readonly TreeFile[]) {
  const files = new Map<string, TreeFile>()
  const inputs: string[] = []
  const placed = uniqueBy(nodes, ({ folder }) => folder).flatMap(({ chart, folder, place }) =>
    chart ? [{ chart, folder, place }] : [],
  )
  const add = (isText: boolean) => {
    for (const { chart, folder, place } of placed) {
      for (const name of chart.files.filter((file) => (fileRoleOf(file) === 'text') === isText)) {
        const file = chartFile(chart, name, place)
        inputs.push(...pathsBehind(chart.checkout, posix.join(chart.directory, name)))
        files.set(`${folder}/${name}`, ADAPTED.get(name)?.(file) ?? file)
      }
    }
  }
  add(false)
  const executable = [...files.values()].filter(({ role }) => role)
  const mentions = await Promise.all([executable, valueFiles].map((group) => mentionsIn(context.runtime, group)))
  if (mentions.some(({ readsFiles }) => readsFiles)) add(true)
  const archives = placed.flatMap(({ chart }) =>
    chart.subcharts.flatMap(({ archive }) => (archive ? pathsBehind(chart.checkout, archive) : [])),
  )
  return { files, inputs: [...inputs, ...archives], wide: new Set(mentions.flatMap(({ wide }) => wide)) }
}

// The validators hold these themselves, and would fetch any other.
const BUILT_IN_DRAFT = /^https?:\/\/json-schema\.org\/(?:draft-0[467]\/|draft\/20(?:19-09|20-12)\/)?schema#?$/

/** Helm follows a schema's references to the network and to any file, so a schema that has one is not applied. */
function selfContained(schema: TreeFile): TreeFile {
  return { ...schema, read: () => (staysInside(schema.read()) ? schema.read() : Buffer.from('{}')) }
}

function staysInside(bytes: Buffer): boolean {
  try {
    JSON.parse(decodeText(bytes), (key, value: unknown) => {
      const isReference = /^\$(?:ref|dynamicRef|recursiveRef)$/i.test(key)
      const isLocal =
        typeof value !== 'string' ||
        (isReference ? value.startsWith('#') : key !== '$schema' || BUILT_IN_DRAFT.test(value))
      if (!isLocal) throw new Error('the schema refers to another document')
      return value
    })
    return true
  } catch {
    return false
  }
}
