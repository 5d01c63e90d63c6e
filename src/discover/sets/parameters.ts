import { type Json, type JsonObject, isEmpty, isObject, valueAt } from '../../model/json.js'
import { compareText } from '../../system/collections.js'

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
  /** The names of the parameters that its generators may give beyond those that it has. */
  mayHave?: RegExp[]
  /** What generators have found out about unknown values, by token. */
  learnt?: Record<string, string>
}

/** Everything but the parameters comes from both rows. */
export function joinRows(first: Row, second: Row, parameters: JsonObject): Row {
  return {
    parameters,
    inputs: [...first.inputs, ...second.inputs],
    guess: second.guess?.isInvented && !first.guess?.isInvented ? second.guess : (first.guess ?? second.guess),
    mayHave: [...(first.mayHave ?? []), ...(second.mayHave ?? [])],
    learnt: { ...first.learnt, ...second.learnt },
  }
}

/** Argo CD runs no template on a row without parameters. */
export function isBare({ parameters, guess }: Row): boolean {
  return !guess && isEmpty(parameters)
}

/** As Argo CD's mergo joins the parameters of Go templates: `null` is a value, and only maps are merged. */
export function overridden(base: JsonObject, override: JsonObject): JsonObject {
  const fields = Object.entries(override).map(([key, value]): [string, Json] => {
    const own = valueAt(base, key)
    if (isObject(own) && isObject(value)) return [key, overridden(own, value)]
    return [key, value]
  })
  return { ...base, ...Object.fromEntries(fields) }
}

/** A value with the text of each template put in. Argo CD's copy leaves out the keys that hold `null`. */
export function filledIn(value: Json, texts: ReadonlyMap<string, string>, row: Row): Json {
  return isBare(row) ? value : mapStrings(withoutNulls(value), (text) => texts.get(text) ?? text)
}

function withoutNulls(value: Json): Json {
  if (Array.isArray(value)) return value.map(withoutNulls)
  if (!isObject(value)) return value
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, child]) => (child === null ? [] : [[key, withoutNulls(child)]])),
  )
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
export function formatValue(value: Json): string {
  if (value === null) return '<nil>'
  if (Array.isArray(value)) return `[${value.map(formatValue).join(' ')}]`
  if (isObject(value)) {
    const entries = Object.entries(value).toSorted(([left], [right]) => compareText(left, right))
    return `map[${entries.map(([key, child]) => `${key}:${formatValue(child)}`).join(' ')}]`
  }
  if (typeof value !== 'number' || value === 0) return String(value)
  const isPlain = Math.abs(value) >= 1e-4 && Math.abs(value) < 1e6
  return isPlain ? String(value) : value.toExponential().replace(/e([-+])(\d)$/, 'e$10$2')
}

/** Keys joined with dots, as in `a.b.0`, and every value a string. */
export function flatten(parameters: JsonObject): Record<string, string> {
  const leaves = (key: string, value: Json): [string, string][] =>
    typeof value === 'object' && value !== null
      ? Object.entries(value).flatMap(([step, child]) => leaves(`${key}.${step}`, child))
      : [[key, formatValue(value)]]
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
