// What the API server refuses to change in an object that it already holds.
import { type WrittenField, unknownValue } from '../model/change.js'
import {
  type Json,
  type JsonObject,
  type Path,
  differingPaths,
  isEmpty,
  isEqual,
  isObject,
  stringAt,
  valueAt,
} from '../model/json.js'
import { startsWith } from '../model/path.js'
import { holdsPlaceholder } from '../model/placeholder.js'
import { parseQuantity } from '../model/quantity.js'
import { ApiServer, type ApplyMode, CLAIM_TYPE, type ServedKind } from './api-server.js'
import { groupKindOf, withDependentDefaults } from './built-in-defaults.js'
import { type Schema, childOf, schemaAt } from './schemas/schema.js'

/** Fields of a built-in kind that the API server refuses to update. */
interface ImmutableFields {
  group: string
  kinds: string[]
  /** With dots between the keys. */
  fields: string[]
  /** Given the object as it was and as it will be. */
  when?: (before: JsonObject, after: JsonObject) => boolean
  /** Client-side, Argo CD makes the object anew instead. */
  onlyServerSide?: true
  /** Given the field's two values, where only some changes are refused. */
  refuses?: (before: Json | undefined, after: Json | undefined) => boolean
}

const bothSet = (before: Json | undefined, after: Json | undefined) => before !== undefined && after !== undefined
const nanos = (quantity: Json | undefined) => parseQuantity(quantity)?.nanos ?? 0n
const isExternalName = (service: JsonObject) => stringAt(service, 'spec', 'type') === 'ExternalName'

// Each row follows a Validate*Update function under https://github.com/kubernetes/kubernetes/tree/v1.34.3/pkg/apis,
// and test/servers/api-server.test.ts tries them on a real server.
const IMMUTABLE_FIELDS: readonly ImmutableFields[] = [
  { group: 'apps', kinds: ['Deployment', 'DaemonSet', 'ReplicaSet', 'StatefulSet'], fields: ['spec.selector'] },
  {
    group: 'apps',
    kinds: ['StatefulSet'],
    fields: ['spec.serviceName', 'spec.volumeClaimTemplates', 'spec.podManagementPolicy'],
  },
  {
    group: 'batch',
    kinds: ['Job'],
    fields: [
      'spec.selector',
      'spec.completionMode',
      'spec.podFailurePolicy',
      'spec.backoffLimitPerIndex',
      'spec.successPolicy',
    ],
  },
  // A Job that has never started may still be placed elsewhere.
  {
    group: 'batch',
    kinds: ['Job'],
    fields: ['spec.template'],
    when: (before) => valueAt(before, 'spec', 'suspend') !== true,
  },
  {
    group: 'batch',
    kinds: ['Job'],
    fields: ['spec.completions'],
    when: (before) => stringAt(before, 'spec', 'completionMode') !== 'Indexed',
  },
  {
    group: '',
    kinds: ['Service'],
    fields: ['spec.clusterIP'],
    when: (before, after) => !isExternalName(before) && !isExternalName(after),
    // An address that Git newly pins may be the one that was allocated.
    refuses: (before, after) => after === 'None' || bothSet(before, after),
  },
  { group: '', kinds: ['PersistentVolumeClaim'], fields: ['spec.accessModes', 'spec.volumeMode', 'spec.selector'] },
  {
    group: '',
    kinds: ['PersistentVolumeClaim'],
    fields: ['spec.storageClassName', 'spec.volumeName'],
    refuses: (before) => before !== undefined,
  },
  {
    group: '',
    kinds: ['PersistentVolumeClaim'],
    fields: ['spec.resources.requests.storage'],
    refuses: (before, after) => nanos(after) > 0n && nanos(after) < nanos(before),
  },
  {
    group: '',
    kinds: ['PersistentVolume'],
    fields: [
      'spec.nfs',
      'spec.hostPath',
      'spec.local',
      'spec.volumeMode',
      'spec.csi.driver',
      'spec.csi.volumeHandle',
      'spec.csi.volumeAttributes',
    ],
  },
  { group: '', kinds: ['Pod'], fields: ['spec.nodeName'] },
  { group: '', kinds: ['Secret'], fields: ['type'] },
  {
    group: '',
    kinds: ['ConfigMap', 'Secret'],
    fields: ['immutable', 'data', 'binaryData', 'stringData'],
    when: (before) => before.immutable === true,
  },
  {
    group: 'storage.k8s.io',
    kinds: ['StorageClass'],
    fields: ['provisioner', 'parameters', 'reclaimPolicy', 'volumeBindingMode'],
  },
  {
    group: 'rbac.authorization.k8s.io',
    kinds: ['RoleBinding', 'ClusterRoleBinding'],
    fields: ['roleRef.kind', 'roleRef.name'],
    onlyServerSide: true,
  },
  { group: 'storage.k8s.io', kinds: ['CSIDriver'], fields: ['spec.attachRequired'] },
  { group: 'scheduling.k8s.io', kinds: ['PriorityClass'], fields: ['value', 'preemptionPolicy'] },
  { group: 'networking.k8s.io', kinds: ['IngressClass'], fields: ['spec.controller'] },
  { group: 'node.k8s.io', kinds: ['RuntimeClass'], fields: ['handler'] },
  { group: 'apiextensions.k8s.io', kinds: ['CustomResourceDefinition'], fields: ['spec.scope', 'spec.names.kind'] },
]

