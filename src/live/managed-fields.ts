import { type Json, type JsonObject, isEmpty, isEqual, isObject, mapEntries, mapItems, valueAt } from '../model/json.js'
import { compareText, oncePer } from '../system/collections.js'
import { type Schema, childOf } from './schemas/schema.js'

// Who owns which field, and what server-side apply makes of that:
// https://kubernetes.io/docs/reference/using-api/server-side-apply/

/** Each field is its steps, spelt as in `fieldsV1` and each after a `STEP`. */
type FieldSet = ReadonlySet<string>

export interface Manager {
  name: string
  operation: 'Apply' | 'Update'
  fields: FieldSet
  /** These two are known only of a real object. */
  time?: string
  subresource?: string
}

export interface Owned {
  object: JsonObject
  managers: readonly Manager[]
}

export const STEP = '\0'

type Parts = Map<string, { value: Json; schema: Schema | undefined; isMember: boolean }>

const sortedKeys = oncePer(({ keys = [] }: Schema) => keys.toSorted(compareText))

/** What names an item of a list that is merged item by item. */
export function itemStep(item: Json, list: Schema): string {
  const key = sortedKeys(list).flatMap((name) => {
    const field = childOf(list.items, name)
    const zero = field?.alwaysWritten && (field.type === 'string' ? '' : 0)
    const value = valueAt(item, name) ?? field?.default ?? zero
    return value === undefined || !isObject(item) ? [] : [[name, value] as const]
  })
  return key.length > 0 ? `k:${JSON.stringify(Object.fromEntries(key))}` : `v:${JSON.stringify(item)}`
}

/** Without a schema, maps merge key by key and lists are replaced whole. */
export function isGranular(value: Json | undefined, schema: Schema | undefined): value is Json[] | JsonObject {
  return Array.isArray(value) ? schema?.listType !== undefined : isObject(value) && !schema?.atomicMap
}

/** The parts that can have owners of their own. A struct's field is owned only through what lies below it. */
function partsOf(value: Json | undefined, schema: Schema | undefined): Parts {
  const parts: Parts = new Map()
  if (!isGranular(value, schema)) return parts
  if (Array.isArray(value)) {
    for (const item of value)
      parts.set(itemStep(item, schema ?? {}), { value: item, schema: schema?.items, isMember: true })
    return parts
  }
  for (const [key, child] of Object.entries(value)) {
    const field = childOf(schema, key)
    const isNamed = field !== undefined && field !== schema?.values
    const isMember = !isNamed || !isGranular(child, field) || (isObject(child) && isEmpty(child))
    parts.set(`f:${key}`, { value: child, schema: field, isMember })
  }
  return parts
}

/** What an applier of this value owns. An empty list that merges is nobody's. */
export function fieldsOf(value: Json, schema: Schema | undefined, withParents = false): Set<string> {
  const fields = new Set<string>()
  collect(value, schema, '', fields, withParents)
  return fields
}

function collect(value: Json, schema: Schema | undefined, at: string, into: Set<string>, withParents: boolean): void {
  for (const [step, part] of partsOf(value, schema)) {
    const field = at + STEP + step
    if (withParents || part.isMember) into.add(field)
    if (typeof part.value === 'object') collect(part.value, part.schema, field, into, withParents)
  }
}

interface Comparison {
  added: Set<string>
  modified: Set<string>
  removed: Set<string>
}

export function compareFields(before: Json, after: Json, schema: Schema | undefined): Comparison {
  const comparison: Comparison = { added: new Set(), modified: new Set(), removed: new Set() }
  const visit = (left: Json, right: Json, type: Schema | undefined, at: string) => {
    if (left === right) return
    if (!areMerged(left, right, type)) {
      if (!isEqual(left, right)) comparison.modified.add(at)
      return
    }
    const [old, now] = [partsOf(left, type), partsOf(right, type)]
    for (const [step, part] of old) {
      const [field, kept] = [at + STEP + step, now.get(step)]
      if (kept) visit(part.value, kept.value, part.schema, field)
      else collect(part.value, part.schema, field, comparison.removed.add(field), true)
    }
    for (const [step, part] of now)
      if (!old.has(step))
        collect(part.value, part.schema, at + STEP + step, comparison.added.add(at + STEP + step), true)
  }
  visit(before, after, schema, '')
  return comparison
}

/** Whether two values meet part by part. Null stands for an empty map or list, and two empty ones are plain values. */
function areMerged(left: Json, right: Json, schema: Schema | undefined): boolean {
  if (isEmpty(left) && isEmpty(right)) return false
  if (left === null || right === null) return isGranular(left ?? right, schema)
  return isGranular(left, schema) && isGranular(right, schema) && Array.isArray(left) === Array.isArray(right)
}

/** The right value over the left. Nothing of the left is removed, unless something atomic replaces it. */
export function mergeFields(left: Json, right: Json, schema: Schema | undefined): Json {
  if (left === right || !areMerged(left, right, schema)) return right
  if (left === null || right === null) return left ?? right
  if (Array.isArray(left) && Array.isArray(right)) return mergeItems(left, right, schema ?? {})
  if (!isObject(left) || !isObject(right)) return right
  const shared = mapEntries(left, (value, key) =>
    Object.hasOwn(right, key) ? mergeFields(value, right[key] ?? null, childOf(schema, key)) : value,
  )
  return Object.keys(right).every((key) => key in shared) ? shared : { ...right, ...shared }
}

