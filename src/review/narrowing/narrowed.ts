import { type Examined, type Linted, examine, withFindings } from '../../lint.js'
import type { Strategy } from '../../model/application.js'
import { matchesGlob } from '../../model/glob.js'
import { identityOf } from '../../model/resource.js'
import type { Discovery, Target } from '../../model/target.js'
import { isWithin } from '../../repository/snapshot.js'
import type { Workspace } from '../../repository/workspace.js'
import { unique } from '../../system/collections.js'
import type { Change } from '../changed-files.js'
import { targetsNamed } from '../narrow.js'
import type { Sides } from '../review.js'
import type { Graph } from './graph.js'
import { neededToDiscover, neededToTellPeers, shapesApi, withOtherWorkloads } from './needed.js'
import { Interests, watched } from './neighbours.js'
import { Renders, type Wish } from './renders.js'
import type { Start } from './resumed.js'
import {
  type Side,
  changesConfiguration,
  changesSuppression,
  readsAnyNeighbour,
  revisedIds,
  selectedIds,
  withInfluenced,
  withPointing,
} from './scope.js'
import { Survey } from './survey.js'

export interface Request {
  head: Workspace
  base?: { workspace: Workspace; change: Change }
  /** Names or ids. The paths that narrow a run are in the workspace. */
  applications: readonly string[]
  assumeDiff?: Strategy
  graph: Graph
  /** In place of discovering the head. */
  start?: Start
}

/** With the renders of the head. */
export type Surveyed = Sides & { renders: Renders }

/** Up to so many folders of plain manifests are judged as quickly as they are ruled out. */
const FEW = 20

export function isWorthNarrowing(targets: readonly Target[]): boolean {
  return targets.length > FEW || targets.some(({ sources }) => sources.some(({ type }) => type !== 'directory'))
}

/**
 * Judges only the targets that are asked for or that the change can reach, and renders only those and the neighbours
 * that their findings may rest on. `undefined` if nothing short of the whole repository will do.
 */
export async function lintNarrowed(request: Request): Promise<Surveyed | undefined> {
  const { head, base } = request
  if (head.config.controllers.some(readsAnyNeighbour)) return undefined
  if (base && (changesConfiguration(base.workspace, head, base.change) || changesSuppression(base.change, head.config)))
    return undefined
  const survey = surveyFor(request)
  const judged = await judgedIn(survey, request)
  if (!judged) return undefined

  const isJudged = ({ id }: Target) => judged.has(id)
  const interests = new Interests()
  const examined = await examineAmongNeighbours(survey, isJudged, interests)
  const shared = [...examined.values()].flatMap(({ results }) =>
    results.filter(({ sharedBy }) => sharedBy !== undefined),
  )
  const restsOnAll = base
    ? await differsBeyond(isJudged, examined, interests)
    : shared.some(({ target }) => isJudged(target)) || (selectsByLine(request) && interests.hasJudgedPolicy)
  if (restsOnAll) return undefined
  const [now, old] = await findingsIn(examined)
  if (!now) return undefined
  const relint: Sides['relint'] = async (snapshot) => {
    const trial = survey.trying(snapshot)
    do await trial.discover()
    while (trial.want(neededToDiscover(judged, trial.sides)))
    const [linted = now] = await findingsIn(await examineAmongNeighbours(trial, isJudged, new Interests()))
    return linted
  }
  return { head: now, base: old, judged, relint, renders: survey.head }
}

async function examineAmongNeighbours(survey: Survey, isJudged: (target: Target) => boolean, interests: Interests) {
  const examined = new Map<Side, Examined>()
  await survey.renderNeighbours(isJudged, interests)
  // The rules' questions show which other neighbours count, and those may raise further questions.
  for (;;) {
    // The sides ask much the same, so the base waits until the head has no more to ask.
    const side = survey.sides.find((each) => !examined.has(each))
    if (!side) return examined
    const clusters = side.clusters.map((cluster) => watched(cluster, interests, isJudged))
    examined.set(side, await examine(clusters, side.workspace, isJudged))
    if (await survey.renderNeighbours(isJudged, interests)) examined.clear()
  }
}

function findingsIn(examined: ReadonlyMap<Side, Examined>): Promise<Linted[]> {
  return Promise.all([...examined].map(([side, found]) => withFindings(side, found)))
}

/** A path alone also selects each finding that points into it, whichever target it is of. */
const selectsByLine = ({ applications }: Request) => applications.length === 0

async function judgedIn(survey: Survey, request: Request): Promise<Set<string> | undefined> {
  const { base, applications } = request
  for (;;) {
    const [now, old] = await survey.discover()
    if (!now || !isWorthNarrowing(now.targets)) return undefined
    const chosen = old && base ? revisedIds(old, now, base.change) : await selectedIds(now, applications)
    if (!chosen) return undefined
    if (survey.want(neededToDiscover(chosen, survey.sides))) continue
    if (old && survey.want(neededToTellPeers(withOtherWorkloads(chosen, survey.sides)))) continue
    let judged: Set<string> | undefined = chosen
    if (old) judged = withInfluenced(chosen, survey.sides)
    else if (selectsByLine(request)) judged = withPointing(chosen, now)
    if (!judged || !survey.want(neededToDiscover(judged, survey.sides))) return judged
  }
}

/** Renders the named Applications, what defines them, and of their neighbours only those that shape their cluster's API. */
export async function discoverNamed(request: Request): Promise<Discovery> {
  const survey = surveyFor(request)
  let named: Set<string>
  do {
    const targets = (await survey.discover()).flatMap((side) => side.targets)
    named = new Set(targetsNamed(targets, request.applications).map(({ id }) => id))
  } while (survey.want(({ id }) => named.has(id)))
  await survey.renderNeighbours(({ id }) => named.has(id), new Interests(), shapesApi)
  return survey.sides[0] ?? { targets: [], notices: [] }
}

function surveyFor(request: Request): Survey {
  const { head, base, graph, start, assumeDiff } = request
  const [wanted, wish] = [new Set<string>(), wishFor(request)]
  const renders = start?.(wanted, wish) ?? new Renders(head, graph, wanted, wish)
  return new Survey(renders, base && renders.for(base.workspace, base.change), wanted, assumeDiff)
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
          sharedBy,
          target.id,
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
