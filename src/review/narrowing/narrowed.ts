import { type Examined, examine, withFindings } from '../../lint.js'
import { type Cluster, assembleClusters } from '../../live/cluster.js'
import { CRD_KIND } from '../../live/schemas/installed.js'
import type { Strategy } from '../../model/application.js'
import { tracePlace } from '../../model/document.js'
import { matchesGlob } from '../../model/glob.js'
import { objectAt } from '../../model/json.js'
import { identityOf } from '../../model/resource.js'
import { type Discovery, type Target, statusOf } from '../../model/target.js'
import { isWithin } from '../../repository/snapshot.js'
import type { Workspace } from '../../repository/workspace.js'
import { groupBy, oncePer, unique, uniqueBy } from '../../system/collections.js'
import { digest } from '../../system/digest.js'
import { type Change, changeBetween } from '../changed-files.js'
import { revisionTest } from '../compare.js'
import { select, targetsNamed } from '../narrow.js'
import type { Sides } from '../review.js'
import { installsController, mayHold } from './footprint.js'
import type { Graph } from './graph.js'
import { Interests, type Placed, noteInfluence, noteSurroundings, watched } from './neighbours.js'
import { Renders, type Wish } from './renders.js'

export interface Request {
  head: Workspace
  base?: { workspace: Workspace; change: Change }
  /** Names or ids. The paths that narrow a run are in the workspace. */
  applications: readonly string[]
  assumeDiff?: Strategy
  graph: Graph
}

interface Side extends Discovery {
  workspace: Workspace
  renders: Renders
  clusters: Cluster[]
  placed: Map<string, Placed>
}

/** Up to so many folders of plain manifests are judged as quickly as they are ruled out. */
const FEW = 20

/**
 * Judges only the targets that are asked for or that the change can reach, and renders only those and the neighbours
 * that their findings may rest on. `undefined` if nothing short of the whole repository will do.
 */
export async function lintNarrowed(request: Request): Promise<Sides | undefined> {
  const { head, base, graph, assumeDiff } = request
  if (base && changesConfiguration(base.workspace, head, base.change)) return undefined
  const wanted = new Set<string>()
  const headRenders = new Renders(head, graph, wanted, wishFor(request))
  const baseRenders = base && headRenders.for(base.workspace, base.change)

  // Each round that goes on wants more renders than the last, so this ends.
  for (;;) {
    const now = await sideOf(headRenders, assumeDiff)
    if (!isWorthNarrowing(now.targets)) return undefined
    const old = baseRenders && (await sideOf(baseRenders, assumeDiff))
    const sides = old ? [now, old] : [now]

    const chosen = old && base ? revisedIds(old, now, base.change) : await selectedIds(now, request.applications)
    if (!chosen) return undefined
    if (wantsMore(wanted, sides, ({ id }) => chosen.has(id))) continue
    const judged = old ? withInfluenced(chosen, sides) : chosen
    if (!judged) return undefined

    const interests = new Interests()
    for (const side of sides) noteRendered(side, judged, interests)
    const isNeeded = (target: Target, side: Side) => judged.has(target.id) || isOfInterest(target, side, interests)
    if (wantsMore(wanted, sides, isNeeded)) continue
    const isJudged = ({ id }: Target) => judged.has(id)
    const examineSide = ({ clusters, workspace }: Side) =>
      examine(
        clusters.map((cluster) => watched(cluster, interests, isJudged)),
        workspace,
        isJudged,
      )
    const [atHead, atBase] = [await examineSide(now), old && (await examineSide(old))]
    if (wantsMore(wanted, sides, isNeeded)) continue

    if (!old && atHead.results.some(({ sharedBy, target }) => sharedBy !== undefined && isJudged(target)))
      return undefined
    if (old && (await differsBeyond(judged, sides, interests, [atHead, atBase]))) return undefined
    return {
      head: await withFindings(now, atHead),
      base: old && atBase && (await withFindings(old, atBase)),
      judged,
      async relint(snapshot) {
        const side = await sideOf(headRenders.for({ ...head, snapshot }, changeBetween(head.snapshot, snapshot)), assumeDiff)
        return withFindings(side, await examineSide(side))
      },
    }
  }
}

