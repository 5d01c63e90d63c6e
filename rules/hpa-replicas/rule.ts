import {
  type Cluster,
  type Json,
  type Manifest,
  type Path,
  type Remedy,
  type Resource,
  type Rule,
  type Write,
  fieldName,
  groupBy,
  holdsPlaceholder,
  identityOf,
  isObject,
  listAt,
  nameOf,
  nearestTo,
  oncePer,
  placeIn,
  stringAt,
  unknownValue,
  valueAt,
} from '../../src/api.js'
import { SCALER_KINDS, SCALE_PATHS, type Scaling } from './scalers.js'

interface Conflict {
  workload: Resource
  path: Path
  /** Text is a placeholder that a plugin fills in. */
  declared: number | string | null
  scaler: Resource
  scaling: Scaling
}

export const hpaReplicas: Rule = {
  id: 'hpa-replicas',
  summary: 'Git declares a replica count that an autoscaler also sets.',
  severity: 'error',
  predict(workload, cluster) {
    const path = mayScale(workload) ? scalePath(workload, cluster.schemas.factsOf(workload)?.definition) : undefined
    const declared = path && valueAt(workload.data, ...path)
    if (!path || !isCount(declared)) return []
    const [first, ...others] = (scalersIn(cluster).get(identityOf(workload)) ?? [])
      .filter(({ scaling }) => !holdsStill(scaling, declared ?? 1))
      .map((found) => ({ ...found, workload, path, declared }))
    return first ? [describe(nearestTo(workload, [first, ...others], ({ scaler }) => scaler))] : []
  },
}

const isCount = (value: Json | undefined): value is Conflict['declared'] =>
  value === null || typeof value === 'number' || (typeof value === 'string' && holdsPlaceholder(value))

const mayScale = ({ name, data }: Resource) => name !== '' && isObject(data.spec)

const scalersIn = oncePer((cluster: Cluster) => {
  const scalers = SCALER_KINDS.flatMap((row) =>
    cluster.ofKind(row.group, row.kind).flatMap((scaler) => {
      const scaling = row.read(scaler)
      return scaling ? { scaler, scaling } : []
    }),
  )
  return groupBy(scalers, ({ scaler, scaling }) => identityOf({ ...scaling.target, namespace: scaler.namespace }))
})

/** Nothing where the kind's own definition shows that it cannot be scaled. */
function scalePath({ group, kind, version }: Resource, definition: Manifest | undefined): Path | undefined {
  const served = listAt(definition?.data, 'spec', 'versions').find((entry) => stringAt(entry, 'name') === version)
  const dotted = served
    ? stringAt(served, 'subresources', 'scale', 'specReplicasPath')
    : (SCALE_PATHS[`${group}/${kind}`] ?? '.spec.replicas')
  return dotted?.split('.').slice(1)
}

function holdsStill({ min, max, offAtZero }: Scaling, count: number | string): boolean {
  return (count === 0 && offAtZero === true) || (min === count && max === count)
}

function describe(conflict: Conflict): Write {
  const { workload, path, declared, scaler, scaling } = conflict
  const { min, max } = scaling
  const count = declared ?? 1
  const allowed = typeof count === 'number' ? Math.min(Math.max(count, min), max ?? Infinity) : count
  const forced = allowed === count ? undefined : allowed
  const range = max === undefined ? '' : min === max ? ` to ${min}` : ` between ${min} and ${max}`
  const field = fieldName(path)
  const selfHeals = workload.target.application?.automated?.selfHeal
  return {
    stage: 'controller',
    fields: [{ path, live: forced ?? unknownValue('set by the autoscaler') }],
    managers: scaling.managers(typeof count === 'number' ? count : 1),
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
  const isHarmless = declared === null || (isServerSide && Number(declared) <= 1)
  return {
    kind: 'source',
    description: `remove ${fieldName(path)} from ${nameOf(workload)}`,
    ...(!isHarmless && { consequence: isServerSide ? `unless it was scaled since the last sync, ${drop}` : drop }),
    steps: [{ action: 'remove', place: placeIn(workload, ...path) }],
  }
}
