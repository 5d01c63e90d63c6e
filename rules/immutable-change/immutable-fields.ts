import {
  type Json,
  type JsonObject,
  type Path,
  type Resource,
  type Schema,
  childOf,
  differingPaths,
  isEmpty,
  isObject,
  parseQuantity,
  schemaAt,
  stringAt,
  valueAt,
} from '../../src/api.js'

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
    refuses: bothSet,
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

/** What the server puts in for these keys within the fields above, so that spelling one out is no change. */
const DEFAULTS_BY_KEY: Readonly<Record<string, Json>> = {
  apiVersion: 'v1',
  attachRequired: true,
  completionMode: 'NonIndexed',
  completions: 1,
  defaultMode: 0o644,
  divisor: '0',
  dnsPolicy: 'ClusterFirst',
  failureThreshold: 3,
  kind: 'PersistentVolumeClaim',
  periodSeconds: 10,
  podManagementPolicy: 'OrderedReady',
  preemptionPolicy: 'PreemptLowerPriority',
  reclaimPolicy: 'Delete',
  schedulerName: 'default-scheduler',
  scheme: 'HTTP',
  successThreshold: 1,
  terminationGracePeriodSeconds: 30,
  terminationMessagePath: '/dev/termination-log',
  terminationMessagePolicy: 'File',
  timeoutSeconds: 1,
  type: 'Opaque',
  volumeBindingMode: 'Immediate',
  volumeMode: 'Filesystem',
}

/** A built-in object less all that the server drops, respells or would fill in anyway. */
function asStored(value: Json, schema: Schema): Json {
  const nanos = schema.type === 'quantity' ? parseQuantity(value)?.nanos : undefined
  if (nanos !== undefined) return nanos === 0n ? '0' : `${String(nanos)}n`
  if (Array.isArray(value)) return value.map((item) => asStored(item, schema.items ?? {}))
  if (!isObject(value) || schema.keepsUnknown) return value
  const entries = Object.entries(value).flatMap(([key, written]): [string, Json][] => {
    const field = childOf(schema, key)
    if (!field || written === null) return []
    const stored = asStored(written, field)
    if (!schema.fields) return [[key, stored]]
    const isZero =
      stored === '' || (isObject(stored) && isEmpty(stored)) || (field.dropsZero && (!stored || isEmpty(stored)))
    return isZero || key === 'status' || stored === (field.default ?? defaultOf(key, value)) ? [] : [[key, stored]]
  })
  return Object.fromEntries(entries)
}

function defaultOf(key: string, parent: JsonObject): Json | undefined {
  if (key !== 'imagePullPolicy') return DEFAULTS_BY_KEY[key]
  const [name = '', digest] = (stringAt(parent, 'image') ?? '').split('@')
  const tag = /:([^/:]+)$/.exec(name)?.[1] ?? (digest ? '' : 'latest')
  return tag === 'latest' ? 'Always' : 'IfNotPresent'
}

/** An immutable field, and the places inside it that differ. */
export interface Edit {
  field: Path
  paths: Path[]
}

export function builtInEdits(old: Resource, resource: Resource, schema: Schema): Edit[] {
  const rows = IMMUTABLE_FIELDS.filter(
    ({ group, kinds, when, onlyServerSide }) =>
      group === resource.group &&
      kinds.includes(resource.kind) &&
      (!onlyServerSide || resource.applyMode === 'server-side') &&
      (when?.(old.data, resource.data) ?? true),
  )
  if (rows.length === 0) return []
  const [before, after] = [asStored(old.data, schema), asStored(resource.data, schema)]
  return rows.flatMap(({ fields, refuses }) =>
    fields.flatMap((dottedField) => {
      const field = dottedField.split('.')
      const [was, is] = [valueAt(before, ...field), valueAt(after, ...field)]
      // A Secret's values are masked, so only their digest shows a change.
      const isMasked = resource.secretDigest !== undefined && /^(data|stringData)$/.test(dottedField)
      if (isMasked)
        return is !== undefined && old.secretDigest !== resource.secretDigest ? { field, paths: [field] } : []
      return (refuses?.(was, is) ?? true) ? { field, paths: differingPaths(was, is, field) } : []
    }),
  )
}

/** A CRD's rule `self == oldSelf` applies only where the field is there both before and after. */
export function validatedEdits(
  before: Json | undefined,
  after: Json | undefined,
  schema: Schema | undefined,
  field: Path,
): Edit[] {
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
    validatedEdits(valueAt(before, key), after[key], childOf(schema, key), [...field, key]),
  )
}