/** A built-in object less all that the server drops, respells or would fill in anyway. */
function asStored(value: Json, schema: Schema): Json {
  const nanos = schema.type === 'quantity' ? parseQuantity(value)?.nanos : undefined
  if (nanos !== undefined) return nanos === 0n ? '' : `${String(nanos)}n`
  if (Array.isArray(value)) return value.map((item) => asStored(item, schema.items ?? {}))
  if (!isObject(value) || schema.keepsUnknown) return value
  const entries = Object.entries(value).flatMap(([key, written]): [string, Json][] => {
    const field = childOf(schema, key)
    if (!field || written === null) return []
    const stored = asStored(written, field)
    if (!schema.fields) return [[key, stored]]
    const isZero =
      stored === '' || (isObject(stored) && isEmpty(stored)) || (field.dropsZero && (!stored || isEmpty(stored)))
    const isDefault = isEqual(stored, field.default ?? valueAt(CLAIM_TYPE, key))
    return isZero || isDefault || key === 'status' ? [] : [[key, stored]]
  })
  return Object.fromEntries(entries)
}

/** An immutable field, and the places inside it that differ. */
export interface RefusedChange {
  field: Path
  paths: Path[]
}

/** The fields of this object that can no longer change. */
export function immutableFieldsOf(stored: JsonObject, next: JsonObject, mode: ApplyMode | undefined) {
  return IMMUTABLE_FIELDS.filter(
    ({ group, kinds, when, onlyServerSide }) =>
      kinds.some((kind) => `${group}/${kind}` === groupKindOf(next)) &&
      (!onlyServerSide || mode === 'server-side') &&
      (when?.(stored, next) ?? true),
  ).flatMap(({ fields, refuses }) => fields.map((dotted) => ({ field: dotted.split('.'), refuses })))
}

/** What the server refuses of an update from `stored` to `next`. Neither need have been through storage. */
export function refusedChanges(
  stored: JsonObject,
  next: JsonObject,
  { schema, isBuiltIn }: Pick<ServedKind, 'schema' | 'isBuiltIn'>,
  mode: ApplyMode | undefined,
): RefusedChange[] {
  const changes = isBuiltIn ? builtInChanges(stored, next, schema, mode) : validatedChanges(stored, next, schema, [])
  const isSettled = (path: Path) => [stored, next].every((side) => !holdsPlaceholder(valueAt(side, ...path)))
  return changes
    .map(({ field, paths }) => ({ field, paths: paths.filter(isSettled) }))
    .filter(({ paths }) => paths.length > 0)
}

