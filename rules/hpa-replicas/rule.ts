import type { Cluster } from '../../src/live/cluster.js'
import { installedBy } from '../../src/live/schemas/installed.js'
import { type Change, type Remedy, unknownValue } from '../../src/model/change.js'
import { placeIn } from '../../src/model/document.js'
import { type Path, listAt, stringAt, valueAt } from '../../src/model/json.js'
import { type Manifest, nameOf } from '../../src/model/manifest.js'
import type { Resource } from '../../src/model/resource.js'
import { groupBy, once } from '../../src/system/collections.js'
import type { Rule } from '../rule.js'
import { effectOfWriting } from '../shared/effects.js'
import { fieldName } from '../shared/field-name.js'
import { nearestTo } from '../shared/nearest.js'
import { SCALER_KINDS, SCALE_PATHS, type Scaling } from './scalers.js'

interface Conflict {
  workload: Resource
  path: Path
  declared: number | null
  scaler: Resource
  scaling: Scaling
}

export const hpaReplicas: Rule = {
  id: 'hpa-replicas',
  summary: 'Git declares a replica count that an autoscaler also sets.',
  severity: 'error',
  predict(cluster) {
    const byWorkload = groupBy(conflictsIn(cluster), ({ workload }) => workload)
    return [...byWorkload].map(([workload, conflicts]) =>
      describe(
        cluster,
        nearestTo(workload, conflicts, ({ scaler }) => scaler),
      ),
    )
  },
}

function conflictsIn(cluster: Cluster): Conflict[] {
  const definitions = once(() => new Map(cluster.targets.flatMap((target) => [...installedBy(target).definitions])))
  const conflictsOf = (scaler: Resource, scaling: Scaling | undefined): Conflict[] => {
    if (!scaling?.target.name) return []
    const { group, kind, name } = scaling.target
    return cluster.named(group, kind, scaler.namespace, name).flatMap((workload) => {
      const path = scalePath(workload, definitions().get(`${group}/${kind}`)?.manifest)
      const declared = path && valueAt(workload.data, ...path)
      if (!path || workload.role !== 'compared' || (typeof declared !== 'number' && declared !== null)) return []
      return holdsStill(scaling, declared ?? 1) ? [] : [{ workload, path, declared, scaler, scaling }]
    })
  }
  return SCALER_KINDS.flatMap((row) =>
    cluster.ofKind(row.group, row.kind).flatMap((scaler) => conflictsOf(scaler, row.read(scaler))),
  )
}

/** Nothing where the kind's own definition shows that it cannot be scaled. */
function scalePath({ group, kind, version }: Resource, definition: Manifest | undefined): Path | undefined {
  const served = listAt(definition?.data, 'spec', 'versions').find((entry) => stringAt(entry, 'name') === version)
  const dotted = served
    ? stringAt(served, 'subresources', 'scale', 'specReplicasPath')
    : (SCALE_PATHS[`${group}/${kind}`] ?? '.spec.replicas')
  return dotted?.split('.').slice(1)
}

function holdsStill({ min, max, offAtZero }: Scaling, count: number): boolean {
  return (count === 0 && offAtZero === true) || (min === count && max === count)
}

function describe(cluster: Cluster, conflict: Conflict): Change {
  const { workload, path, declared, scaler, scaling } = conflict
  const { min, max } = scaling
  const count = declared ?? 1
  const forced = count < min ? min : max !== undefined && count > max ? max : undefined
  const range = max === undefined ? '' : min === max ? ` to ${min}` : ` between ${min} and ${max}`
  const field = fieldName(path)
  const selfHeals = workload.target.application?.automated?.selfHeal
  return {
    resource: workload,
    ...effectOfWriting(cluster, workload, path),
    fields: [{ path, live: forced ?? unknownValue('set by the autoscaler') }],
    managers: scaling.managers(count),
    message: `${nameOf(workload)} declares ${field}: ${String(declared)}, but ${nameOf(scaler)} scales it${range}`,
    details: [
      (forced === undefined ? 'it goes OutOfSync as soon as the load changes' : 'it goes OutOfSync at once') +
        (selfHeals ? ', and self-heal then undoes the scaling' : ', and each sync undoes the scaling'),
    ],
    cause: placeIn(workload, ...path),
    related: [{ message: `${nameOf(scaler)} names it here`, place: placeIn(scaler, ...scaling.reference) }],
    evidence: [scaler],
    harmOnSync: `resets ${field} to ${count}`,
    remedies: [removal(conflict)],
  }
}

// https://kubernetes.io/docs/tasks/run-application/horizontal-pod-autoscale/#migrating-deployments-and-statefulsets-to-horizontal-autoscaling
function removal({ workload, path, declared }: Conflict): Remedy {
  const drop = `the next sync drops ${nameOf(workload)} to its default of one replica until the autoscaler reacts`
  const isServerSide = workload.applyMode === 'server-side'
  const isHarmless = declared === null || (isServerSide && declared <= 1)
  return {
    kind: 'source',
    description: `remove ${fieldName(path)} from ${nameOf(workload)}`,
    ...(!isHarmless && { consequence: isServerSide ? `unless it was scaled since the last sync, ${drop}` : drop }),
    steps: [{ action: 'remove', place: placeIn(workload, ...path) }],
  }
}
