import { isDeepStrictEqual } from 'node:util'
import type { Opened } from '../../discover/checkouts/open.js'
import { discover } from '../../discover/discover.js'
import { withInstalledCharts } from '../../discover/walk/annotate.js'
import type { ArgoSettings } from '../../model/application.js'
import { type Place, valueOf } from '../../model/document.js'
import { objectAt, stringAt } from '../../model/json.js'
import { type RenderedSource, emptyRendering } from '../../model/source.js'
import type { Discovery, Target } from '../../model/target.js'
import type { Workspace } from '../../repository/workspace.js'
import type { RenderContext } from '../../sources/context.js'
import { pluginsFor } from '../../sources/plugin/definitions.js'
import { renderSources } from '../../sources/sources.js'
import { memoized, oncePer, uniqueBy } from '../../system/collections.js'
import { digest } from '../../system/digest.js'
import { GapError } from '../../system/gap.js'
import type { Change } from '../changed-files.js'
import { type Footprint, type RendererFile, footprintInText, footprintOf } from './footprint.js'
import { type Outlines, type SourceOutline, readOnly } from './graph.js'
import { leavesDiscovery, likenessOf } from './same-discovery.js'

/** An Application's sources, rendered or only outlined. */
export interface Render {
  /** The same on both sides of a change, unless the Application's own source blocks differ. */
  key: string
  sources: RenderedSource[]
  footprint: Footprint
  opened: Opened
  /** Only of a render with its objects: what discovery made of an outline says nothing of what it would make of those. */
  likeness?: string
  /** Its sources lack their objects. */
  isOutline: boolean
  /** The API versions that its templates were given, if they asked. */
  apiVersions?: readonly string[]
}

/** What discovery asks a render with. */
interface Request {
  context: RenderContext
  places: Place[]
  opened: Opened
}

export type Answered = Request & { render: Render }

/** Says, from a name and from what is known before helm or kustomize runs, that a render will be needed. */
export type Wish = (context: RenderContext, sources: readonly RenderedSource[]) => boolean

const PUT_OFF = new GapError('unsupported', 'its render was put off')

const settingsKey = oncePer(({ version, config, parameters }: ArgoSettings) =>
  digest(
    version,
    [...config, ...(parameters ?? [])].map(([key, { value }]) => [key, value]),
  ),
)

/** Discovers one snapshot, as often as need be, and renders only what is wanted or shapes discovery. */
export class Renders {
  /** The latest discovery, with each target's render as it was then. */
  discovered: (Discovery & { answers: (Answered | undefined)[] }) | undefined
  private readonly byPlace = new WeakMap<Place, Answered>()
  /** By the document that holds the source blocks, then by all else that shapes a render. */
  private readonly made = new WeakMap<object, Map<string, Render[]>>()
  private workspaceKey: string | undefined
  private origin: { renders: Renders; change: Change } | undefined

  /** `wanted` holds keys of renders. */
  constructor(
    readonly workspace: Workspace,
    private readonly graph: Outlines,
    protected readonly wanted: { has(key: string): boolean },
    protected readonly wish: Wish = () => false,
  ) {}

  /** For another state of the repository, which takes over the renders that the difference does not reach. */
  for(workspace: Workspace, change: Change): Renders {
    // The next run starts from this state, so the other must not take its place in the graph.
    const renders = new Renders(workspace, readOnly(this.graph), this.wanted, this.wish)
    if (change.onlyEdits()) renders.origin = { renders: this, change }
    return renders
  }

  async discover(): Promise<Discovery> {
    const discovery = await discover(
      this.workspace,
      async (context, places, opened) => (await this.render({ context, places, opened })).sources,
    )
    const { targets } = discovery
    const copies = targets.map((target) => withSources(target, target.sources))
    this.discovered = { ...discovery, targets: copies, answers: targets.map((target) => this.known(target)) }
    return discovery
  }

  /**
   * Gives their objects to the targets that have come to be wanted, without discovering again. That will do for a
   * neighbour: what discovery makes of a render bears only on that target's own findings, and on the API versions.
   */
  async complete({ targets, notices, restsOn }: Discovery): Promise<Discovery> {
    const completed = targets.map(async (target) => {
      const known = this.known(target)
      if (!known?.render.isOutline || !this.wanted.has(known.render.key)) return target
      const { sources } = await this.render(known)
      return withSources(target, sources.map(withInstalledCharts))
    })
    return { targets: await Promise.all(completed), notices, restsOn }
  }

