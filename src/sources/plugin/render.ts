import { posix } from 'node:path'
import { type Place, below, tracePlace } from '../../model/document.js'
import { pathGlob } from '../../model/glob.js'
import { type Json, listAt, objectAt, stringAt, stringsAt } from '../../model/json.js'
import { holdsPlaceholder } from '../../model/placeholder.js'
import { type Rendering, emptyRendering } from '../../model/source.js'
import { isAtLeast } from '../../model/version.js'
import { type Entry, Snapshot, entryOf, isWithin } from '../../repository/snapshot.js'
import { compareText, uniqueBy } from '../../system/collections.js'
import { GapError } from '../../system/gap.js'
import { listOf } from '../../system/prose.js'
import type { Accounted } from '../accounting.js'
import { type RenderContext, type SourceRequest, substitute } from '../context.js'
import { readFiles } from '../directory/render.js'
import { servedApiVersions } from '../helm/capabilities.js'
import { roleOf } from '../helm/chart.js'
import { renderChart } from '../helm/render.js'
import { addParameter, addValueFile, addValuesText, noValues, settingsIn } from '../helm/values.js'
import { renderKustomize } from '../kustomize/render.js'
import { type PluginDefinition, pluginsFor } from './definitions.js'
import { SOPS, VAULT_PLUGIN, envsubst, inSequence } from './fillers.js'
import { manifestsBelow } from './programs.js'
import {
  type Described,
  type HelmTemplate,
  type Output,
  Sandbox,
  UnknownStep,
  type Written,
  nameTest,
} from './sandbox.js'
import { Shell } from './shell.js'

const WAYS_OUT = 'the plugins key or --rendered gets it checked'

/** Renders a source that has a `plugin` block. No plugin is ever run: its command is read, and our own tools do that. */
export async function renderPlugin(context: RenderContext, request: SourceRequest): Promise<Accounted> {
  const name = stringAt(request.spec, 'plugin', 'name')
  if (!name) {
    const reason = `it asks for a plugin by discovery, and none that this repository defines claims it; --rendered gets it checked`
    return renderDiscovered(context, request, () => Promise.reject(new GapError('plugin', reason)))
  }
  const named = pluginsFor(context).filter((plugin) => name === plugin.name || name === socketOf(plugin))
  return renderWith(context, request, name, named)
}

/** Argo CD gives a source to the first plugin that claims it, before it looks for a chart or a kustomization. */
export async function renderDiscovered(
  context: RenderContext,
  request: SourceRequest,
  unclaimed: () => Promise<Accounted>,
): Promise<Accounted> {
  const plugins = pluginsFor(context).toSorted((left, right) =>
    compareText(`${socketOf(left)}.sock`, `${socketOf(right)}.sock`),
  )
  const answers = plugins.map((plugin) => ({ plugin, claims: claims(context, request, plugin) }))
  const claimant = answers.find((answer) => answer.claims)?.plugin
  const unsure = answers.find((answer) => answer.claims === undefined)?.plugin
  const rendering = claimant
    ? await renderWith(
        context,
        request,
        claimant.name,
        plugins.filter(({ name }) => name === claimant.name),
      )
    : await unclaimed()
  const assumption = claimant
    ? `the plugin ${claimant.name} of ${claimant.file} is installed, and so claims this folder`
    : unsure && `the plugin ${unsure.name} does not claim this folder`
  return {
    ...rendering,
    failures: rendering.failures.map((failure) => ({ ...failure, assumption: failure.assumption ?? assumption })),
  }
}

function socketOf({ name, version }: PluginDefinition): string {
  return version ? `${name}-${version}` : name
}

/** `matchRepository` in Argo CD's cmpserver/plugin/plugin.go; `undefined` if its command cannot be followed. */
function claims(context: RenderContext, request: SourceRequest, plugin: PluginDefinition): boolean | undefined {
  if (!plugin.discover) return false
  const { fileName, glob, command } = plugin.discover
  const sandbox = sandboxFor(context, request, plugin)
  try {
    const pattern = fileName || glob
    if (pattern) {
      const steps = posix.join('.', pattern)
      const matches = fileName ? nameTest(steps.replace(/\*+/g, '*')) : pathGlob(steps)
      const start = /^(?:\.\.\/)*/.exec(steps)?.[0] || '.'
      const deepest = fileName ? steps.split('/').length : Infinity
      return [...sandbox.walk(start, deepest)].some(({ name }) => matches(posix.normalize(name)))
    }
    const { ok, output } = new Shell(sandbox).call(command)
    return ok && sandbox.textOf(output).replace(/\n$/, '') !== ''
  } catch (error) {
    if (error instanceof UnknownStep) return undefined
    throw error
  }
}

/** `getPluginEnvs` in Argo CD's reposerver/repository/repository.go. */
function sandboxFor(context: RenderContext, request: SourceRequest, plugin?: PluginDefinition): Sandbox {
  const block = objectAt(request.spec, 'plugin')
  const script = JSON.stringify([plugin?.init, plugin?.generate, block.env])
  const base: Record<string, string> = {
    ...request.variables,
    KUBE_VERSION: context.kubernetesVersion,
    // Asking costs a second render whenever discovery finds another CRD.
    ...(script.includes('KUBE_API_VERSIONS') && { KUBE_API_VERSIONS: servedApiVersions(context).join(',') }),
  }
  const variables = new Map(Object.entries(base))
  const prefix = isAtLeast(context.settings.version, 2, 4) ? 'ARGOCD_ENV_' : ''
  for (const entry of listAt(block, 'env'))
    variables.set(prefix + (stringAt(entry, 'name') ?? ''), substitute(stringAt(entry, 'value') ?? '', base))
  variables.set('ARGOCD_APP_PARAMETERS', JSON.stringify(block.parameters ?? null))
  for (const [name, value] of listAt(block, 'parameters').flatMap(parameterVariables))
    variables.set(`PARAM_${name.toUpperCase().replace(/[^A-Z\d_]/g, '_')}`, value)
  return new Sandbox(request.checkout.snapshot, request.directory, variables)
}

