import { type WrittenField, isUnknownValue, unknownValue } from '../model/change.js'
import {
  type Json,
  type JsonObject,
  type Path,
  isEmpty,
  isEqual,
  isObject,
  listAt,
  mapEntries,
  mapItems,
  objectAt,
  valueAt,
  withValue,
  withoutPaths,
} from '../model/json.js'
import { isSecret } from '../model/manifest.js'
import { holdsPlaceholder } from '../model/placeholder.js'
import { TEMPLATE_GENERATION, withAllocations } from './allocation.js'
import { jsonMerge, strategicMerge, trimmedTo, withoutNulls } from './client-side-apply.js'
import { oncePerList, throughGoType, withGoDefaults, withSchemaDefaults } from './go-types.js'
import { type Owned, applied, updated } from './managed-fields.js'
import { type Schema, childOf, schemaAt } from './schemas/schema.js'
import { objectMeta, withObjectFields } from './survey.js'

export const ARGO_CD_MANAGER = 'argocd-controller'

/** `kubectl replace` is given no manager, so the server takes the program's name. */
export const REPLACING_MANAGER = 'argocd-application-controller'

export type ApplyMode = 'client-side' | 'server-side' | 'replace'

/** An object as the cluster holds it. */
export interface Live extends Owned {
  /** What a client-side apply has left in its annotation. */
  lastApplied?: JsonObject
}

/** What the API server knows of a kind. */
export interface ServedKind {
  schema: Schema
  isBuiltIn: boolean
  /** The status has an endpoint of its own, so none is taken from a manifest. */
  hasStatusEndpoint: boolean
}

const NOTHING: Owned = { object: {}, managers: [] }

/** Admission and storage for one object: what comes in is mutated, pruned, defaulted and respelt. */
export class ApiServer {
  constructor(
    private readonly kind: ServedKind,
    private readonly mutations: readonly WrittenField[] = [],
  ) {}

  /** One sync by Argo CD. Without `live`, the first. */
  sync(desired: JsonObject, mode: ApplyMode, live?: Live): Live {
    const { schema, isBuiltIn } = this.kind
    if (mode === 'server-side') {
      const { object, managers } = applied(live ?? NOTHING, desired, ARGO_CD_MANAGER, schema)
      const kept = isBuiltIn && live ? withoutEmptiedStructs(object, live.object, schema) : object
      return this.#admit({ object: kept, managers }, live)
    }
    if (mode === 'replace') return this.#admit(this.#updated(live ?? NOTHING, desired, REPLACING_MANAGER), live)
    // To create, kubectl leaves the nulls out: https://github.com/kubernetes/kubernetes/pull/125646
    const sent = !live
      ? withoutNulls(desired)
      : isBuiltIn
        ? strategicMerge(live.lastApplied, desired, live.object, schema)
        : jsonMerge(live.lastApplied, desired, live.object)
    const stored = this.#admit(this.#updated(live ?? NOTHING, objectAt(sent), ARGO_CD_MANAGER), live)
    return { ...stored, lastApplied: desired }
  }

  /** A controller's write. */
  update(live: Live, fields: readonly WrittenField[], manager: string): Live {
    const written = this.#updated(live, this.written(live.object, fields), manager)
    // An item's index says nothing of a list that has been through admission before.
    const again = this.mutations.flatMap((field): WrittenField | [] => {
      const { path, live: value } = field
      if (typeof path.at(-1) === 'string') return field
      const items = listAt(written.object, ...path.slice(0, -1))
      if (value === undefined || items.some((item) => isEqual(trimmedTo(value, item), value))) return []
      return { path: path.with(-1, Math.min(Number(path.at(-1)), items.length)), live: value }
    })
    const object = again.length > 0 ? this.#decode(this.written(written.object, again)) : written.object
    return {
      ...live,
      managers: written.managers,
      object: this.kind.isBuiltIn ? withAllocations(object, live.object) : object,
    }
  }

  /** Whether admission adds to this object something that storage prunes again. */
  prunesMutation(object: JsonObject): boolean {
    const { schema, isBuiltIn } = this.kind
    const mutated = this.written(object, this.mutations)
    return !isBuiltIn && !isEqual(pruned(mutated, schema), mutated)
  }

  written(object: JsonObject, fields: readonly WrittenField[]): JsonObject {
    const pathOf = ({ path }: WrittenField) => ('stringData' in object ? path : storedPath(object, path))
    const set = fields.reduce((result, field) => {
      const path = pathOf(field)
      if (field.live === undefined) return result
      return withValue(result, path, shaped(field.live, valueAt(result, ...path), schemaAt(this.kind.schema, path)))
    }, object)
    return withoutPaths(set, fields.filter(({ live }) => live === undefined).map(pathOf))
  }

