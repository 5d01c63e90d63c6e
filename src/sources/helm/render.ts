import fs from 'node:fs'
import { join, posix } from 'node:path'
import { findTool, helmMajorFor } from '../../fetch/tools/find.js'
import type { Tool } from '../../fetch/tools/installed.js'
import { runRenderer } from '../../fetch/tools/run-renderer.js'
import { type Place, below, placeIn } from '../../model/document.js'
import { objectAt, stringAt, stringsAt } from '../../model/json.js'
import { type Manifest, toManifest } from '../../model/manifest.js'
import { type ChartUse, type Rendering, emptyRendering, failureAt } from '../../model/source.js'
import { isAtLeast } from '../../model/version.js'
import { GapError } from '../../system/gap.js'
import { type Accounted, pathWithin } from '../accounting.js'
import { type RenderContext, type SourceRequest, filtered } from '../context.js'
import { assembleChart } from './assemble.js'
import { askedApiVersions } from './capabilities.js'
import { checkoutFile, fileRoleOf, loadChart, textAt } from './chart.js'
import { explainFailure } from './failure.js'
import { documentOf } from './trace/origin.js'
import { renderTree } from './trace/render-tree.js'
import { type Assembly, type TreeJob, isSyntaxError, writtenFile } from './trace/tree.js'
import { type SourceValues, type ValuesFlag, escapeValue, readValues, toAssignments } from './values.js'

/** One call of `helm template`, by Argo CD or by a plugin. */
interface TemplateCall {
  release: string
  values: SourceValues
  /** Each value is joined to its flag, so none can be one. */
  flags: string[]
  /** Helm is told the API versions that the cluster serves. */
  knowsCluster: boolean
  /** What has to hold of values that are not at hand. */
  provisional?: string
}

export type ChartCall = TemplateCall & Pick<SourceRequest, 'checkout' | 'directory'>

/** Renders a Helm source as Argo CD does. The charts that it uses are listed even where nothing can be rendered. */
export async function renderHelm(context: RenderContext, request: SourceRequest): Promise<Accounted> {
  const values = await readValues(context, request)
  values.failures.push(...versionFault(context, request))
  const options = objectAt(request.spec, 'helm')
  const namespace = stringAt(options, 'namespace') || context.application.destinationNamespace
  const version = textAt(options, 'kubeVersion') || context.kubernetesVersion
  const apiVersions = stringsAt(options, 'apiVersions')
  // argo-cd util/helm/cmd.go
  const flags = [
    ...(namespace ? [`--namespace=${namespace}`] : []),
    `--kube-version=${(isAtLeast(context.settings.version, 3, 1) && /(?<!\d)\d+(?:\.\d+)+/.exec(version)?.[0]) || version}`,
    ...apiVersions.map((entry) => `--api-versions=${entry}`),
    ...(options.skipCrds === true ? [] : ['--include-crds']),
    ...(options.skipSchemaValidation === true && isAtLeast(context.settings.version, 2, 14)
      ? ['--skip-schema-validation']
      : []),
    ...(options.skipTests === true ? ['--skip-tests'] : []),
  ]
  const release = stringAt(options, 'releaseName') || context.application.name
  return renderChart(context, request, { release, values, flags, knowsCluster: apiVersions.length === 0 })
}

