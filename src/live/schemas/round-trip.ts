import { type Json, type JsonObject, type Path, isEmpty, isObject } from '../../model/json.js'
import { canonicalDuration, canonicalQuantity } from '../../model/quantity.js'
import { type Schema, childOf } from './schema.js'

/** An operator's Go type, as far as it decides what encoding/json writes. Fields that it lacks keep their value. */
export interface GoType extends Schema {
  duration?: true
}

/** What decoding a field and encoding it again does to it. */
export interface RoundTripChange {
  kind: 'zeros' | 'structs' | 'spelling'
  path: Path
  live: Json | undefined
}

/** `isErased` tells the structs that the operator removes when they hold nothing. */
export function roundTrip(
  value: Json,
  type: GoType,
  path: Path,
  isErased: (path: Path) => boolean = () => false,
): RoundTripChange[] {
  if (value === null) return []
  if (isDropped(value, type) || (isErased(path) && holdsNothing(value, type)))
    return [{ kind: 'zeros', path, live: undefined }]
  if (typeof value !== 'object') {
    const live = type.duration ? canonicalDuration(value) : type.type === 'quantity' ? canonicalQuantity(value) : value
    return live === undefined || live === value ? [] : [{ kind: 'spelling', path, live }]
  }
  const children = Array.isArray(value) ? [...value.entries()] : Object.entries(value)
  const changed = children.flatMap(([step, child]) => {
    const field = childOf(type, step)
    return field ? roundTrip(child, field, [...path, step], isErased) : []
  })
  const added = Array.isArray(value) ? [] : Object.entries(writtenWhenAbsent(type, value))
  return [...changed, ...added.map(([key, live]): RoundTripChange => ({ kind: 'structs', path: [...path, key], live }))]
}

const isDropped = (value: Json, type: GoType | undefined) => type?.dropsZero === true && (!value || isEmpty(value))

function holdsNothing(value: Json, type: GoType | undefined): boolean {
  if (value === null || isDropped(value, type)) return true
  const isStruct = (field: GoType | undefined) => field?.alwaysWritten && field.fields
  return (
    isObject(value) &&
    Object.entries(value).every(([key, child]) => {
      const field = childOf(type, key)
      return isStruct(field) ? holdsNothing(child, field) : child === null || isDropped(child, field)
    })
  )
}

function writtenWhenAbsent({ fields = {} }: GoType, declared: JsonObject): JsonObject {
  const absent = Object.entries(fields).filter(([key, field]) => field.alwaysWritten && declared[key] === undefined)
  return Object.fromEntries(absent.map(([key, field]) => [key, zeroOf(field)]))
}

function zeroOf(type: GoType): Json {
  if (type.fields) return writtenWhenAbsent(type, {})
  if (type.duration) return '0s'
  return type.type === 'quantity' ? '0' : type.type === 'number' ? 0 : type.type === 'boolean' ? false : ''
}
