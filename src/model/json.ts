import { groupBy } from '../system/collections.js'

export type Json = null | boolean | number | string | Json[] | JsonObject

export interface JsonObject {
  [key: string]: Json
}

/** Steps from the top of a document to one node: keys, and numbers for list items. */
export type Path = readonly (string | number)[]

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

export function valueAt(root: Json | undefined, ...path: Path): Json | undefined {
  let node = root
  for (const step of path) {
    if (Array.isArray(node)) node = typeof step === 'number' ? node[step] : undefined
    else if (isObject(node) && Object.hasOwn(node, step)) node = node[step]
    else return undefined
  }
  return node
}

export function stringAt(root: Json | undefined, ...path: Path): string | undefined {
  const value = valueAt(root, ...path)
  return typeof value === 'string' ? value : undefined
}

export function numberAt(root: Json | undefined, ...path: Path): number | undefined {
  const value = valueAt(root, ...path)
  return typeof value === 'number' ? value : undefined
}

/** The map at the path; empty if there is none. */
export function objectAt(root: Json | undefined, ...path: Path): JsonObject {
  const value = valueAt(root, ...path)
  return isObject(value) ? value : {}
}

/** The list at the path; empty if there is none. */
export function listAt(root: Json | undefined, ...path: Path): Json[] {
  const value = valueAt(root, ...path)
  return Array.isArray(value) ? value : []
}

export function stringsAt(root: Json | undefined, ...path: Path): string[] {
  return listAt(root, ...path).filter((item) => typeof item === 'string')
}

/** `null`, `""`, `[]` or `{}`. */
export function isEmpty(value: Json): boolean {
  return value === null || value === '' || (typeof value === 'object' && Object.keys(value).length === 0)
}

/** A copy with the node set, or removed for `undefined`. Everything off the path is shared with the original. */
export function withValue(root: JsonObject, path: Path, value: Json | undefined): JsonObject {
  if (value === undefined && valueAt(root, ...path) === undefined) return root
  const replaced = replace(root, path, value)
  return isObject(replaced) ? replaced : {}
}

/** Each path means what it does in the untouched object, however many items before it go. */
export function withoutPaths(root: JsonObject, paths: readonly Path[]): JsonObject {
  const visit = (node: Json, below: readonly Path[], depth: number): Json | undefined => {
    if (below.some(({ length }) => length === depth)) return undefined
    if (below.length === 0 || typeof node !== 'object' || node === null) return node
    const byStep = groupBy(below, (path) => path[depth])
    const child = (value: Json, step: string | number) => visit(value, byStep.get(step) ?? [], depth + 1)
    return Array.isArray(node) ? mapItems(node, child) : mapEntries(node, child)
  }
  return objectAt(visit(root, paths, 0))
}

function replace(node: Json | undefined, [step, ...rest]: Path, value: Json | undefined): Json | undefined {
  if (step === undefined) return value
  const child = replace(valueAt(node, step), rest, value)
  if (typeof step === 'number' && !isObject(node)) {
    const list = Array.isArray(node) ? node : []
    return child === undefined ? list.toSpliced(step, 1) : list.toSpliced(step, 1, child)
  }
  const map = isObject(node) ? node : {}
  if (child !== undefined) return { ...map, [step]: child }
  return Object.fromEntries(Object.entries(map).filter(([key]) => key !== String(step)))
}

/** RFC 7386: maps merge, `null` deletes, and anything else replaces. Helm layers values the same way. */
export function mergePatch(base: JsonObject, patch: JsonObject): JsonObject {
  const merged = new Map(Object.entries(base))
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key)
    else merged.set(key, isObject(value) ? mergePatch(objectAt(base, key), value) : value)
  }
  return Object.fromEntries(merged)
}

/** The deepest paths at which two values differ. */
export function differingPaths(left: Json | undefined, right: Json | undefined, path: Path = []): Path[] {
  if (left === right) return []
  if (Array.isArray(left) && Array.isArray(right)) {
    const length = Math.max(left.length, right.length)
    return Array.from({ length }, (_, index) => differingPaths(left[index], right[index], [...path, index])).flat()
  }
  if (!isObject(left) || !isObject(right)) return [path]
  const keys = new Set([...Object.keys(left), ...Object.keys(right)])
  return [...keys].flatMap((key) => differingPaths(valueAt(left, key), valueAt(right, key), [...path, key]))
}

/** Quick on values that share most of their parts. */
export function isEqual(left: Json | undefined, right: Json | undefined): boolean {
  if (left === right) return true
  if (Array.isArray(left))
    return Array.isArray(right) && left.length === right.length && left.every((item, at) => isEqual(item, right[at]))
  if (!isObject(left) || !isObject(right)) return false
  const keys = Object.keys(left)
  return keys.length === Object.keys(right).length && keys.every((key) => isEqual(left[key], valueAt(right, key)))
}

/** Changes each entry, and drops those that become `undefined`. Gives the map itself if nothing changes. */
export function mapEntries(map: JsonObject, change: (value: Json, key: string) => Json | undefined): JsonObject {
  let entries: [string, Json][] | undefined
  const keys = Object.keys(map)
  for (const key of keys) {
    const value = map[key] ?? null
    const changed = change(value, key)
    if (changed !== value)
      entries ??= keys.slice(0, keys.indexOf(key)).map((earlier) => [earlier, map[earlier] ?? null])
    if (changed !== undefined) entries?.push([key, changed])
  }
  return entries ? Object.fromEntries(entries) : map
}

/** As `mapEntries`, for a list. */
export function mapItems(list: Json[], change: (item: Json, index: number) => Json | undefined): Json[] {
  const changed = list.map(change)
  return changed.every((item, index) => item === list[index]) ? list : changed.filter((item) => item !== undefined)
}
