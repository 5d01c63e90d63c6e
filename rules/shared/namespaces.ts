import type { Cluster } from '../../src/live/cluster.js'
import { type Json, listAt, objectAt, stringAt, valueAt } from '../../src/model/json.js'
import { matchesSelector } from '../../src/model/label-selector.js'
import type { Resource } from '../../src/model/resource.js'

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
