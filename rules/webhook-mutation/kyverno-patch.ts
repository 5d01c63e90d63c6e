import {
  type Json,
  type JsonObject,
  type Path,
  type WrittenField,
  isObject,
  matchesGlob,
  pointerSteps,
  stringAt,
  valueAt,
} from '../../src/api.js'

// Anchors: https://github.com/kyverno/kyverno/blob/main/pkg/engine/mutate/patch/strategicPreprocessing.go
const ANCHOR = /^([+<=X^]?)\((.+)\)$/
const MERGE_KEYS = ['mountPath', 'containerPort', 'port', 'ip', 'name']

/** A failed condition skips a list item, and a failed global condition the whole rule. */
type Walk = WrittenField[] | 'condition' | 'global'

function hasVariable(value: Json | undefined): boolean {
  return /\{\{|\$\(/.test(JSON.stringify(value ?? null))
}

/** Kyverno's wildcards are `*` and `?` alone. */
export function matchesWildcard(pattern: string, text: string): boolean {
  return matchesGlob(pattern.replaceAll(/[[{\\]/g, '\\$&'), text)
}

/** The values that a `patchStrategicMerge` writes. Those that need a variable are left out. */
export function strategicWrites(patch: Json, object: Json): WrittenField[] {
  const writes = walk(patch, object, [])
  return typeof writes === 'string' ? [] : writes
}

function walk(patch: Json, node: Json | undefined, path: Path): Walk {
  if (isObject(patch)) return walkMap(patch, node, path)
  if (Array.isArray(patch) && patch.some((item) => hasAnchor(item) || mergeKeyOf(item)))
    return walkList(patch, node, path)
  return hasVariable(patch) ? [] : [{ path, live: patch ?? undefined }]
}

function walkMap(patch: JsonObject, node: Json | undefined, path: Path): Walk {
  if (patch.$patch === 'delete') return [{ path, live: undefined }]
  const writes: WrittenField[] = []
  for (const [written, value] of Object.entries(patch)) {
    const [, anchor, key = written] = ANCHOR.exec(written) ?? []
    const child = valueAt(node, key)
    if (anchor === '+' || hasVariable(key)) continue
    if (anchor !== undefined && !satisfies(value, child)) return anchor === '<' ? 'global' : 'condition'
    const inner = anchor === undefined ? walk(value, child, [...path, key]) : []
    if (typeof inner === 'string') return inner
    writes.push(...inner)
  }
  return writes
}

function walkList(patch: Json[], node: Json | undefined, path: Path): Walk {
  const items = Array.isArray(node) ? node : []
  const writes: WrittenField[] = []
  for (const entry of patch) {
    const key = mergeKeyOf(entry)
    const walks = items.map((item, index): Walk => {
      const isMeant = key ? valueAt(item, key) === valueAt(entry, key) : hasAnchor(entry)
      return isMeant ? walk(entry, item, [...path, index]) : 'condition'
    })
    const isGlobal = JSON.stringify(entry).includes('"<(')
    if (isGlobal && walks.every((outcome) => typeof outcome === 'string')) return 'global'
    // Kyverno merges an anchored item back by its name, so it passes over items that have none.
    const merged = walks.filter((_, index) => key !== undefined || (!isGlobal && stringAt(items[index], 'name')))
    writes.push(...merged.flatMap((outcome) => (typeof outcome === 'string' ? [] : outcome)))
  }
  return writes
}

function mergeKeyOf(item: Json): string | undefined {
  return MERGE_KEYS.find((key) => valueAt(item, key) !== undefined)
}

function hasAnchor(node: Json): boolean {
  return (
    typeof node === 'object' &&
    node !== null &&
    Object.entries(node).some(([key, value]) => ANCHOR.test(key) || hasAnchor(value))
  )
}

/** Kyverno's validation patterns, less comparisons of quantities, which count as not met. */
function satisfies(pattern: Json, node: Json | undefined): boolean {
  if (node === undefined || hasVariable(pattern)) return false
  if (Array.isArray(pattern)) {
    const [first = null] = pattern
    return Array.isArray(node) && node.every((item) => satisfies(first, item))
  }
  if (isObject(pattern)) {
    return Object.entries(pattern).every(([written, value]) => {
      const [, anchor, key = written] = ANCHOR.exec(written) ?? []
      const child = valueAt(node, key)
      if (anchor === 'X') return child === undefined
      return anchor === '+' || (anchor === '=' && child === undefined) || satisfies(value, child)
    })
  }
  if (typeof pattern !== 'string' || typeof node === 'object') return pattern === node || pattern === '*'
  const meets = (term: string) =>
    term.startsWith('!') ? !matchesWildcard(term.slice(1).trim(), String(node)) : matchesWildcard(term, String(node))
  return pattern.split('|').some((option) => option.split('&').every((term) => meets(term.trim())))
}

/** The values that the operations of a `patchesJson6902` write, and the lists that they add to. */
export function jsonPatchWrites(
  operations: Json[],
  object: Json,
): { writes: WrittenField[]; additions: WrittenField[] } {
  const isSimple = (operation: Json) => ['add', 'replace', 'remove'].includes(stringAt(operation, 'op') ?? '')
  const result: ReturnType<typeof jsonPatchWrites> = { writes: [], additions: [] }
  for (const operation of operations.every(isSimple) ? operations : []) {
    if (hasVariable(operation)) continue
    const path = pathIn(object, stringAt(operation, 'path') ?? '')
    const isAddition = stringAt(operation, 'op') === 'add' && typeof path.at(-1) === 'number'
    result[isAddition ? 'additions' : 'writes'].push({ path, live: valueAt(operation, 'value') })
  }
  return result
}

function pathIn(object: Json, pointer: string): Path {
  return pointerSteps(pointer).reduce<Path>((path, step) => {
    const node = valueAt(object, ...path)
    if (!Array.isArray(node)) return [...path, step]
    const index = step === '-' ? node.length : Number(step)
    return [...path, index < 0 ? node.length + index : index]
  }, [])
}
