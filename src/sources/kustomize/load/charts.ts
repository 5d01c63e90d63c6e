import { posix } from 'node:path'
import { withoutCredentials } from '../../../fetch/hosts.js'
import { type Document, type Place, below, subDocument, valueOf } from '../../../model/document.js'
import { type JsonObject, isEmpty, listAt, mergePatch, objectAt, stringAt } from '../../../model/json.js'
import type { ChartUse } from '../../../model/source.js'
import { isWithin } from '../../../repository/snapshot.js'
import { fileDocument, tracedFrom } from '../../../repository/trace-file.js'
import { GapError } from '../../../system/gap.js'
import { printYaml } from '../../../yaml/print.js'
import { assembleChart } from '../../helm/assemble.js'
import { checkoutFile } from '../../helm/chart.js'
import type { ChartCall } from '../../helm/render.js'
import { type TreeFile, writtenFile } from '../../helm/trace/tree.js'
import type { ChartStep, InputFile, Layer, Located } from '../layer.js'
import { localChartPath } from '../references.js'
import { type Loading, Refusal } from './loading.js'

/** Settings that Kustomize hands to Helm as the values of flags, or acts on itself. */
const PASSED_ON = [
  'releaseName',
  'nameTemplate',
  'namespace',
  'valuesInline',
  'valuesMerge',
  'includeCRDs',
  'skipHooks',
  'skipTests',
  'apiVersions',
  'kubeVersion',
]

interface Values {
  main?: InputFile
  additional: InputFile[]
  /** Lowest precedence first. */
  documents: Document[]
  home: Place
}

/** An entry of `helmCharts`. The chart is fetched here, so that Kustomize finds it in place and pulls nothing. */
export async function loadChartEntry(loading: Loading, layer: Layer, place: Place): Promise<ChartStep> {
  const entry = objectAt(valueOf(place))
  const name = stringAt(entry, 'name')
  if (!name) throw Refusal.at(place, 'chart name cannot be empty')
  loading.require('helm', place, `the kustomization inflates the chart ${name}`)
  const values = await loadValues(loading, layer, place)
  const repository = stringAt(entry, 'repo')
  try {
    refuseUnsafeNames(entry, place)
    const replacesValues = entry.valuesMerge === 'replace' && !isEmpty(objectAt(entry, 'valuesInline'))
    const readsOwnValues = !values.main && !replacesValues
    const chart = await openChart(loading, layer, place, readsOwnValues)
    if (readsOwnValues && !chart.checkout.snapshot.isFile(posix.join(chart.path, 'values.yaml')))
      throw Refusal.at(place, `the chart ${name} has no values.yaml, which Kustomize needs unless valuesFile is set`)
    const { main, additional, documents, home } = values
    return await chartStep(loading, layer, {
      ...{ place, chart, entry, documents, home, asIs: true },
      main: main && valuesFile(main),
      additional: [...repeatedInline(place, loading.scratchName()), ...additional.map(valuesFile)],
    })
  } catch (error) {
    const known = { version: stringAt(entry, 'version'), repository: repository && withoutCredentials(repository) }
    const use: ChartUse = { name, ...known, place, values: values.documents, valuesHome: values.home }
    loading.rendering.charts.push(use)
    throw error
  }
}

function refuseUnsafeNames(entry: JsonObject, place: Place): void {
  // Kustomize passes it as a bare argument, where Helm would read it as a flag.
  if (stringAt(entry, 'releaseName')?.startsWith('-'))
    throw Refusal.at(below(place, 'releaseName'), 'a release name cannot start with a hyphen')
  // Helm evaluates it with functions that can reach the network.
  if (stringAt(entry, 'nameTemplate')?.includes('{{'))
    throw new GapError('unsupported', 'a nameTemplate in helmCharts is not evaluated')
}

async function loadValues(loading: Loading, layer: Layer, place: Place): Promise<Values> {
  const entry = valueOf(place)
  const mainName = stringAt(entry, 'valuesFile')
  const main = mainName ? await loading.file(layer, mainName, below(place, 'valuesFile')) : undefined
  const additional: InputFile[] = []
  for (const [index, name] of listAt(entry, 'additionalValuesFiles').entries()) {
    if (typeof name === 'string')
      additional.push(await loading.file(layer, name, below(place, 'additionalValuesFiles', index)))
  }
  const documentOf = ({ checkout, path, pullsIn }: InputFile): Document => {
    const own = fileDocument(path, checkout.snapshot.text(path))
    return { data: own.data, trace: tracedFrom(checkout, pullsIn, (at) => own.trace(at), false) }
  }
  const inline = subDocument(below(place, 'valuesInline'))
  const hasInline = !isEmpty(inline.data)
  const mode = stringAt(entry, 'valuesMerge')
  const first = [
    ...(main && !(hasInline && mode === 'replace') ? [documentOf(main)] : []),
    ...(hasInline ? [inline] : []),
  ]
  const documents = [...(mode === 'merge' ? first.reverse() : first), ...additional.map(documentOf)]
  return { main, additional, documents, home: { document: documents.at(-1) ?? inline, path: [] } }
}

