import type { Tool } from '../../fetch/tools/installed.js'
import { type Place, type Trace, tracePlace } from '../../model/document.js'
import type { RenderFailure } from '../../model/source.js'
import { isAtLeast } from '../../model/version.js'
import type { Gap } from '../../system/gap.js'
import { splitLines } from '../../system/text.js'
import type { RenderContext } from '../context.js'
import { doubtByRelease } from '../tool-releases.js'
import { includeGraph } from './trace/includes.js'
import { influencesOn } from './trace/influences.js'
import { traceSpan } from './trace/origin.js'
import { actionsOf } from './trace/template.js'
import { type ErrorPlace, type TreeJob, isSyntaxError, placesIn, settingOf, textOf } from './trace/tree.js'

const LONGEST_MESSAGE = 1000

interface HelmError {
  job: TreeJob
  helm: Tool
  error: string
  /** The line that pulls the chart in. */
  place: Place
  /** A reason to think that the cause is ours. */
  doubt?: string
}

/** An error of Helm as a failure that Argo CD would meet too, or as a gap where the cause may be ours. */
export function explainFailure(context: RenderContext, failed: HelmError): { failures: RenderFailure[]; gaps: Gap[] } {
  const { job, helm, error, place, doubt } = failed
  const message = messageOf(job, error)
  const { reason, assumption } = doubtByRelease(context.settings, 'helm', helm, (bundled, argoCd) =>
    mayPassUnder(bundled, argoCd, failed),
  )
  const ours = doubt ?? reason ?? doubtAbout(context, job, error)
  if (ours) return { failures: [], gaps: [{ code: 'render-failed', reason: `${message} (${ours})` }] }
  const trace = async () => (await traceError(job, error)) ?? tracePlace(place)
  return { failures: [{ kind: 'render', message, assumption, trace }], gaps: [] }
}

/** Helm's releases differ in their functions and flags, in how strict they are with charts, and in what a null does. */
function mayPassUnder(bundled: string, argoCd: string, { job, helm, error }: HelmError): boolean {
  const [chart] = job.charts
  const isHelm2Chart = !/^apiVersion: *["']?v2/m.test(textOf(job.files.get(`${chart?.folder ?? ''}/Chart.yaml`)))
  if (isHelm2Chart && !isAtLeast(argoCd, 2, 4)) return !isSyntaxError(error)
  const isNewer = !isAtLeast(helm.version, parseInt(bundled), Number(bundled.split('.')[1]))
  if (isNewer && /function "(?:mustTo|mustFrom|to|from)\w+" not defined|unknown flag/.test(error)) return true
  if (
    !isAtLeast(bundled, 3, 19) &&
    /metaschema|validation: (?:more than one|dependenc|chart\.metadata\.\w+ ".*" is invalid)/.test(error)
  )
    return true
  const hasNull = chart?.layers.some(({ document }) => JSON.stringify(document.data).includes('":null')) ?? false
  const treatsNullAlike = parseInt(bundled) === parseInt(helm.version) && isAtLeast(bundled, 3, 13)
  return hasNull && !treatsNullAlike && /nil pointer|invalid value|wrong type|schema/.test(error)
}

function messageOf({ files }: TreeJob, error: string): string {
  const message = error
    .replace(/^Error: |\s*Use --debug flag to render out invalid YAML/g, '')
    .replace(/\bvalues\/\d+\.yaml/g, (path) => {
      const origin = files.get(path)?.origin
      return origin && 'file' in origin ? origin.file : 'the inline values'
    })
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/\.$/, '')
  return message.length > LONGEST_MESSAGE ? `${message.slice(0, LONGEST_MESSAGE)}…` : message
}

function doubtAbout(context: RenderContext, job: TreeJob, error: string): string | undefined {
  if (/chart requires kubeVersion/.test(error))
    return 'set assume.kubernetesVersion if the cluster runs another version'
  if (isSyntaxError(error) || /cannot load|failed to parse values\/|validation: chart/.test(error)) return undefined
  if (job.charts.some(({ missing }) => missing.length > 0)) return 'a dependency is missing, which may be the cause'
  if (context.standalone) return 'no Application gives this chart its values; pass them with --values or --set'
  const asksCluster = placesIn(job, error).some((place) => dependsOnCapabilities(job, place))
  return asksCluster
    ? 'it depends on what the cluster serves; set assume.apiVersions or assume.kubernetesVersion'
    : undefined
}

