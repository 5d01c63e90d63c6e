import type { Strategy } from '../model/application.js'
import type { Severity, Write } from '../model/change.js'
import { type JsonObject, type Path, isObject, listAt, valueAt } from '../model/json.js'
import { toPointer } from '../model/path.js'
import type { Resource } from '../model/resource.js'
import { sharesCluster } from '../model/target.js'
import { groupBy, memoized } from '../system/collections.js'
import { ApiServer, type ServedKind } from './api-server.js'
import type { Cluster } from './cluster.js'
import { CRD_GROUP, CRD_KIND } from './schemas/installed.js'
import type { KindFacts } from './schemas/kind-facts.js'
import { type Schema, schemaAt } from './schemas/schema.js'
import { desiredState } from './simulate.js'
import { type Survey, surveyOf, withObjectFields } from './survey.js'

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

const byResource = new WeakMap<Resource, Examined | undefined>()

/** Nothing for an object that is never applied, or whose kind nothing describes. */
export function examined(resource: Resource, cluster: Cluster): Examined | undefined {
  return memoized(byResource, resource, () => (isApplied(resource) ? examineOne(cluster, resource) : undefined))
}

const ATOMIC_LISTS: Schema = {}
Object.assign(ATOMIC_LISTS, { values: ATOMIC_LISTS, items: ATOMIC_LISTS })
const MERGED_LISTS: Schema = { listType: 'keyed', keys: ['name'] }
Object.assign(MERGED_LISTS, { values: MERGED_LISTS, items: MERGED_LISTS })

interface Possibility {
  kind: ServedKind
  /** What it takes to rule this one out. */
  assumption: string
}

/**
 * Each way in which the API server may hold an object's kind. The first is the likeliest of those that have the
 * effects which `writes` put down to storage. Of an unknown CRD, lists may be atomic or merged.
 */
export function servedKindsOf(
  cluster: Cluster,
  resource: Resource,
  writes: readonly Write[],
): [Possibility, ...Possibility[]] {
  const facts = cluster.schemas.factsOf(resource)
  const defaults = writes
    .flatMap(({ stage, fields }) => (stage === 'storage' ? fields : []))
    .filter(({ live }) => live !== undefined)
  const candidates = facts?.candidates ?? []
  const likeliest =
    candidates.find(({ schema }) => defaults.every(({ path }) => schemaAt(schema, path)?.default !== undefined)) ??
    candidates[0]
  const served = (schema: Schema, assumption: string): Possibility => ({
    kind: {
      schema: withObjectFields(schema),
      isBuiltIn: Boolean(likeliest && facts?.builtIn),
      hasStatusEndpoint: hasStatusEndpoint(resource, facts, schema),
    },
    assumption,
  })
  const unmerged = `the installed CRD of ${resource.kind} does not merge its lists item by item; set crds to a copy of it`
  if (!facts || !likeliest) return [served(ATOMIC_LISTS, unmerged), served(MERGED_LISTS, unmerged)]
  const assumption = facts.assumption(likeliest)
  const others = candidates.filter((candidate) => candidate !== likeliest).map(({ schema }) => schema)
  if (facts.isDoubtful && !facts.builtIn) others.push(MERGED_LISTS)
  return [served(likeliest.schema, assumption), ...others.map((schema) => served(schema, assumption))]
}

export function hasStatusEndpoint({ version }: Resource, facts: KindFacts | undefined, schema: Schema): boolean {
  if (!facts?.definition) return schema.fields?.status !== undefined
  const served = listAt(facts.definition.data, 'spec', 'versions').find((one) => valueAt(one, 'name') === version)
  return isObject(valueAt(served, 'subresources', 'status'))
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
  const together = installer && sharesCluster(resource.target, installer, facts.source).assumption
  if (together) assumptions.push(together)
  return {
    resource,
    facts,
    surveys: candidates.map(({ schema }) => surveyOf(resource.data, schema)),
    assumptions,
    evidence: definition ? cluster.named(CRD_GROUP, CRD_KIND, '', definition.name).slice(0, 1) : [],
  }
}

/** What becomes of an object that only server-side apply refuses. */
export interface Consequence {
  severity: Severity
  /** Follows `so` in a message. */
  outcome: string
}

/** `alsoFailing` are the diff strategies that trip over it, even where the object is written client-side. */
export function refusalOf({ applyMode, role, strategies }: Resource, alsoFailing: readonly Strategy[]): Consequence {
  if (applyMode === 'server-side')
    return { severity: 'error', outcome: 'server-side apply rejects it and the sync fails' }
  const failing = role === 'compared' ? strategies.filter((strategy) => alsoFailing.includes(strategy)) : []
  if (failing.length === strategies.length) return { severity: 'error', outcome: 'Argo CD fails to compare it' }
  if (applyMode && failing.length === 0) return { severity: 'note', outcome: 'server-side apply would reject it' }
  return { severity: 'warning', outcome: 'it fails under server-side-apply and server-side-diff' }
}

export const MERGES_BY_SCHEMA: readonly Strategy[] = ['server-side-apply', 'server-side-diff']

/** The object as a webhook meets it: pruned, defaulted and respelt. */
export function storedState(resource: Resource, cluster: Cluster): JsonObject {
  const [{ kind }] = servedKindsOf(cluster, resource, [])
  return new ApiServer(kind).sync(desiredState(resource), 'replace').object
}
