import {
  type Cluster,
  type Json,
  type Problem,
  type Resource,
  listAt,
  listOf,
  matchesSelector,
  nameOf,
  objectAt,
  placeIn,
  selectsNamespace,
  stringsAt,
  unique,
  valueAt,
} from '../../src/api.js'

const WORKLOADS = [
  { group: 'apps', kind: 'Deployment' },
  { group: 'apps', kind: 'StatefulSet' },
  { group: 'apps', kind: 'DaemonSet' },
  { group: 'batch', kind: 'Job' },
  { group: 'batch', kind: 'CronJob' },
  { group: 'argoproj.io', kind: 'Rollout' },
]

/** One note for each webhook configuration whose code could change a workload. */
export function opaqueWebhooks(cluster: Cluster): Problem[] {
  return cluster
    .ofKind('admissionregistration.k8s.io', 'MutatingWebhookConfiguration')
    .filter(({ name }) => !/^(?:gatekeeper|kyverno)-/.test(name))
    .flatMap((configuration): Problem[] => {
      const reached = listAt(configuration.data, 'webhooks').map((webhook) => workloadsOf(cluster, webhook))
      const index = reached.findIndex((workloads) => workloads.length > 0)
      if (index < 0) return []
      return [
        {
          target: configuration.target,
          resource: configuration,
          severity: 'note',
          message: `${nameOf(configuration)} may change ${listOf(unique(reached.flat().map(nameOf)), 4)} in ways that Git does not show`,
          details: ['a value that it overwrites is drift, and one that it only adds is not'],
          cause: placeIn(configuration, 'webhooks', index, 'rules'),
          key: 'opaque',
          remedies: [
            { kind: 'strategy', description: 'set ServerSideDiff=true, or list what it overwrites under controllers' },
          ],
        },
      ]
    })
}

function workloadsOf(cluster: Cluster, webhook: Json): Resource[] {
  const covers = (rule: Json, key: string, ...wanted: string[]) =>
    stringsAt(rule, key).some((value) => value === '*' || wanted.includes(value))
  return WORKLOADS.filter(({ group, kind }) =>
    listAt(webhook, 'rules').some(
      (rule) =>
        covers(rule, 'apiGroups', group) &&
        covers(rule, 'resources', `${kind.toLowerCase()}s`, '*/*') &&
        covers(rule, 'operations', 'CREATE', 'UPDATE'),
    ),
  )
    .flatMap(({ group, kind }) => cluster.ofKind(group, kind))
    .filter(
      (workload) =>
        workload.role === 'compared' &&
        workload.strategies.some((strategy) => strategy !== 'server-side-diff') &&
        matchesSelector(valueAt(webhook, 'objectSelector'), objectAt(workload.data, 'metadata', 'labels')) &&
        selectsNamespace(cluster, workload, valueAt(webhook, 'namespaceSelector')) !== false,
    )
}
