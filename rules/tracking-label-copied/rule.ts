import {
  type ArgoSettings,
  type Cluster,
  type Json,
  type Problem,
  type Remedy,
  type Resource,
  type Rule,
  annotationOf,
  below,
  expandPattern,
  listAt,
  nameOf,
  objectAt,
  placeIn,
  roleOf,
  stringAt,
  uniqueBy,
  valueAt,
} from '../../src/api.js'

/** An operator that copies an object's labels to children that have no owner reference. */
interface Copier {
  operator: string
  child: { group: string; kind: string }
  /** The children in words, and what pruning them costs. */
  children: string
  loss: string
  /** The objects whose label it copies as they are set up. */
  parents(cluster: Cluster, label: string): readonly Resource[]
  /** How to stop it in the operator's own terms. */
  advice: string
}

const CLAIM = { group: '', kind: 'PersistentVolumeClaim' }

/** Somewhere in the template, the children are annotated so that Argo CD passes over them. */
const isPassedOver = (template: Json | undefined) => JSON.stringify(template ?? '').includes('IgnoreExtraneous')

/** An operator's exclusion list, in chart values or a Deployment, is taken to cover the label if it is set at all. */
function isConfigured(cluster: Cluster, chart: string, setting: RegExp): boolean {
  const values = cluster.charts(chart).flatMap((use) => use.chart.values)
  const operators = cluster.ofKind('apps', 'Deployment').filter(({ name }) => name.includes(chart.split('-')[0] ?? ''))
  return [...values, ...operators].some(({ data }) => setting.test(JSON.stringify(data)))
}

function strimziParents(cluster: Cluster, label: string): Resource[] {
  // Its default exclusion pattern covers these labels.
  if (label.startsWith('app.kubernetes.io/')) return []
  const holders = ['Kafka', 'KafkaNodePool'].flatMap((kind) => cluster.ofKind('kafka.strimzi.io', kind))
  const keepsClaims = (part: Json | undefined) =>
    [valueAt(part, 'storage'), ...listAt(part, 'storage', 'volumes')].some(
      (volume) => stringAt(volume, 'type') === 'persistent-claim' && valueAt(volume, 'deleteClaim') !== true,
    ) && !isPassedOver(valueAt(part, 'template', 'persistentVolumeClaim'))
  const parents = holders.filter(({ data }) => [data.spec, ...Object.values(objectAt(data, 'spec'))].some(keepsClaims))
  const setting = /"labelsExclusionPattern":"[^"]|STRIMZI_LABELS_EXCLUSION_PATTERN/
  return parents.length > 0 && isConfigured(cluster, 'strimzi-kafka-operator', setting) ? [] : parents
}

function crossplaneClaims(cluster: Cluster): Resource[] {
  return cluster
    .ofKind('apiextensions.crossplane.io', 'CompositeResourceDefinition')
    .flatMap(({ data }) =>
      cluster.ofKind(stringAt(data, 'spec', 'group') ?? '', stringAt(data, 'spec', 'claimNames', 'kind') ?? '-'),
    )
}

function labelledWorkloads(cluster: Cluster, label: string): Resource[] {
  if (cluster.charts('cilium').length === 0) return []
  const workloads = ['Deployment', 'StatefulSet', 'DaemonSet']
    .flatMap((kind) => cluster.ofKind('apps', kind))
    .filter(({ data, target }) => stringAt(data, 'spec', 'template', 'metadata', 'labels', label) === target.name)
  return uniqueBy(workloads, ({ target }) => target)
}