  /**
   * What discovery would find here, from what it found in the other state: the same, but for the objects of the
   * Applications that the difference reaches. `undefined` where the difference may bear on discovery itself.
   */
  async derive(discovery: Discovery): Promise<Discovery | undefined> {
    const { targets, notices, restsOn } = discovery
    if (!this.origin) return undefined
    const { renders: other, change } = this.origin
    const isReached = ({ sources }: Target) =>
      sources.some((source) => change.reaches(source, other.workspace.snapshot))
    const reached = targets.filter(isReached)
    if (!leavesDiscovery(change, [other.workspace, this.workspace], discovery, reached)) return undefined
    const twins = await Promise.all(reached.map(async (target) => [target, await this.twinOf(target, other)] as const))
    if (twins.some(([, twin]) => !twin)) return undefined
    const twinOf = new Map(twins)
    return { targets: targets.map((target) => twinOf.get(target) ?? target), notices, restsOn }
  }

  private async twinOf(target: Target, other: Renders): Promise<Target | undefined> {
    const known = other.known(target)
    if (!known || !target.application) return undefined
    const [snapshot, theirs] = [this.workspace.snapshot, other.workspace.snapshot]
    const openRepository: RenderContext['openRepository'] = async (...request) => {
      const checkout = await known.context.openRepository(...request)
      return checkout.snapshot === theirs ? { ...checkout, snapshot } : checkout
    }
    const context = withProperties(known.context, {
      snapshot: { value: snapshot },
      openRepository: { value: openRepository },
    })
    const render = await this.render({ ...known, context }, true)
    const isAlike =
      this.keyOfWorkspace(context) === other.keyOfWorkspace(known.context) && looksAlike(known.render, render)
    return isAlike ? withSources(target, render.sources) : undefined
  }

  /** `undefined` for a target that has nothing to render. */
  of(target: Target): Render | undefined {
    return (this.known(target) ?? this.origin?.renders.known(target))?.render
  }

  protected known({ sources: [source] }: Target): Answered | undefined {
    return source && this.byPlace.get(source.place)
  }

  protected note(answered: Answered): void {
    for (const { place } of answered.render.sources) this.byPlace.set(place, answered)
  }

  protected async render(request: Request, isNeeded = false): Promise<Render> {
    const { context, places, opened } = request
    const { application, standalone, settings, kubernetesVersion } = context
    const key = digest(application, standalone, places.map(valueOf))
    const meanings = places.map((place) => {
      const [url = '', revision = ''] = ['repoURL', 'targetRevision'].map((field) => stringAt(valueOf(place), field))
      return context.meaningOf?.(url, revision)
    })
    const exactKey = digest(key, meanings, settingsKey(settings), kubernetesVersion, this.keyOfWorkspace(context))
    // Discovery writes a standalone source's block anew each time, and no two are alike.
    const holder = standalone ? Renders : (places[0]?.document ?? {})
    const slot = `${exactKey} ${places[0]?.path.join('/') ?? ''}`
    const own = memoized(
      memoized(this.made, holder, () => new Map<string, Render[]>()),
      slot,
      () => this.inherited(holder, slot),
    )
    const isWanted = isNeeded || this.wanted.has(key)
    const stillHolds = ({ isOutline, apiVersions }: Render) =>
      !(isOutline && isWanted) && (!apiVersions || isDeepStrictEqual(apiVersions, context.apiVersions))
    const render = own.findLast(stillHolds) ?? { key, ...(await this.renderAnew(request, exactKey, isWanted)) }
    if (!own.includes(render)) own.push(render)
    Object.assign(opened, copyOf(render.opened))
    this.note({ ...request, render })
    return render
  }

  private inherited(holder: object, slot: string): Render[] {
    if (!this.origin) return []
    const { renders, change } = this.origin
    const isUnreached = ({ sources }: Render) =>
      !sources.some((source) => change.reaches(source, renders.workspace.snapshot))
    return renders.made.get(holder)?.get(slot)?.filter(isUnreached) ?? []
  }

