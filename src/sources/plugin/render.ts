import { posix } from 'node:path'
import { pathGlob } from '../../model/glob.js'
import { type Json, listAt, objectAt, stringAt, stringsAt } from '../../model/json.js'
import { isAtLeast } from '../../model/version.js'
import { compareText, uniqueBy } from '../../system/collections.js'
import { GapError } from '../../system/gap.js'
import { listOf } from '../../system/prose.js'
import type { Accounted } from '../accounting.js'
import { type RenderContext, type SourceRequest, substitute } from '../context.js'
import { servedApiVersions } from '../helm/capabilities.js'
import { renderChart } from '../helm/render.js'
import { noValues } from '../helm/values.js'
import { KUSTOMIZATION_NAMES } from '../source-type.js'
import { type PluginDefinition, pluginsFor } from './definitions.js'
import { SOPS, VAULT_PLUGIN, envsubst, inSequence } from './fillers.js'
import { renderOutput } from './output.js'
import { manifestsBelow } from './programs.js'
import { type Output, Sandbox, UnknownStep, nameTest } from './sandbox.js'
import { Shell } from './shell.js'

const WAYS_OUT = 'the plugins key or --rendered gets it checked'

/** Renders a source that has a `plugin` block. No plugin is ever run: its command is read, and our own tools do that. */
export async function renderPlugin(context: RenderContext, request: SourceRequest): Promise<Accounted> {
  const name = stringAt(request.spec, 'plugin', 'name') || claimOn(context, request).claimant?.name
  if (!name) {
    const reason = 'it asks for a plugin by discovery, and none that this repository defines is known to claim it'
    throw new GapError('plugin', `${reason}; --rendered gets it checked`)
  }
  return renderWith(context, request, name)
}

interface Claim {
  claimant?: PluginDefinition
  /** A plugin whose rule cannot be followed. */
  unsure?: PluginDefinition
}

/** Argo CD gives a source to the first plugin that claims it, before it looks for a chart or a kustomization. */
export function claimOn(context: RenderContext, request: SourceRequest): Claim {
  const socketFile = (plugin: PluginDefinition) => `${socketOf(plugin)}.sock`
  const claim: Claim = {}
  for (const plugin of pluginsFor(context).toSorted((left, right) =>
    compareText(socketFile(left), socketFile(right)),
  )) {
    const answer = claims(context, request, plugin)
    if (answer) return { ...claim, claimant: plugin }
    if (answer === undefined) claim.unsure ??= plugin
  }
  return claim
}

/** Renders a source that declares no type. That a plugin is defined does not prove that it is installed. */
export async function renderClaimed(
  context: RenderContext,
  request: SourceRequest,
  { claimant, unsure }: Claim,
  byType: () => Promise<Accounted>,
): Promise<Accounted> {
  const rendering = await (claimant ? renderWith(context, request, claimant.name) : byType())
  const assumption = claimant
    ? `the plugin ${claimant.name} of ${claimant.file} is installed, and so claims this folder`
    : unsure && `the plugin ${unsure.name} does not claim this folder`
  const anyway = claimant && rendering.failures.length > 0 ? (await byType()).failures : []
  const failures = rendering.failures.map(
    (failure) =>
      anyway.find(({ message }) => message === failure.message) ?? {
        ...failure,
        assumption: failure.assumption ?? assumption,
      },
  )
  const doubts = unsure
    ? [{ message: `the plugin ${unsure.name} is taken to claim no source, since its discover rule cannot be followed` }]
    : []
  return { ...rendering, failures, notices: [...rendering.notices, ...doubts] }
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
    if (error instanceof UnknownStep || error instanceof GapError) return undefined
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

async function renderWith(context: RenderContext, request: SourceRequest, name: string): Promise<Accounted> {
  const definitions = pluginsFor(context).filter((plugin) => name === plugin.name || name === socketOf(plugin))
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
  const marks = type === 'helm' ? ['Chart.yaml'] : KUSTOMIZATION_NAMES
  if (!marks.some((file) => sandbox.typeOf(file)))
    throw new GapError(
      'plugin',
      `the plugins key treats ${name} as ${type}, but ${directory} holds no ${marks[0] ?? ''}`,
    )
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
