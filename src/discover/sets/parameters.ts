import { type Json, type JsonObject, isObject } from '../../model/json.js'

/** The parameters for one Application. */
export interface Row {
  parameters: JsonObject
  inputs: string[]
  /** Set where parameters may be lacking. Those that a template asks for are then made up. */
  guess?: {
    reason: string
    /** Even the parameters that it has are in doubt. */
    isInvented: boolean
  }
  /** What generators have found out about unknown values, by token. */
  learnt?: Record<string, string>
}

/** Everything but the parameters comes from both rows. */
export function joinRows(first: Row, second: Row, parameters: JsonObject): Row {
  return {
    parameters,
    inputs: [...first.inputs, ...second.inputs],
    guess: second.guess?.isInvented && !first.guess?.isInvented ? second.guess : (first.guess ?? second.guess),
    learnt: { ...first.learnt, ...second.learnt },
  }
}

/** Argo CD's `normalize`. */
export function normalizeName(name: string): string {
  return name
    .toLowerCase()
    .replace(/[^-a-z0-9.]/gu, '-')
    .slice(0, 253)
    .replace(/^[-.]+|(?<![-.])[-.]+$/g, '')
}

/** Go's `%v`. Every number is a float there, so a million is `1e+06`. */
export function formatScalar(value: string | number | boolean | null): string {
  if (value === null) return '<nil>'
  if (typeof value !== 'number' || value === 0) return String(value)
  const isPlain = Math.abs(value) >= 1e-4 && Math.abs(value) < 1e6
  return isPlain ? String(value) : value.toExponential().replace(/e([-+])(\d)$/, 'e$10$2')
}

/** Keys joined with dots, as in `a.b.0`, and every value a string. */
export function flatten(parameters: JsonObject): Record<string, string> {
  const leaves = (key: string, value: Json): [string, string][] =>
    typeof value === 'object' && value !== null
      ? Object.entries(value).flatMap(([step, child]) => leaves(`${key}.${step}`, child))
      : [[key, formatScalar(value)]]
  return Object.fromEntries(Object.entries(parameters).flatMap(([key, value]) => leaves(key, value)))
}

/** A copy with every string and every key passed through `change`. */
export function mapStrings(value: Json, change: (text: string) => string): Json {
  if (typeof value === 'string') return change(value)
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change))
  if (!isObject(value)) return value
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [change(key), mapStrings(child, change)]))
}

/** The distinct strings and keys that hold a template. */
export function templatesIn(value: Json | undefined): string[] {
  const found = new Set<string>()
  mapStrings(value ?? null, (text) => {
    if (text.includes('{{')) found.add(text)
    return text
  })
  return [...found]
}
