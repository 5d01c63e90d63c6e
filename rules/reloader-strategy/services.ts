import { type Cluster, type Resource, type Target, annotationOf, compareText, memoized, roleOf } from '../../src/api.js'
import { type Installation, installationsIn, presumedInstallation } from './installations.js'
import { listOfFlag, valueOfFlag } from './options.js'
import { type Subscription, subscriptionOf } from './subscriptions.js'

/** One Reloader with the workloads that it serves. */
export interface Service {
  installation: Installation
  /** The workloads whose pod template it changes. */
  subscriptions: Subscription[]
  /** No workload in sight is opted in, not even one that it leaves alone. */
  isIdle: boolean
}

// A CronJob is left out: Reloader starts a Job from it and does not change it.
const WORKLOAD_KINDS = [
  ['apps', 'Deployment'],
  ['apps', 'StatefulSet'],
  ['apps', 'DaemonSet'],
  ['batch', 'Job'],
  ['argoproj.io', 'Rollout'],
] as const

const byCluster = new WeakMap<Cluster, Service[]>()
const looseByRun = new WeakMap<readonly Target[], Map<Target | undefined, Service>>()

export function servicesIn(cluster: Cluster): Service[] {
  return memoized(byCluster, cluster, () => {
    const workloads = WORKLOAD_KINDS.flatMap(([group, kind]) => cluster.ofKind(group, kind))
    const installations = installationsIn(cluster)
    if (installations.length === 0 && workloads.length > 0) installations.push(presumedInstallation(cluster))
    return installations
      .filter(({ flags }) => !flags.has('webhook-url'))
      .map((installation) => serviceOf(cluster, installation, workloads))
  })
}

/** Files that no Application deploys each have a cluster to themselves, yet one warning is to list them all. */
export function withLooseWorkloads(cluster: Cluster, service: Service): Service {
  const { targets, allTargets } = cluster
  const { installation, subscriptions } = service
  const isSilent = subscriptions.length === 0 && (!installation.target || installation.assumption)
  if (allTargets.length === targets.length || isSilent || targets.some(({ application }) => application)) return service
  const known = memoized(looseByRun, allTargets, () => new Map<Target | undefined, Service>())
  const all = memoized(known, installation.target, () => {
    const loose = allTargets.filter(({ application }) => !application)
    return serviceOf(
      cluster,
      installation,
      loose.sort((left, right) => compareText(left.id, right.id)).flatMap(workloadsIn),
    )
  })
  return { ...all, installation }
}

function workloadsIn(target: Target): Resource[] {
  return target.sources.flatMap((source) =>
    source.manifests
      .filter((manifest) => WORKLOAD_KINDS.some(([group, kind]) => manifest.group === group && manifest.kind === kind))
      .map((manifest) => ({ ...manifest, manifest, target, source, role: roleOf(manifest, target), strategies: [] })),
  )
}

function serviceOf(cluster: Cluster, installation: Installation, workloads: readonly Resource[]): Service {
  const optedIn = workloads
    .filter(({ role }) => role === 'compared')
    .flatMap((workload) => subscriptionOf(cluster, workload, installation.flags) ?? [])
  const subscriptions = optedIn.filter(({ workload }) => changesTemplate(installation, workload))
  const isOwn = installation.target !== undefined && !installation.assumption
  return { installation, subscriptions, isIdle: isOwn && optedIn.length === 0 }
}

function changesTemplate({ flags, target }: Installation, workload: Resource): boolean {
  if (workload.kind === 'Job') return !listOfFlag(flags, 'ignored-workload-types').includes('jobs')
  if (workload.kind !== 'Rollout') return true
  const handlesRollouts = !target || valueOfFlag(flags, 'is-Argo-Rollouts') === 'true'
  return handlesRollouts && annotationOf(workload, 'reloader.stakater.com/rollout-strategy') !== 'restart'
}
