import { type Examined, examine, withFindings } from '../../lint.js'
import { assembleClusters } from '../../live/cluster.js'
import { CRD_KIND } from '../../live/schemas/installed.js'
import type { Strategy } from '../../model/application.js'
import { matchesGlob } from '../../model/glob.js'
import { identityOf } from '../../model/resource.js'
import type { Discovery, Target } from '../../model/target.js'
import { isWithin } from '../../repository/snapshot.js'
import type { Workspace } from '../../repository/workspace.js'
import { unique } from '../../system/collections.js'
import { type Change, changeBetween } from '../changed-files.js'
import { targetsNamed } from '../narrow.js'
import type { Sides } from '../review.js'
import { mayHold } from './footprint.js'
import type { Graph } from './graph.js'
import { Interests, noteHints, noteSurroundings, watched } from './neighbours.js'
import { Renders, type Wish } from './renders.js'
import {
  type Side,
  changesConfiguration,
  isOfInterest,
  neededToDiscover,
  revisedIds,
  selectedIds,
  withInfluenced,
} from './scope.js'

export interface Request {
  head: Workspace
  base?: { workspace: Workspace; change: Change }
  /** Names or ids. The paths that narrow a run are in the workspace. */
  applications: readonly string[]
  assumeDiff?: Strategy
  graph: Graph
}

/** Up to so many folders of plain manifests are judged as quickly as they are ruled out. */
const FEW = 20

export function isWorthNarrowing(targets: readonly Target[]): boolean {
  return targets.length > FEW || targets.some(({ sources }) => sources.some(({ type }) => type !== 'directory'))
}

/**
 * Judges only the targets that are asked for or that the change can reach, and renders only those and the neighbours
 * that their findings may rest on. `undefined` if nothing short of the whole repository will do.
 */
export async function lintNarrowed(request: Request): Promise<Sides | undefined> {
  const { head, base, assumeDiff } = request
  if (base && changesConfiguration(base.workspace, head, base.change)) return undefined
  const survey = new Survey(request)
  const judged = await judgedIn(survey, request)
  if (!judged) return undefined

  const isJudged = ({ id }: Target) => judged.has(id)
  const interests = new Interests()
  const examineSide = ({ clusters, workspace }: Side) =>
    examine(
      clusters.map((cluster) => watched(cluster, interests, isJudged)),
      workspace,
      isJudged,
    )
  const examined = new Map<Side, Examined>()
  await survey.renderNeighbours(isJudged, interests)
  // The rules' questions show which other neighbours count, and those may raise further questions.
  do {
    examined.clear()
    for (const side of survey.sides) examined.set(side, await examineSide(side))
  } while (await survey.renderNeighbours(isJudged, interests))

  const shared = [...examined.values()].flatMap(({ results }) =>
    results.filter(({ sharedBy }) => sharedBy !== undefined),
  )
  const restsOnAll = base
    ? await differsBeyond(isJudged, examined, interests)
    : shared.some(({ target }) => isJudged(target))
  if (restsOnAll) return undefined
  const [now, old] = await Promise.all([...examined].map(([side, found]) => withFindings(side, found)))
  const relint: Sides['relint'] = async (snapshot) => {
    const renders = survey.head.for({ ...head, snapshot }, changeBetween(head.snapshot, snapshot))
    const side = sideOf(renders, await renders.discover(), assumeDiff)
    return withFindings(side, await examineSide(side))
  }
  return now && { head: now, base: old, judged, relint }
}

async function judgedIn(survey: Survey, { base, applications }: Request): Promise<Set<string> | undefined> {
  for (;;) {
    const [now, old] = await survey.discover()
    if (!now || !isWorthNarrowing(now.targets)) return undefined
    const chosen = old && base ? revisedIds(old, now, base.change) : await selectedIds(now, applications)
    if (!chosen) return undefined
    if (survey.want(neededToDiscover(chosen, survey.sides))) continue
    const judged = old ? withInfluenced(chosen, survey.sides) : chosen
    if (!judged || !survey.want(neededToDiscover(judged, survey.sides))) return judged
  }
}

/** Renders the named Applications, what defines them, and of their neighbours only those that shape their cluster's API. */
export async function discoverNamed(request: Request): Promise<Discovery> {
  const survey = new Survey(request)
  let named: Set<string>
  do {
    const targets = (await survey.discover()).flatMap((side) => side.targets)
    named = new Set(targetsNamed(targets, request.applications).map(({ id }) => id))
  } while (survey.want(({ id }) => named.has(id)))
  await survey.renderNeighbours(({ id }) => named.has(id), new Interests(), shapesApi)
  return survey.sides[0] ?? { targets: [], notices: [] }
}

function shapesApi(target: Target, { renders }: Side): boolean {
  const { kinds = [], installs = [] } = renders.of(target)?.footprint ?? {}
  return mayHold(kinds, CRD_KIND) || installs.length > 0
}

type Test = (target: Target, side: Side) => boolean

/** The head and the base, rendered further and further. Each step wants more renders than the last, so every loop ends. */
class Survey {
  /** The head first. */
  sides: Side[] = []
  readonly head: Renders
  private readonly base: Renders | undefined
  private readonly wanted = new Set<string>()
  private isBaseDerived = false

  constructor(private readonly request: Request) {
    const { head, base, graph } = request
    this.head = new Renders(head, graph, this.wanted, wishFor(request))
    this.base = base && this.head.for(base.workspace, base.change)
  }