function offsetOf(text: string, line = 1, column = 0): number {
  return text.split('\n', line - 1).reduce((sum, { length }) => sum + length + 1, 0) + column
}

function dependsOnCapabilities({ files }: TreeJob, { file, line, column }: ErrorPlace): boolean {
  const offset = offsetOf(textOf(files.get(file)), line, column)
  const action = line === undefined ? undefined : actionsOf(files.get(file)).find(({ end }) => end > offset)
  return (action ? influencesOn(includeGraph(files), [{ file, action }]) : []).some((influence) =>
    influence.action.tokens.some(({ text }) => text.includes('.Capabilities.')),
  )
}

async function traceError(job: TreeJob, error: string): Promise<Trace | undefined> {
  const places = placesIn(job, error).map((place) => ({
    ...place,
    line: place.line ?? sourceLine(job, place.file, error),
  }))
  const isOwn = ({ file }: { file: string }) => {
    const origin = job.files.get(file)?.origin
    return origin && 'file' in origin && !origin.foreign
  }
  const place = places.findLast(isOwn) ?? places.at(-1) ?? loadedFile(job, error)
  if (!place) return traceSchemaFault(job, error)
  const file = job.files.get(place.file)
  const text = textOf(file)
  const lineStart = offsetOf(text, place.line)
  const start = Math.min(
    lineStart + (place.column ? place.column : Math.max(text.slice(lineStart).search(/[^ ]/), 0)),
    text.trimEnd().length,
  )
  return traceSpan(file, { start, end: text.length }, { quote: false })
}

const reportedLine = (error: string) => Number(/yaml: line (\d+)/.exec(error)?.[1]) || undefined

/** A YAML error counts lines of the output, which are the template's only until something adds or drops one. */
function sourceLine({ files }: TreeJob, file: string, error: string): number | undefined {
  const lines = splitLines(textOf(files.get(file))).slice(0, reportedLine(error) ?? 1)
  const moves = lines.findIndex((line) => /^---|^\s*\{\{|-\}\}|\{\{-|\b(?:n?indent|toYaml)\b/.test(line))
  return moves < 0 && lines[0]?.trim() ? lines.length : undefined
}

/** A values file or Chart.yaml that Helm could not read. */
function loadedFile(
  { charts, files }: TreeJob,
  error: string,
): Pick<ErrorPlace, 'file' | 'line' | 'column'> | undefined {
  const [, given] = /failed to parse (values\/\d+\.yaml)/.exec(error) ?? []
  const [, subchart] = /error unpacking (?:subchart )?(~\d+)/.exec(error) ?? []
  const name =
    /cannot load ([\w.]+yaml)/.exec(error)?.[1] ?? (/validation: |Chart\.yaml/.test(error) ? 'Chart.yaml' : '')
  const file = given ?? `${charts[0]?.folder ?? ''}/${subchart ? `charts/${subchart}/` : ''}${name}`
  return files.has(file) ? { file, line: reportedLine(error) } : undefined
}

/** The value that a schema refuses. Helm spells its path with slashes from 3.18.5 on, and with dots before. */
function traceSchemaFault({ charts }: TreeJob, error: string): Promise<Trace> | undefined {
  const [, chartName, pointer, dotted] = /^(\S+):\n- (?:at '\/?([^']*)'|([^:\s]+)):/m.exec(error) ?? []
  const extra = /additional propert(?:ies|y) '?([^'\s]+)/i.exec(error)?.[1]
  const steps = [...(pointer?.split('/') ?? dotted?.split('.') ?? []), extra ?? ''].filter(
    (step) => step && step !== '(root)',
  )
  const [chart] = charts
  const scope = chart?.scopes.find(({ name }) => name.replace(/.*\//, '') === chartName)
  const path = steps.map((step) => (/^\d+$/.test(step) ? Number(step) : step))
  const setting = chart && scope && path.length > 0 ? settingOf(chart.layers, [...scope.prefix, ...path]) : undefined
  return setting && tracePlace(setting.place)
}
