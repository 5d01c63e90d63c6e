import { withStringDataFolded } from '../live/api-server.js'
import { trimmedTo } from '../live/client-side-apply.js'
import { decodes, throughGoType } from '../live/go-types.js'
import { type Schema, schemaAt } from '../live/schemas/schema.js'
import { KUBERNETES, tableOf } from '../live/schemas/table.js'
import type { ArgoSettings } from '../model/application.js'
import {
  type Json,
  type JsonObject,
  type Path,
  isObject,
  mapEntries,
  mapItems,
  valueAt,
  withValue,
} from '../model/json.js'
import type { Manifest } from '../model/manifest.js'
import { canonicalDuration, canonicalQuantity } from '../model/quantity.js'

// What Argo CD does to each side before it compares: https://argo-cd.readthedocs.io/en/stable/user-guide/diffing/

/** Drops empty values and respells quantities, but adds nothing. One unknown field leaves the whole object as it is. */
export function evenedOut(object: JsonObject, goType: Schema | undefined): JsonObject {
  return goType && decodes(object, goType) ? (trimmedTo(object, throughGoType(object, goType)) as JsonObject) : object
}

export function withKindQuirks(object: JsonObject, { group, kind }: Manifest, settings: ArgoSettings): JsonObject {
  const plain = withStringDataFolded(withValue(object, ['metadata', 'creationTimestamp'], undefined))
  if (group !== 'rbac.authorization.k8s.io' || !kind.endsWith('Role')) return plain
  const { rules, aggregationRule } = plain
  const isSkipped = settings.ignoreAggregatedRoles && isObject(aggregationRule)
  return isSkipped || (Array.isArray(rules) && rules.length === 0) ? { ...plain, rules: null } : plain
}

const CONTAINER = ['spec', 'containers', 0]

/** Where a type that `knownTypeFields` may name lies in a built-in kind. */
const KNOWN_TYPES: Record<string, [kind: string, ...Path]> = {
  Affinity: ['Pod', 'spec', 'affinity'],
  Container: ['Pod', ...CONTAINER],
  ContainerPort: ['Pod', ...CONTAINER, 'ports', 0],
  EnvVar: ['Pod', ...CONTAINER, 'env', 0],
  PersistentVolumeClaim: ['PersistentVolumeClaim'],
  PersistentVolumeClaimSpec: ['PersistentVolumeClaim', 'spec'],
  PodSecurityContext: ['Pod', 'spec', 'securityContext'],
  PodSpec: ['Pod', 'spec'],
  PodTemplateSpec: ['PodTemplate', 'template'],
  Probe: ['Pod', ...CONTAINER, 'livenessProbe'],
  ResourceList: ['Pod', ...CONTAINER, 'resources', 'limits'],
  ResourceRequirements: ['Pod', ...CONTAINER, 'resources'],
  SecurityContext: ['Pod', ...CONTAINER, 'securityContext'],
  ServiceSpec: ['Service', 'spec'],
  Toleration: ['Pod', 'spec', 'tolerations', 0],
  Volume: ['Pod', 'spec', 'volumes', 0],
  VolumeMount: ['Pod', ...CONTAINER, 'volumeMounts', 0],
}

function throughKnownType(value: Json, type: string): Json {
  if (type === 'core/Quantity') return canonicalQuantity(value) ?? value
  if (type === 'meta/v1/Duration') return canonicalDuration(value) ?? value
  const [kind = '', ...path] = KNOWN_TYPES[type.replace(/^core\/v1\//, '')] ?? []
  const table = tableOf(KUBERNETES)
  const root = table.schema('', kind, 'v1', table.newest)
  const schema = root && schemaAt(root, path)
  return schema ? throughGoType(value, schema) : value
}

/** The path of a `knownTypeFields` entry steps into every item of a list on its way. */
export function withKnownTypes(object: JsonObject, { group, kind }: Manifest, settings: ArgoSettings): JsonObject {
  const visit = (value: Json, [key, ...rest]: string[], type: string): Json => {
    if (Array.isArray(value))
      return mapItems(value, (item) => (isObject(item) ? visit(item, key ? [key, ...rest] : [], type) : item))
    if (key === undefined) return throughKnownType(value, type)
    if (!isObject(value) || valueAt(value, key) === undefined) return value
    return mapEntries(value, (child, name) => (name === key ? visit(child, rest, type) : child))
  }
  return settings.knownTypeFields
    .filter((known) => known.group === group && known.kind === kind)
    .reduce((result, { field, type }) => visit(result, field.split('.'), type) as JsonObject, object)
}