/** Renders the named Applications, what defines them, and of their neighbours only those that may bring a CRD they need. */
export async function discoverNamed(request: Request): Promise<Discovery> {
  const { head, graph, applications, assumeDiff } = request
  const wanted = new Set<string>()
  const renders = new Renders(head, graph, wanted, wishFor(request))
  for (;;) {
    const side = await sideOf(renders, assumeDiff)
    const named = new Set(targetsNamed(side.targets, applications).map(({ id }) => id))
    const interests = new Interests()
    noteRendered(side, named, interests)
    const isNeeded = (target: Target) => {
      const footprint = renders.of(target)?.footprint
      return (
        named.has(target.id) ||
        (footprint !== undefined && mayHold(footprint.kinds, CRD_KIND) && interests.matches(target, footprint))
      )
    }
    if (!wantsMore(wanted, [side], isNeeded)) return side
  }
}

/** Asks for the renders of the targets that pass a test. False if they all have them. */
function wantsMore(
  wanted: Set<string>,
  sides: readonly Side[],
  test: (target: Target, side: Side) => boolean,
): boolean {
  const before = wanted.size
  for (const side of sides) {
    for (const target of side.targets) {
      const render = side.renders.of(target)
      if (render?.isOutline && test(target, side)) wanted.add(render.key)
    }
  }
  return wanted.size > before
}

function isOfInterest(target: Target, { renders }: Side, interests: Interests): boolean {
  const render = renders.of(target)
  return render !== undefined && interests.matches(target, render.footprint)
}

async function sideOf(renders: Renders, assumeDiff: Strategy | undefined): Promise<Side> {
  const { workspace } = renders
  const discovery = await renders.discover()
  const clusters = assembleClusters(discovery.targets, workspace.config, assumeDiff)
  const placed = clusters.flatMap((cluster) =>
    cluster.targets.map((target) => [target.id, { target, cluster }] as const),
  )
  return { ...discovery, workspace, renders, clusters, placed: new Map(placed) }
}

export function isWorthNarrowing(targets: readonly Target[]): boolean {
  return targets.length > FEW || targets.some(({ sources }) => sources.some(({ type }) => type !== 'directory'))
}

/** A first guess at what will be chosen, which saves discovering again for it. */
function wishFor({ base, applications, head: { paths } }: Request): Wish {
  if (base) return ({ snapshot }, sources) => sources.some((source) => base.change.reaches(source, snapshot))
  if (applications.length > 0) return ({ application: { name } }) => applications.some((glob) => matchesGlob(glob, name))
  return (_, sources) => sources.some(({ inputs }) => inputs.some((file) => paths.some((path) => isWithin(path, file))))
}

function changesConfiguration(base: Workspace, head: Workspace, { paths }: Change): boolean {
  const isCrd = (path: string) => head.config.crds.some((named) => isWithin(named, path))
  const settingsOf = ({ config, clusterList }: Workspace) =>
    digest(config.document?.data, clusterList?.bytes.toString())
  return settingsOf(base) !== settingsOf(head) || [...paths].some(isCrd)
}

const instanceKey = oncePer(({ id, settings, projects, clusters }: Target['instance']) =>
  digest(
    id,
    settings.release.allowed,
    [...settings.config, ...(settings.parameters ?? [])].map(([key, { value }]) => [key, value]),
    projects.map(({ data }) => data),
    clusters,
  ),
)

/** What discovery has found out about where a target stands. */
function standingOf({ instance, destination, peerGroup, companions, guess, deployed, kubernetes }: Target): string {
  return JSON.stringify([
    instanceKey(instance),
    destination,
    peerGroup,
    companions,
    guess,
    deployed.allowed,
    kubernetes.allowed,
  ])
}

