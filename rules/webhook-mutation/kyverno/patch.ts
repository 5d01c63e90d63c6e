import {
  type Json,
  type JsonObject,
  type Path,
  type Schema,
  childOf,
  groupBy,
  isEqual,
  isObject,
  listAt,
  mapEntries,
  mapItems,
  objectAt,
  pointerSteps,
  stringAt,
  valueAt,
  withValue,
} from '../../../src/api.js'
import { Unevaluated, matchesWildcard, signOfDifference } from './variables.js'

// https://kyverno.io/docs/policy-types/cluster-policy/mutate/

const ANCHOR = /^([+<=X^]?)\((.+)\)$/

function anchorOf(written: string): { anchor?: string; key: string } {
  const [, anchor, key = written] = ANCHOR.exec(written) ?? []
  return { anchor, key }
}

function hasAnchor(node: Json, kinds = ['', '<', '+']): boolean {
  if (typeof node !== 'object' || node === null) return false
  return Object.entries(node).some(
    ([key, value]) => kinds.includes(anchorOf(key).anchor ?? '-') || hasAnchor(value, kinds),
  )
}

/** A failed condition skips a list item, and a failed global condition the whole rule. */
type Outcome = 'met' | 'condition' | 'global'

/** The object after a `patchStrategicMerge`. `schema` tells which lists merge; a custom resource has none. */
export function strategicallyPatched(object: JsonObject, written: Json, schema: Schema | undefined): JsonObject {
  const patch = structuredClone(written)
  if (settle(patch, object) !== 'met') return object
  return objectAt(merged(object, withoutAnchors(patch) ?? {}, schema))
}

/** Tests the conditions, and edits the patch in place: `+(key)` goes or becomes `key`, and matched items are named. */
function settle(patch: Json, node: Json | undefined): Outcome {
  if (Array.isArray(patch)) return settleItems(patch, node)
  if (!isObject(patch)) return 'met'
  settleAdditions(patch, node)
  for (const [wanted, failure] of [
    ['<', 'global'],
    ['', 'condition'],
  ] as const)
    for (const [written, pattern] of Object.entries(patch)) {
      const { anchor, key } = anchorOf(written)
      if (anchor !== wanted) continue
      const child = valueAt(node, key)
      if (child === undefined || !(settleAdditions(pattern, child) || satisfies(pattern, child))) return failure
    }
  for (const [key, child] of Object.entries(patch)) {
    const outcome = anchorOf(key).anchor === undefined ? settle(child, valueAt(node, key)) : 'met'
    if (outcome !== 'met') return outcome
  }
  return 'met'
}

/** Whether there were any. */
function settleAdditions(patch: Json, node: Json | undefined): boolean {
  if (!isObject(patch)) return false
  const additions = Object.entries(patch).filter(([written]) => anchorOf(written).anchor === '+')
  for (const [written, value] of additions) {
    const { key } = anchorOf(written)
    Reflect.deleteProperty(patch, written)
    if (valueAt(node, key) === undefined)
      Object.defineProperty(patch, key, { value, enumerable: true, writable: true, configurable: true })
  }
  return additions.length > 0
}

function settleItems(patch: Json[], node: Json | undefined): Outcome {
  for (const entry of patch.filter((item) => hasAnchor(item))) {
    // Kyverno works on one copy for all items, so the first item decides each addition for the later ones too.
    const shared = structuredClone(entry)
    const outcomes = (node === undefined ? [undefined] : listAt(node)).map((item) => {
      const outcome = settle(shared, item)
      const [name, plain] = [stringAt(item, 'name'), withoutAnchors(shared)]
      if (outcome === 'met' && name && plain && !hasAnchor(entry, ['<']))
        patch.push({ ...objectAt(structuredClone(plain)), name })
      return outcome
    })
    if (outcomes.includes('global') && !outcomes.includes('met')) return 'global'
  }
  return 'met'
}

/** What is left to merge once the conditions, and all that held nothing else, are gone. */
function withoutAnchors(patch: Json): Json | undefined {
  if (typeof patch !== 'object' || patch === null) return patch
  if (Array.isArray(patch)) {
    const items = mapItems(patch, (item) => (hasAnchor(item) ? undefined : withoutAnchors(item)))
    return items.length === 0 && patch.length > 0 ? undefined : items
  }
  const entries = Object.entries(patch).flatMap(([written, value]): [string, Json][] => {
    const { anchor, key } = anchorOf(written)
    const isCondition = (anchor === '' || anchor === '<') && typeof value !== 'object'
    const kept = isCondition ? undefined : withoutAnchors(value)
    return kept === undefined ? [] : [[anchor === '' || anchor === '<' ? key : written, kept]]
  })
  return entries.length > 0 ? Object.fromEntries(entries) : undefined
}

