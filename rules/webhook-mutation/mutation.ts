import { isDeepStrictEqual } from 'node:util'
import { type Schema, schemaAt } from '../../src/live/schemas/schema.js'
import type { FieldChange } from '../../src/model/change.js'
import type { Place } from '../../src/model/document.js'
import { type Json, differingPaths, isEmpty, valueAt, withValue } from '../../src/model/json.js'
import type { Resource } from '../../src/model/resource.js'
import { canonicalQuantity } from '../shared/quantity.js'

/** What one policy does to one object on admission. It may only add, which is no drift. */
export interface Mutation {
  policy: Resource
  /** The patch in the policy. */
  place: Place
  resource: Resource
  writes: FieldChange[]
  assumptions: string[]
}

/** `false`, or what has to be assumed for it to be true. */
export type Match = false | string[]

export function allOf(matches: Match[]): Match {
  return matches.includes(false) ? false : matches.flatMap((match) => match || [])
}

export function anyOf(matches: Match[]): Match {
  const possible = matches.filter((match) => match !== false)
  return possible.find((assumptions) => assumptions.length === 0) ?? possible[0] ?? false
}

/** For a test that gives `undefined` where the repository does not settle it. */
export function matchOf(answer: boolean | undefined, assumption = ''): Match {
  return answer === undefined ? [assumption] : answer && []
}

/** The part of a write that changes what Git declares. A list that is written whole is compared whole. */
export function overwrittenBy({ path, live }: FieldChange, { data }: Resource): FieldChange[] {
  const declared = valueAt(data, ...path)
  if (declared === undefined || isEmpty(declared) || isDeepStrictEqual(declared, live)) return []
  if (Array.isArray(declared) || Array.isArray(live)) return [{ path, live }]
  return differingPaths(declared, live)
    .filter((inner) => (valueAt(declared, ...inner) ?? null) !== null)
    .map((inner): FieldChange => ({ path: [...path, ...inner], live: valueAt(live, ...inner) }))
    .filter((field) => !isSameScalar(valueAt(data, ...field.path), field))
}

// A quantity may be a number on one side and text on the other, and the API server respells it.
function isSameScalar(declared: Json | undefined, { path, live }: FieldChange): boolean {
  if (typeof declared === 'object' || typeof live === 'object') return false
  const quantity = path.at(-3) === 'resources' ? canonicalQuantity(declared) : undefined
  return String(declared) === String(live) || (quantity !== undefined && quantity === canonicalQuantity(live))
}

/** The declared empty value that a write fills. In a built-in kind, the client-side diff reads that as a removal. */
export function filledBy({ path, live }: FieldChange, { data }: Resource, schema: Schema): FieldChange[] {
  const absentFrom = path.findIndex((_, depth) => valueAt(data, ...path.slice(0, depth + 1)) === undefined)
  const declaredAt = absentFrom < 0 ? path : path.slice(0, absentFrom)
  const declared = valueAt(data, ...declaredAt)
  if (declared === undefined || !isEmpty(declared) || live === undefined || isEmpty(live)) return []
  // Argo CD evens out an object's own empty annotations, and its Go types keep an empty structure.
  if (path[0] === 'metadata' || !schemaAt(schema, declaredAt)?.dropsZero) return []
  return [{ path: declaredAt, live: valueAt(withValue(data, path, live), ...declaredAt) }]
}
