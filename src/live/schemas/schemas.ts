import type { Place } from '../../model/document.js'
import { type Path, stringAt } from '../../model/json.js'
import type { Target } from '../../model/target.js'
import type { Assumptions } from '../../repository/config/config.js'
import { groupBy, memoized, oncePer } from '../../system/collections.js'
import { type Definition, installedBy } from './installed.js'
import { type KindFacts, type KindVersion, builtInFacts, definedFacts, operatorFacts } from './kind-facts.js'
import { OPERATORS, type Operator, operatorOf } from './operators.js'
import { type Release, installedReleases, mentionedReleases, placeInTable } from './releases.js'
import { schemaAt } from './schema.js'
import { KUBERNETES, tableOf } from './table.js'

interface Evidence {
  targets: readonly Target[]
  /** What the others among them install is only a hint about this cluster. */
  allTargets: readonly Target[]
  assumed: Assumptions
}

const definitionsIn = oncePer((targets: readonly Target[]) => {
  const byKind = groupBy(
    targets.flatMap((target) => [...installedBy(target).definitions]),
    ([key]) => key,
  )
  return new Map([...byKind].map(([key, entries]) => [key, entries.map(([, definition]) => definition)]))
})

const hintsIn = oncePer((targets: readonly Target[]) => {
  const releases = new Map<Operator, Release[]>()
  return (operator: Operator) => memoized(releases, operator, () => mentionedReleases(operator, targets))
})

/** The API of one cluster: built-in kinds, then the CRDs rendered for it, then the tables of its operators. */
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
    const [definition] = this.#defined(group, kind)
    if (tabled && !definition) return tabled.clusterScoped
    const manifest = (definition ?? this.#hinted(group, kind)[0])?.manifest
    return stringAt(manifest?.data, 'spec', 'scope') === 'Cluster'
  }

  /** With an `assumption`, the type is the likeliest of several. */
  listType(wanted: KindVersion, path: Path): { type: 'atomic' | 'keyed' | 'set'; assumption?: string } | undefined {
    const facts = this.factsOf(wanted)
    const types = (facts?.candidates ?? []).flatMap(({ schema }) => {
      const list = schemaAt(schema, path)
      return list?.type === 'array' ? (list.listType ?? 'atomic') : []
    })
    const [type] = types
    if (!facts || !type) return undefined
    return facts.isDoubtful || types.some((other) => other !== type)
      ? { type, assumption: facts.assumption(facts.candidates[0]) }
      : { type }
  }

  /** The release of an operator that this cluster certainly runs. */
  release(operatorId: string): { version: string; place?: Place } | undefined {
    const operator = OPERATORS.find(({ id }) => id === operatorId)
    return operator && this.#installed(operator)[0]
  }

  /** `undefined` where nothing is known of the kind. */
  factsOf(wanted: KindVersion): KindFacts | undefined {
    return memoized(this.#facts, `${wanted.group}/${wanted.version}/${wanted.kind}`, () => this.#findFacts(wanted))
  }

  #findFacts(wanted: KindVersion): KindFacts | undefined {
    const { group, kind } = wanted
    const { allTargets, assumed } = this.#evidence
    const defined = this.#defined(group, kind)
    if (defined.length > 0 && !this.isBuiltIn(group, kind)) return definedFacts(wanted, defined, false)

    const operator = operatorOf(group, kind)
    if (operator && tableOf(operator.id).kind(group, kind)) {
      const installed = this.#installed(operator)
      const hinted = installed.length > 0 ? [] : hintsIn(allTargets)(operator)
      return operatorFacts(operator, wanted, installed, hinted)
    }

    const kubernetes = tableOf(KUBERNETES)
    // Patch releases add no fields.
    const minor = /\d+\.\d+/.exec(assumed.kubernetesVersion ?? '')?.[0] ?? kubernetes.newest
    const release = placeInTable(kubernetes, minor)
    const builtIn = release && builtInFacts(wanted, release)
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

  #hinted(group: string, kind: string): Definition[] {
    return definitionsIn(this.#evidence.allTargets).get(`${group}/${kind}`) ?? []
  }
}
