import type { Application } from '../../model/application.js'
import type { Manifest } from '../../model/manifest.js'
import type { Config } from '../../repository/config/config.js'
import { memoized } from '../../system/collections.js'
import { IN_CLUSTER, knownClusters } from '../sets/known-clusters.js'

/** The name or server that an Application deploys to; `undefined` for the cluster of the instance itself. */
export function addressOf(
  { destination: { name, server } }: Application,
  host: string | undefined,
): string | undefined {
  const address = name ?? (server === undefined ? IN_CLUSTER.name : plainServer(server))
  return address === IN_CLUSTER.name || address === IN_CLUSTER.server ? host : address
}

/** Gives each name and server of one cluster the same answer: its name where that is known. */
export function destinationNames(config: Config, clusterSecrets: readonly Manifest[]): (address?: string) => string {
  const clusters = [...knownClusters(clusterSecrets, config.clusters), IN_CLUSTER]
  const servers = new Map<string, string>()
  for (const { name, server } of clusters) memoized(servers, name, () => plainServer(server || name))
  // The configured name goes first, since the assumptions about a cluster are looked up by it.
  const names = new Map<string, string>()
  for (const { name } of [...config.clusters, ...clusters]) memoized(names, servers.get(name) ?? name, () => name)
  return (address = IN_CLUSTER.server) => names.get(servers.get(address) ?? address) ?? address
}

function plainServer(server: string): string {
  return server.replace(/\/$/, '').replace(/^(https:\/\/kubernetes\.default\.svc)(?:\.cluster\.local)?(?::443)?$/, '$1')
}
