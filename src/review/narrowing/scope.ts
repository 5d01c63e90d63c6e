import { linesIgnoredIn } from '../../findings/suppression.js'
import { type Cluster, isAppliable } from '../../live/cluster.js'
import { tracePlace, valueOf } from '../../model/document.js'
import { isGlob } from '../../model/glob.js'
import { objectAt, stringAt } from '../../model/json.js'
import { identityOf } from '../../model/resource.js'
import { type Discovery, type Target, isSetAside, statusOf } from '../../model/target.js'
import { CONFIG_FILE, type Config } from '../../repository/config/config.js'
import type { ControllerRow } from '../../repository/config/controller-row.js'
import { pathMatcher } from '../../repository/globs.js'
import { type Snapshot, isWithin } from '../../repository/snapshot.js'
import type { Workspace } from '../../repository/workspace.js'
import { attempt } from '../../system/cache-files.js'
import { groupBy, oncePer, unique, uniqueBy } from '../../system/collections.js'
import { digest } from '../../system/digest.js'
import type { Change } from '../changed-files.js'
import { revisionTest } from '../compare.js'
import { select } from '../narrow.js'
import { installedIn } from './footprint.js'
import { Interests, type Placed, noteInfluence, noteNamespaces, reachesOtherClusters } from './neighbours.js'
import type { Renders } from './renders.js'

// Which targets a narrowed run must judge. `undefined` says that it is all of them.

/** The head or the base, with those of its targets rendered that have been wanted so far. */
export interface Side extends Discovery {
  workspace: Workspace
  renders: Renders
  clusters: Cluster[]
  placed: Map<string, Placed>
}

export function isOfInterest(target: Target, { renders }: Side, interests: Interests): boolean {
  const render = renders.of(target)
  return render !== undefined && interests.matches(target, render.footprint)
}

export function changesConfiguration(base: Workspace, head: Workspace, { paths }: Change): boolean {
  const isCrd = (path: string) => head.config.crds.some((named) => isWithin(named, path))
  const settingsOf = ({ config, clusterList }: Workspace) =>
    digest(config.document?.data, clusterList?.bytes.toString())
  return settingsOf(base) !== settingsOf(head) || [...paths].some(isCrd)
}

/** Any target's finding may point at a line that a comment covers, or into a file that moves out of a glob's reach. */
export function changesSuppression({ before, after, paths }: Change, { exclude, suppress }: Config): boolean {
  const mayHaveMoved = [...paths].filter((file) => before.isFile(file) !== after.isFile(file))
  const globs = [exclude, ...suppress.flatMap(({ path }) => (path === undefined ? [] : [[path]]))]
  if (globs.some((each) => unique(mayHaveMoved.map(pathMatcher(each))).length > 1)) return true
  const coveredIn = (side: Snapshot, file: string) => digest(linesIgnoredIn(attempt(() => side.text(file)) ?? ''))
  return [...paths].some((file) => coveredIn(before, file) !== coveredIn(after, file))
}

