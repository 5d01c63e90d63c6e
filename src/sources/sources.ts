import { type Place, below, placeIn, valueOf } from '../model/document.js'
import { type JsonObject, objectAt, stringAt } from '../model/json.js'
import { type Manifest, nameOf } from '../model/manifest.js'
import { holdsPlaceholder } from '../model/placeholder.js'
import { type RenderFailure, type RenderedSource, type Rendering, emptyRendering, failureAt } from '../model/source.js'
import { Snapshot } from '../repository/snapshot.js'
import { unique, uniqueBy } from '../system/collections.js'
import { messageOf } from '../system/errors.js'
import { GapError } from '../system/gap.js'
import { listOf, nearMiss } from '../system/prose.js'
import { type Accounted, accountFor, everythingUnder, refuseIfAbsent } from './accounting.js'
import { type Checkout, type RenderContext, type SourceRequest, applicationVariables } from './context.js'
import { renderDirectory } from './directory/render.js'
import { mayBeClaimed } from './plugin/definitions.js'
import { readRendered, renderedPathFor } from './rendered.js'
import { type SourceType, declaredTypes, normalizedSource, sourceType, withOverrideFiles } from './source-type.js'

const isUnresolved = (text: string) => /\{\{|<[^<>]*>|\$[{(A-Z]/.test(text) || holdsPlaceholder(text)
const NO_FILES: Checkout = { snapshot: Snapshot.of([]) }

/** Renders each source of an Application. It never rejects: whatever goes wrong is a gap or a failure of its source. */
export function renderSources(context: RenderContext, sources: Place[]): Promise<RenderedSource[]> {
  const rendered = renderedPathFor(context)
  return Promise.all(
    sources.map(async (place, index) => {
      const source: RenderedSource = { type: 'directory', place, spec: specOf(place), ...emptyRendering() }
      try {
        if (rendered === undefined) await renderInto(source, context, sources)
        else readRendered(source, context, index === 0 ? rendered : undefined)
      } catch (error) {
        const reason = `driftlint failed while rendering: ${messageOf(error)}`
        source.gaps.push(error instanceof GapError ? error.gap : { code: 'internal', reason })
      }
      const marking = context.standalone ? [] : trackingFailures(source.manifests, context)
      const failures = [...refFailures(place, sources), ...source.failures, ...marking]
      return { ...source, failures, inputs: unique(source.inputs), gaps: uniqueBy(source.gaps, ({ reason }) => reason) }
    }),
  )
}

async function renderInto(source: RenderedSource, context: RenderContext, siblings: Place[]): Promise<void> {
  const { place } = source
  const spec = normalizedSource(place)
  const chart = chartOf(spec)
  if (!chart && !stringAt(spec, 'path')) {
    if (!stringAt(spec, 'ref')) throw new GapError('no-source', 'its source has neither a path nor a chart')
    source.type = 'ref'
    return
  }
  const unopened: SourceRequest = {
    place,
    spec,
    checkout: NO_FILES,
    directory: '.',
    openRef: place.path.at(-2) === 'sources' ? (name) => openRef(context, siblings, name) : undefined,
    variables: applicationVariables(context, spec),
  }
  source.type = declaredTypes(spec)[0] ?? (chart ? 'helm' : 'directory')
  const opened = chart
    ? await openChart(
        source,
        context,
        { ...unopened, spec: { ...spec, chart: chart.name, repoURL: chart.repository } },
        chart,
      )
    : await openFolder(source, context, unopened)
  if (!opened) return
  let rendering: Accounted | undefined
  try {
    rendering = await renderOpened(source, context, opened)
  } finally {
    if (rendering) absorb(source, accountFor(opened, { ...rendering, inputs: [...source.inputs, ...rendering.inputs] }))
    else source.inputs.push(...everythingUnder(opened))
  }
}

async function renderOpened(source: RenderedSource, context: RenderContext, opened: SourceRequest) {
  const request = withOverrideFiles(context, opened, source)
  source.spec = request.spec
  const declared = declaredTypes(request.spec)
  if (declared.length > 1) {
    const message = `a source can have only one type, but this one sets ${listOf(declared)}`
    source.failures.push(failureAt('render', below(request.place, ...declared.slice(-1)), message))
  }
  if (source.failures.length > 0) return undefined
  const type = sourceType(context.settings, request)
  const byType = () => RENDERERS[type](context, request)
  source.type = type
  if (declared.length > 0 || !mayBeClaimed(context)) return byType()
  const { claimOn, renderClaimed } = await import('./plugin/render.js')
  const claim = claimOn(context, request)
  if (claim.claimant) source.type = 'plugin'
  return renderClaimed(context, request, claim, byType)
}

const RENDERERS: Record<SourceType, (context: RenderContext, request: SourceRequest) => Promise<Accounted>> = {
  directory: renderDirectory,
  helm: async (context, request) => (await import('./helm/render.js')).renderHelm(context, request),
  kustomize: async (context, request) => (await import('./kustomize/render.js')).renderKustomize(context, request),
  plugin: async (context, request) => (await import('./plugin/render.js')).renderPlugin(context, request),
}

function specOf({ document, path }: Place): JsonObject {
  return objectAt(document.data, ...path)
}

function revisionOf({ targetRevision }: JsonObject): string {
  return typeof targetRevision === 'string' || typeof targetRevision === 'number' ? String(targetRevision) : ''
}

interface Chart {
  repository: string
  name: string
  version: string
}

/** An `oci://` URL names the artifact itself, with or without a `chart` beside it. */
function chartOf(spec: JsonObject): Chart | undefined {
  const repository = stringAt(spec, 'repoURL') ?? ''
  const name = stringAt(spec, 'chart')
  const version = revisionOf(spec)
  const [, registry, artifact] = /^(oci:\/\/.+)\/([^/]+)\/?$/.exec(repository) ?? []
  if (registry && artifact && (!name || name === artifact)) return { repository: registry, name: artifact, version }
  return name ? { repository, name, version } : undefined
}

async function openChart(source: RenderedSource, context: RenderContext, request: SourceRequest, chart: Chart) {
  try {
    const unresolved = [chart.repository, chart.name].find(isUnresolved)
    if (unresolved) throw new GapError('unresolved-parameters', `${unresolved} holds a placeholder`)
    const { downloadChart } = await import('../fetch/chart.js')
    const { snapshot, version } = await downloadChart(context.runtime, chart)
    return { ...request, checkout: { snapshot, foreign: `chart ${chart.name} ${version}` } }
  } catch (error) {
    if (!(error instanceof GapError)) throw error
    source.gaps.push(error.gap)
    const { describeChart } = await import('./helm/render.js')
    source.charts.push(...(await describeChart(context, request)))
    return undefined
  }
}

async function openFolder(source: RenderedSource, context: RenderContext, request: SourceRequest) {
  const { place, spec } = request
  const path = stringAt(spec, 'path') ?? '.'
  const url = stringAt(spec, 'repoURL') ?? ''
  const revision = revisionOf(spec)
  // Kept if opening throws: the address alone can tell which release of an operator is installed.
  source.remotes = [{ url, revision, place: below(place, 'repoURL') }]
  const checkout = await context.openRepository(url, revision, path)
  const { snapshot, foreign, notices = [] } = checkout
  if (foreign === undefined) source.remotes = []
  source.notices.push(...notices.map((notice) => ({ place: below(place, 'targetRevision'), ...notice })))

  const directory = snapshot.resolve(path)
  if (foreign === undefined) source.directory = directory
  if (directory !== undefined && snapshot.isDirectory(directory)) return { ...request, checkout, directory }
  if (isUnresolved(path)) throw new GapError('unresolved-parameters', `its path ${path} holds a placeholder`)
  refuseIfAbsent(snapshot, directory ?? '', foreign === undefined ? source.inputs : undefined)
  source.failures.push(failureAt('missing', below(place, 'path'), `the path ${path} ${pathFault(checkout, path)}`))
  return undefined
}

function pathFault({ snapshot, foreign }: Checkout, path: string): string {
  if (path.startsWith('/')) return 'is absolute, and Argo CD takes only paths from the root of the repository'
  if (snapshot.resolve(path) === undefined) return 'leads out of the repository'
  if (snapshot.isFile(path)) return 'is a file, not a folder'
  const likely = nearMiss(path, snapshot.directories)
  return `does not exist in ${foreign ?? 'this repository'}${likely ? ` (the nearest is ${likely})` : ''}`
}

function openRef(context: RenderContext, sources: Place[], name: string): Promise<Checkout> | undefined {
  const spec = sources.length > 1 ? sources.map(specOf).find(({ ref }) => ref === name) : undefined
  return spec && context.openRepository(stringAt(spec, 'repoURL') ?? '', revisionOf(spec), undefined)
}

function absorb(source: RenderedSource, rendering: Rendering): void {
  Object.assign(source, rendering, {
    remotes: [...source.remotes, ...rendering.remotes],
    notices: [...source.notices, ...rendering.notices],
  })
}

/** `GetRefSources` in Argo CD's util/argo/argo.go. */
function refFailures(source: Place, siblings: Place[]): RenderFailure[] {
  const refOf = (place: Place) => stringAt(valueOf(place), 'ref')
  const ref = refOf(source)
  if (!ref || siblings.length === 1) return []
  const refuse = (fault: string) => [failureAt('render', below(source, 'ref'), `the ref ${ref} ${fault}`)]
  if (!/^[\w-]+$/.test(ref)) return refuse('may hold only letters, digits, _ and -')
  return siblings.find((other) => refOf(other) === ref) === source ? [] : refuse('is taken by an earlier source')
}

/** Argo CD reads the map that gets its tracking mark as strings, and fails the whole source if it cannot. */
function trackingFailures(manifests: Manifest[], { settings }: RenderContext): RenderFailure[] {
  const marks = settings.trackingMethod.split('+')
  return manifests
    .filter(({ kind, provisional }) => kind !== 'CustomResourceDefinition' && !provisional)
    .flatMap((manifest) =>
      marks.flatMap((mark) =>
        Object.entries(objectAt(manifest.data, 'metadata', `${mark}s`))
          .filter(([, value]) => value !== null && typeof value !== 'string' && !holdsPlaceholder(value))
          .map(([key]) => {
            const message = `the ${mark} ${key} of ${nameOf(manifest)} is not a string, so Argo CD cannot add its tracking ${mark}; put the value in quotes`
            return failureAt('render', placeIn(manifest, 'metadata', `${mark}s`, key), message)
          }),
      ),
    )
}