  async discover(): Promise<Side[]> {
    const { head, base, request } = this
    const now = await head.discover()
    const derived = await base?.derive(now)
    this.isBaseDerived = derived !== undefined
    this.sides = [sideOf(head, now, request.assumeDiff)]
    if (base) this.sides.push(sideOf(base, derived ?? (await base.discover()), request.assumeDiff))
    return this.sides
  }

  /** Asks for the renders of the targets that pass a test. False if they all have them. */
  want(test: Test): boolean {
    const before = this.wanted.size
    for (const side of this.sides) {
      for (const target of side.targets) {
        const render = side.renders.of(target)
        if (render?.isOutline && test(target, side)) this.wanted.add(render.key)
      }
    }
    return this.wanted.size > before
  }

  /** Renders whatever is of interest to the judged targets. False if nothing was lacking. */
  async renderNeighbours(
    isJudged: (target: Target) => boolean,
    interests: Interests,
    may: Test = () => true,
  ): Promise<boolean> {
    const before = this.wanted.size
    const isNeighbour: Test = (target, side) => may(target, side) && isOfInterest(target, side, interests)
    const isHint: Test = (target, { renders }) => {
      const render = renders.of(target)
      return render !== undefined && interests.hints(render.footprint)
    }
    for (;;) {
      const clusters = this.sides.flatMap(({ clusters, renders }) =>
        clusters.flatMap((cluster) => {
          const judged = cluster.targets.filter(isJudged)
          const asksForApis = cluster.targets.some((target) => renders.of(target)?.apiVersions)
          return judged.length > 0 ? { cluster, judged, asksForApis } : []
        }),
      )
      for (const { cluster, judged, asksForApis } of clusters) {
        for (const target of judged) noteSurroundings(target, cluster, interests)
        if (asksForApis) interests.of(judged[0] as Target).kinds.add(CRD_KIND)
      }
      if (this.want(isNeighbour)) {
        await this.complete(isJudged)
        continue
      }
      for (const { cluster, judged } of clusters) noteHints(cluster, judged, interests)
      if (!this.want(isHint)) return this.wanted.size > before
      await this.complete(isJudged)
    }
  }

  private async complete(isJudged: (target: Target) => boolean): Promise<void> {
    const completed: Side[] = []
    for (const side of this.sides) {
      const [head] = completed
      const discovery = await (head && this.isBaseDerived ? side.renders.derive(head) : side.renders.complete(side))
      if (!discovery) {
        await this.discover()
        return
      }
      completed.push(sideOf(side.renders, discovery, this.request.assumeDiff))
    }
    this.sides = completed
    // Only discovery works out which API versions a chart is told of.
    const asksForApis = ({ clusters, renders }: Side) =>
      clusters.some(
        ({ targets }) => targets.some(isJudged) && targets.some((target) => renders.of(target)?.apiVersions),
      )
    if (completed.some(asksForApis)) await this.discover()
  }
}

function sideOf(renders: Renders, discovery: Discovery, assumeDiff: Strategy | undefined): Side {
  const { workspace } = renders
  const clusters = assembleClusters(discovery.targets, workspace.config, assumeDiff)
  const placed = clusters.flatMap((cluster) =>
    cluster.targets.map((target) => [target.id, { target, cluster }] as const),
  )
  return { ...discovery, workspace, renders, clusters, placed: new Map(placed) }
}

/** A first guess at what will be chosen, which saves discovering again for it. */
function wishFor({ base, applications, head: { paths } }: Request): Wish {
  if (base) return ({ snapshot }, sources) => sources.some((source) => base.change.reaches(source, snapshot))
  const isNamed: Wish = ({ application: { id = '', name } }) =>
    applications.some((glob) =>
      glob.split('/').length > 2 ? matchesGlob(glob, id) : matchesGlob(glob.replace(/^.*\//, ''), name),
    )
  if (applications.length > 0) return isNamed
  return (_, sources) => sources.some(({ inputs }) => inputs.some((file) => paths.some((path) => isWithin(path, file))))
}

/**
 * Whether the change makes a difference beyond the judged targets: to a neighbour, such as one that holds a policy, or to
 * what is found about a whole instance. Those findings rest on targets that were left out. Where all targets together
 * make a difference to one, so do the few that hold the change, so this misses none.
 */
async function differsBeyond(
  isJudged: (target: Target) => boolean,
  examined: ReadonlyMap<Side, Examined>,
  interests: Interests,
): Promise<boolean> {
  const outlines = new Set<string>()
  for (const [side, own] of examined) {
    const isNeighbour = (target: Target) => {
      const kinds = side.renders.of(target)?.footprint.kinds ?? []
      return !isJudged(target) && kinds.some((kind) => interests.of(target).policyKinds.has(kind))
    }
    const { results } = await examine(side.clusters, side.workspace, isNeighbour)
    const lines = [...results, ...own.results.filter(({ sharedBy }) => sharedBy !== undefined)].map(
      ({ rule, sharedBy, target, resource, key, severity, assumptions }) =>
        JSON.stringify([
          rule,
          sharedBy ?? target.id,
          resource && identityOf(resource),
          key,
          severity,
          assumptions?.length,
        ]),
    )
    outlines.add(unique(lines).sort().join())
  }
  return outlines.size > 1
}
