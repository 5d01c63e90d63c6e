import { isUnknownValue } from '../model/change.js'
import { type Json, type JsonObject, isEmpty, isObject, mapEntries, mapItems } from '../model/json.js'
import { holdsPlaceholder } from '../model/placeholder.js'
import { canonicalQuantity } from '../model/quantity.js'
import { memoized, oncePer } from '../system/collections.js'
import { withDependentDefaults } from './built-in-defaults.js'
import { type Schema, childOf } from './schemas/schema.js'
import { fitsType } from './survey.js'

// What becomes of a value that passes through a Go type of Kubernetes, in the API server or in Argo CD.

type Walk<Result> = (value: Json, schema: Schema) => Result

/** Every stage passes the same lists through the same types, and a CRD's one list of versions can be a megabyte. */
export function oncePerList<Result>(walk: Walk<Result>): Walk<Result> {
  const results = new WeakMap<Json[], Map<Schema, Result>>()
  return (value, schema) =>
    Array.isArray(value) && typeof value[0] === 'object'
      ? memoized(
          memoized(results, value, () => new Map<Schema, Result>()),
          schema,
          () => walk(value, schema),
        )
      : walk(value, schema)
}

const isOpen = (schema: Schema) => schema.keepsUnknown === true || !(schema.fields ?? schema.values)

const alwaysWrittenIn = oncePer(({ fields = {} }: Schema) =>
  Object.entries(fields).filter(([, field]) => field.alwaysWritten),
)

/** Decoded and encoded again: unknown fields and empty optional ones go, quantities are respelt, structs appear. */
export const throughGoType: Walk<Json> = oncePerList((value, schema) => {
  if (value === null) return zeroOf(schema)
  if (schema.type === 'quantity') return canonicalQuantity(value) ?? value
  const { items } = schema
  if (Array.isArray(value)) return items ? mapItems(value, (item) => throughGoType(item, items)) : value
  if (!isObject(value) || isOpen(schema)) return value
  const kept = mapEntries(value, (child, key) => {
    const field = childOf(schema, key)
    if (!field) return isUnknownValue(key) ? child : undefined
    if (field === schema.values) return throughGoType(child, field)
    if (child === null) return field.pointer ? null : undefined
    const written = throughGoType(child, field)
    return field.dropsZero && (!written || isEmpty(written)) ? undefined : written
  })
  const absent = alwaysWrittenIn(schema).filter(([key]) => !(key in kept))
  return absent.length === 0 ? kept : { ...kept, ...Object.fromEntries(absent.map(([key, at]) => [key, zeroOf(at)])) }
})

const ZEROS = { array: null, string: '', integer: 0, number: 0, boolean: false, quantity: '0' }

function zeroOf(schema: Schema): Json {
  if (schema.pointer) return null
  if (schema.fields) return throughGoType({}, schema)
  if (schema.type === undefined) return schema.alwaysWritten ? 0 : null
  return schema.type === 'object' ? null : ZEROS[schema.type]
}

/** Whether Go's strict decoder takes it. That one reads keys in any case. */
export const decodes: Walk<boolean> = oncePerList((value, schema) => {
  if (typeof value === 'string' && (isUnknownValue(value) || holdsPlaceholder(value))) return true
  if (!fitsType(value, schema)) return false
  const { items } = schema
  if (Array.isArray(value)) return !items || value.every((item) => decodes(item, items))
  if (!isObject(value) || isOpen(schema)) return true
  return Object.keys(value).every((key) => {
    const field =
      childOf(schema, key) ??
      Object.entries(schema.fields ?? {}).find(([name]) => name.toLowerCase() === key.toLowerCase())?.[1]
    return field ? decodes(value[key] ?? null, field) : isUnknownValue(key)
  })
})

const defaultsIn = oncePer(({ fields = {} }: Schema) =>
  Object.entries(fields).flatMap(([key, field]) => (field.default === undefined ? [] : { key, value: field.default })),
)

/** Fills in each default of the schema whose parent is there. */
export const withSchemaDefaults: Walk<Json> = oncePerList((value, schema) => {
  const { items } = schema
  if (Array.isArray(value)) return items ? mapItems(value, (item) => withSchemaDefaults(item, items)) : value
  if (!isObject(value)) return value
  const absent = defaultsIn(schema).filter(({ key }) => isUnset(value[key], childOf(schema, key)))
  const filled =
    absent.length === 0 ? value : { ...value, ...Object.fromEntries(absent.map((at) => [at.key, at.value])) }
  return mapEntries(filled, (child, key) => {
    const field = typeof child === 'object' ? childOf(schema, key) : undefined
    return field ? withSchemaDefaults(child, field) : child
  })
})

/** A Go field that is no pointer cannot tell its zero from nothing. */
function isUnset(value: Json | undefined, field: Schema | undefined): boolean {
  return value === undefined || (value === null && !field?.nullable) || (field?.alwaysWritten === true && !value)
}

/** A built-in object as Kubernetes's defaulting functions leave it. It must have been through its Go type. */
export function withGoDefaults(typed: JsonObject, schema: Schema): JsonObject {
  return throughGoType(withSchemaDefaults(withDependentDefaults(typed), schema), schema) as JsonObject
}
