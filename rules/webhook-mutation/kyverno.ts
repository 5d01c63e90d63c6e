import {
  type Cluster,
  type Json,
  type Path,
  type Resource,
  type WrittenField,
  annotationOf,
  groupBy,
  isEmpty,
  listAt,
  once,
  parseDocuments,
  placeIn,
  stringAt,
  stringsAt,
  valueAt,
  withValue,
} from '../../src/api.js'
import { type Subject, filtersOf, matchesBlock, matchesKind } from './kyverno-match.js'
import { jsonPatchWrites, matchesWildcard, strategicWrites } from './kyverno-patch.js'
import { type Match, type Mutation, allOf, anyOf } from './mutation.js'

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

export function kyvernoMutations(cluster: Cluster): Mutation[] {
  const byKind = once(() => [
    ...groupBy(cluster.compared, ({ group, version, kind }) => `${group}/${version}/${kind}`).values(),
  ])
  const policies = ['ClusterPolicy', 'Policy'].flatMap((kind) => cluster.ofKind('kyverno.io', kind))
  return policies
    .filter(({ data }) => valueAt(data, 'spec', 'admission') !== false)
    .flatMap((policy) =>
      listAt(policy.data, 'spec', 'rules').flatMap((rule, index) =>
        // A rule with targets changes other objects later, not this one on admission.
        valueAt(rule, 'mutate') && !valueAt(rule, 'mutate', 'targets')
          ? mutationsBy(cluster, policy, index, byKind())
          : [],
      ),
    )
}

function mutationsBy(
  cluster: Cluster,
  policy: Resource,
  index: number,
  byKind: [Resource, ...Resource[]][],
): Mutation[] {
  const rule = valueAt(policy.data, 'spec', 'rules', index) ?? null
  const kinds = kindsIn(valueAt(rule, 'match'))
  const controllers = generatedFor(policy)
  const writesTo = patchOf(valueAt(rule, 'mutate'))
  const place = placeIn(policy, 'spec', 'rules', index, 'mutate')
  return byKind.flatMap((resources) => {
    const [sample] = resources
    const template = POD_TEMPLATES[`${sample.group}/${sample.kind}`]
    const isGenerated =
      template && controllers(sample.kind) && kinds.some((kind) => kind !== '*' && matchesKind(kind, POD))
    if (UNTOUCHED_KINDS.includes(sample.kind) || !(isGenerated || kinds.some((kind) => matchesKind(kind, sample))))
      return []
    return resources.flatMap((resource) => {
      const assumptions = applies(policy, rule, { cluster, resource, as: isGenerated ? POD : resource })
      if (!assumptions) return []
      return [{ policy, place, resource, assumptions, writes: writesTo(resource, isGenerated ? template : []) }]
    })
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
  const isConditional = ['preconditions', 'celPreconditions'].some((key) => !isEmpty(valueAt(rule, key) ?? null))
  return allOf([
    match,
    excluded ? ["the rule's exclusions do not cover it"] : [],
    isConditional ? ["the rule's preconditions hold, which use variables that are not evaluated here"] : [],
  ])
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

function patchOf(mutate: Json | undefined): (resource: Resource, root: Path) => WrittenField[] {
  const strategic = valueAt(mutate, 'patchStrategicMerge')
  if (strategic) return ({ data }, root) => strategicWrites(withValue({}, root, strategic), data)
  const operations = listAt(parseDocuments(stringAt(mutate, 'patchesJson6902') ?? '')[0]?.value)
  return (resource) => {
    const { writes, additions } = jsonPatchWrites(operations, resource.data)
    const grownLists = additions.map(({ path, live = null }) => {
      const list = path.slice(0, -1)
      return { path: list, live: listAt(resource.data, ...list).toSpliced(Number(path.at(-1)), 0, live) }
    })
    return [...writes, ...grownLists]
  }
}
