import type { Cluster } from '../../src/live/cluster.js'
import { CRD_GROUP, CRD_KIND } from '../../src/live/schemas/installed.js'
import type { KindFacts } from '../../src/live/schemas/kind-facts.js'
import type { Path } from '../../src/model/json.js'
import { toPointer } from '../../src/model/path.js'
import type { Resource } from '../../src/model/resource.js'
import { groupBy, memoized } from '../../src/system/collections.js'
import { type Survey, surveyOf } from './survey.js'

/** An object that reaches the API server, held against each schema that the server may have for it. */
export interface Examined {
  resource: Resource
  facts: KindFacts
  /** One for each of the candidates in `facts`. */
  surveys: Survey[]
  /** What every finding about it rests on. */
  assumptions: string[]
  evidence: Resource[]
}

const byCluster = new WeakMap<Cluster, Examined[]>()

export function examine(cluster: Cluster): Examined[] {
  return memoized(byCluster, cluster, () =>
    cluster.targets
      .flatMap((target) => cluster.resourcesOf(target))
      .filter(isApplied)
      .flatMap((resource) => examineOne(cluster, resource) ?? []),
  )
}

/** Whether Argo CD has a Go type for the kind, through which it evens out zero values and quantities. */
export function hasGoType({ resource, facts }: Examined): boolean {
  return facts.builtIn && resource.group !== CRD_GROUP && resource.group !== 'apiregistration.k8s.io'
}

/**
 * What holds for the likeliest schema. Each carries an assumption unless it holds for all the others too. With
 * `orUsual`, and nothing in the repository to go by, it is enough that it holds for half of the releases.
 */
export function observed<Item extends { path: Path }>(
  { facts, surveys, assumptions }: Examined,
  pick: (survey: Survey) => Item[],
  orUsual = false,
): (Item & { assumptions: string[] })[] {
  const sightings = surveys.flatMap((survey, index) => pick(survey).map((item) => ({ item, index })))
  if (sightings.length === 0) return []
  const releasesIn = (indexes: number[]) => indexes.flatMap((index) => facts.candidates[index]?.releases ?? []).length
  return [...groupBy(sightings, ({ item }) => toPointer(item.path)).values()].flatMap((group) => {
    const [{ item, index: first }] = group
    if (group.length === surveys.length) return { ...item, assumptions }
    const isUsual = 2 * releasesIn(group.map(({ index }) => index)) >= releasesIn([...surveys.keys()])
    if (first > 0 && !(orUsual && isUsual && !facts.isEvidenced)) return []
    return { ...item, assumptions: [...assumptions, facts.assumption(facts.candidates[first])] }
  })
}

function isApplied({ role, data, target }: Resource): boolean {
  // A loose file that SOPS encrypted is decrypted on its way to the cluster.
  return role !== 'excluded' && (target.application !== undefined || !('sops' in data))
}

function examineOne(cluster: Cluster, resource: Resource): Examined | undefined {
  const facts = cluster.schemas.factsOf(resource)
  if (!facts) return undefined
  const { definition, installer, isDoubtful, candidates } = facts
  const assumptions = isDoubtful ? [facts.assumption(candidates[0])] : []
  if (installer && installer.family !== resource.target.family)
    assumptions.push(`${resource.target.name} shares a cluster with ${installer.name}, which installs ${facts.source}`)
  return {
    resource,
    facts,
    surveys: candidates.map(({ schema }) => surveyOf(resource.data, schema)),
    assumptions,
    evidence: definition ? cluster.named(CRD_GROUP, CRD_KIND, '', definition.name).slice(0, 1) : [],
  }
}
