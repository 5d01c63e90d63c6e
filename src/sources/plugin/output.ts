import { posix } from 'node:path'
import { type Place, below, tracePlace } from '../../model/document.js'
import { listAt, objectAt, stringAt } from '../../model/json.js'
import { holdsPlaceholder } from '../../model/placeholder.js'
import { type Rendering, emptyRendering } from '../../model/source.js'
import { type Entry, Snapshot, entryOf, isWithin } from '../../repository/snapshot.js'
import type { Accounted } from '../accounting.js'
import { type RenderContext, type SourceRequest, substitute } from '../context.js'
import { readFiles } from '../directory/render.js'
import { fileRoleOf } from '../helm/chart.js'
import { type ChartCall, renderChart } from '../helm/render.js'
import { addParameter, addValueFile, addValuesText, noValues, settingsIn } from '../helm/values.js'
import { renderKustomize } from '../kustomize/render.js'
import { inSequence } from './fillers.js'
import {
  type Described,
  type HelmTemplate,
  type KustomizeBuild,
  type Output,
  type Sandbox,
  UnknownStep,
  type Written,
} from './sandbox.js'

const MOST_RENDERS = 50

/** The manifests in what a plugin prints. It reads only what its command names, or finds in a folder that it searches. */
export async function renderOutput(context: RenderContext, request: SourceRequest, sandbox: Sandbox, output: Output) {
  requireSeparated(sandbox, output)
  const parts = output.filter((part) => typeof part !== 'string')
  if (parts.filter(({ type }) => type !== 'file').length > MOST_RENDERS)
    throw new UnknownStep(`it renders more than ${MOST_RENDERS} times`)
  const renderings = await Promise.all(parts.map((part) => renderPart(context, request, sandbox, part)))
  const searches = (folder: string) => [...sandbox.listed].some((listed) => isWithin(listed, folder))
  const all: Accounted = { ...emptyRendering(), ignores: (path) => !path.endsWith('/') || !searches(path) }
  for (const key of Object.keys(emptyRendering()) as (keyof Rendering)[])
    Object.assign(all, { [key]: renderings.flatMap((rendering): unknown[] => rendering[key]) })
  const unnamed = all.manifests.filter(({ data }) => holdsPlaceholder([data.apiVersion ?? '', data.kind ?? '']))
  if (unnamed.length > 0) all.gaps.push({ code: 'encrypted', reason: 'its plugin fills in the kind of an object' })
  return { ...all, manifests: all.manifests.filter((manifest) => !unnamed.includes(manifest)) }
}

