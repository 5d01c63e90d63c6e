import { isObject, valueAt, withValue } from '../../src/model/json.js'
import { childOf } from '../../src/live/schemas/schema.js'

const TEXTS = [
  '',
  'Unheard',
  'web',
  'a_b',
  'a.b',
  '-a',
  'a b',
  '/a',
  '../a',
  '8080',
  '10%',
  '0%',
  '*.a.b',
  '10.0.0.1',
  'a'.repeat(53),
  'a'.repeat(64),
  '512MB',
  '2Gi',
  'None',
  'Exists',
  'a/b/c',
  'A.b/c',
]
const NUMBERS = [-1, 0, 1, 2, 101, 755, 70000, 0.5]
const ANY = [undefined, null, '', 'web', 1, true, [], {}]

function valuesFor(schema, value) {
  const options = schema.enum ?? []
  if (schema.type === 'string') return [...TEXTS, ...options]
  if (schema.type === 'integer' || schema.type === 'number') return NUMBERS
  if (schema.type === 'boolean') return [false]
  if (schema.type === 'array') {
    const [first] = value ?? []
    if (first === undefined) return [[null], ...(schema.items?.type === 'string' ? [['web'], ['']] : [[{}]])]
    return [[first, first], [...value, null], ...(isObject(first) ? [[...value, {}]] : [])]
  }
  if (schema.values) return TEXTS.map((key) => ({ ...value, [key]: Object.values(value ?? {})[0] ?? '1' }))
  return schema.fields ? [] : [...TEXTS, ...NUMBERS]
}

/** Each way to change or add one field of an object, as a path and a value. */
export function editsOf(object, schema, path = []) {
  const value = valueAt(object, ...path)
  const own = path.length > 0 ? [...ANY, ...valuesFor(schema, value)].map((to) => ({ path, value: to })) : []
  const steps = Array.isArray(value)
    ? [...value.keys()]
    : isObject(value)
      ? Object.keys({ ...schema.fields, ...value })
      : []
  const inner = steps
    .filter((step) => path.length > 0 || !/^(apiVersion|kind|status)$/.test(step))
    .filter((step) => path.at(-1) !== 'metadata' || /^(name|labels|annotations|finalizers)$/.test(step))
    .flatMap((step) => (childOf(schema, step) ? editsOf(object, childOf(schema, step), [...path, step]) : []))
  return [...own, ...inner]
}

export function edited(object, edits) {
  return edits.reduce((result, { path, value }) => withValue(result, path, value), object)
}
