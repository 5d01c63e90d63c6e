import { search } from '@jmespath-community/jmespath'
import {
  type Json,
  type JsonObject,
  isEqual,
  isObject,
  listAt,
  matchesGlob,
  objectAt,
  once,
  parseQuantity,
  stringAt,
  valueAt,
  withValue,
} from '../../../src/api.js'

// https://kyverno.io/docs/policy-types/cluster-policy/variables/

/** A rule needs something that only the cluster knows, or that is not implemented here. */
export class Unevaluated extends Error {}

export type Variables = Record<string, () => Json>

const VARIABLE = /(?<!\\)\{\{((?:\{[^{}]*\}|[^{}])*)\}\}/g
// Each comma of a multi-select can double the result.
const MOST_COMMAS = 12
// So can each variable that is made of others. No object that the API server takes is larger.
const LONGEST_VALUE = 3_000_000

/** Reading a name that is not there throws, where JMESPath would give null. */
export function closed(known: Variables, prefix = ''): JsonObject {
  const read = (_: unknown, name: string | symbol) => {
    if (typeof name === 'symbol') return undefined
    if (!Object.hasOwn(known, name)) throw new Unevaluated(`the variable ${prefix}${name}`)
    return known[name]?.()
  }
  return new Proxy<JsonObject>(
    {},
    { get: read, has: () => true, getOwnPropertyDescriptor: () => ({ configurable: true }) },
  )
}

export function evaluate(expression: string, data: Json): Json {
  try {
    if (expression.split(',').length <= MOST_COMMAS) return search(data, expression)
  } catch (error) {
    if (error instanceof Unevaluated) throw error
  }
  throw new Unevaluated(`the expression ${expression.trim().slice(0, 80)}`)
}

/** Fills in every `{{ }}` of keys and values. One that is a whole string keeps the type of its value. */
export function substituted(value: Json, variables: Variables): Json {
  if (Array.isArray(value)) return value.map((item) => substituted(item, variables))
  if (isObject(value))
    return Object.fromEntries(
      Object.entries(value).map(([key, child]) => [textOf(substituted(key, variables)), substituted(child, variables)]),
    )
  if (typeof value !== 'string') return value
  if (/(?<!\\)\$\(\.{0,2}\//.test(value)) throw new Unevaluated('a reference with $( )')
  const valueOfVariable = (expression: string) => {
    const found = evaluate(expression, closed(variables))
    if (found === null) throw new Unevaluated(`${expression.trim().slice(0, 80)}, which this object lacks`)
    if (textOf(found).length > LONGEST_VALUE) throw new Unevaluated('a value larger than any object')
    return found
  }
  const [whole] = [...value.matchAll(VARIABLE)].filter(([match]) => match === value)
  if (whole) return valueOfVariable(whole[1] ?? '')
  const text = value.replaceAll(VARIABLE, (_, expression: string) => textOf(valueOfVariable(expression)))
  if (text.search(VARIABLE) >= 0) throw new Unevaluated('a variable inside another')
  return text.replaceAll('\\{{', '{{').replaceAll('\\$(', '$(')
}

const textOf = (value: Json) => (typeof value === 'string' ? value : JSON.stringify(value))

/** Adds a rule's `context`. Only its `variable` entries need no cluster. */
export function withContext(variables: Variables, context: Json[]): Variables {
  return context.reduce<Variables>((known, entry) => {
    const [name = '', variable] = [stringAt(entry, 'name'), valueAt(entry, 'variable')]
    const read = (): Json => {
      if (!isObject(variable)) throw new Unevaluated(`the variable ${name}, which is looked up`)
      const { value, jmesPath, default: fallback = null } = objectAt(substituted(variable, known))
      return (typeof jmesPath === 'string' ? evaluate(jmesPath, value ?? closed(known)) : value) ?? fallback
    }
    return { ...known, [name]: once(read) }
  }, variables)
}

/** Kyverno's wildcards are `*` and `?` alone. */
export function matchesWildcard(pattern: string, text: string): boolean {
  return matchesGlob(pattern.replaceAll(/[[{\\]/g, '\\$&'), text)
}

/** https://kyverno.io/docs/policy-types/cluster-policy/preconditions/ */
export function conditionsHold(conditions: Json | undefined, variables: Variables): boolean {
  const holds = (condition: Json) => {
    const { key = null, value = null } = objectAt(
      substituted(withValue(objectAt(condition), ['message'], undefined), variables),
    )
    return compare(stringAt(condition, 'operator') ?? '', key, value)
  }
  const any = listAt(conditions, 'any')
  return (any.length === 0 || any.some(holds)) && [...listAt(conditions, 'all'), ...listAt(conditions)].every(holds)
}

const ORDERS: Record<string, (sign: number) => boolean> = {
  GreaterThan: (sign) => sign > 0,
  GreaterThanOrEquals: (sign) => sign >= 0,
  LessThan: (sign) => sign < 0,
  LessThanOrEquals: (sign) => sign <= 0,
}

function compare(operator: string, key: Json, value: Json): boolean {
  const sign = signOfDifference(key, value)
  const [keys, values] = [[key].flat().map(textOf), [value].flat().map(textOf)]
  const isIn = (one: string) =>
    values.some((other) => matchesWildcard(other, one) || (Array.isArray(value) && matchesWildcard(one, other)))
  const isSame =
    sign === undefined
      ? typeof key === 'string' && typeof value === 'string'
        ? matchesWildcard(value, key)
        : isEqual(key, value)
      : sign === 0
  // A list in a string, and a range, are forms of their own.
  const isPlain = typeof value !== 'string' || !/^\[|^\d.*-\d/.test(value)
  if (operator === 'Equals') return isSame
  if (operator === 'NotEquals') return !isSame
  if (isPlain && operator === 'AnyIn') return keys.some(isIn)
  if (isPlain && operator === 'AllIn') return keys.every(isIn)
  if (isPlain && operator === 'AnyNotIn') return !keys.every(isIn)
  if (isPlain && operator === 'AllNotIn') return !keys.some(isIn)
  const order = ORDERS[operator]
  if (order && sign !== undefined) return order(sign)
  throw new Unevaluated(`the operator ${operator} on these values`)
}

/** For two numbers or quantities. */
export function signOfDifference(left: Json, right: Json): number | undefined {
  const [one, other] = [parseQuantity(left), parseQuantity(right)]
  return one && other && Math.sign(Number(one.nanos - other.nanos))
}