  /** What shapes every render. A plugin may claim a source that does not name it. */
  keyOfWorkspace(context: RenderContext): string {
    const { config, rendered } = this.workspace
    return (this.workspaceKey ??= digest(config.document?.data, rendered, pluginsFor(context)))
  }

  private async renderAnew(request: Request, exactKey: string, isWanted: boolean): Promise<Omit<Render, 'key'>> {
    const { context, places } = request
    const outlined = isWanted ? undefined : await this.outline(request, exactKey)
    if (
      outlined &&
      !(outlined.isOutline && (outlined.footprint.shapesDiscovery || this.wish(context, outlined.sources)))
    )
      return outlined

    let apiVersions: readonly string[] | undefined
    const asking = withProperties(context, { apiVersions: { get: () => (apiVersions = context.apiVersions) } })
    const sources = await renderSources(asking, places)
    const made = describe(sources, request)
    // Beside other CRDs it may give other objects, so only the outline from its text holds for good.
    if (!apiVersions) this.graph.keep(exactKey, context.snapshot, made)
    return { ...made, isOutline: false, apiVersions }
  }

  /** From the graph, or else by doing all but run helm and kustomize. Sources that need neither come out whole. */
  private async outline(request: Request, exactKey: string): Promise<Omit<Render, 'key'>> {
    const { context, places } = request
    const { snapshot, standalone, application } = context
    const kept = this.graph.outlineOf(exactKey, snapshot)
    // Which loose folders share a cluster is told from their objects.
    if (kept && !kept.footprint.hasTellingValues && !(standalone && kept.sources[0]?.type === 'directory')) {
      const sources = places.map((place, index) => outlinedSource(place, kept.sources[index]))
      return { sources, footprint: kept.footprint, opened: kept.opened, isOutline: true }
    }

    const given: RendererFile[][] = []
    const beforeRender = (files: Iterable<RendererFile>) => {
      given.push([...files])
      throw PUT_OFF
    }
    const sources = (
      await renderSources(withProperties(context, { beforeRender: { value: beforeRender } }), places)
    ).map((source) => ({ ...source, gaps: source.gaps.filter(({ reason }) => reason !== PUT_OFF.message) }))
    const isOutline = given.length > 0
    const opened = copyOf(request.opened)
    if (kept) return { sources, footprint: kept.footprint, opened, isOutline }
    const made = isOutline
      ? { sources, footprint: footprintInText(sources, application.destinationNamespace, given.flat()), opened }
      : describe(sources, request)
    this.graph.keep(exactKey, snapshot, made)
    return { ...made, isOutline }
  }
}

/** Judging a target adds to its gaps, so no two share the list. */
export function withSources(target: Target, sources: RenderedSource[]): Target {
  return { ...target, sources, gaps: [...target.gaps] }
}

export function outlinedSource(place: Place, outline: SourceOutline | undefined): RenderedSource {
  return { ...emptyRendering(), type: 'ref', place, spec: objectAt(valueOf(place)), ...outline }
}

function describe(sources: RenderedSource[], request: Request) {
  const footprint = footprintOf(sources, request.context.application.destinationNamespace)
  const opened = copyOf(request.opened)
  return { sources, footprint, opened, likeness: likenessOf(sources, footprint, opened) }
}

export function looksAlike(one: Render, other: Render): boolean {
  return one.likeness !== undefined && one.likeness === other.likeness
}

function copyOf({ doubt, mayMove, pinned }: Opened): Opened {
  return { doubt, mayMove, pinned: uniqueBy(pinned, ({ path, revision }) => `${revision} ${path}`) }
}

/** A spread would call the getter of `apiVersions`, and discovery notes each call. */
function withProperties(
  context: RenderContext,
  own: { [Name in keyof RenderContext]?: PropertyDescriptor },
): RenderContext {
  const added = Object.entries(own).map(([name, property]) => [name, { ...property, enumerable: true }] as const)
  return Object.defineProperties(
    {},
    { ...Object.getOwnPropertyDescriptors(context), ...Object.fromEntries(added) },
  ) as RenderContext
}