/** Whether a configured row reads objects that no footprint tells apart from others. */
export function readsAnyNeighbour({ flagsOf, children, namedBy }: ControllerRow): boolean {
  return !!flagsOf || !!children?.unlessSet || (!!namedBy && isGlob(`${namedBy.group ?? ''}${namedBy.kind}`))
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

/** A root keeps what its Applications do not deploy, so that may change while its own files do not. */
function leftTo({ application, sources }: Target): string {
  if (application) return ''
  return digest(
    sources.map(({ manifests, failures, gaps }) => [manifests.map(identityOf), failures.length, gaps.length]),
  )
}

/** What is found about an ApplicationSet itself goes to the first of its Applications in each cluster. */
function setsCarriedIn({ clusters }: Side): Map<string, string> {
  const generated = ({ origin }: Target) => origin.kind === 'application-set'
  const firsts = clusters.flatMap(({ targets }) => uniqueBy(targets.filter(generated), ({ origin }) => origin.from))
  const setsOf = ({ instance, origin }: Target) => instance.applicationSets.filter(({ name }) => name === origin.from)
  return new Map(firsts.map((target) => [target.id, digest(setsOf(target).map(({ data }) => data))]))
}

/** The targets that differ between the sides, or are on one only. */
export function revisedIds(base: Side, head: Side, change: Change): Set<string> | undefined {
  const isRevised = revisionTest(base.targets, change)
  const olds = new Map(base.targets.map((target) => [target.id, target]))
  const [carried, carries] = [setsCarriedIn(base), setsCarriedIn(head)]
  const ids = new Set<string>()
  for (const target of head.targets) {
    const old = olds.get(target.id)
    olds.delete(target.id)
    if (carried.get(target.id) !== carries.get(target.id)) ids.add(target.id)
    if (old === target) continue
    if (old && instanceKey(old.instance) !== instanceKey(target.instance)) return undefined
    if (!old || isRevised(target) || standingOf(old) !== standingOf(target) || leftTo(old) !== leftTo(target))
      ids.add(target.id)
  }
  return new Set([...ids, ...olds.keys()])
}

const entriesOf = ({ config, parameters }: Target['instance']['settings']) => [
  ...config.values(),
  ...(parameters?.values() ?? []),
]

export async function selectedIds(side: Side, applications: readonly string[]): Promise<Set<string> | undefined> {
  const { paths } = side.workspace
  const { hasTarget } = await select(side.targets, paths, applications)
  const selected = side.targets.filter(({ id }) => hasTarget(id))
  // What is found about Argo CD's settings or a controller goes to a cluster's first target or to the controller's own,
  // points at their files, and is drawn from every target.
  const standsForAll = (target: Target) =>
    installedIn(target.sources).length > 0 ||
    (side.placed.get(target.id)?.cluster.targets[0] === target && entriesOf(target.instance.settings).length > 0)
  const settings = unique(side.targets.map(({ instance }) => instance.settings)).flatMap(entriesOf)
  const isNamed = (file: string) => paths.some((path) => isWithin(path, file))
  const settingsFiles = paths.length > 0 ? await Promise.all(settings.map(({ place }) => tracePlace(place))) : []
  if (
    selected.some(standsForAll) ||
    isNamed(CONFIG_FILE) ||
    settingsFiles.some(({ location }) => isNamed(location.file))
  )
    return undefined
  return new Set(selected.map(({ id }) => id))
}

/** Adds the targets whose findings may change with these. `undefined` if any may. */
export function withInfluenced(chosen: ReadonlySet<string>, sides: readonly Side[]): Set<string> | undefined {
  const setAside = sides.flatMap(({ targets }) =>
    targets.filter((target) => chosen.has(target.id) && isSetAside(target)),
  )
  if (setAside.some(({ sources }) => installedIn(sources).length > 0 || sources.some(reachesOtherClusters)))
    return undefined
  const interests = new Interests()
  for (const id of chosen) {
    const versions = sides.flatMap(({ placed }) => placed.get(id) ?? [])
    // An Application that moves, or is handled otherwise, takes all its objects along.
    const handlings = groupBy(versions, ({ target, cluster }) =>
      digest(standingOf(target), handlingOf(target), statusOf(target), isAppliable(target, cluster)),
    )
    if (![...handlings.values()].every((alike) => noteInfluence(alike, interests))) return undefined
  }
  return withThoseOfInterest(chosen, sides, interests)
}

/** Adds the targets whose findings may point into the files of these. */
export function withPointing(chosen: ReadonlySet<string>, side: Side): Set<string> {
  const interests = new Interests()
  for (const [id, placed] of side.placed) if (chosen.has(id)) noteNamespaces(placed, interests)
  return withThoseOfInterest(chosen, [side], interests)
}

function withThoseOfInterest(chosen: ReadonlySet<string>, sides: readonly Side[], interests: Interests): Set<string> {
  const others = sides.flatMap((side) => side.targets.filter((target) => isOfInterest(target, side, interests)))
  return new Set([...chosen, ...others.map(({ id }) => id)])
}

/** An Application's manifest but for its sources, whose effect shows in its objects and in what its project permits. */
function handlingOf({ application }: Target): unknown {
  const { metadata, spec } = application?.manifest.data ?? {}
  const urls = application?.sources.map((source) => stringAt(valueOf(source), 'repoURL'))
  return [metadata, { ...objectAt(spec), source: undefined, sources: undefined }, urls]
}
