import { type Json, type JsonObject, type Path, isEmpty, isObject } from '../model/json.js'
import { memoized, once } from '../system/collections.js'
import { type Schema, childOf } from './schemas/schema.js'
import { KUBERNETES, tableOf } from './schemas/table.js'

export interface Noted {
  path: Path
  value: Json
}

/** All that one schema says about one object. */
export interface Survey {
  /** Fields that the schema lacks. Server-side apply refuses them, unless they are `tolerated` and only pruned. */
  unknown: (Noted & { tolerated: boolean })[]
  /** Omitted fields with their defaults: inside something atomic, as the key of a keyed list, or merely in one. */
  defaults: (Noted & { within: 'atomic' | 'list-key' | 'keyed-list' })[]
  /** Server-side apply refuses a null unless it is `tolerated`: allowed, pruned, or replaced by a default. */
  nulls: (Noted & { tolerated: boolean })[]
  /** Zero values and nulls that a Go type leaves out. */
  zeros: Noted[]
  quantities: Noted[]
  /** Selectors of a container's resource that name no divisor. */
  withoutDivisor: Noted[]
}

/** What the fields above a value mean for it. */
interface Context {
  inList?: boolean
  atomic?: boolean
  /** The OpenAPI v2 document, by which Argo CD merges, has no schema below a nullable or open field. */
  unpublished?: boolean
  /** Below an open field, or one of no fixed type, server-side apply checks no names. */
  lenient?: boolean
  /** Object metadata passes through its Go type, which takes any null. */
  inMetadata?: boolean
}

export const objectMeta = once(() => {
  const table = tableOf(KUBERNETES)
  return childOf(table.schema('', 'ConfigMap', 'v1', table.newest), 'metadata') ?? {}
})
const TEXT: Schema = { type: 'string' }
const completed = new WeakMap<Schema, Schema>()

/** A CRD says nothing binding about the three fields that every object has. */
export function withObjectFields(schema: Schema): Schema {
  return memoized(completed, schema, () => ({
    ...schema,
    fields: { ...schema.fields, apiVersion: TEXT, kind: TEXT, metadata: objectMeta() },
  }))
}

// Applications and both sides of a change share rendered data, so each object is walked once.
const surveys = new WeakMap<JsonObject, Map<Schema, Survey>>()

export function surveyOf(data: JsonObject, schema: Schema): Survey {
  const bySchema = memoized(surveys, data, () => new Map<Schema, Survey>())
  return memoized(bySchema, schema, () => {
    const root = withObjectFields(schema)
    // The server takes no status from a manifest.
    const written = childOf(root, 'status') && 'status' in data ? { ...data, status: {} } : data
    const walk = new Walk()
    walk.visit(written, root, {})
    return walk.survey
  })
}

export function fitsType(value: Json, { type }: Schema): boolean {
  if (value === null || type === undefined) return true
  if (type === 'quantity') return typeof value === 'string' || typeof value === 'number'
  if (type === 'integer') return Number.isInteger(value)
  return type === (Array.isArray(value) ? 'array' : typeof value)
}

const defaulted = new WeakMap<Schema, [string, Json][]>()

/** The defaults of a schema's own fields, each with the defaults that apply inside it. */
function defaultsOf(schema: Schema): [string, Json][] {
  return memoized(defaulted, schema, () =>
    Object.entries(schema.fields ?? {}).flatMap(([key, field]): [string, Json][] =>
      field.default === undefined ? [] : [[key, withDefaults(field.default, field)]],
    ),
  )
}

function withDefaults(value: Json, schema: Schema | undefined): Json {
  if (Array.isArray(value)) return value.map((item) => withDefaults(item, schema?.items))
  if (!schema || !isObject(value)) return value
  const given = Object.entries(value).map(([key, child]): [string, Json] => [
    key,
    withDefaults(child, childOf(schema, key)),
  ])
  return Object.fromEntries([...defaultsOf(schema), ...given])
}

class Walk {
  readonly survey: Survey = {
    unknown: [],
    defaults: [],
    nulls: [],
    zeros: [],
    quantities: [],
    withoutDivisor: [],
  }
  readonly #path: (string | number)[] = []

  visit(value: Json, schema: Schema, outer: Context, list?: Schema): void {
    if (!fitsType(value, schema)) return
    if (schema.dropsZero && (!value || isEmpty(value))) this.survey.zeros.push(this.#note(value))
    if (value === null) {
      const isOpen = schema === objectMeta() || (!schema.type && schema.keepsUnknown === true)
      const tolerated = outer.inMetadata ?? schema.nullable ?? (isOpen || schema.default !== undefined)
      this.survey.nulls.push({ ...this.#note(value), tolerated })
    } else if (schema.type === 'quantity') this.survey.quantities.push(this.#note(value))
    else if (Array.isArray(value)) this.#visitList(value, schema, within(schema, outer))
    else if (typeof value === 'object')
      this.#visitMap(value, schema.embedded ? withObjectFields(schema) : schema, within(schema, outer), list)
  }

  #visitList(items: Json[], schema: Schema, context: Context): void {
    if (!schema.items) return
    const inner = { ...context, inList: true, atomic: context.atomic === true || !schema.listType }
    for (const [index, item] of items.entries()) {
      this.#path.push(index)
      this.visit(item, schema.items, inner, schema)
      this.#path.pop()
    }
  }

  #visitMap(map: JsonObject, schema: Schema, context: Context, list: Schema | undefined): void {
    for (const key of Object.keys(map)) {
      const value = map[key] ?? null
      const field = childOf(schema, key)
      // Most of a large CRD is descriptions and type names.
      if (field?.type === 'string' && typeof value === 'string' && value !== '') continue
      this.#path.push(key)
      if (field) this.visit(value, field, context)
      else if (!schema.keepsUnknown && !list?.keepsUnknown && (schema.type ?? schema.fields))
        this.survey.unknown.push({ ...this.#note(value), tolerated: context.lenient === true || !schema.fields })
      this.#path.pop()
    }
    if (schema.fields?.divisor?.type === 'quantity' && map.divisor === undefined)
      this.survey.withoutDivisor.push(this.#note(map))
    if (!context.atomic && !context.inList) return
    for (const [key, value] of defaultsOf(schema)) {
      if (map[key] !== undefined && (map[key] !== null || childOf(schema, key)?.nullable)) continue
      const place = context.atomic ? 'atomic' : list?.keys?.includes(key) ? 'list-key' : 'keyed-list'
      this.survey.defaults.push({ path: [...this.#path, key], value, within: place })
    }
  }

  #note(value: Json): Noted {
    return { path: [...this.#path], value }
  }
}

function within(schema: Schema, outer: Context): Context {
  if (schema === objectMeta()) return { ...outer, inMetadata: true }
  const unpublished = outer.unpublished ?? schema.nullable ?? schema.keepsUnknown
  // Without a schema, Argo CD merges every map key by key, and replaces every list whole.
  const isAtomic = unpublished ? schema.type === 'array' : schema.atomicMap
  if (!unpublished && !isAtomic && schema.type) return outer
  return {
    ...outer,
    unpublished,
    atomic: outer.atomic === true || isAtomic,
    lenient: outer.lenient === true || schema.keepsUnknown === true || !schema.type,
  }
}