  #updated(live: Owned, object: JsonObject, manager: string): Owned {
    return updated(live, this.#decode(object), manager, this.kind.schema)
  }

  /** Ownership is settled before admission, so nobody owns what a webhook adds. */
  #admit({ object, managers }: Owned, before: Live | undefined): Live {
    const decoded = this.#decode(object)
    const mutated = this.mutations.length > 0 ? this.#decode(this.written(decoded, this.mutations)) : decoded
    const stored = this.kind.isBuiltIn ? withAllocations(mutated, before?.object) : mutated
    const status = before?.object.status
    return {
      ...before,
      managers,
      object: this.kind.hasStatusEndpoint ? withValue(stored, ['status'], status) : stored,
    }
  }

  #decode(object: JsonObject): JsonObject {
    const { schema, isBuiltIn } = this.kind
    if (!isBuiltIn) return withSchemaDefaults(pruned(object, schema), schema) as JsonObject
    const typed = throughGoType(withStringDataFolded(object), schema) as JsonObject
    return converted(withGoDefaults(typed, schema))
  }
}

/** A struct goes with the last field that an apply takes out of it, even if the applier still declares it empty. */
function withoutEmptiedStructs(merged: JsonObject, before: JsonObject, schema: Schema | undefined): JsonObject {
  return mapEntries(merged, (value, key) => {
    const [old, field] = [before[key], childOf(schema, key)]
    const isMergedStruct = field?.fields && !field.atomicMap
    if (value === old || !isMergedStruct || !isObject(value) || !isObject(old) || isEmpty(old)) return value
    return isEmpty(value) ? undefined : withoutEmptiedStructs(value, old, field)
  })
}

/** A value that only the cluster knows still has a shape, which matters where it fills an empty map or list. */
function shaped(value: Json, present: Json | undefined, schema: Schema | undefined): Json {
  if (!isUnknownValue(value) || (present !== undefined && !isEmpty(present))) return value
  if (Array.isArray(present) || schema?.type === 'array') return [value]
  return isObject(present) || schema?.type === 'object' ? { [unknownValue('key')]: value } : value
}

/** A Secret's `stringData` is only a way to write its `data`. */
export function storedPath(object: JsonObject, path: Path): Path {
  return path[0] === 'stringData' && isSecret(object) ? ['data', ...path.slice(1)] : path
}

export function withStringDataFolded(object: JsonObject): JsonObject {
  const { stringData } = object
  if (!isObject(stringData) || !isSecret(object)) return object
  return { ...withValue(object, ['stringData'], undefined), data: { ...objectAt(object, 'data'), ...stringData } }
}

export const CLAIM_TEMPLATES = ['spec', 'volumeClaimTemplates']
export const CLAIM_TYPE = { apiVersion: 'v1', kind: 'PersistentVolumeClaim' }

/** These come from converting an object and not from defaulting it, so Argo CD does not know them. */
function converted(object: JsonObject): JsonObject {
  if (object.kind === 'DaemonSet')
    return withValue(object, TEMPLATE_GENERATION, valueAt(object, ...TEMPLATE_GENERATION) ?? '0')
  const templates = object.kind === 'StatefulSet' ? listAt(object, ...CLAIM_TEMPLATES) : []
  if (templates.every((template) => valueAt(template, 'kind') && valueAt(template, 'apiVersion'))) return object
  return withValue(
    object,
    CLAIM_TEMPLATES,
    templates.map((template) => ({ ...objectAt(template), ...CLAIM_TYPE })),
  )
}

/** A custom resource less the fields that its CRD lacks, and the nulls that it does not allow. */
const pruned: (value: Json, schema: Schema) => Json = oncePerList((value, given) => {
  const schema = given.embedded ? withObjectFields(given) : given
  if (schema === objectMeta()) return throughGoType(value, schema)
  const { items } = schema
  if (Array.isArray(value)) return items ? mapItems(value, (item) => pruned(item, items)) : value
  if (!isObject(value)) return value
  const keepsAll = schema.keepsUnknown ?? !(schema.type ?? schema.fields)
  return mapEntries(value, (child, key) => {
    const field = childOf(schema, key)
    if (!field) return keepsAll || isUnknownValue(key) || holdsPlaceholder(key) ? child : undefined
    if (child === null) return field.nullable ? null : undefined
    return pruned(child, field)
  })
})