/** The targets that differ between the sides, or are on one only. */
function revisedIds(base: Side, head: Side, change: Change): Set<string> | undefined {
  const isRevised = revisionTest(base.targets, change)
  const olds = new Map(base.targets.map((target) => [target.id, target]))
  const ids = new Set<string>()
  for (const target of head.targets) {
    const old = olds.get(target.id)
    olds.delete(target.id)
    if (old && instanceKey(old.instance) !== instanceKey(target.instance)) return undefined
    if (!old || isRevised(target) || standingOf(old) !== standingOf(target)) ids.add(target.id)
  }
  return new Set([...ids, ...olds.keys()])
}

async function selectedIds(side: Side, applications: readonly string[]): Promise<Set<string> | undefined> {
  const { paths } = side.workspace
  const { hasTarget } = await select(side.targets, paths, applications)
  const selected = side.targets.filter(({ id }) => hasTarget(id))
  // What is found about Argo CD's settings or a controller goes to a cluster's first target or to the controller's own,
  // points at their files, and is drawn from every target.
  const standsForAll = (target: Target) =>
    installsController(target.sources) ||
    (target.instance.settings.config.size > 0 && side.placed.get(target.id)?.cluster.targets[0] === target)
  const settings = unique(side.targets.map(({ instance }) => instance.settings)).flatMap(({ config }) => [
    ...config.values(),
  ])
  const isNamed = (file: string) => paths.some((path) => isWithin(path, file))
  const settingsFiles =
    paths.length > 0
      ? await Promise.all(uniqueBy(settings, ({ place }) => place.document).map(({ place }) => tracePlace(place)))
      : []
  if (selected.some(standsForAll) || settingsFiles.some(({ location }) => isNamed(location.file))) return undefined
  return new Set(selected.map(({ id }) => id))
}

/** Adds the targets whose findings may change with these. `undefined` if any may. */
function withInfluenced(chosen: ReadonlySet<string>, sides: readonly Side[]): Set<string> | undefined {
  const interests = new Interests()
  for (const id of chosen) {
    const versions = sides.flatMap(({ placed }) => placed.get(id) ?? [])
    // An Application that moves, or is handled otherwise, takes all its objects along.
    const handlings = groupBy(versions, ({ target }) =>
      digest(standingOf(target), handlingOf(target), statusOf(target)),
    )
    if (![...handlings.values()].every((alike) => noteInfluence(alike, interests))) return undefined
  }
  const influenced = sides.flatMap((side) => side.targets.filter((target) => isOfInterest(target, side, interests)))
  return new Set([...chosen, ...influenced.map(({ id }) => id)])
}

/** An Application's manifest but for its sources, whose effect shows in its objects. */
function handlingOf({ application }: Target): unknown {
  const { metadata, spec } = application?.manifest.data ?? {}
  return [metadata, { ...objectAt(spec), source: undefined, sources: undefined }]
}

function noteRendered({ placed, renders }: Side, judged: ReadonlySet<string>, interests: Interests): void {
  for (const { target, cluster } of placed.values()) {
    if (judged.has(target.id)) noteSurroundings(target, cluster, interests)
    if (renders.of(target)?.apiVersions) interests.of(target).kinds.add(CRD_KIND)
  }
}

/**
 * Whether the change makes a difference beyond the judged targets: to a neighbour, such as one that holds a policy, or to
 * what is found about a whole instance. Those findings rest on targets that were left out. Where all targets together
 * make a difference to one, so do the few that hold the change, so this misses none.
 */
async function differsBeyond(
  judged: ReadonlySet<string>,
  sides: readonly Side[],
  interests: Interests,
  examined: readonly (Examined | undefined)[],
): Promise<boolean> {
  const outlines = new Set<string>()
  for (const [index, side] of sides.entries()) {
    const isNeighbour = (target: Target) => !judged.has(target.id) && isOfInterest(target, side, interests)
    const { results } = await examine(side.clusters, side.workspace, isNeighbour)
    const shared = examined[index]?.results.filter(({ sharedBy }) => sharedBy !== undefined) ?? []
    const lines = [...results, ...shared].map(({ rule, sharedBy, target, resource, key, severity, assumptions }) =>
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