function parameterVariables(parameter: Json): [string, string][] {
  const name = stringAt(parameter, 'name') ?? ''
  const entries: [string, Json | undefined][] = [
    [name, stringAt(parameter, 'string')],
    ...[...Object.entries(objectAt(parameter, 'map')), ...stringsAt(parameter, 'array').entries()].map(
      ([key, value]): [string, Json] => [`${name}_${key}`, value],
    ),
  ]
  return entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string')
}

async function renderWith(
  context: RenderContext,
  request: SourceRequest,
  name: string,
  definitions: PluginDefinition[],
): Promise<Accounted> {
  const types = new Map(Object.entries(context.config?.plugins ?? {}))
  const type = [name, ...definitions.flatMap((each) => [each.name, socketOf(each)])]
    .map((each) => types.get(each))
    .find(Boolean)
  if (type) return renderAs(type, context, request, name)
  const sidecars = definitions.filter(({ isLegacy }) => !isLegacy)
  const [plugin, ...others] = uniqueBy(sidecars.length > 0 ? sidecars : definitions, ({ init, generate }) =>
    JSON.stringify([init, generate]),
  )
  const refuse = (fault: string) =>
    new GapError('plugin', `it is rendered by the plugin ${name}, ${fault}; ${WAYS_OUT}`)
  if (!plugin) throw refuse('which this repository does not define')
  if (others.length > 0) throw refuse(`which ${listOf([plugin, ...others].map(({ file }) => file))} define differently`)
  const sandbox = sandboxFor(context, request, plugin)
  try {
    const shell = new Shell(sandbox)
    const results = [plugin.init, plugin.generate].filter(({ length }) => length > 0).map((words) => shell.call(words))
    if (plugin.generate.length === 0 || results.some(({ ok }) => !ok))
      throw refuse('whose command fails for this folder')
    const rendering = await renderOutput(context, request, sandbox, results.at(-1)?.output ?? [])
    const read = request.checkout.foreign === undefined ? sandbox.read : []
    return { ...rendering, inputs: [...rendering.inputs, ...read, ...definitions.map(({ file }) => file)] }
  } catch (error) {
    if (!(error instanceof UnknownStep)) throw error
    if (error.step === undefined) throw refuse(`which cannot be followed: ${error.message}`)
    throw refuse(
      `whose step \`${error.step}\` ${error.message ? `cannot be followed: ${error.message}` : 'is not known'}`,
    )
  }
}

/** For the `plugins` key. Such a plugin is there to fill something in, so placeholders of every known kind count. */
function renderAs(type: string, context: RenderContext, request: SourceRequest, name: string): Promise<Accounted> {
  const sandbox = sandboxFor(context, request)
  const { directory } = request
  const fillers = [SOPS, VAULT_PLUGIN, envsubst(sandbox.variables)]
  if (type === 'directory') {
    const files = manifestsBelow(sandbox, '.').map((part) => (typeof part === 'string' ? part : { ...part, fillers }))
    return renderOutput(context, request, sandbox, files)
  }
  const shared = { written: new Map<string, Output>(), fillers }
  if (type === 'kustomize') {
    const options = '--enable-helm --load-restrictor=LoadRestrictionsNone'
    return renderOutput(context, request, sandbox, [{ type, directory, options, ...shared }])
  }
  const { name: release, destinationNamespace } = context.application
  const flags = ['--include-crds', `--kube-version=${context.kubernetesVersion}`]
  if (destinationNamespace) flags.push(`--namespace=${destinationNamespace}`)
  const isGivenValues = ['env', 'parameters'].some((key) => listAt(request.spec, 'plugin', key).length > 0)
  const provisional = isGivenValues ? `what the Application passes to the plugin ${name} does not change it` : undefined
  const call = { release, values: noValues(), flags, knowsCluster: true, provisional }
  return renderChart(context, { ...request, filter: inSequence(fillers) }, call)
}

/** The manifests in what a plugin prints. It reads only what its command names, or finds in a folder that it searches. */
async function renderOutput(context: RenderContext, request: SourceRequest, sandbox: Sandbox, output: Output) {
  requireSeparated(sandbox, output)
  const parts = output.filter((part) => typeof part !== 'string')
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
  if (part.type === 'helm') return renderTemplate(context, own, sandbox, part)
  const { snapshot, isGuessed } = withWritten(sandbox, part.written, () => true)
  const built = await renderKustomize(
    context,
    { ...own, checkout: { ...own.checkout, snapshot }, directory: part.directory },
    { text: part.options, knowsCluster: false },
  )
  if (!isGuessed) return built
  const gaps = built.failures.map(({ message }) => ({
    code: 'plugin' as const,
    reason: `${message} (what its plugin fills in is missing, which may be the cause)`,
  }))
  return { ...built, failures: [], gaps: [...built.gaps, ...gaps] }
}

async function renderTemplate(
  context: RenderContext,
  request: SourceRequest,
  sandbox: Sandbox,
  { chart, release, flags, values: given, settings, written }: HelmTemplate & { written: Written },
): Promise<Rendering> {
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
  const { checkout, directory } = opened
  return renderChart(
    context,
    { ...request, checkout, directory },
    { release, values, flags, knowsCluster: false, provisional },
  )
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
    isWithin(directory, path) && roleOf(posix.relative(directory, path)) !== 'text'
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
