import { type Json, type Path, valueAt } from './json.js'

export function toPointer(path: Path): string {
  let pointer = ''
  for (const step of path)
    pointer += `/${typeof step === 'string' && /[~/]/.test(step) ? step.replaceAll('~', '~0').replaceAll('/', '~1') : step}`
  return pointer
}

/** Splits a pointer as Argo CD's JSON Patch library does: whatever precedes the first slash is dropped. */
export function pointerSteps(pointer: string): string[] {
  const [, ...steps] = pointer.split('/')
  return steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'))
}

/** One key as a step of a jq path, in quotes unless it is a plain name. */
export function jqKey(key: string): string {
  return /^[A-Za-z_]\w*$/.test(key) ? `.${key}` : `.${JSON.stringify(key)}`
}

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.length <= path.length && prefix.every((step, index) => step === path[index])
}

/** Whether the paths are the same, or one lies inside the other. */
export function overlaps(left: Path, right: Path): boolean {
  return startsWith(left, right) || startsWith(right, left)
}

/** The paths in `root` that fit a pattern, in which `*` stands for every item or key. */
export function expandPattern(root: Json | undefined, pattern: Path, prefix: Path = []): Path[] {
  const [step, ...rest] = pattern
  if (root === undefined) return []
  if (step === undefined) return [prefix]
  if (typeof root !== 'object' || root === null) return []
  const steps = step !== '*' ? [step] : Array.isArray(root) ? [...root.keys()] : Object.keys(root)
  return steps.flatMap((next) => expandPattern(valueAt(root, next), rest, [...prefix, next]))
}

const ITEM_IDENTIFIERS = ['name', 'secretKey', 'key', 'containerPort', 'port', 'mountPath', 'id']

/** The field that tells a list item from its neighbours, if it has one. */
export function itemIdentity(item: Json | undefined): { field: string; value: string | number } | undefined {
  for (const field of ITEM_IDENTIFIERS) {
    const value = valueAt(item, field)
    if (typeof value === 'string' || typeof value === 'number') return { field, value }
  }
  return undefined
}

/** A pointer that survives reordering: each index gives way to the item's identity, or to `*`. */
export function stablePointer(root: Json, path: Path): string {
  return toPointer(
    path.map((step, index) =>
      typeof step === 'string' ? step : (itemIdentity(valueAt(root, ...path.slice(0, index + 1)))?.value ?? '*'),
    ),
  )
}

/** `spec.ports[0].nodePort`, for messages. */
export function dotted(path: Path): string {
  return path.map((step, index) => (typeof step === 'number' ? `[${step}]` : index > 0 ? `.${step}` : step)).join('')
}

/** The key that a path ends in, less any list index. */
export function fieldName(path: Path): string {
  return path.findLast((step) => typeof step === 'string') ?? ''
}

/** The path of the outermost list on the way; empty if there is none. */
export function outermostList(path: Path): Path {
  const index = path.findIndex((step) => typeof step === 'number')
  return path.slice(0, Math.max(index, 0))
}
