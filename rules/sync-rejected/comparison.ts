// Objects that the API server takes, and on which the structured merge of ServerSideApply=true then fails.
import {
  type Cluster,
  type Path,
  type Problem,
  type Remedy,
  type Resource,
  builtInSchema,
  builtWith,
  dotted,
  examined,
  goTypeOf,
  isAtLeast,
  isIgnoredByName,
  nameOf,
  placeIn,
  separately,
  surveyOf,
} from '../../src/api.js'

const SERVER_SIDE_DIFF: Remedy = {
  kind: 'strategy',
  description: 'annotate the Application with argocd.argoproj.io/compare-options: ServerSideDiff=true',
}

export function failedComparisons(resource: Resource, cluster: Cluster): Problem[] {
  const { role, strategies, target } = resource
  if (role !== 'compared' || !target.application || !strategies.includes('server-side-apply') || !goTypeOf(resource))
    return []
  return [otherVersion, newerFields, newerStatus].flatMap((find) => separately(() => find(resource, cluster)))
}

function failure(resource: Resource, path: Path, fault: string, remedy: Remedy): Problem {
  return {
    target: resource.target,
    resource,
    severity: 'error',
    fields: [path],
    message: `${nameOf(resource)} ${fault}, so Argo CD fails to compare it under ServerSideApply=true`,
    cause: placeIn(resource, ...path),
    remedies: [remedy, SERVER_SIDE_DIFF],
  }
}

/** Argo CD cannot convert between the versions of an object's field managers. */
function otherVersion(resource: Resource): Problem[] {
  if (resource.kind !== 'HorizontalPodAutoscaler' || resource.version !== 'v1') return []
  const remedy: Remedy = { kind: 'source', description: 'rewrite it as autoscaling/v2' }
  return [failure(resource, ['apiVersion'], 'is autoscaling/v1 while its controller writes it as v2', remedy)]
}

function upgrade({ target }: Resource): Remedy {
  return { kind: 'source', description: `upgrade Argo CD from ${target.instance.settings.version}` }
}

/** A release merges built-in kinds by a schema of its own, which may be older than the cluster's. */
function newerFields(resource: Resource, cluster: Cluster): Problem[] {
  const { data, target } = resource
  const [own] = examined(resource, cluster)?.surveys ?? []
  if (!own || own.unknown.length > 0) return []
  const unknownTo = (release: string) => {
    const schema = builtInSchema(resource, builtWith(release).staticSchema)
    const unknown = schema ? surveyOf(data, schema).unknown : []
    return unknown.find(({ path, value }) => value !== null && !isIgnoredByName(resource, path))?.path
  }
  const { release, version } = target.instance.settings
  const path = unknownTo(version)
  if (!path || !release.ask((one) => unknownTo(one) !== undefined)) return []
  return [
    failure(
      resource,
      path,
      `sets ${dotted(path)}, which is newer than the schema in Argo CD ${version}`,
      upgrade(resource),
    ),
  ]
}

/** Kubernetes 1.35 began to report terminatingReplicas, which came with the types of 1.33. */
function newerStatus(resource: Resource): Problem[] {
  const { group, kind, target } = resource
  const { release, ignoredStatus } = target.instance.settings
  const path = ['status', 'terminatingReplicas']
  const fails =
    group === 'apps' &&
    (kind === 'Deployment' || kind === 'ReplicaSet') &&
    release.ask((one) => !isAtLeast(builtWith(one).staticSchema, 1, 33)) &&
    ignoredStatus.ask((ignored) => ignored !== 'all') &&
    target.kubernetes.ask((one) => isAtLeast(one, 1, 35)) &&
    !isIgnoredByName(resource, path)
  if (!fails) return []
  const fault = `gets ${dotted(path)} from Kubernetes, which is newer than the schema in Argo CD`
  const problem = failure(resource, path, fault, upgrade(resource))
  return [{ ...problem, cause: placeIn(resource, 'kind'), commonCause: dotted(path) }]
}
