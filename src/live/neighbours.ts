import { type Json, listAt, objectAt, stringAt, valueAt } from '../model/json.js'
import { matchesSelector } from '../model/label-selector.js'
import type { Resource } from '../model/resource.js'
import { type Target, sharesCluster } from '../model/target.js'
import type { Cluster } from './cluster.js'

const NAME_LABEL = 'kubernetes.io/metadata.name'

/** Whether a label selector takes the object's namespace; `undefined` where the repository does not show its labels. */
export function selectsNamespace(
  cluster: Cluster,
  resource: Resource,
  selector: Json | undefined,
): boolean | undefined {
  const name = resource.kind === 'Namespace' ? resource.name : resource.namespace
  if (!name && cluster.schemas.isClusterScoped(resource.group, resource.kind)) return true
  const { application } = resource.target
  const managed =
    application?.destination.namespace === name
      ? valueAt(application.manifest.data, 'spec', 'syncPolicy', 'managedNamespaceMetadata')
      : undefined
  const metadata = cluster.named('', 'Namespace', '', name)[0]?.data.metadata ?? managed
  const keys = [
    ...Object.keys(objectAt(selector, 'matchLabels')),
    ...listAt(selector, 'matchExpressions').map((expression) => stringAt(expression, 'key')),
  ]
  if (!metadata && keys.some((key) => key !== NAME_LABEL || !name)) return undefined
  return matchesSelector(selector, { ...objectAt(metadata, 'labels'), [NAME_LABEL]: name })
}

export function namespaceAssumption({ namespace }: Resource, selectorOwner: string): string {
  return `${namespace ? `namespace ${namespace}` : 'its namespace'} has the labels that ${selectorOwner} selects; declare the Namespace in this repository`
}

/** Of several causes, the one most certain to share a cluster with the object, so that a guess never hides a fact. */
export function nearestTo<Item>(
  resource: Resource,
  items: readonly [Item, ...Item[]],
  holderOf: (item: Item) => { target: Target },
): Item {
  return (
    items.find((item) => holderOf(item).target === resource.target) ??
    items.find((item) => isInClusterOf(resource.target, holderOf(item).target)) ??
    items[0]
  )
}

/** Whether it is a fact, and no guess, that two targets share their cluster. */
export function isInClusterOf(target: Target, other: Target): boolean {
  return sharesCluster(target, other).allowed.length === 1
}
