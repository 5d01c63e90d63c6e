import { type ApplyMode, type ServedKind, storedPath } from '../live/api-server.js'
import type { Cluster } from '../live/cluster.js'
import { servedKindsOf } from '../live/examine.js'
import { type Simulation, UNKNOWN_MANAGER, desiredState, simulate } from '../live/simulate.js'
import { surveyOf } from '../live/survey.js'
import { type IgnoreRule, STRATEGIES, type Strategy } from '../model/application.js'
import type { Write, WrittenField } from '../model/change.js'
import { type JsonObject, isEqual, valueAt, withoutPaths } from '../model/json.js'
import { nameOf } from '../model/manifest.js'
import { toPointer } from '../model/path.js'
import type { Resource } from '../model/resource.js'
import { groupBy, memoized, unique, uniqueBy } from '../system/collections.js'
import { type Gap, GapError } from '../system/gap.js'
import { argoTypesOf } from './argo-types.js'
import { LAYERS, type Layer, type Shown, attribute, differencesIn, layerOf } from './attribution.js'
import { ignoreRulesFor, trustedManagers } from './ignore-rules.js'
import type { JqRunner } from './jq.js'
import { type Comparer, behaviourOf, diff, normalized } from './strategies.js'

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
  remaining: WrittenField[]
  /** `isReset`: the next sync changes the field all the same, unless it respects ignore rules. */
  ignored: { field: WrittenField; by: IgnoreRule; isReset: boolean }[]
  /** The object as the cluster would hold it. */
  live: JsonObject
  /** What the verdict rests on, beside what the write does. */
  assumptions: string[]
}

/** One way in which the cluster and its Argo CD may be. */
interface World {
  kind: ServedKind
  release: string
  /** The name under which a controller writes if its rule does not know. */
  unnamedManager: string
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
          this,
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

/** One object with all that is written to it. */
class Trial {
  readonly likeliest: World
  readonly writes: readonly Write[]
  readonly #otherKinds: ReturnType<typeof servedKindsOf>
  readonly #simulations = new Map<string, Simulation>()

  constructor(
    readonly resource: Resource,
    writes: readonly Write[],
    readonly rules: readonly IgnoreRule[],
    private readonly judge: Judge,
  ) {
    // The later of two writes to a field stands, and a guess must not hide a fact.
    const isDoubted = (write: Write) => Number(Boolean(write.assumptions?.length))
    this.writes = writes.toSorted((left, right) => isDoubted(right) - isDoubted(left))
    const [first, ...others] = servedKindsOf(judge.cluster, resource, writes)
    const [release] = resource.target.instance.settings.release.allowed
    this.likeliest = { kind: first.kind, release, unnamedManager: UNKNOWN_MANAGER }
    this.#otherKinds = [first, ...others]
  }

  /** Each other world in which Argo CD may give another verdict, with what it takes to rule that world out. */
  otherWorlds(strategy: Strategy): { world: World; assumption: string; concerns: (write: Write) => boolean }[] {
    const { likeliest, resource } = this
    const { allowed, assumption = '' } = resource.target.instance.settings.release
    const goTypes = allowed.map((release) => argoTypesOf(release, resource, likeliest.kind).goType)
    const releases = uniqueBy([...allowed.entries()], ([index, release]) => {
      const { seesForeignMark, ...ofDryRun } = behaviourOf(release)
      return JSON.stringify([
        goTypes.indexOf(goTypes[index]),
        seesForeignMark,
        strategy === 'server-side-diff' && ofDryRun,
      ])
    })
    const trusted = unique(trustedManagers(this.rules))
    const isUnnamed = ({ stage, managers }: Write) => stage === 'controller' && !managers?.length
    const isWritten = (write: Write) => layerOf(write) === 'written'
    return [
      ...releases
        .slice(1)
        .map(([, release]) => ({ world: { ...likeliest, release }, assumption, concerns: () => true })),
      ...this.#otherKinds
        .slice(1)
        .map(({ kind, assumption }) => ({ world: { ...likeliest, kind }, assumption, concerns: isWritten })),
      ...trusted.slice(0, 1).map((unnamedManager) => ({
        world: { ...likeliest, unnamedManager },
        assumption: `the writer is none of the ignored managers (${trusted.join(', ')})`,
        concerns: isUnnamed,
      })),
    ]
  }

  modeUnder(strategy: Strategy): ApplyMode {
    const { applyMode, strategies } = this.resource
    if (applyMode === 'replace' || (applyMode && strategies.includes(strategy))) return applyMode
    return strategy === 'client-side' ? 'client-side' : 'server-side'
  }

