import { RULES } from '../../rules/index.js'
import { type Reported, compareFindings, fingerprintOf } from '../findings/finding.js'
import type { Result } from '../findings/result.js'
import { isWorse } from '../findings/severity.js'
import { type Linted, findingsFrom } from '../lint.js'
import { differingPaths } from '../model/json.js'
import { type Target, gapsOf, statusOf } from '../model/target.js'
import type { Revised } from '../rule.js'
import { groupBy, memoized } from '../system/collections.js'
import { digest } from '../system/digest.js'
import { type Change, changeBetween, inputsOf } from './changed-files.js'

export interface Comparison {
  change: Change
  added: Reported[]
  fixed: Reported[]
  /** Ids of the head's targets that the change touches. */
  affected: Set<string>
}

/** The difference between two runs. `judged` are the ids of the targets that both looked at, if not all. */
export async function compare(base: Linted, head: Linted, judged?: ReadonlySet<string>): Promise<Comparison> {
  const formerIds = formerIdsOf(base.targets, head.targets)
  const printAtBase = ({ finding, result }: Reported) => {
    const formerId = formerIds.get(finding.targetId)
    return formerId === undefined ? finding.fingerprint : fingerprintOf(result, formerId)
  }
  const known = new Map(base.reported.map(({ finding }) => [finding.fingerprint, finding.severity]))
  const fresh = head.reported.filter((entry) => {
    const severity = known.get(printAtBase(entry))
    return !severity || isWorse(entry.finding.severity, severity)
  })
  const remaining = new Set([...head.reported, ...head.suppressed].map(printAtBase))
  const wasLookedFor = coverageTest(base, head)
  const fixed = base.reported.filter(
    ({ finding, result }) => !remaining.has(finding.fingerprint) && wasLookedFor(result),
  )

  const change = changeBetween(base.workspace.snapshot, head.workspace.snapshot)
  const revised = head.targets.filter(({ id }) => judged?.has(id) ?? true).filter(revisionTest(base.targets, change))
  const twoSided = await findingsFrom(compareTargets(base, head, revised), head.workspace, head.targets)
  const added = [...fresh, ...twoSided.reported].sort((left, right) => compareFindings(left.finding, right.finding))
  return {
    change,
    added,
    fixed,
    affected: new Set([...revised.map(({ id }) => id), ...[...added, ...fixed].map(({ finding }) => finding.targetId)]),
  }
}

const byId = (targets: readonly Target[]) => new Map(targets.map((target) => [target.id, target]))

/**
 * An id starts with the environment that the Application's path suggests, so it changes when the file moves, or when a
 * namesake appears. By the head's id, the base's id of each such Application.
 */
function formerIdsOf(base: readonly Target[], head: readonly Target[]): Map<string, string> {
  const onlyIn = (side: readonly Target[], other: ReadonlyMap<string, Target>) =>
    groupBy(
      side.filter(({ id, application }) => application && !other.has(id)),
      ({ application, name }) => `${application?.namespace ?? ''}/${name}`,
    )
  const arrived = onlyIn(head, byId(base))
  const pairs = [...onlyIn(base, byId(head))].flatMap(([name, olds]) => {
    const news = arrived.get(name) ?? []
    const isOneMove = olds.length === 1 && news.length === 1
    return olds.flatMap((old) => {
      const now = news.find(({ origin }) => isOneMove || origin.from === old.origin.from)
      return now ? [[now.id, old.id] as const] : []
    })
  })
  return new Map(pairs)
}

/** A finding is fixed only if the head was checked at least as far as the base, for its target and for its evidence. */
function coverageTest(base: Linted, head: Linted): (result: Result) => boolean {
  const [before, after] = [byId(base.targets), byId(head.targets)]
  const isCovered = (old: Target | undefined, depth = 0): boolean => {
    if (!old || depth > before.size) return true
    const now = after.get(old.id)
    // A target may vanish only because the parent that emits it no longer renders.
    if (!now) return isCovered(before.get(old.origin.parent ?? ''), depth + 1)
    const oldGaps = gapsOf(old).map(({ reason }) => reason)
    return gapsOf(now).every(({ reason }) => oldGaps.includes(reason))
  }
  return ({ rule, target, evidence = [] }) =>
    head.workspace.config.rules[rule] !== 'off' &&
    isCovered(target) &&
    evidence.every((other) => isCovered(other.target))
}

/** Whether a target of the head differs from the base's in what it is made from. */
export function revisionTest(base: readonly Target[], change: Change): (target: Target) => boolean {
  const before = byId(base)
  const digests = new Map<object, string>()
  const settingsOf = ({ instance: { settings } }: Target) =>
    memoized(digests, settings, () =>
      digest(
        settings.version,
        settings.serverSideDiff,
        [...settings.config].map(([key, { value }]) => [key, value]),
      ),
    )
  return (target) => {
    const old = before.get(target.id)
    if (old === target) return false
    return (
      !old ||
      old.sources.some((source) => change.reaches(source, change.before)) ||
      target.sources.some((source) => change.reaches(source, change.after)) ||
      statusOf(old) !== statusOf(target) ||
      old.kubernetes.allowed[0] !== target.kubernetes.allowed[0] ||
      settingsOf(old) !== settingsOf(target) ||
      differingPaths(old.application?.manifest.data, target.application?.manifest.data).length > 0 ||
      (!target.application && inputsOf(target).some(change.touches))
    )
  }
}

export function resourcesByTarget(
  { clusters }: Linted,
  isWanted: (id: string) => boolean = () => true,
): Map<string, Revised['after']> {
  return new Map(
    clusters.flatMap((cluster) =>
      cluster.targets
        .filter(({ id }) => isWanted(id))
        .map((target) => [target.id, { target, cluster, resources: cluster.resourcesOf(target) }]),
    ),
  )
}

function compareTargets(base: Linted, head: Linted, revised: readonly Target[]): Result[] {
  const ids = new Set(revised.map(({ id }) => id))
  const isRevised = (id: string) => ids.has(id)
  const [olds, news] = [resourcesByTarget(base, isRevised), resourcesByTarget(head, isRevised)]
  return revised.flatMap(({ id }) => {
    const [before, after] = [olds.get(id), news.get(id)]
    if (!before || !after) return []
    return RULES.flatMap((rule) =>
      (rule.compare?.({ before, after }) ?? []).map((problem) => ({ ...problem, rule: rule.id })),
    )
  })
}