async function openChart(loading: Loading, layer: Layer, place: Place, readsOwnValues: boolean): Promise<Located> {
  const entry = objectAt(valueOf(place))
  const [name = '', version = '', repository] = ['name', 'version', 'repo'].map((key) => stringAt(entry, key))
  const chartHome = stringAt(entry, 'chartHome') ?? stringAt(layer.document.data, 'helmGlobals', 'chartHome')
  const path = localChartPath(chartHome, entry)
  if (repository && (path.startsWith('/') || !layer.checkout.snapshot.isDirectory(`${layer.path}/${path}`))) {
    const { downloadChart } = await import('../../../fetch/chart.js')
    const pulled = await downloadChart(loading.context.runtime, { repository, name, version })
    return {
      checkout: { snapshot: pulled.snapshot, foreign: `chart ${name} ${pulled.version}` },
      path: '.',
      pullsIn: place,
    }
  }
  const chart = loading.local(layer, path, place)
  if (readsOwnValues && !isWithin(layer.path, chart.path))
    loading.require('anyFolder', place, `the file ${chart.path}/values.yaml is not in or below ${layer.path}`)
  return chart
}

/** What a plugin has `helm template` print into a file of `resources`. As a chart, it is traced like any other. */
export function loadTemplateCall(loading: Loading, layers: Layer[], place: Place, call: ChartCall): Promise<ChartStep> {
  const { checkout, directory, release, values, flags } = call
  const all = (name: string) =>
    flags.filter((flag) => flag.startsWith(`${name}=`)).map((flag) => flag.slice(name.length + 1))
  const [namespace = '', kubeVersion = ''] = ['--namespace', '--kube-version'].map((name) => all(name).at(-1))
  const layer = layers.at(-1)
  // Kustomize moves the objects of a file into its namespace, but not those of a chart.
  if (!layer || layers.some(({ document }) => (stringAt(document.data, 'namespace') ?? namespace) !== namespace))
    throw new GapError('plugin', 'its plugin gives Helm another namespace than the kustomization has')
  const entry = {
    ...{ releaseName: release, namespace, kubeVersion },
    apiVersions: all('--api-versions').flatMap((list) => list.split(',')),
    includeCRDs: all('--include-crds').length > 0,
    skipHooks: all('--no-hooks').length > 0,
    skipTests: all('--skip-tests').length > 0,
  }
  refuseUnsafeNames(entry, place)
  const files = [
    ...values.flags.flatMap(({ flag, file }) => (flag === '--values' ? (values.files.get(file) ?? []) : [])),
    ...values.parameters.map(({ data }) => writtenFile(printYaml(data))),
  ]
  loading.rendering.inputs.push(...values.inputs)
  return chartStep(loading, layer, {
    ...{ place, entry, home: values.home, asIs: false },
    chart: { checkout, path: directory, pullsIn: place },
    documents: [...values.layers, ...values.parameters],
    main: [loading.scratchName(), writtenFile('{}\n')],
    additional: files.map((file) => [loading.scratchName(), file]),
  })
}

interface Inflation {
  place: Place
  chart: Located
  /** As in `helmCharts`. */
  entry: JsonObject
  /** The value files, by their scratch names. */
  main?: [string, TreeFile]
  additional: [string, TreeFile][]
  documents: Document[]
  home?: Place
  /** Dependencies that charts/ lacks are not built. */
  asIs: boolean
}

async function chartStep(loading: Loading, layer: Layer, inflation: Inflation): Promise<ChartStep> {
  const { context, rendering } = loading
  const { place, chart, entry, main } = inflation
  const name = loading.scratchName()
  const inLayer = (file: string) => `${layer.scratchName}/${file}`
  const trial = `${name}-trial.yaml`
  const additional = new Map([...inflation.additional, [trial, writtenFile('{}\n')]])
  const own = new Map([...(main ? [main] : []), ...additional])
  const assembly = await assembleChart(context, {
    checkout: chart.checkout,
    directory: chart.path,
    place,
    folder: inLayer(name),
    values: inflation.documents,
    valueFiles: [...own.values()],
    valuesHome: inflation.home,
    repository: stringAt(entry, 'repo'),
    asIs: inflation.asIs,
  })
  rendering.charts.push(...assembly.charts)
  rendering.inputs.push(...assembly.inputs)
  rendering.gaps.push(...assembly.gaps)
  rendering.failures.push(...assembly.failures)
  const built: JsonObject = {
    ...Object.fromEntries(Object.entries(entry).filter(([key]) => PASSED_ON.includes(key))),
    name,
    ...(main && { valuesFile: main[0] }),
    additionalValuesFiles: [...additional.keys()],
  }
  const files = new Map([...assembly.files, ...[...own].map(([file, content]) => [inLayer(file), content] as const)])
  return { type: 'chart', place, built, assembly, files, trialValues: inLayer(trial) }
}

function valuesFile({ scratchName, checkout, path, pullsIn }: InputFile): [string, TreeFile] {
  return [scratchName, checkoutFile(checkout, path, pullsIn, 'values')]
}

/** Calls in inline values can be traced only in a file of their own, which repeats those values. */
function repeatedInline(entry: Place, name: string): [string, TreeFile][] {
  const place = below(entry, 'valuesInline')
  const values = objectAt(valueOf(place))
  if (stringAt(valueOf(entry), 'valuesMerge') === 'merge' || !JSON.stringify(values).includes('{{')) return []
  // Kustomize's merge drops nulls, where Helm would let them delete the chart's defaults.
  return [[name, { ...writtenFile(printYaml(mergePatch({}, values))), role: 'values', origin: { place } }]]
}
