import { type Json, type JsonObject, isEmpty, objectAt, stringAt, stringsAt, valueAt } from '../../model/json.js'
import type { Manifest } from '../../model/manifest.js'
import type { RegisteredCluster } from '../../model/target.js'
import { releaseIn } from '../../model/version.js'
import type { ClusterAssumptions } from '../../repository/config/config.js'
import type { Workspace } from '../../repository/workspace.js'
import { oncePer, unique } from '../../system/collections.js'
import { UsageError } from '../../system/errors.js'
import { decodeText } from '../../system/text.js'
import { parseDocuments } from '../../yaml/parse.js'

export const IN_CLUSTER = { name: 'in-cluster', server: 'https://kubernetes.default.svc' }
export const CLUSTER_LABEL = { 'argocd.argoproj.io/secret-type': 'cluster' }

/** One for each name. A Secret is what the listed cluster is about to become, and the configuration outranks both. */
export function knownClusters(secrets: readonly Manifest[], { config, clusterList }: Workspace): RegisteredCluster[] {
  const listed = clusterList ? listedIn(clusterList).map(({ cluster }) => cluster) : []
  const clusters = new Map([...listed, ...secrets.map(clusterOf)].map((cluster) => [cluster.name, cluster]))
  for (const { name, server, labels, annotations } of config.clusters) {
    const known = clusters.get(name)
    const hasSecret = known?.hasSecret !== false || labels !== undefined || annotations !== undefined
    clusters.set(name, {
      name,
      server: server ?? known?.server ?? (name === IN_CLUSTER.name ? IN_CLUSTER.server : name),
      project: known?.project,
      labels: { ...(hasSecret && CLUSTER_LABEL), ...known?.labels, ...labels },
      annotations: { ...known?.annotations, ...annotations },
      hasSecret,
    })
  }
  return [...clusters.values()]
}

function clusterOf({ data, name }: Manifest): RegisteredCluster {
  const text = (key: string) =>
    stringAt(data, 'stringData', key) ?? Buffer.from(stringAt(data, 'data', key) ?? '', 'base64').toString()
  return {
    name: text('name') || name,
    server: text('server'),
    project: text('project'),
    labels: objectAt(data, 'metadata', 'labels'),
    annotations: objectAt(data, 'metadata', 'annotations'),
    hasSecret: true,
  }
}

/** Makes the release and the APIs of each listed cluster true of it, unless the configuration says otherwise. */
export function withListedClusters(workspace: Workspace): Workspace {
  const { config, clusterList } = workspace
  if (!clusterList) return workspace
  const clusters = new Map(config.clusters.map((cluster) => [cluster.name, cluster]))
  for (const { cluster, serves } of listedIn(clusterList)) {
    const own = clusters.get(cluster.name)
    const stated = { ...config.assume, ...own?.assume }
    const kubernetesVersion = stated.kubernetesVersion ?? serves.kubernetesVersion
    const apiVersions = unique([...(stated.apiVersions ?? []), ...(serves.apiVersions ?? [])])
    const assume = { ...own?.assume, kubernetesVersion, apiVersions }
    clusters.set(cluster.name, { ...own, name: cluster.name, assume })
  }
  return { ...workspace, config: { ...config, clusters: [...clusters.values()] } }
}

interface ListedCluster {
  cluster: RegisteredCluster
  /** Empty until an Application deploys to the cluster. */
  serves: ClusterAssumptions
}

/** Reads the output of `argocd cluster list` or `get`. No message quotes the file, and `config` is never read. */
const listedIn = oncePer(({ name, bytes }: NonNullable<Workspace['clusterList']>): ListedCluster[] => {
  const refuse = (reason: string) => new UsageError(`${name}: ${reason}; write it with argocd cluster list -o json`)
  const documents = parseDocuments(decodeText(bytes))
  const error = documents.find((document) => document.error)?.error
  if (error) throw refuse(error.overLimit ? error.message : `line ${error.line} is not JSON or YAML`)
  const entries = documents.flatMap(({ value }) => value)
  if (entries.length === 0) throw refuse('it lists no cluster')
  return entries.map((entry, index) => {
    const server = stringAt(entry, 'server')
    if (!server) throw refuse(`entry ${index + 1} has no server`)
    return { cluster: registration(entry, server), serves: servedBy(entry) }
  })
})

/** The list leaves out the label that marks a Secret, and shows Argo CD's own cluster though it has none. */
function registration(entry: Json, server: string): RegisteredCluster {
  const name = stringAt(entry, 'name') || server
  const [labels, annotations]: [JsonObject, JsonObject] = [objectAt(entry, 'labels'), objectAt(entry, 'annotations')]
  const hasSecret = name !== IN_CLUSTER.name || !isEmpty(labels) || !isEmpty(annotations)
  const project = stringAt(entry, 'project')
  return { name, server, project, labels: { ...(hasSecret && CLUSTER_LABEL), ...labels }, annotations, hasSecret }
}

function servedBy(entry: Json): ClusterAssumptions {
  const info = valueAt(entry, 'info')
  return {
    kubernetesVersion: releaseIn(stringAt(info, 'serverVersion') ?? stringAt(entry, 'serverVersion')),
    apiVersions: stringsAt(info, 'apiVersions'),
  }
}