/** As Kustomize's library merges: the items that the patch names come first, in its order. */
function merged(node: Json | undefined, patch: Json, schema: Schema | undefined): Json | undefined {
  if (patch === null || valueAt(patch, '$patch') === 'delete') return undefined
  if (isObject(patch)) {
    const base = patch.$patch === 'replace' ? {} : objectAt(node)
    const changed = mapEntries(patch, (value, key) =>
      key === '$patch' ? undefined : merged(valueAt(base, key), value, childOf(schema, key)),
    )
    return { ...mapEntries(base, (value, key) => (key in patch ? changed[key] : value)), ...changed }
  }
  if (!Array.isArray(patch) || !(schema?.patchKey ?? schema?.patchMerges)) return patch
  const keyOf = (item: Json) => (schema.patchKey ? valueAt(item, schema.patchKey) : item)
  const named = groupBy(patch, keyOf)
  const patched = [...named].flatMap(([key, [first]]) => {
    const item = merged(
      listAt(node).find((other) => keyOf(other) === key),
      first,
      schema.items,
    )
    return item === undefined ? [] : [item]
  })
  return [...patched, ...listAt(node).filter((item) => !named.has(keyOf(item)))]
}

/** Kyverno's validation patterns. */
function satisfies(pattern: Json, node: Json | undefined): boolean {
  if (node === undefined) return false
  if (Array.isArray(pattern)) {
    const [first = null] = pattern
    return Array.isArray(node) && node.every((item) => satisfies(first, item))
  }
  if (isObject(pattern)) {
    return Object.entries(pattern).every(([written, value]) => {
      const { anchor, key } = anchorOf(written)
      const child = valueAt(node, key)
      if (anchor === 'X') return child === undefined
      return anchor === '+' || (anchor === '=' && child === undefined) || satisfies(value, child)
    })
  }
  if (typeof node === 'object') return pattern === node || pattern === '*'
  return String(pattern)
    .split('|')
    .some((option) => option.split('&').every((term) => meets(term.trim(), node)))
}

function meets(term: string, value: string | number | boolean): boolean {
  const [, operator = '', operand = ''] = /^(!|[<>]=?|)\s*(.*)$/s.exec(term) ?? []
  const sign = signOfDifference(value, operand)
  if (operator === '' || operator === '!')
    return (sign === 0 || matchesWildcard(operand, String(value))) === (operator === '')
  return sign !== undefined && (sign === 0 ? operator.endsWith('=') : sign < 0 === operator.startsWith('<'))
}

/** The object after a `patchesJson6902`. Kyverno makes missing parents, and removes nothing from where nothing is. */
export function jsonPatched(object: JsonObject, operations: Json[]): JsonObject {
  return operations.reduce<JsonObject>((before, operation) => {
    const { op, path: pointer, from, value = null } = objectAt(operation)
    const put = (root: JsonObject, added: Json) => {
      const path = pathIn(root, pointer)
      const [list, index] = [path.slice(0, -1), path.at(-1)]
      return typeof index === 'number'
        ? withValue(root, list, listAt(root, ...list).toSpliced(index, 0, added))
        : withValue(root, path, added)
    }
    const [path, source] = [pathIn(before, pointer), pathIn(before, from)]
    const [present, taken] = [valueAt(before, ...path), valueAt(before, ...source)]
    if (op === 'add') return put(before, value)
    if (op === 'remove') return withValue(before, path, undefined)
    if (op === 'replace' && present !== undefined) return withValue(before, path, value)
    if (op === 'copy' && taken !== undefined) return put(before, taken)
    if (op === 'move' && taken !== undefined) return put(withValue(before, source, undefined), taken)
    if (op === 'test' && isEqual(present, value)) return before
    throw new Unevaluated('a JSON patch that fails on this object')
  }, object)
}

function pathIn(object: Json, pointer: Json | undefined): Path {
  return pointerSteps(typeof pointer === 'string' ? pointer : '').reduce<Path>((path, step) => {
    const node = valueAt(object, ...path)
    if (!Array.isArray(node) && (node !== undefined || !/^(?:-|\d+)$/.test(step))) return [...path, step]
    const { length } = listAt(node)
    const index = step === '-' ? length : Number(step)
    return [...path, index < 0 ? length + index : index]
  }, [])
}