function builtInChanges(stored: JsonObject, next: JsonObject, schema: Schema, mode: ApplyMode | undefined) {
  const immutable = immutableFieldsOf(stored, next, mode)
  if (immutable.length === 0) return []
  const [before, after] = [stored, next].map((side) => asStored(withDependentDefaults(side), schema))
  return immutable.flatMap(({ field, refuses }) => {
    const [was, is] = [valueAt(before, ...field), valueAt(after, ...field)]
    if (refuses?.(was, is) === false) return []
    // A default that follows another field is no change of its own.
    const isWritten = (path: Path) => [stored, next].some((side) => valueAt(side, ...path) !== undefined)
    const paths = differingPaths(was, is, field)
    return { field, paths: paths.some(isWritten) ? paths.filter(isWritten) : paths }
  })
}

/** A CRD's rule `self == oldSelf` applies only where the field is there both before and after. */
function validatedChanges(
  before: Json | undefined,
  after: Json | undefined,
  schema: Schema | undefined,
  field: Path,
): RefusedChange[] {
  if (!schema || (before ?? null) === null || (after ?? null) === null) return []
  if (schema.immutable) {
    const isDefault = (path: Path) => {
      const inner = path.slice(field.length)
      const sides = [valueAt(before, ...inner), valueAt(after, ...inner)]
      return sides.every((side) => (side ?? null) === null || side === schemaAt(schema, inner)?.default)
    }
    return [{ field, paths: differingPaths(before, after, field).filter((path) => !isDefault(path)) }]
  }
  if (!isObject(after)) return []
  return Object.keys(after).flatMap((key) =>
    validatedChanges(valueAt(before, key), after[key], childOf(schema, key), [...field, key]),
  )
}

/** What Kubernetes writes into an immutable field of a new object, and who does. */
export interface Allocation extends WrittenField {
  manager: string
  /** Follows `which`. */
  event: string
  assumption?: string
}

const allocated = (path: Path, manager: string, event: string, assumption?: string): Allocation => ({
  path,
  live: unknownValue('set by Kubernetes'),
  manager,
  event,
  assumption,
})
const UID = 'batch.kubernetes.io/controller-uid'
const GENERATED = 'the API server generates'

// A Service's addresses and ports are not here, since the server keeps them when an update leaves them out.
function allocationsOf(object: JsonObject): Allocation[] {
  const spec = (key: string) => valueAt(object, 'spec', key) ?? undefined
  switch (groupKindOf(object)) {
    case 'batch/Job':
      if (spec('manualSelector')) return []
      return [
        allocated(['spec', 'selector', 'matchLabels', UID], 'kube-apiserver', GENERATED),
        allocated(['spec', 'template', 'metadata', 'labels', UID], 'kube-apiserver', GENERATED),
      ]
    case '/PersistentVolumeClaim':
      return [
        ...(spec('volumeName')
          ? []
          : [allocated(['spec', 'volumeName'], 'kube-controller-manager', 'is set when the claim is bound')]),
        ...(spec('storageClassName') === undefined
          ? [
              allocated(
                ['spec', 'storageClassName'],
                'kube-apiserver',
                'the API server fills in',
                'the cluster has a default StorageClass',
              ),
            ]
          : []),
      ]
    case '/Pod':
      return spec('nodeName') ? [] : [allocated(['spec', 'nodeName'], 'kube-scheduler', 'the scheduler sets')]
    default:
      return []
  }
}

/** The values that Kubernetes allocates and that a second sync of the same manifest is refused for taking away. */
export function blankedAllocations(desired: JsonObject, kind: ServedKind, mode: ApplyMode): Allocation[] {
  // Short of a replacement, a sync touches only what Git names.
  const isNamed = ({ path }: Allocation) =>
    path.some((_, depth) => {
      const value = valueAt(desired, ...path.slice(0, depth + 1))
      return value !== undefined && isEmpty(value)
    })
  const allocations = allocationsOf(desired)
  if (!allocations.some((one) => mode === 'replace' || isNamed(one))) return []
  const server = new ApiServer(kind)
  const live = allocations.reduce((held, one) => server.update(held, [one], one.manager), server.sync(desired, mode))
  const refused = refusedChanges(live.object, server.sync(desired, mode, live).object, kind, mode).flatMap(
    ({ paths }) => paths,
  )
  return allocations.filter(({ path }) => refused.some((changed) => startsWith(path, changed)))
}
