import { type JsonObject, objectAt, stringAt } from '../../model/json.js'
import type { Manifest } from '../../model/manifest.js'
import type { ConfiguredCluster } from '../../repository/config/config.js'

export const IN_CLUSTER = { name: 'in-cluster', server: 'https://kubernetes.default.svc' }
export const CLUSTER_LABEL = { 'argocd.argoproj.io/secret-type': 'cluster' }

/** A cluster as Argo CD has it registered. */
export interface RegisteredCluster {
  name: string
  server: string
  project?: string
  labels: JsonObject
  annotations: JsonObject
}

/** One for each name. The configuration adds to the Secrets, and outranks them. */
export function knownClusters(secrets: readonly Manifest[], configured: ConfiguredCluster[]): RegisteredCluster[] {
  const clusters = new Map(secrets.map(clusterOf).map((cluster) => [cluster.name, cluster]))
  for (const { name, server, labels, annotations } of configured) {
    const known = clusters.get(name)
    clusters.set(name, {
      name,
      server: server ?? known?.server ?? (name === IN_CLUSTER.name ? IN_CLUSTER.server : name),
      project: known?.project,
      labels: { ...CLUSTER_LABEL, ...known?.labels, ...labels },
      annotations: { ...known?.annotations, ...annotations },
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
  }
}
