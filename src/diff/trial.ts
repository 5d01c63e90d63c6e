import type { ApplyMode, ServedKind } from '../live/api-server.js'
import { withoutNulls } from '../live/client-side-apply.js'
import type { Cluster } from '../live/cluster.js'
import { servedKindsOf } from '../live/examine.js'
import { UNKNOWN_MANAGER, desiredState, simulate, withMaskedValues } from '../live/simulate.js'
import { surveyOf } from '../live/survey.js'
import { type IgnoreRule, type Strategy, respectsIgnoreRules } from '../model/application.js'
import type { Write, WrittenField } from '../model/change.js'
import { withoutPaths } from '../model/json.js'
import { toPointer } from '../model/path.js'
import type { Resource } from '../model/resource.js'
import { memoized, unique, uniqueBy } from '../system/collections.js'
import { argoTypesOf } from './argo-types.js'
import { LAYERS, type Layer, type Shown, attribute, differencesIn, layerOf } from './attribution.js'
import { trustedManagers } from './ignore-rules.js'
import { JqRunner } from './jq.js'
import { respectedState, strayDirectives } from './respect.js'
import { type Comparer, behaviourOf, diff } from './strategies.js'

/** One way in which the cluster and its Argo CD may be. */
interface World {
  kind: ServedKind
  release: string
  /** The name under which a controller writes if its rule does not know. */
  unnamedManager: string
  writes: readonly Write[]
}

const isDoubted = (write: Write) => Boolean(write.assumptions?.length)
const isWritten = (write: Write) => layerOf(write) === 'written'

/** The later of two writes to a field stands, and a guess must not hide a fact, even one of an earlier stage. */
function factsLast(writes: readonly Write[]): Write[] {
  const pointersOf = ({ fields }: Write) => fields.map(({ path }) => toPointer(path))
  const facts = writes.filter((write) => !isDoubted(write))
  const admitted = new Set(facts.filter(({ stage }) => stage === 'admission').flatMap(pointersOf))
  const isOverruled = (write: Write) =>
    write.stage === 'controller' && write.fields.length > 0 && pointersOf(write).every((one) => admitted.has(one))
  return [...writes.filter((write) => isDoubted(write) && !isOverruled(write)), ...facts]
}

/** One object with all that is written to it. */
export class Trial {
  readonly likeliest: World
  readonly #kinds: ReturnType<typeof servedKindsOf>
  readonly #simulations = new Map<string, ReturnType<typeof simulate>>()

  constructor(
    readonly resource: Resource,
    writes: readonly Write[],
    readonly rules: readonly IgnoreRule[],
    cluster: Cluster,
    private readonly jq: JqRunner,
  ) {
    this.#kinds = servedKindsOf(cluster, resource, writes)
    const [release] = resource.target.instance.settings.release.allowed
    this.likeliest = {
      kind: this.#kinds[0].kind,
      release,
      unnamedManager: UNKNOWN_MANAGER,
      writes: factsLast(writes),
    }
  }

  /** Each other world in which Argo CD may give another verdict, with what it takes to rule that world out. */
  otherWorlds(strategy: Strategy): { world: World; assumption: string; concerns: (write: Write) => boolean }[] {
    const { likeliest, resource } = this
    const { allowed, assumption = '' } = resource.target.instance.settings.release
    const goTypes = allowed.map((release) => argoTypesOf(release, resource, likeliest.kind).goType)
    const touchesMetadata = likeliest.writes.some(({ fields }) => fields.some(({ path }) => path[0] === 'metadata'))
    const releases = uniqueBy([...allowed.entries()], ([index, release]) => {
      const { seesForeignMark, keepsUnignoredLists, dropsEmptiedLists, ...ofDryRun } = behaviourOf(release)
      return JSON.stringify([
        goTypes.indexOf(goTypes[index]),
        seesForeignMark && touchesMetadata,
        dropsEmptiedLists,
        keepsUnignoredLists && respectsIgnoreRules(this.resource.target.application),
        strategy === 'server-side-diff' && ofDryRun,
      ])
    })
    const trusted = unique(trustedManagers(this.rules))
    const isUnnamed = ({ stage, managers }: Write) => stage === 'controller' && !managers?.length
    // What storage does is derived, whether or not a write explains it.
    const guesses = likeliest.writes.filter((write) => isDoubted(write) && isWritten(write))
    return [
      ...releases
        .slice(1)
        .map(([, release]) => ({ world: { ...likeliest, release }, assumption, concerns: () => true })),
      ...this.#kinds
        .slice(1)
        .map(({ kind, assumption }) => ({ world: { ...likeliest, kind }, assumption, concerns: isWritten })),
      ...trusted.slice(0, 1).map((unnamedManager) => ({
        world: { ...likeliest, unnamedManager },
        assumption: `the writer is none of the ignored managers (${trusted.join(', ')})`,
        concerns: isUnnamed,
      })),
      ...guesses.slice(0, 1).map(({ assumptions: [assumption = ''] = [] }) => ({
        world: { ...likeliest, writes: likeliest.writes.filter((write) => !guesses.includes(write)) },
        assumption,
        concerns: (write: Write) => !isDoubted(write),
      })),
    ]
  }