/** Each part is read by itself, which is right only if `---` stands between them. */
function requireSeparated(sandbox: Sandbox, output: Output): void {
  let isOpen = false
  for (const part of output) {
    const text = typeof part === 'string' || part.type === 'file' ? sandbox.textOf([part]) : undefined
    const content =
      text?.replace(/^[ \t]*#.*/gm, '').trim() ?? (typeof part !== 'string' && part.type === 'helm' ? '---\n.' : '.')
    if (typeof part === 'string' && /[^-\s]/.test(content)) throw new UnknownStep('it prints text of its own')
    if (isOpen && content && !content.startsWith('---')) throw new UnknownStep('it joins two outputs without ---')
    if (content) isOpen = !content.endsWith('---')
  }
}

async function renderPart(context: RenderContext, request: SourceRequest, sandbox: Sandbox, part: Described) {
  // The Application's own settings for Helm or Kustomize do not reach a plugin.
  const own = { ...request, spec: { plugin: objectAt(request.spec, 'plugin') }, filter: inSequence(part.fillers) }
  if (part.type === 'file') return readFiles(context, own, [part.file])
  if (part.type === 'kustomize') return renderBuild(context, own, sandbox, part)
  const call = await chartCall(context, own, sandbox, part)
  return renderChart(context, { ...own, checkout: call.checkout, directory: call.directory }, call)
}

async function renderBuild(
  context: RenderContext,
  request: SourceRequest,
  sandbox: Sandbox,
  { directory, options, written, fillers }: Described & KustomizeBuild,
): Promise<Rendering> {
  const generated = new Map<string, ChartCall>()
  const filters = [...fillers]
  for (const [path, [part, ...others]] of written) {
    if (typeof part !== 'object' || part.type !== 'helm' || others.length > 0) continue
    const call = await chartCall(context, request, sandbox, part)
    if (call.provisional) throw new UnknownStep('the chart that it builds on needs a variable of its sidecar')
    generated.set(path, call)
    filters.unshift(...part.fillers)
  }
  const { snapshot, isGuessed } = withWritten(sandbox, written, (path) => !generated.has(path))
  const built = await renderKustomize(
    context,
    { ...request, checkout: { ...request.checkout, snapshot }, directory, filter: inSequence(filters) },
    { text: options, knowsCluster: false, generated },
  )
  if (!isGuessed) return built
  const gaps = built.failures.map(({ message }) => ({
    code: 'plugin' as const,
    reason: `${message} (what its plugin fills in is missing, which may be the cause)`,
  }))
  return { ...built, failures: [], gaps: [...built.gaps, ...gaps] }
}

async function chartCall(
  context: RenderContext,
  request: SourceRequest,
  sandbox: Sandbox,
  { chart, release, flags, values: given, settings, written }: Described & HelmTemplate,
): Promise<ChartCall> {
  const values = noValues()
  const texts = given.map((content) => sandbox.textOf(content))
  for (const [index, text] of texts.entries()) {
    const [part, ...others] = given[index] ?? []
    if (typeof part === 'object' && part.type === 'file' && others.length === 0) {
      const snapshot = part.fillers.length > 0 ? Snapshot.of([[part.file, text]]) : sandbox.snapshot
      addValueFile(values, { checkout: { ...request.checkout, snapshot }, file: part.file, place: request.place })
    } else if (text.trim()) {
      const { home } = values
      const place = fieldHolding(request, (value) => value.trim() === text.trim())
      addValuesText(values, text, place ?? readOnly(below(request.place, 'plugin')))
      if (!place) values.home = home
    }
  }
  for (const { text: flag, forceString } of settings) {
    for (const setting of settingsIn(flag)) {
      const place = fieldHolding(request, (value) => value.includes(`${setting.name}=`) || value === setting.text)
      addParameter(values, { ...setting, forceString, place: readOnly(place ?? below(request.place, 'plugin')) })
    }
  }
  const opened = await openChart(context, request, sandbox, chart, written)
  const isGuessed = opened.isGuessed || holdsPlaceholder([texts, settings.map(({ text }) => text)])
  const provisional = isGuessed ? 'what its plugin fills into the values does not change it' : undefined
  return {
    checkout: opened.checkout,
    directory: opened.directory,
    release,
    values,
    flags,
    knowsCluster: false,
    provisional,
  }
}

async function openChart(
  { runtime }: RenderContext,
  { checkout }: SourceRequest,
  sandbox: Sandbox,
  chart: HelmTemplate['chart'],
  written: Written,
) {
  if ('repository' in chart) {
    const { downloadChart } = await import('../../fetch/chart.js')
    const { snapshot, version } = await downloadChart(runtime, chart)
    const foreign = `chart ${chart.name || posix.basename(chart.repository)} ${version}`
    return { checkout: { snapshot, foreign }, directory: '.', isGuessed: false }
  }
  const { directory } = chart
  const isPartOfChart = (path: string) =>
    isWithin(directory, path) && fileRoleOf(posix.relative(directory, path)) !== 'text'
  const { snapshot, isGuessed } = withWritten(sandbox, written, isPartOfChart)
  return { checkout: { ...checkout, snapshot }, directory, isGuessed }
}

/**
 * The repository as earlier steps left it. A file that was filled in from another becomes a link to that, with the
 * filled text in its place, so that traces lead to the file that people edit.
 */
function withWritten(sandbox: Sandbox, written: Written, matters: (path: string) => boolean) {
  const changed = new Map<string, Entry>()
  let isGuessed = false
  for (const [path, content] of written) {
    if (posix.isAbsolute(path) || !matters(path)) continue
    const [part, ...others] = content
    if (part !== undefined && (typeof part === 'string' || part.type !== 'file' || others.length > 0))
      throw new UnknownStep(`it writes ${posix.basename(path)} before it renders`)
    const text = sandbox.textOf(content)
    const file = (part && sandbox.snapshot.resolve(part.file)) ?? path
    isGuessed ||= holdsPlaceholder(text)
    changed.set(
      file,
      entryOf(() => Buffer.from(text)),
    )
    if (file !== path)
      changed.set(
        path,
        entryOf(() => Buffer.from(posix.relative(posix.dirname(path), file)), true),
      )
  }
  const { entries, absent, asked } = sandbox.snapshot
  return {
    snapshot: changed.size > 0 ? new Snapshot(new Map([...entries, ...changed]), absent, asked) : sandbox.snapshot,
    isGuessed,
  }
}

/** The variable or parameter of the Application that a value comes from. */
function fieldHolding({ spec, place, variables }: SourceRequest, holds: (value: string) => boolean): Place | undefined {
  const fieldsOf = (list: string, key: string) =>
    listAt(spec, 'plugin', list).map((entry, index) => ({
      value: stringAt(entry, key),
      place: below(place, 'plugin', list, index, key),
    }))
  return [...fieldsOf('env', 'value'), ...fieldsOf('parameters', 'string')].find(
    ({ value }) => value && (holds(value) || holds(substitute(value, variables))),
  )?.place
}

/** A place to which every path below it leads, and at which no fix edits. */
function readOnly(place: Place): Place {
  return { document: { data: {}, trace: async () => ({ location: (await tracePlace(place)).location }) }, path: [] }
}