/** Renders the chart in the request's folder. */
export async function renderChart(context: RenderContext, request: SourceRequest, call: TemplateCall) {
  const { checkout, directory } = request
  const { values } = call
  const rendering: Accounted = {
    ...emptyRendering(),
    inputs: values.inputs,
    gaps: [...values.gaps],
    failures: [...values.failures],
    ignores: () => false,
  }
  if (!checkout.snapshot.isFile(posix.join(directory, 'Chart.yaml'))) {
    const message = `the source has Helm settings, but ${directory} holds no Chart.yaml`
    return { ...rendering, failures: [failureAt('render', chartLine(request), message)] }
  }
  try {
    const { isIgnored } = await loadChart(context.runtime, checkout, directory)
    // Of the other files, those that a template could read or a dependency could use are among the inputs.
    const isSpare = (name: string) => !name.endsWith('/') && (fileRoleOf(name) === 'text' || name.startsWith('charts/'))
    rendering.ignores = (path) => [isSpare, isIgnored].some((test) => test?.(pathWithin(directory, path)))
    const chart = await assembleChart(context, {
      checkout,
      directory,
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
    rendering.failures.push(...chart.failures)
    if (rendering.failures.length === 0) await runHelm(context, request, chart, call, rendering)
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
  const isKnownTo = (argoCd: string) =>
    version === 'v3' || (version === 'v4' && isAtLeast(argoCd, 3, 5)) || (version === 'v2' && !isAtLeast(argoCd, 2, 4))
  if (!version || settings.release.allowed.some(isKnownTo)) return []
  const message = `Argo CD ${settings.version} does not support helm.version ${version}`
  return [failureAt('render', below(place, 'helm', 'version'), message)]
}

async function runHelm(
  context: RenderContext,
  request: SourceRequest,
  chart: Assembly,
  call: TemplateCall,
  rendering: Rendering,
) {
  const { values } = call
  context.beforeRender?.([...chart.files.values(), ...values.files.values()])
  const { version } = context.settings
  const major = helmMajorFor(version)
  const helm = await findTool(context.runtime, 'helm', major)
  if (parseInt(helm.version) !== major)
    rendering.notices.push({
      message: `charts are rendered with Helm ${helm.version}, and Argo CD ${version} runs Helm ${major}`,
    })
  const provisional = values.gaps.length > 0 ? 'the values that could not be read do not change it' : call.provisional
  const job: TreeJob = {
    ...(await templateJob(context, request, helm, chart, call)),
    ...(provisional && { adopt: (object, trace): Manifest => ({ ...toManifest(object, trace), provisional }) }),
  }
  const { manifests, calls, gaps, error } = await renderTree(context.runtime, job)
  Object.assign(rendering, { manifests, calls })
  rendering.gaps.push(...gaps)
  // Helm 3 drops a null from a subchart's own defaults, where Helm 4 may hand it to the templates.
  const mayDiffer = context.settings.release.allowed.some((each) => helmMajorFor(each) !== parseInt(helm.version))
  const defaults = job.charts.flatMap(({ layers }) => layers.filter(({ prefix }) => prefix.length > 0))
  if (mayDiffer && defaults.some(({ document }) => JSON.stringify(document.data).includes('":null')))
    rendering.nullAssumptions.push(
      `Argo CD treats a subchart's null defaults as Helm ${helm.version} does; assume.argoCdVersion settles it`,
    )
  if (error === undefined) return
  const doubt =
    provisional && !isSyntaxError(error) ? 'some of its values are missing, which may be the cause' : undefined
  const explained = explainFailure(context, { job, helm, error, place: chartLine(request), doubt })
  rendering.failures.push(...explained.failures)
  rendering.gaps.push(...explained.gaps)
}

/** Holds values that are tried out on top of the source's own. */
const TRIAL = 'values/trial'

async function templateJob(
  context: RenderContext,
  { filter }: SourceRequest,
  helm: Tool,
  chart: Assembly,
  { release, values, flags, knowsCluster }: TemplateCall,
): Promise<TreeJob> {
  const files = new Map([...chart.files, ...values.files, [TRIAL, writtenFile('')]])
  // Helm evaluates the name as a template, with functions that reach the network.
  if (release.includes('{{'))
    throw new GapError('unresolved-parameters', `its release name ${release} holds a placeholder`)
  const apiVersions = knowsCluster ? await askedApiVersions(context, files) : []
  const args = [
    ...['template', `./${chart.folder}`, `--name-template=${release}`],
    ...flags,
    ...apiVersions.map((entry) => `--api-versions=${entry}`),
  ]
  return {
    key: [helm.version, args, values.flags, filter?.key],
    files,
    charts: [chart],
    run: async (scratch) =>
      filtered(await runRenderer(helm.path, [...args, ...valueArguments(scratch, values.flags)], { scratch }), filter),
    withValues: (_, trial) => [[TRIAL, toAssignments(trial)]],
  }
}

/** Parameters are read back from the scratch folder, where the calls in them may have been rewritten. */
function valueArguments(scratch: string, flags: readonly ValuesFlag[]): string[] {
  const read = (file: string) => fs.readFileSync(join(scratch, file), 'utf8')
  const trial = read(TRIAL)
  return [
    ...flags.map(({ flag, name = '', file }) => {
      if (flag === '--values') return `${flag}=${file}`
      return `${flag}=${name}=${flag === '--set-file' ? file : escapeValue(read(file))}`
    }),
    ...(trial ? [`--set=${trial}`] : []),
  ]
}