  simulation(strategy: Strategy, world = this.likeliest, upTo: Layer = 'written'): Simulation {
    const mode = this.modeUnder(strategy)
    const run = () => {
      const isLater = (write: Write) => LAYERS.indexOf(layerOf(write)) > LAYERS.indexOf(upTo)
      const undeclared = this.writes.filter((write) => isLater(write) && layerOf(write) === 'dropped')
      const data = withoutPaths(
        this.resource.data,
        undeclared.flatMap(({ fields }) => fields.map(({ path }) => path)),
      )
      const trusted = trustedManagers(this.rules)
      // A write that several managers make is hidden only if all of them are trusted.
      const managerOf = ({ managers = [] }: Write) =>
        managers.find((name) => !trusted.includes(name)) ?? managers[0] ?? world.unnamedManager
      const writes = this.writes.filter((write) => !isLater(write))
      return simulate(desiredState(this.resource, data), world.kind, mode, writes, managerOf)
    }
    const isAlike = world.kind === this.likeliest.kind && world.unnamedManager === this.likeliest.unnamedManager
    return isAlike ? memoized(this.#simulations, `${mode} ${upTo}`, run) : run()
  }

  comparer(rules: readonly IgnoreRule[], { release, kind } = this.likeliest): Comparer {
    const { resource, judge } = this
    return { ...argoTypesOf(release, resource, kind), resource, release, rules, jq: judge.jq }
  }

  async shown(strategy: Strategy, rules: readonly IgnoreRule[], world = this.likeliest): Promise<Shown> {
    const differencesUpTo = async (layer: Layer) => {
      const simulation = this.simulation(strategy, world, layer)
      return differencesIn(await diff(strategy, simulation, this.comparer(rules, world)), simulation.live.object)
    }
    const differences = [...(await differencesUpTo('written')), ...this.#refused(strategy, world)]
    const shown = await attribute(differences, this.writes, this.resource.data, differencesUpTo)
    for (const write of this.writes) if (write.fields.length === 0) shown.set(write, [])
    return shown
  }

  /** Server-side apply refuses an unknown field before any ignore rule is consulted. */
  #refused(strategy: Strategy, { kind }: World): WrittenField[] {
    if (this.modeUnder(strategy) !== 'server-side' || !this.writes.some((write) => layerOf(write) === 'dropped'))
      return []
    const { unknown } = surveyOf(this.resource.data, kind.schema)
    return unknown.flatMap(({ path, tolerated }) => (tolerated ? [] : { path, live: undefined }))
  }
}

type ByStrategy = ReadonlyMap<Strategy, Shown>

async function verdictsOn(trial: Trial, predictions: readonly Prediction[]): Promise<Verdict[]> {
  const { rules, resource } = trial
  const under = async (find: (strategy: Strategy) => Promise<Shown>): Promise<ByStrategy> =>
    new Map(await Promise.all(STRATEGIES.map(async (strategy) => [strategy, await find(strategy)] as const)))
  const bare = await under((strategy) => trial.shown(strategy, []))
  const ruled = rules.length === 0 ? bare : await under((strategy) => trial.shown(strategy, rules))
  const doubts = await doubtsAbout(trial, ruled)
  const [own = 'client-side'] = resource.strategies
  const live = trial.simulation(own).live.object

  return Promise.all(
    predictions.map(async (prediction): Promise<Verdict> => {
      const { write } = prediction
      const showing = (shown: ByStrategy) => STRATEGIES.filter((strategy) => shown.get(strategy)?.has(write))
      const [before, after] = [showing(bare), showing(ruled)]
      const isIgnored = after.length === 0 && before.length > 0
      const visibleUnder = write.visibleUnder && !isIgnored ? write.visibleUnder : after
      const fieldsIn = (shown: ByStrategy, strategies: readonly Strategy[]) =>
        uniqueBy(
          strategies.flatMap((strategy) => shown.get(strategy)?.get(write) ?? []),
          ({ path }) => toPointer(path),
        )
      const ownOf = (strategies: readonly Strategy[]) => strategies.filter((one) => resource.strategies.includes(one))
      const preferOwn = (strategies: readonly Strategy[]) =>
        ownOf(strategies).length > 0 ? ownOf(strategies) : strategies

      const left = new Set(fieldsIn(ruled, preferOwn(before)))
      const hidden = fieldsIn(bare, preferOwn(before)).filter(
        (field) => write.fields.includes(field) && !left.has(field),
      )
      const ignored = await ignoredOf(trial, write, hidden, preferOwn(before))
      const remaining =
        before.length + after.length > 0 ? fieldsIn(ruled, preferOwn(after)) : await unnamedFields(trial, write, live)
      const seenBy = ownOf(visibleUnder).length
      const isHiddenByRule =
        isIgnored ||
        (seenBy === 0 && ownOf(before).length > 0 && ownOf(after).length === 0) ||
        (remaining.length === 0 && write.fields.length > 0)
      const outcome = isHiddenByRule
        ? 'ignored'
        : seenBy === 0
          ? 'hidden'
          : seenBy < resource.strategies.length
            ? 'possible'
            : 'drift'
      return { ...prediction, visibleUnder, outcome, remaining, ignored, live, assumptions: doubts.get(write) ?? [] }
    }),
  )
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
      by: trial.rules[alone.findIndex((shown) => !shown.get(write)?.includes(field))] ?? first,
      isReset: !isEqual(valueAt(synced, ...path), valueAt(live.object, ...path)),
    }
  })
}

/** The fields of a write that no strategy shows, less those that an ignore rule would hide if one did. */
async function unnamedFields(trial: Trial, { fields }: Write, live: JsonObject): Promise<WrittenField[]> {
  if (trial.rules.length === 0) return fields
  const kept = await normalized(live, trial.comparer(trial.rules))
  return fields.filter((field) => {
    const path = storedPath(live, field.path)
    return valueAt(live, ...path) === undefined || valueAt(kept, ...path) !== undefined
  })
}
