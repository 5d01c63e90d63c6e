import {
  type Cluster,
  type Json,
  type JsonObject,
  type Path,
  type Place,
  type Resource,
  annotationOf,
  compareText,
  goTypeOf,
  listAt,
  once,
  oncePer,
  placeIn,
  storedState,
  stringAt,
  stringsAt,
  valueAt,
} from '../../../src/api.js'
import { type Match, type Mutation, allOf, anyOf, writesBetween } from '../mutation.js'
import { type Subject, filtersOf, matchesBlock, matchesKind } from './match.js'
import { forController, mutated } from './mutate.js'
import { Unevaluated, matchesWildcard } from './variables.js'

// What the chart's default resourceFilters keep from every policy.
const UNTOUCHED_NAMESPACES = ['kube-system', 'kube-public', 'kube-node-lease', 'kyverno']
const UNTOUCHED_KINDS = ['Event', 'Node', 'APIService', 'Binding', 'ReplicaSet']

const POD = { group: '', version: 'v1', kind: 'Pod' }
const TEMPLATE = ['spec', 'template']
const POD_TEMPLATES: Record<string, Path> = {
  'apps/Deployment': TEMPLATE,
  'apps/StatefulSet': TEMPLATE,
  'apps/DaemonSet': TEMPLATE,
  'batch/Job': TEMPLATE,
  'batch/CronJob': ['spec', 'jobTemplate', ...TEMPLATE],
  '/ReplicationController': TEMPLATE,
}

/** One rule that mutates on admission, as written. */
interface MutatingRule {
  policy: Resource
  rule: Json
  place: Place
  kinds: string[]
  isCopiedTo: (kind: string) => boolean
}

const mutatingRulesIn = oncePer((cluster: Cluster): MutatingRule[] =>
  ['ClusterPolicy', 'Policy']
    .flatMap((kind) => cluster.ofKind('kyverno.io', kind).toSorted((left, right) => compareText(left.name, right.name)))
    .filter(({ data }) => valueAt(data, 'spec', 'admission') !== false)
    .flatMap((policy) =>
      listAt(policy.data, 'spec', 'rules').flatMap((rule, index) => {
        // A rule with targets changes other objects later, not this one on admission.
        if (!valueAt(rule, 'mutate') || valueAt(rule, 'mutate', 'targets')) return []
        const place = placeIn(policy, 'spec', 'rules', index, 'mutate')
        return { policy, rule, place, kinds: kindsIn(valueAt(rule, 'match')), isCopiedTo: generatedFor(policy) }
      }),
    ),
)

/** What each rule does to an object, each to the result of the one before. The first meets it with its defaults. */
export function kyvernoMutations(resource: Resource, cluster: Cluster): Mutation[] {
  const rules = UNTOUCHED_KINDS.includes(resource.kind) ? [] : mutatingRulesIn(cluster)
  if (rules.length === 0) return []
  const incoming = once(() => storedState(resource, cluster))
  const onCreation = mutationsOn(rules, { cluster, resource, operation: 'CREATE' }, incoming)
  const onUpdate = mutationsOn(rules, { cluster, resource, operation: 'UPDATE' }, incoming)
  const isLasting = ({ place }: Mutation) => onUpdate.some((other) => other.place === place)
  const untilUpdated = (mutation: Mutation) => ({
    ...mutation,
    assumptions: [...mutation.assumptions, 'no sync has updated the object since it was created'],
  })
  return [...onCreation.filter((mutation) => !isLasting(mutation)).map(untilUpdated), ...onUpdate]
}

function mutationsOn(
  rules: readonly MutatingRule[],
  subject: Omit<Subject, 'as'>,
  incoming: () => JsonObject,
): Mutation[] {
  const { resource, operation } = subject
  const template = POD_TEMPLATES[`${resource.group}/${resource.kind}`]
  let object: JsonObject | undefined
  return rules.flatMap(({ policy, rule, place, kinds, isCopiedTo }): Mutation[] => {
    const isCopy = template && isCopiedTo(resource.kind) && kinds.some((kind) => kind !== '*' && matchesKind(kind, POD))
    const isOfKind = isCopy || kinds.some((kind) => matchesKind(kind, resource))
    const assumptions = isOfKind && applies(policy, rule, { ...subject, as: isCopy ? POD : resource })
    if (!assumptions) return []
    const before = object ?? incoming()
    try {
      object = mutated(
        isCopy ? forController(rule, template) : rule,
        { object: before, operation, schema: goTypeOf(resource) },
        assumptions,
      )
      const writes = writesBetween(before, object)
      return writes.length > 0 ? [{ policy, place, resource, assumptions, writes }] : []
    } catch (error) {
      if (!(error instanceof Unevaluated)) throw error
      return [{ policy, place, resource, assumptions, writes: [], unevaluated: error.message }]
    }
  })
}

function kindsIn(block: Json | undefined): string[] {
  return filtersOf(block).flatMap((filter) => stringsAt(filter, 'resources', 'kinds'))
}

/** Which controllers a policy's rules for Pods are copied to: https://kyverno.io/docs/policy-types/cluster-policy/autogen/ */
function generatedFor(policy: Resource): (kind: string) => boolean {
  const rules = listAt(policy.data, 'spec', 'rules')
  const filters = rules.flatMap((rule) => [
    ...filtersOf(valueAt(rule, 'match')),
    ...filtersOf(valueAt(rule, 'exclude')),
  ])
  const isParticular = (filter: Json) => {
    const kinds = stringsAt(filter, 'resources', 'kinds')
    const picksPods = ['name', 'names', 'selector', 'annotations'].some((key) => valueAt(filter, 'resources', key))
    return picksPods || (kinds.length > 1 && kinds.some((kind) => matchesKind(kind, POD)))
  }
  const cannotMove = (rule: Json) =>
    Boolean(valueAt(rule, 'generate')) || JSON.stringify(valueAt(rule, 'mutate') ?? '').includes('"patchesJson6902"')
  if (filters.some(isParticular) || rules.some(cannotMove)) return () => false
  const chosen = annotationOf(policy, 'pod-policies.kyverno.io/autogen-controllers') ?? 'all'
  return (kind) => chosen === 'all' || chosen.split(',').includes(kind)
}

function applies(policy: Resource, rule: Json, subject: Subject): Match {
  const { cluster, resource } = subject
  if (UNTOUCHED_NAMESPACES.includes(resource.namespace)) return false
  if (policy.kind === 'Policy' && policy.namespace !== resource.namespace) return false
  const match = matchesBlock(valueAt(rule, 'match'), subject)
  if (!match) return false
  const exceptions = cluster
    .ofKind('kyverno.io', 'PolicyException')
    .filter((exception) => excepts(exception, policy, stringAt(rule, 'name') ?? ''))
    .map(({ data }) => matchesBlock(valueAt(data, 'spec', 'match'), { ...subject, as: resource }))
  const excluded = anyOf([matchesBlock(valueAt(rule, 'exclude'), subject), ...exceptions])
  if (excluded && excluded.length === 0) return false
  return allOf([match, excluded ? ["the rule's exclusions do not cover it"] : []])
}

function excepts({ data }: Resource, policy: Resource, ruleName: string): boolean {
  const name = policy.kind === 'Policy' ? `${policy.namespace}/${policy.name}` : policy.name
  return listAt(data, 'spec', 'exceptions').some(
    (entry) =>
      stringAt(entry, 'policyName') === name &&
      stringsAt(entry, 'ruleNames').some((pattern) =>
        matchesWildcard(pattern.replace(/^autogen-(cronjob-)?/, ''), ruleName),
      ),
  )
}
