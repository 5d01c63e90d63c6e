import { isDeepStrictEqual } from 'node:util'
import {
  type Cluster,
  type Json,
  type Resource,
  type Rule,
  type Write,
  compareText,
  groupBy,
  isInClusterOf,
  isObject,
  listAt,
  matchesSelector,
  nameOf,
  objectAt,
  oncePer,
  placeIn,
  unique,
  uniqueBy,
  unknownValue,
} from '../../src/api.js'

const RBAC = 'rbac.authorization.k8s.io'

// Every cluster has roles with these labels: https://kubernetes.io/docs/reference/access-authn-authz/rbac/#user-facing-roles
const BUILT_IN_MEMBERS = ['admin', 'edit', 'view'].map((role) => ({
  [`rbac.authorization.k8s.io/aggregate-to-${role}`]: 'true',
}))

export const aggregatedRole: Rule = {
  id: 'aggregated-role',
  summary: 'An aggregated ClusterRole declares the rules that Kubernetes fills in.',
  severity: 'error',
  predict: (role, cluster) =>
    role.kind === 'ClusterRole' &&
    role.group === RBAC &&
    isObject(role.data.aggregationRule) &&
    role.data.rules !== undefined
      ? predictFor(role, selectorIn(cluster))
      : [],
}

const selectorIn = oncePer((cluster: Cluster) =>
  selectorOver(
    cluster.ofKind(RBAC, 'ClusterRole').filter(({ data }) => !data.aggregationRule && listAt(data, 'rules').length > 0),
  ),
)

const labelsOf = (role: Resource) => objectAt(role.data, 'metadata', 'labels')

/** Looks roles up by a label that the selector demands, so that not every role is tried against every selector. */
function selectorOver(roles: Resource[]): (selector: Json) => Resource[] {
  const labelled = roles.flatMap((role) => Object.keys(labelsOf(role)).map((key) => ({ key, role })))
  const byLabel = groupBy(labelled, ({ key }) => key)
  return (selector) => {
    const [key] = Object.keys(objectAt(selector, 'matchLabels'))
    const candidates = key === undefined ? roles : (byLabel.get(key) ?? []).map(({ role }) => role)
    return candidates
      .filter((role) => matchesSelector(selector, labelsOf(role)))
      .sort((left, right) => compareText(left.name, right.name))
  }
}

// https://github.com/kubernetes/kubernetes/blob/master/pkg/controller/clusterroleaggregation/clusterroleaggregation_controller.go
function predictFor(role: Resource, select: (selector: Json) => Resource[]): Write[] {
  const selectors = listAt(role.data, 'aggregationRule', 'clusterRoleSelectors')
  const members = unique(selectors.flatMap(select))
  const gathered = uniqueBy(
    members.flatMap(({ data }) => listAt(data, 'rules')),
    (rule) => JSON.stringify(rule),
  )
  const takesBuiltIn = selectors.some((selector) =>
    BUILT_IN_MEMBERS.some((labels) => matchesSelector(selector, labels)),
  )
  const isKnown = gathered.length > 0 && !takesBuiltIn
  if (isKnown && isDeepStrictEqual(gathered, role.data.rules)) return []
  const witness = members.find(({ target }) => isInClusterOf(role.target, target)) ?? members[0]
  const rules = placeIn(role, 'rules')
  return [
    {
      stage: 'controller',
      fields: [{ path: rules.path, live: isKnown ? gathered : [unknownValue('the rules of the selected roles')] }],
      managers: ['clusterrole-aggregation-controller'],
      message: `${nameOf(role)} declares rules, but Kubernetes replaces them with those that its aggregationRule selects`,
      cause: rules,
      evidence: witness && !takesBuiltIn ? [witness] : [],
      assumptions:
        witness || takesBuiltIn ? [] : ['a ClusterRole from outside this repository matches its clusterRoleSelectors'],
      harmOnSync: 'takes the aggregated permissions away for a moment',
      remedies: [
        {
          kind: 'source',
          description: `remove rules from ${nameOf(role)}`,
          steps: [{ action: 'remove', place: rules }],
        },
        {
          kind: 'strategy',
          description: 'have Argo CD skip the rules of all aggregated roles, in argocd-cm',
          snippet: 'resource.compareoptions: |\n  ignoreAggregatedRoles: true\n',
        },
      ],
    },
  ]
}
