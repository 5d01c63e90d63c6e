import type { Place } from '../../model/document.js'
import { Fact, type FactSource } from '../../model/fact.js'
import { type JsonObject, stringAt } from '../../model/json.js'
import type { Resource } from '../../model/resource.js'
import type { Target } from '../../model/target.js'
import { ASSUMED_KUBERNETES } from '../../model/version.js'
import type { Assumptions } from '../../repository/config/config.js'
import { compareText, groupBy, memoized, oncePer, unique } from '../../system/collections.js'
import { type Definition, definedKey, installedBy } from './installed.js'
import {
  type KindFacts,
  type KindVersion,
  builtInFacts,
  configuredFacts,
  definedFacts,
  operatorFacts,
  releaseAssumption,
} from './kind-facts.js'
import { type Operator, operatorOf, operatorWithId } from './operators.js'
import { type Release, installedReleases, mentionedReleases, placeInTable } from './releases.js'
import { KUBERNETES, tableOf } from './table.js'

interface Evidence {
  targets: readonly Target[]
  /** What the others among them install is only a hint about this cluster. */
  allTargets: readonly Target[]
  assumed: Assumptions
}

const UNKNOWN_KUBERNETES = new Fact([ASSUMED_KUBERNETES], { kind: 'guess' })

const definitionsIn = oncePer((targets: readonly Target[]) => {
  const byKind = groupBy(
    targets.flatMap((target) => [...installedBy(target).definitions]),
    ([key]) => key,
  )
  return new Map([...byKind].map(([key, entries]) => [key, entries.map(([, definition]) => definition)]))
})

const configuredIn = oncePer((definitions: JsonObject[]) => groupBy(definitions, definedKey))

const operatorsIn = oncePer(
  (targets: readonly Target[]) => new Set(targets.flatMap((target) => [...installedBy(target).operators()])),
)

const hintsIn = oncePer((targets: readonly Target[]) => {
  const releases = new Map<Operator, Release[]>()
  return (operator: Operator) => memoized(releases, operator, () => mentionedReleases(operator, targets))
})

/** The API of one cluster: built-in kinds, then the CRDs rendered for it, those of the `crds` key, and the tables of its operators. */
export class Schemas {
  readonly #evidence: Evidence
  readonly #facts = new Map<string, KindFacts | undefined>()
  readonly #releases = new Map<Operator, Release[]>()

  constructor(evidence: Evidence) {
    this.#evidence = evidence
  }

  isBuiltIn(group: string, kind: string): boolean {
    return tableOf(KUBERNETES).kind(group, kind) !== undefined
  }

  /** Like Argo CD, it takes a kind that nothing describes as namespaced. */
  isClusterScoped(group: string, kind: string): boolean {
    const builtIn = tableOf(KUBERNETES).kind(group, kind)
    if (builtIn) return builtIn.clusterScoped
    const operator = operatorOf(group, kind)
    const tabled = operator && tableOf(operator.id).kind(group, kind)
    const definition = this.#defined(group, kind)[0]?.manifest.data ?? this.#configured(group, kind)[0]
    if (tabled && !definition) return tabled.clusterScoped
    return stringAt(definition ?? this.#hinted(group, kind)[0]?.manifest.data, 'spec', 'scope') === 'Cluster'
  }

  /** The release of an operator that this cluster certainly runs. */
  release(operatorId: string): { version: string; place?: Place } | undefined {
    const operator = operatorWithId(operatorId)
    return operator?.groups.length ? this.#installed(operator)[0] : undefined
  }

  /** Whether the cluster is known to run an operator: something installs it, defines its kinds or uses one. */
  runs(operatorId: string): boolean {
    const { targets, assumed } = this.#evidence
    const operator = operatorWithId(operatorId)
    return operator !== undefined && (!!assumed.operators?.[operatorId] || operatorsIn(targets).has(operator))
  }

  /** The releases of an operator that the evidence allows. With none, these are the last two years of its table. */
  releases(operatorId: string): Fact<string> | undefined {
    const { targets, allTargets, assumed } = this.#evidence
    const operator = operatorWithId(operatorId)
    if (operatorId === 'argo-cd' && !assumed.operators?.[operatorId]) return targets[0]?.instance.settings.release
    if (!operator?.groups.length) return undefined
    const installed = this.#installed(operator)
    const named = (installed.length > 0 ? installed : hintsIn(allTargets)(operator)).map(({ version }) => version)
    const recent = installed.length > 0 ? [] : tableOf(operatorId).catalogue.recent.toReversed()
    const [likeliest = '', ...others] = unique([...named, ...recent])
    const place = installed[0]?.place
    const source: FactSource =
      installed.length === 0 ? { kind: 'guess' } : place ? { kind: 'repository', place } : { kind: 'configuration' }
    return new Fact([likeliest, ...others], source, releaseAssumption(operator, likeliest))
  }

  /** As `Kind.group`, sorted. */
  kindsWithoutSchema(resources: readonly Resource[]): string[] {
    const unknown = resources.filter(
      (one) => one.role !== 'excluded' && !this.isBuiltIn(one.group, one.kind) && !this.factsOf(one),
    )
    return unique(unknown.map(({ group, kind }) => (group ? `${kind}.${group}` : kind))).sort(compareText)
  }

  /** `undefined` where nothing is known of the kind. */
  factsOf(wanted: KindVersion): KindFacts | undefined {
    return memoized(this.#facts, `${wanted.group}/${wanted.version}/${wanted.kind}`, () => this.#findFacts(wanted))
  }

  #findFacts(wanted: KindVersion): KindFacts | undefined {
    const { group, kind } = wanted
    const { targets, allTargets } = this.#evidence
    const kubernetes = targets[0]?.kubernetes ?? UNKNOWN_KUBERNETES
    const defined = this.#defined(group, kind)
    if (defined.length > 0 && !this.isBuiltIn(group, kind)) return definedFacts(wanted, defined, false)
    const configured = this.#configured(group, kind)
    if (configured.length > 0 && !this.isBuiltIn(group, kind)) return configuredFacts(wanted, configured)

    const operator = operatorOf(group, kind)
    if (operator && tableOf(operator.id).kind(group, kind)) {
      const installed = this.#installed(operator)
      const hinted = installed.length > 0 ? [] : hintsIn(allTargets)(operator)
      const facts = operatorFacts(operator, wanted, installed, hinted)
      // A cluster that is older than the table of built-in kinds has operators of its own time.
      const isDated =
        installed.length === 0 && placeInTable(tableOf(KUBERNETES), kubernetes.allowed[0])?.beyond === 'older'
      return facts && isDated ? { ...facts, isDoubtful: true } : facts
    }

    const builtIn = builtInFacts(wanted, kubernetes)
    if (builtIn ?? this.isBuiltIn(group, kind)) return builtIn
    const hinted = this.#hinted(group, kind)
    return hinted.length > 0 ? definedFacts(wanted, hinted, true) : undefined
  }

  #installed(operator: Operator): Release[] {
    const { targets, assumed } = this.#evidence
    return memoized(this.#releases, operator, () => installedReleases(operator, targets, assumed))
  }

  #defined(group: string, kind: string): Definition[] {
    return definitionsIn(this.#evidence.targets).get(`${group}/${kind}`) ?? []
  }

  #configured(group: string, kind: string): JsonObject[] {
    const { definitions } = this.#evidence.assumed
    return (definitions && configuredIn(definitions).get(`${group}/${kind}`)) ?? []
  }

  #hinted(group: string, kind: string): Definition[] {
    return definitionsIn(this.#evidence.allTargets).get(`${group}/${kind}`) ?? []
  }
}
