import { posix } from 'node:path'
import { withoutCredentials } from '../../../fetch/hosts.js'
import { type Document, type Place, below, subDocument, valueOf } from '../../../model/document.js'
import { type JsonObject, isEmpty, listAt, mergePatch, objectAt, stringAt } from '../../../model/json.js'
import type { ChartUse } from '../../../model/source.js'
import { isWithin } from '../../../repository/snapshot.js'
import { GapError } from '../../../system/gap.js'
import { printYaml } from '../../../yaml/print.js'
import { assembleChart } from '../../helm/assemble.js'
import { checkoutFile } from '../../helm/chart.js'
import { type TreeFile, writtenFile } from '../../helm/trace/tree.js'
import { fileDocument, tracedFrom } from '../../trace-file.js'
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
export async function loadChart(loading: Loading, layer: Layer, place: Place): Promise<ChartStep> {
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
    return await chartStep(loading, layer, place, chart, values)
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

async function chartStep(
  loading: Loading,
  layer: Layer,
  place: Place,
  chart: Located,
  values: Values,
): Promise<ChartStep> {
  const { context, rendering } = loading
  const entry = objectAt(valueOf(place))
  const name = loading.scratchName()
  const inLayer = (file: string) => `${layer.scratchName}/${file}`
  const trial = `${name}-trial.yaml`
  const additional = new Map([
    ...repeatedInline(place, `${name}-inline.yaml`),
    ...values.additional.map(valuesFile),
    [trial, writtenFile('{}\n')],
  ])
  const own = new Map([...(values.main ? [valuesFile(values.main)] : []), ...additional])
  const assembly = await assembleChart(context, {
    checkout: chart.checkout,
    directory: chart.path,
    place,
    folder: inLayer(name),
    values: values.documents,
    valueFiles: [...own.values()],
    valuesHome: values.home,
    repository: stringAt(entry, 'repo'),
    asIs: true,
  })
  rendering.charts.push(...assembly.charts)
  rendering.inputs.push(...assembly.inputs)
  rendering.gaps.push(...assembly.gaps)
  rendering.failures.push(...assembly.failures)
  const built: JsonObject = {
    ...Object.fromEntries(Object.entries(entry).filter(([key]) => PASSED_ON.includes(key))),
    name,
    ...(values.main && { valuesFile: values.main.scratchName }),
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
