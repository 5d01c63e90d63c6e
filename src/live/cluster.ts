import type { Strategy } from '../model/application.js'
import { type Resource, identityOf } from '../model/resource.js'
import type { ChartUse } from '../model/source.js'
import { type Instance, type Target, isSetAside } from '../model/target.js'
import { type Assumptions, type Config, assumptionsFor } from '../repository/config/config.js'
import { groupBy, once, oncePer, unique } from '../system/collections.js'
import { type StrategyChoice, handlingOf, roleOf } from './handling.js'
import { Schemas } from './schemas/schemas.js'

/** What one destination holds. A target that no Application deploys shares one only with its companions. */
export interface Cluster {
  instance: Instance
  targets: readonly Target[]
  /** Every target of the repository: one list for all clusters. What the others install is only a hint about this one. */
  allTargets: readonly Target[]
  config: Config
  assumed: Assumptions
  schemas: Schemas
  /** The objects that Argo CD compares. Of duplicates within a target, only the last. */
  compared(): readonly Resource[]
  /** All of a target's objects, hooks and excluded kinds included. */
  resourcesOf(target: Target): readonly Resource[]
  /** The objects of a kind that reach the cluster, so hooks too. */
  ofKind(group: string, kind: string): readonly Resource[]
  named(group: string, kind: string, namespace: string, name: string): readonly Resource[]
  /** Where a chart of this name is pulled in, whether or not it could be had. */
  charts(name: string): { target: Target; chart: ChartUse }[]
}

/** Argo CD applies nothing of an Application that does not render, or that has an object without a name. */
export function isAppliable(target: Target, cluster: Cluster): boolean {
  return (
    target.sources.every(({ failures }) => failures.length === 0) &&
    !cluster.resourcesOf(target).some(({ name, role }) => role === 'compared' && name === '')
  )
}

export function destinationKey({ instance, destination }: Target): string {
  return `${instance.id}\0${destination}`
}

/** Sorts targets into the clusters that they deploy to. */
export function assembleClusters(all: readonly Target[], config: Config, forced: Strategy | undefined): Cluster[] {
  const groups = groupBy(
    all.filter((target) => !isSetAside(target)),
    (target) => (target.application ? destinationKey(target) : (target.companions ?? target)),
  )
  return [...groups.values()].map((targets) => assemble(targets, all, config, forced))
}

function assemble(
  targets: [Target, ...Target[]],
  allTargets: readonly Target[],
  config: Config,
  forced: Strategy | undefined,
): Cluster {
  const [{ instance, destination }] = targets
  const assumed = assumptionsFor(config, destination)
  const schemas = new Schemas({ targets, allTargets, assumed })
  const choice = { forced, fallback: assumed.diffStrategy }
  const likelyNamespace = once(() => soleNamespaceIn(targets) ?? 'default')
  // A narrowed run looks at few of its clusters, and at few targets of those.
  const own = once(() => new Set(targets))
  const resources = oncePer((target: Target) =>
    own().has(target)
      ? resourcesOf(target, target.application?.destination.namespace ?? likelyNamespace(), schemas, choice)
      : [],
  )
  const applied = once(() => targets.flatMap(resources).filter(({ role }) => role !== 'excluded'))
  const compared = once(() => applied().filter(({ role }) => role === 'compared'))
  const byKind = once(() => groupBy(applied(), ({ group, kind }) => `${group}/${kind}`))
  const byIdentity = once(() => groupBy(applied(), identityOf))
  const uses = once(() =>
    targets.flatMap((target) => target.sources.flatMap(({ charts }) => charts.map((chart) => ({ target, chart })))),
  )
  return {
    instance,
    targets,
    allTargets,
    config,
    assumed,
    schemas,
    compared,
    resourcesOf: resources,
    ofKind: (group, kind) => byKind().get(`${group}/${kind}`) ?? [],
    named: (group, kind, namespace, name) => byIdentity().get(identityOf({ group, kind, namespace, name })) ?? [],
    charts: (name) => uses().filter(({ chart }) => chart.name === name),
  }
}

/** Files often name their namespace on some objects only. Roles are left out, since they are often granted elsewhere. */
function soleNamespaceIn(targets: readonly Target[]): string | undefined {
  const manifests = targets.flatMap(({ sources }) => sources.flatMap((source) => source.manifests))
  const [sole, other] = unique(
    manifests.flatMap(({ group, namespace }) => (group !== 'rbac.authorization.k8s.io' && namespace) || []),
  )
  return other === undefined ? sole : undefined
}

function resourcesOf(target: Target, defaultNamespace: string, schemas: Schemas, choice: StrategyChoice): Resource[] {
  const resources = target.sources.flatMap((source) =>
    source.manifests.map((manifest): Resource => ({
      ...manifest,
      namespace: schemas.isClusterScoped(manifest.group, manifest.kind) ? '' : manifest.namespace || defaultNamespace,
      manifest,
      target,
      source,
      role: roleOf(manifest, target),
      ...handlingOf(manifest, target, choice),
    })),
  )
  // Argo CD keeps the last of several objects with one identity. Loose files are not deployed as one, so all stay.
  if (!target.application) return resources
  const last = new Map(resources.map((resource) => [identityOf(resource), resource]))
  return resources.filter((resource) => !resource.name || last.get(identityOf(resource)) === resource)
}