const COPIERS: Copier[] = [
  {
    // https://github.com/velero-io/velero/issues/2975
    operator: 'Velero',
    child: { group: 'velero.io', kind: 'Backup' },
    children: 'its Backups',
    loss: 'the record of each backup',
    parents: (cluster) =>
      cluster
        .ofKind('velero.io', 'Schedule')
        .filter(({ data }) => expandPattern(data, ['spec', 'template', 'metadata', 'labels', '*']).length === 0)
        .filter(({ data }) => valueAt(data, 'spec', 'useOwnerReferencesInBackup') !== true)
        .filter(({ data }) => !isPassedOver(valueAt(data, 'metadata', 'annotations'))),
    advice: 'give the Schedule spec.template.metadata.labels, which Backups then get in place of its own',
  },
  {
    // https://github.com/strimzi/strimzi-kafka-operator/issues/4394
    operator: 'Strimzi',
    child: CLAIM,
    children: 'its volume claims',
    loss: "the brokers' data",
    parents: strimziParents,
    advice: "add the label to the operator's labelsExclusionPattern",
  },
  {
    // https://github.com/Altinity/clickhouse-operator/issues/487
    operator: 'the ClickHouse operator',
    child: CLAIM,
    children: 'its volume claims',
    loss: "the database's data",
    parents: (cluster) =>
      cluster
        .ofKind('clickhouse.altinity.com', 'ClickHouseInstallation')
        .filter(({ data }) => listAt(data, 'spec', 'templates', 'volumeClaimTemplates').length > 0)
        .filter(({ data }) => !isPassedOver(data)),
    advice: "add the label to label.exclude in the operator's configuration",
  },
  {
    // https://docs.crossplane.io/latest/guides/crossplane-with-argo-cd/
    operator: 'Crossplane',
    child: { group: '', kind: '' },
    children: 'its composite resource',
    loss: 'the infrastructure behind it',
    parents: (cluster, label) => (/(?:kubernetes|k8s)\.io\//.test(label) ? [] : crossplaneClaims(cluster)),
    advice: 'use a tracking label under kubernetes.io, which Crossplane does not pass on',
  },
  {
    // https://github.com/external-secrets/external-secrets/blob/main/pkg/controllers/externalsecret/externalsecret_controller_template.go
    operator: 'External Secrets',
    child: { group: '', kind: 'Secret' },
    children: 'its Secret',
    loss: 'the Secret until the next refresh',
    parents: (cluster) =>
      cluster.ofKind('external-secrets.io', 'ExternalSecret').filter(({ data, name, namespace }) => {
        const { creationPolicy, template } = objectAt(data, 'spec', 'target')
        const inGit = cluster.named('', 'Secret', namespace, stringAt(data, 'spec', 'target', 'name') ?? name)
        const isUnowned =
          creationPolicy === 'Orphan' || creationPolicy === 'Merge' || creationPolicy === 'CreateOrMerge'
        return isUnowned && !template && inGit.length === 0 && !isPassedOver(valueAt(data, 'metadata', 'annotations'))
      }),
    advice: 'give it a target.template, so that its own labels are not copied',
  },
  {
    // https://github.com/mittwald/kubernetes-replicator
    operator: 'kubernetes-replicator',
    child: { group: '', kind: 'Secret' },
    children: 'its copies in other namespaces',
    loss: 'the copies',
    parents: (cluster) =>
      [...cluster.ofKind('', 'Secret'), ...cluster.ofKind('', 'ConfigMap')].filter((source) => {
        const option = (key: string) => annotationOf(source, `replicator.v1.mittwald.de/${key}`)
        return (option('replicate-to') ?? option('replicate-to-matching')) && option('strip-labels') !== 'true'
      }),
    advice: 'annotate it with replicator.v1.mittwald.de/strip-labels: "true"',
  },
  {
    // https://github.com/argoproj/argo-cd/issues/10456
    operator: 'Cilium',
    child: { group: 'cilium.io', kind: 'CiliumIdentity' },
    children: 'the CiliumIdentity of its pods',
    loss: "the pods' network identity",
    parents: labelledWorkloads,
    advice: 'add CiliumIdentity to resource.exclusions in argocd-cm',
  },
]

const METHOD_KEY = 'application.resourceTrackingMethod'

export const trackingLabelCopied: Rule = {
  id: 'tracking-label-copied',
  summary: "An operator copies Argo CD's tracking label to objects that Argo CD then wants to prune.",
  severity: 'warning',
  inspect(cluster) {
    const { trackingMethod, instanceLabelKey } = cluster.instance.settings
    if (trackingMethod !== 'label') return []
    return COPIERS.flatMap((copier) =>
      copier
        .parents(cluster, instanceLabelKey)
        .filter((parent) => parent.role === 'compared' && isWatched(copier.child, parent))
        .map((parent) => describe(cluster, copier, parent)),
    )
  },
}

function isWatched(child: Copier['child'], parent: Resource): boolean {
  return roleOf({ ...parent, ...child }, parent.target) !== 'excluded'
}

function describe({ instance: { settings } }: Cluster, copier: Copier, parent: Resource): Problem {
  const { operator, children, loss, advice } = copier
  const method = settings.config.get(METHOD_KEY)?.place
  const prunes = parent.target.application?.automated?.prune
  return {
    target: parent.target,
    resource: parent,
    severity: 'warning',
    message: `${operator} copies the tracking label of ${nameOf(parent)} to ${children}, which Argo CD then takes as left over`,
    details: [
      `the Application stays OutOfSync, and ${prunes ? 'automated pruning' : 'a sync that prunes'} deletes ${loss}`,
    ],
    cause: placeIn(parent, 'kind'),
    commonCause: operator,
    related: method ? [{ message: 'Argo CD tracks by label', place: method }] : [],
    assumptions: [`nothing outside this repository tells ${operator} to leave ${settings.instanceLabelKey} out`],
    remedies: [{ kind: 'source', description: advice }, annotationTracking(settings)],
  }
}

function annotationTracking({ config, configHome }: ArgoSettings): Remedy {
  const place = config.get(METHOD_KEY)?.place ?? (configHome && below(configHome, METHOD_KEY))
  return {
    kind: 'strategy',
    description: 'have Argo CD track objects by annotation',
    consequence: 'every Application has to sync once before its objects carry the annotation and can be pruned again',
    snippet: `${METHOD_KEY}: annotation\n`,
    steps: place && [{ action: 'set', place, value: 'annotation' }],
  }
}