  modeUnder(strategy: Strategy): ApplyMode {
    const { applyMode, strategies } = this.resource
    if (applyMode === 'replace' || (applyMode && strategies.includes(strategy))) return applyMode
    return strategy === 'client-side' ? 'client-side' : 'server-side'
  }

  simulation(strategy: Strategy, world = this.likeliest, upTo: Layer = 'written'): ReturnType<typeof simulate> {
    const mode = this.modeUnder(strategy)
    const run = () => {
      const isLater = (write: Write) => LAYERS.indexOf(layerOf(write)) > LAYERS.indexOf(upTo)
      const undeclared = world.writes.filter((write) => isLater(write) && layerOf(write) === 'dropped')
      const data = withoutPaths(
        this.resource.data,
        undeclared.flatMap(({ fields }) => fields.map(({ path }) => path)),
      )
      const trusted = trustedManagers(this.rules)
      // A write that several managers make is hidden only if all of them are trusted.
      const managerOf = ({ managers = [] }: Write) =>
        managers.find((name) => !trusted.includes(name)) ?? managers[0] ?? world.unnamedManager
      const writes = world.writes
        .filter((write) => !isLater(write))
        .map((write) => withMaskedValues(write, this.resource))
      return simulate(desiredState(this.resource, data), world.kind, mode, writes, managerOf)
    }
    const isAlike = (['kind', 'unnamedManager', 'writes'] as const).every((key) => world[key] === this.likeliest[key])
    return isAlike ? memoized(this.#simulations, `${mode} ${upTo}`, run) : run()
  }

  comparer(rules: readonly IgnoreRule[], { release, kind } = this.likeliest): Comparer {
    const { resource, jq } = this
    return { ...argoTypesOf(release, resource, kind), resource, release, rules, jq }
  }

  async shown(strategy: Strategy, rules: readonly IgnoreRule[], world = this.likeliest): Promise<Shown> {
    const differencesUpTo = async (layer: Layer) => {
      const simulation = this.simulation(strategy, world, layer)
      const comparer = this.comparer(rules, world)
      const isRespected = respectsIgnoreRules(this.resource.target.application)
      const { desired } = simulation
      // A null that is applied again owns what others have put there, and an ignore rule may hide who else does.
      const retakesNulls =
        rules.length > 0 && this.modeUnder(strategy) === 'server-side' && withoutNulls(desired) !== desired
      // Otherwise a second sync leaves what the first did.
      const sent = isRespected ? await respectedState(simulation, comparer) : retakesNulls && desired
      const later = sent ? [simulation.afterNextSync(sent)] : []
      const differences = [simulation.live, ...later].map(async (live) =>
        differencesIn(await diff(strategy, { ...simulation, live }, comparer), live.object),
      )
      const strays = sent ? strayDirectives(sent, this.modeUnder(strategy), strategy) : []
      return [...(await Promise.all(differences)).flat(), ...strays]
    }
    const differences = [...(await differencesUpTo('written')), ...this.#refused(strategy, world)]
    const shown = await attribute(differences, world.writes, this.resource.data, differencesUpTo)
    for (const write of world.writes) if (write.fields.length === 0) shown.set(write, [])
    return shown
  }

  /** Server-side apply refuses an unknown field before any ignore rule is consulted. */
  #refused(strategy: Strategy, { kind, writes }: World): WrittenField[] {
    if (this.modeUnder(strategy) !== 'server-side' || !writes.some((write) => layerOf(write) === 'dropped')) return []
    const { unknown } = surveyOf(this.resource.data, kind.schema)
    return unknown.flatMap(({ path, tolerated }) => (tolerated ? [] : { path, live: undefined }))
  }
}
