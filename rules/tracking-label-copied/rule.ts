import {
  type ArgoSettings,
  type Cluster,
  type ControllerRow,
  type Problem,
  type Remedy,
  type Resource,
  type Rule,
  type Selection,
  below,
  matchesGlob,
  nameOf,
  operatorWithId,
  patternOf,
  placeIn,
  roleOf,
  selector,
  stringAt,
} from '../../src/api.js'

type Children = NonNullable<ControllerRow['children']>

const METHOD_KEY = 'application.resourceTrackingMethod'

const selectionsOf = selector(['copies-labels'])

export const trackingLabelCopied: Rule = {
  id: 'tracking-label-copied',
  summary: "An operator copies Argo CD's tracking label to objects that Argo CD then wants to prune.",
  severity: 'warning',
  check(parent, cluster) {
    if (!cluster.instance.settings.tracking.ask((method) => method === 'label')) return []
    const problems = selectionsOf(parent, cluster).flatMap((selection) => {
      const { children, operator } = selection.row
      const isCopied = children && carriesLabel(parent, cluster, children) && !isLeftOut(cluster, children, operator)
      return isCopied && isSeenAsExtra(parent, cluster, children) ? describe(cluster, parent, selection, children) : []
    })
    return problems.slice(0, 1)
  },
}

/** Argo CD labels only the object itself. Where the source puts the label elsewhere, one object stands for all. */
function carriesLabel(parent: Resource, cluster: Cluster, { labelsAt }: Children): boolean {
  if (!labelsAt) return true
  const path = [...patternOf(labelsAt), cluster.instance.settings.instanceLabelKey]
  const carries = ({ data, role }: Resource) => role === 'compared' && stringAt(data, ...path) === parent.target.name
  const carriers = carries(parent) ? cluster.resourcesOf(parent.target).filter(carries) : []
  return carriers.toSorted((left, right) => rankOf(left) - rankOf(right))[0] === parent
}

const rankOf = ({ kind }: Resource) => ['Deployment', 'StatefulSet', 'DaemonSet'].indexOf(kind)

/** An operator's own list of exclusions, in chart values or a Deployment, is taken to cover the label if it is set. */
function isLeftOut(cluster: Cluster, { exceptLabels = [], unlessSet = [] }: Children, operator = ''): boolean {
  if (exceptLabels.some((glob) => matchesGlob(glob, cluster.instance.settings.instanceLabelKey))) return true
  if (unlessSet.length === 0) return false
  const charts = (operatorWithId(operator)?.charts ?? []).flatMap(({ name }) => cluster.charts(name))
  const deployments = cluster.ofKind('apps', 'Deployment').filter(({ name }) => name.includes(operator))
  return [...charts.flatMap(({ chart }) => chart.values), ...deployments].some(({ data }) => {
    const text = JSON.stringify(data)
    return unlessSet.some((setting) => text.includes(`"${setting}"`) && !text.includes(`"${setting}":""`))
  })
}

function isSeenAsExtra(
  parent: Resource,
  cluster: Cluster,
  { group = '', kind = '', nameFields = [] }: Children,
): boolean {
  const name = nameFields.map((pointer) => stringAt(parent.data, ...patternOf(pointer))).find(Boolean)
  if (name && cluster.named(group, kind, parent.namespace, name).length > 0) return false
  // Somewhere in the object or its templates, the children are annotated so that Argo CD passes over them.
  if (JSON.stringify(parent.data).includes('IgnoreExtraneous')) return false
  return roleOf({ ...parent, group, kind }, parent.target) !== 'excluded'
}

function describe(
  { instance: { settings } }: Cluster,
  parent: Resource,
  selection: Selection,
  { description, loss }: Children,
): Problem {
  const { controller: operator, advice, link } = selection.row
  const method = settings.config.get(METHOD_KEY)?.place
  const prunes = parent.target.application?.automated?.prune
  return {
    target: parent.target,
    resource: parent,
    severity: 'warning',
    message: `${operator} copies the tracking label of ${nameOf(parent)} to ${description}, which Argo CD then takes as left over`,
    details: [
      `the Application stays OutOfSync, and ${prunes ? 'automated pruning' : 'a sync that prunes'} deletes ${loss}`,
      ...(link ? [`see ${link}`] : []),
    ],
    cause: placeIn(parent, 'kind'),
    commonCause: operator,
    related: method ? [{ message: 'Argo CD tracks by label', place: method }] : [],
    assumptions: [
      ...selection.assumptions,
      `nothing outside this repository tells ${operator} to leave ${settings.instanceLabelKey} out`,
    ],
    remedies: [...(advice ? [{ kind: 'source' as const, description: advice }] : []), annotationTracking(settings)],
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