/** The right list decides the order. An item that only the left has stays ahead of the shared item that followed it. */
function mergeItems(left: Json[], right: Json[], list: Schema): Json[] {
  const [old, applied] = [partsOf(left, list), partsOf(right, list)]
  const waiting = [...applied].map(([step, { value }]) => {
    const before = old.get(step)
    return { step, isShared: Boolean(before), item: before ? mergeFields(before.value, value, list.items) : value }
  })
  const merged: Json[] = []
  for (const item of left) {
    const step = itemStep(item, list)
    const next = waiting.findIndex(({ isShared }) => isShared)
    if (!applied.has(step)) merged.push(item)
    else if (waiting[next]?.step === step) merged.push(...waiting.splice(0, next + 1).map((one) => one.item))
  }
  return [...merged, ...waiting.map(({ item }) => item)]
}

function parentsOf(fields: Iterable<string>): Set<string> {
  const parents = new Set<string>()
  for (const field of fields)
    for (let end = field.lastIndexOf(STEP); end > 0; end = field.lastIndexOf(STEP, end - 1)) {
      const parent = field.slice(0, end)
      if (parents.has(parent)) break
      parents.add(parent)
    }
  return parents
}

/** A list item that stays keeps its keys. */
export function withoutFields(object: JsonObject, fields: FieldSet, schema: Schema | undefined): JsonObject {
  if (fields.size === 0) return object
  const parents = parentsOf(fields)
  const visit = (value: Json, type: Schema | undefined, at: string, keys: string[] = []): Json | undefined => {
    if (fields.has(at)) return undefined
    if ((at && !parents.has(at)) || !isGranular(value, type)) return value
    return Array.isArray(value)
      ? mapItems(value, (item) => visit(item, type?.items, at + STEP + itemStep(item, type ?? {}), type?.keys))
      : mapEntries(value, (child, key) =>
          keys.includes(key) ? child : visit(child, childOf(type, key), `${at}${STEP}f:${key}`),
        )
  }
  return visit(object, schema, '') as JsonObject
}

export function fieldsWhere(fields: Iterable<string>, isKept: (field: string) => boolean): Set<string> {
  return new Set([...fields].filter(isKept))
}

/** Whoever changes a field takes it from the others. */
function afterChange(managers: readonly Manager[], { added, modified, removed }: Comparison): Manager[] {
  const isUntouched = (field: string) => !added.has(field) && !modified.has(field) && !removed.has(field)
  if (added.size + modified.size + removed.size === 0) return [...managers]
  return managers.map((manager) => ({ ...manager, fields: fieldsWhere(manager.fields, isUntouched) }))
}

const isManager = (name: string, operation: Manager['operation']) => (manager: Manager) =>
  manager.name === name && manager.operation === operation

/** A create, an update, or any patch but a server-side apply. */
export function updated(
  { object, managers }: Owned,
  next: JsonObject,
  name: string,
  schema: Schema | undefined,
): Owned {
  const comparison = compareFields(object, next, schema)
  const others = afterChange(managers, comparison)
  const isOwn = isManager(name, 'Update')
  const fields = new Set([...(others.find(isOwn)?.fields ?? []), ...comparison.added, ...comparison.modified])
  return { object: next, managers: [...others.filter((one) => !isOwn(one)), { name, operation: 'Update', fields }] }
}

/** A forced server-side apply. What the applier no longer names is removed, unless someone else owns it too. */
export function applied(
  { object, managers }: Owned,
  config: JsonObject,
  name: string,
  schema: Schema | undefined,
  keepsEmptied = true,
): Owned {
  const isOwn = isManager(name, 'Apply')
  const own: Manager = { name, operation: 'Apply', fields: fieldsOf(config, schema) }
  const others = managers.filter((manager) => !isOwn(manager))
  const merged = mergeFields(object, config, schema) as JsonObject
  const before = managers.find(isOwn)?.fields
  const next = before
    ? withoutFields(merged, abandoned(before, [own, ...others], merged, schema, keepsEmptied), schema)
    : merged
  const rest = others.length > 0 ? afterChange(others, compareFields(object, next, schema)) : []
  return { object: next, managers: [...rest, own] }
}

/**
 * Of the fields that an applier owned before, those that go: each in which nothing that has an owner is left. A list
 * item goes as soon as nobody owns the item itself. With `keepsEmptied`, an owned list counts even if no item does.
 */
function abandoned(
  before: FieldSet,
  owners: readonly Manager[],
  merged: JsonObject,
  schema: Schema | undefined,
  keepsEmptied: boolean,
) {
  const owned = new Set(owners.flatMap(({ fields }) => [...fields]))
  const present = fieldsOf(merged, schema)
  if ([...before].every((field) => owned.has(field) && present.has(field))) return new Set<string>()
  const [wanted, all] = [withStructs(owned), withStructs(present)]
  const kept = withoutFields(
    merged,
    fieldsWhere(all, (field) => !wanted.has(field)),
    schema,
  )
  const left = withStructs(fieldsOf(kept, schema, keepsEmptied))
  return fieldsWhere(withStructs(before), (field) => all.has(field) && !left.has(field))
}

function withStructs(fields: FieldSet): Set<string> {
  const isKey = (field: string) => field.startsWith('f:', field.lastIndexOf(STEP) + 1)
  return new Set([...fields, ...fieldsWhere(parentsOf(fields), isKey)])
}

export function holdsAny(fields: FieldSet): (field: string) => boolean {
  const parents = parentsOf(fields)
  return (field) => fields.has(field) || parents.has(field)
}
