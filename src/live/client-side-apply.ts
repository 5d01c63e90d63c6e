import {
  type Json,
  type JsonObject,
  isEqual,
  isObject,
  listAt,
  mapEntries,
  mapItems,
  valueAt,
  withValue,
} from '../model/json.js'
import { type Schema, childOf } from './schemas/schema.js'

// What `kubectl apply` makes of a live object, given what it applied last and what it applies now:
// https://kubernetes.io/docs/tasks/manage-kubernetes-objects/declarative-config/#how-apply-calculates-differences-and-merges-changes

type Side = Json | undefined

export function withoutNulls(value: Json): Json {
  if (Array.isArray(value)) return mapItems(value, withoutNulls)
  return isObject(value) ? mapEntries(value, (child) => (child === null ? undefined : withoutNulls(child))) : value
}

/** Drops what was applied last and is no longer, and asks `merge` about each key that is applied now. */
function mergeKeys(last: Side, config: JsonObject, live: JsonObject, merge: (key: string, value: Json) => Side) {
  const kept = mapEntries(live, (value, key) => {
    if (Object.hasOwn(config, key)) return merge(key, config[key] ?? null)
    return valueAt(last, key) === undefined ? value : undefined
  })
  const added = mapEntries(config, (value, key) => (Object.hasOwn(live, key) ? undefined : merge(key, value)))
  return Object.keys(added).length === 0 ? kept : { ...kept, ...added }
}

/** For a kind with a Go type, whose tags say which lists merge and by which key. */
export function strategicMerge(last: Side, config: Json, live: Side, schema: Schema | undefined, clears = false): Side {
  if (config === live && last === config) return live
  if (config === null) return live === null ? null : undefined
  if (Array.isArray(config) && Array.isArray(live)) {
    if (schema?.patchKey ?? schema?.patchMerges) return mergeList(listAt(last), config, live, schema)
    return isEqual(config, live) ? live : config
  }
  if (!isObject(config) || !isObject(live)) return withoutNulls(config)
  if (schema?.patchReplaces) return isEqual(config, live) ? live : config
  const merged = mergeKeys(last, config, live, (key, value) =>
    strategicMerge(valueAt(last, key), value, valueAt(live, key), childOf(schema, key)),
  )
  const retains = (clears || schema?.retainKeys) && Object.values(config).some((value) => value !== null)
  return retains ? mapEntries(merged, (value, key) => (Object.hasOwn(config, key) ? value : undefined)) : merged
}

/** A patch holds a field that is replaced whole, such as a disruption budget's selector, even if that is unchanged. */
export function withReplacedFields(patched: JsonObject, source: JsonObject, schema: Schema | undefined): JsonObject {
  return Object.entries(childOf(schema, 'spec')?.fields ?? {}).reduce((result, [key, { patchReplaces }]) => {
    const value = patchReplaces && valueAt(source, 'spec', key)
    return value ? withValue(result, ['spec', key], value) : result
  }, patched)
}

/** Items that repeat a key are told apart by their turn. */
function byPatchKey(items: Json[], { patchKey }: Schema): Map<string, Json> {
  const keyed = new Map<string, Json>()
  for (const item of items) {
    let key = JSON.stringify((patchKey && valueAt(item, patchKey)) ?? item)
    while (keyed.has(key)) key += '+'
    keyed.set(key, item)
  }
  return keyed
}

/** Applied items take the applied order. Any other stays ahead of the applied item that it was ahead of. */
function mergeList(last: Json[], config: Json[], live: Json[], list: Schema): Json[] {
  const [before, wanted, present] = [byPatchKey(last, list), byPatchKey(config, list), byPatchKey(live, list)]
  const position = new Map([...present.keys()].map((key, index) => [key, index]))
  const others = [...present].filter(([key]) => !wanted.has(key) && !before.has(key))
  const merged: Json[] = []
  for (const [key, item] of wanted) {
    const ahead = others.filter(([other]) => (position.get(other) ?? 0) < (position.get(key) ?? 0)).length
    merged.push(...others.splice(0, ahead).map(([, other]) => other))
    merged.push(strategicMerge(before.get(key), item, present.get(key), list.items, list.retainKeys) ?? null)
  }
  return [...merged, ...others.map(([, other]) => other)]
}

/**
 * For any other kind: maps merge and lists are replaced. The patch is worked out against `seen`, which may lack
 * parts of `live`. A null deletes only if it is new.
 */
export function jsonMerge(last: Side, config: Json, live: Side, seen: Side = live): Side {
  if (config === null) return last === null ? live : undefined
  if (!isObject(config)) return isEqual(config, seen) ? live : withoutNulls(config)
  if (!isObject(live)) return holdsOnlyNulls(config) ? live : withoutNulls(config)
  return mergeKeys(last, config, live, (key, value) =>
    jsonMerge(valueAt(last, key), value, valueAt(live, key), valueAt(seen, key) ?? null),
  )
}

function holdsOnlyNulls(value: Json): boolean {
  if (!isObject(value)) return value === null
  const children = Object.values(value)
  return children.length > 0 && children.every(holdsOnlyNulls)
}

/** The parts of a value that the pattern has too. List items go by position, and extra ones stay. */
export function trimmedTo(pattern: Side, value: Json): Json {
  if (pattern === value) return value
  if (Array.isArray(pattern) && Array.isArray(value)) return mapItems(value, (item, at) => trimmedTo(pattern[at], item))
  if (!isObject(pattern) || !isObject(value)) return value
  return mapEntries(value, (child, key) => (Object.hasOwn(pattern, key) ? trimmedTo(pattern[key], child) : undefined))
}
