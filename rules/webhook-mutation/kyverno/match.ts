import {
  type Cluster,
  type Json,
  type JsonObject,
  type Resource,
  isEmpty,
  listAt,
  matchesSelector,
  namespaceAssumption,
  objectAt,
  selectsNamespace,
  stringAt,
  stringsAt,
  valueAt,
} from '../../../src/api.js'
import { type Match, allOf, anyOf, matchOf } from '../mutation.js'
import { matchesWildcard } from './variables.js'

// https://kyverno.io/docs/policy-types/cluster-policy/match-exclude/

/** The object under test, with the kind that it stands for: a rule for Pods is also applied to their controllers. */
export interface Subject {
  cluster: Cluster
  resource: Resource
  as: Pick<Resource, 'group' | 'version' | 'kind'>
  operation: 'CREATE' | 'UPDATE'
}

const USER_FILTERS = ['subjects', 'roles', 'clusterRoles']

/** The filters of a `match` or `exclude` block, in whichever of its three forms. */
export function filtersOf(block: Json | undefined): Json[] {
  const listed = [...listAt(block, 'any'), ...listAt(block, 'all')]
  return listed.length > 0 ? listed : block && !isEmpty(block) ? [block] : []
}

export function matchesBlock(block: Json | undefined, subject: Subject): Match {
  const matches = filtersOf(block).map((filter) => matchesFilter(filter, subject))
  return listAt(block, 'all').length > 0 ? allOf(matches) : anyOf(matches)
}

/** Reads `Kind`, `version/Kind` and `group/version/Kind`. */
export function matchesKind(pattern: string, { group, version, kind }: Subject['as']): boolean {
  const parts = pattern.split('/').reverse()
  return parts.length <= 3 && parts.every((part, index) => matchesWildcard(part, [kind, version, group][index] ?? ''))
}

function matchesFilter(filter: Json, { cluster, resource, as, operation }: Subject): Match {
  const wanted = objectAt(filter, 'resources')
  const usesUser = USER_FILTERS.some((key) => listAt(filter, key).length > 0)
  if (!usesUser && Object.values(wanted).every(isEmpty)) return false
  const metadata = objectAt(resource.data, 'metadata')
  const anyFits = (patterns: string[], fits: (pattern: string) => boolean) =>
    patterns.length === 0 || patterns.some(fits)
  const names = [...stringsAt(wanted, 'names'), stringAt(wanted, 'name') ?? []].flat()
  const namespace = resource.kind === 'Namespace' ? resource.name : resource.namespace
  const isMet =
    anyFits(stringsAt(wanted, 'kinds'), (pattern) => matchesKind(pattern, as)) &&
    anyFits(names, (pattern) => matchesWildcard(pattern, resource.name)) &&
    anyFits(stringsAt(wanted, 'namespaces'), (pattern) => matchesWildcard(pattern, namespace)) &&
    anyFits(stringsAt(wanted, 'operations'), (one) => one === operation) &&
    hasEntries(objectAt(wanted, 'annotations'), objectAt(metadata, 'annotations')) &&
    hasEntries(objectAt(wanted, 'selector', 'matchLabels'), objectAt(metadata, 'labels')) &&
    matchesSelector({ matchExpressions: listAt(wanted, 'selector', 'matchExpressions') }, objectAt(metadata, 'labels'))
  if (!isMet) return false
  return allOf([
    matchOf(
      selectsNamespace(cluster, resource, valueAt(wanted, 'namespaceSelector')),
      namespaceAssumption(resource, 'the policy'),
    ),
    usesUser ? ["the policy's subjects and roles apply to Argo CD"] : [],
  ])
}

function hasEntries(wanted: JsonObject, actual: JsonObject): boolean {
  return Object.keys(wanted).every((pattern) =>
    Object.keys(actual).some(
      (key) =>
        matchesWildcard(pattern, key) && matchesWildcard(stringAt(wanted, pattern) ?? '', stringAt(actual, key) ?? ''),
    ),
  )
}
