import { storedPath } from '../live/api-server.js'
import type { Cluster } from '../live/cluster.js'
import { type IgnoreRule, STRATEGIES, type Strategy } from '../model/application.js'
import type { Write, WrittenField } from '../model/change.js'
import { type JsonObject, isEqual, valueAt } from '../model/json.js'
import { nameOf } from '../model/manifest.js'
import { toPointer } from '../model/path.js'
import type { Resource } from '../model/resource.js'
import { groupBy, unique, uniqueBy } from '../system/collections.js'
import { type Gap, GapError } from '../system/gap.js'
import type { Difference, Shown } from './attribution.js'
import { ignoreRulesFor } from './ignore-rules.js'
import { JqRunner } from './jq.js'
import { normalized } from './strategies.js'
import { Trial } from './trial.js'

export interface Prediction {
  /** Id of the rule that made it. */
  rule: string
  resource: Resource
  write: Write
}

/** Whether Argo CD sees a write. */
export interface Verdict extends Prediction {
  /** The strategies that show it, whichever the object is under. */
  visibleUnder: readonly Strategy[]
  /** `drift` under every strategy that the object may be under, `possible` under some, `hidden` under none. */
  outcome: 'drift' | 'possible' | 'hidden' | 'ignored'
  /** The fields that differ. Where no strategy shows the write, those that no ignore rule names. */
  remaining: Difference[]
  /** `isReset`: the next sync changes the field all the same, unless it respects ignore rules. */
  ignored: { field: WrittenField; by: IgnoreRule; isReset: boolean }[]
  /** The object as the cluster would hold it. */
  live: JsonObject
  /** What the verdict rests on, beside what the write does. */
  assumptions: string[]
}

/** Simulates each object that something writes to, and compares it as Argo CD does under each strategy. */
export class Judge {
  constructor(
    readonly cluster: Cluster,
    readonly jq: JqRunner,
  ) {}

  /** `rulesFor` lets a caller ask what other ignore rules would do. An object that cannot be judged gets a gap. */
  async judge(predictions: readonly Prediction[], rulesFor = ignoreRulesFor): Promise<Verdict[]> {
    const objects = [...groupBy(predictions, ({ resource }) => resource)]
    const verdicts: Verdict[] = []
    // Enough at a time to share calls to jq, and few enough to let each simulation go.
    for (let start = 0; start < objects.length; start += BATCH) {
      const batch = objects
        .slice(start, start + BATCH)
        .map(([resource, own]) => this.#judgeOne(resource, own, rulesFor(resource)))
      verdicts.push(...(await Promise.all(batch)).flat())
    }
    return verdicts
  }

  async #judgeOne(resource: Resource, predictions: Prediction[], rules: IgnoreRule[]): Promise<Verdict[]> {
    try {
      return await verdictsOn(
        new Trial(
          resource,
          predictions.map(({ write }) => write),
          rules,
          this.cluster,
          this.jq,
        ),
        predictions,
      )
    } catch (error) {
      const reason = `${nameOf(resource)} could not be simulated (${error instanceof Error ? error.name : 'error'})`
      const gap: Gap = error instanceof GapError ? error.gap : { code: 'internal', reason }
      if (!resource.target.gaps.some((known) => known.reason === gap.reason)) resource.target.gaps.push(gap)
      const plain = rules.map((rule) => ({ ...rule, jqPathExpressions: [] }))
      if (!(error instanceof GapError) || rules.every((rule) => rule.jqPathExpressions.length === 0)) return []
      return (await this.#judgeOne(resource, predictions, plain)).map((verdict) => ({
        ...verdict,
        assumptions: [...verdict.assumptions, `no ignore rule hides it (${gap.reason})`],
      }))
    }
  }
}

const BATCH = 250

type ByStrategy = ReadonlyMap<Strategy, Shown>

