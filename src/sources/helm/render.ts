import { posix } from 'node:path'
import { findTool, helmMajorFor } from '../../fetch/tools/find.js'
import { type Place, below, placeIn } from '../../model/document.js'
import { stringAt } from '../../model/json.js'
import { type Manifest, toManifest } from '../../model/manifest.js'
import { type ChartUse, type Rendering, emptyRendering } from '../../model/source.js'
import { isAtLeast } from '../../model/version.js'
import { GapError } from '../../system/gap.js'
import type { RenderContext, SourceRequest } from '../context.js'
import { failureAt } from '../refusals.js'
import { assembleChart } from './assemble.js'
import { checkoutFile, textAt } from './chart.js'
import { templateJob } from './command.js'
import { explainFailure } from './failure.js'
import { documentOf } from './trace/origin.js'
import { renderTree } from './trace/render-tree.js'
import { type Assembly, type TreeJob, isSyntaxError } from './trace/tree.js'
import { type SourceValues, readValues } from './values.js'

/** Renders a Helm source as Argo CD does. The charts that it uses are listed even where nothing can be rendered. */
export async function renderHelm(context: RenderContext, request: SourceRequest): Promise<Rendering> {
  const values = await readValues(context, request)
  const rendering = {
    ...emptyRendering(),
    inputs: values.inputs,
    gaps: [...values.gaps],
    failures: [...values.failures],
  }
  if (!request.checkout.snapshot.isFile(posix.join(request.directory, 'Chart.yaml'))) {
    const message = `the source has Helm settings, but ${request.directory} holds no Chart.yaml`
    return { ...rendering, failures: [failureAt('render', chartLine(request), message)] }
  }
  try {
    const chart = await assembleChart(context, {
      checkout: request.checkout,
      directory: request.directory,
      place: chartLine(request),
      folder: 'chart',
      values: values.layers,
      parameters: values.parameters,
      valueFiles: [...values.files.values()],
      valuesHome: valuesHome(request, values),
      repository: stringAt(request.spec, 'chart') && stringAt(request.spec, 'repoURL'),
    })
    rendering.charts = chart.charts
    rendering.inputs.push(...chart.inputs)
    rendering.gaps.push(...chart.gaps)
    rendering.failures.push(...chart.failures, ...versionFault(context, request))
    if (rendering.failures.length === 0) await runHelm(context, request, chart, values, rendering)
  } catch (error) {
    if (!(error instanceof GapError)) throw error
    rendering.gaps.push(error.gap)
  }
  return rendering
}

/** What a `chart:` source says of a chart that could not be downloaded. */
export async function describeChart(context: RenderContext, request: SourceRequest): Promise<ChartUse[]> {
  const { spec } = request
  const values = await readValues(context, request)
  return [
    {
      name: textAt(spec, 'chart'),
      version: textAt(spec, 'targetRevision') || undefined,
      repository: stringAt(spec, 'repoURL'),
      place: chartLine(request),
      values: [...values.layers, ...values.parameters],
      valuesHome: valuesHome(request, values),
    },
  ]
}

function chartLine({ place }: SourceRequest): Place {
  const key = ['chart', 'path', 'repoURL'].find((name) => stringAt(place.document.data, ...place.path, name))
  return key ? below(place, key) : place
}

function valuesHome({ checkout, directory, place }: SourceRequest, { home }: SourceValues): Place {
  const defaults = posix.join(directory, 'values.yaml')
  if (home) return home
  if (checkout.foreign !== undefined || !checkout.snapshot.isFile(defaults)) return below(place, 'helm', 'valuesObject')
  return placeIn(documentOf(checkoutFile(checkout, defaults, place)))
}

/** `helm.version` picks no program, but Argo CD refuses one that it does not know. */
function versionFault({ settings }: RenderContext, { spec, place }: SourceRequest): Rendering['failures'] {
  const version = stringAt(spec, 'helm', 'version')
  if (!version || version === 'v3' || (version === 'v4' && isAtLeast(settings.version, 3, 5))) return []
  const message = `Argo CD ${settings.version} does not support helm.version ${version}`
  return [failureAt('render', below(place, 'helm', 'version'), message)]
}

async function runHelm(
  context: RenderContext,
  request: SourceRequest,
  chart: Assembly,
  values: SourceValues,
  rendering: Rendering,
) {
  context.beforeRender?.([...chart.files.values(), ...values.files.values()])
  const major = helmMajorFor(context.settings.version)
  const helm = await findTool(context.runtime, 'helm', major)
  const job = await templateJob(context, request, helm, chart, values)
  const isIncomplete = values.gaps.length > 0
  const { manifests, calls, gaps, error } = await renderTree(context.runtime, isIncomplete ? provisionally(job) : job)
  Object.assign(rendering, { manifests, calls })
  rendering.gaps.push(...gaps)
  if (error === undefined) return

  const doubts = [
    isIncomplete && !isSyntaxError(error) && 'a value file is missing, which may be the cause',
    parseInt(helm.version) !== major &&
      mayDifferByMajor(error, chart) &&
      `this is Helm ${helm.version}, and Argo CD ${context.settings.version} runs Helm ${major}`,
  ]
  const explained = explainFailure(
    context,
    job,
    error,
    chartLine(request),
    doubts.find((doubt) => doubt !== false),
  )
  rendering.failures.push(...explained.failures)
  rendering.gaps.push(...explained.gaps)
}

/** Helm 3 and 4 differ in their functions and flags, and in what becomes of a null among the values. */
function mayDifferByMajor(error: string, { layers }: Assembly): boolean {
  if (/function "(?:mustTo|mustFrom|to|from)\w+" not defined|unknown flag/.test(error)) return true
  const hasNull = layers.some(({ document }) => JSON.stringify(document.data).includes('":null'))
  return hasNull && /nil pointer|invalid value|wrong type|schema/.test(error)
}

function provisionally(job: TreeJob): TreeJob {
  const provisional = 'the values that could not be read do not change it'
  return { ...job, adopt: (object, trace): Manifest => ({ ...toManifest(object, trace), provisional }) }
}