async function verdictsOn(trial: Trial, predictions: readonly Prediction[]): Promise<Verdict[]> {
  const { rules, resource } = trial
  const under = async (find: (strategy: Strategy) => Promise<Shown>): Promise<ByStrategy> =>
    new Map(await Promise.all(STRATEGIES.map(async (strategy) => [strategy, await find(strategy)] as const)))
  const bare = await under((strategy) => trial.shown(strategy, []))
  const ruled = rules.length === 0 ? bare : await under((strategy) => trial.shown(strategy, rules))
  const doubts = await doubtsAbout(trial, ruled)
  const live = trial.simulation(resource.strategies[0] ?? 'client-side').live.object
  const verdictOn = async (prediction: Prediction): Promise<Verdict> => {
    const { write } = prediction
    const [before, after] = [sightOf(write, bare, resource), sightOf(write, ruled, resource)]
    const left = new Set(after.under(before.deciding).map(({ written }) => written))
    const hidden = unique(before.differences.flatMap(({ written }) => (written && !left.has(written) ? written : [])))
    const isNeverShown = before.strategies.length + after.strategies.length === 0
    const remaining = isNeverShown ? await unnamedFields(trial, write, live) : after.differences
    // A rule can also bring a write out, under a strategy that does not show it otherwise.
    const stillShows = [...before.deciding, ...resource.strategies].some((strategy) =>
      after.strategies.includes(strategy),
    )
    const isIgnored = (before.strategies.length > 0 && !stillShows) || (isNeverShown && remaining.length === 0)
    const visibleUnder = (!isIgnored && write.visibleUnder) || after.strategies
    return {
      ...prediction,
      visibleUnder,
      outcome: isIgnored ? 'ignored' : outcomeOf(visibleUnder, resource),
      remaining,
      ignored: await ignoredOf(trial, write, hidden, before.deciding),
      live,
      assumptions: doubts.get(write) ?? [],
    }
  }
  return Promise.all(predictions.map(verdictOn))
}

/** How one write shows. The object's own strategies decide; if none of them shows it, those that would. */
function sightOf(write: Write, shown: ByStrategy, resource: Resource) {
  const strategies = STRATEGIES.filter((strategy) => shown.get(strategy)?.has(write))
  const own = strategies.filter((strategy) => resource.strategies.includes(strategy))
  const deciding = own.length > 0 ? own : strategies
  const under = (some: readonly Strategy[]) => some.flatMap((strategy) => shown.get(strategy)?.get(write) ?? [])
  return { strategies, deciding, under, differences: uniqueBy(under(deciding), ({ path }) => toPointer(path)) }
}

function outcomeOf(visibleUnder: readonly Strategy[], { strategies }: Resource): Verdict['outcome'] {
  const seenBy = strategies.filter((strategy) => visibleUnder.includes(strategy)).length
  return seenBy === 0 ? 'hidden' : seenBy < strategies.length ? 'possible' : 'drift'
}

/** A write that shows in the likeliest world and not in another rests on an assumption. */
async function doubtsAbout(trial: Trial, ruled: ByStrategy): Promise<Map<Write, string[]>> {
  const doubts = new Map<Write, string[]>()
  for (const strategy of trial.resource.strategies) {
    const showing = [...(ruled.get(strategy)?.keys() ?? [])]
    for (const { world, assumption, concerns } of showing.length > 0 ? trial.otherWorlds(strategy) : []) {
      if (!showing.some(concerns)) continue
      const shown = await trial.shown(strategy, trial.rules, world)
      for (const write of showing.filter((one) => concerns(one) && !shown.has(one)))
        doubts.set(write, unique([...(doubts.get(write) ?? []), assumption]))
    }
  }
  return doubts
}

async function ignoredOf(
  trial: Trial,
  write: Write,
  fields: WrittenField[],
  strategies: readonly Strategy[],
): Promise<Verdict['ignored']> {
  const [strategy] = strategies
  const [first, ...others] = trial.rules
  if (!strategy || !first || fields.length === 0) return []
  const alone = await Promise.all((others.length > 0 ? trial.rules : []).map((rule) => trial.shown(strategy, [rule])))
  const { desired, live, server } = trial.simulation(strategy)
  const isOwn = trial.resource.strategies.includes(strategy)
  const synced = isOwn ? server.sync(desired, trial.modeUnder(strategy), live).object : live.object
  return fields.map((field) => {
    const path = storedPath(desired, field.path)
    return {
      field,
      by: trial.rules[alone.findIndex((shown) => !shown.get(write)?.some(({ written }) => written === field))] ?? first,
      isReset: !isEqual(valueAt(synced, ...path), valueAt(live.object, ...path)),
    }
  })
}

/** The fields of a write that no strategy shows, less those that an ignore rule would hide if one did. */
async function unnamedFields(trial: Trial, { fields }: Write, live: JsonObject): Promise<Difference[]> {
  const kept = trial.rules.length > 0 ? await normalized(live, trial.comparer(trial.rules)) : live
  return fields
    .map((field) => ({ ...field, written: field }))
    .filter((field) => {
      const path = storedPath(live, field.path)
      return valueAt(live, ...path) === undefined || valueAt(kept, ...path) !== undefined
    })
}
