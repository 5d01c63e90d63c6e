// What a schema alone says against an object: types, nulls, repeated keys, enums, required fields and bounds.
import { goRegexp } from '../../model/go-regexp.js'
import { type Json, type JsonObject, isEmpty, stringAt, valueAt } from '../../model/json.js'
import { holdsPlaceholder } from '../../model/placeholder.js'
import { groupBy } from '../../system/collections.js'
import { listOf } from '../../system/prose.js'
import { type Bounds, type Schema, childOf } from '../schemas/schema.js'
import { fitsType, objectMeta } from '../survey.js'
import { type Refusal, isUnsettled, lackOf } from './field.js'

const TYPE_NAMES: Record<string, string> = { object: 'a map', array: 'a list', integer: 'an integer' }
const QUANTITY = /^\s*(?=\S)[+-]?[\d.]*(?:[KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$/
// Kubernetes validates these lists itself, however the object is written.
const UNIQUE_LISTS = [
  'containers',
  'initContainers',
  'volumes',
  'volumeMounts',
  'topologySpreadConstraints',
  'schedulingGates',
  'resourceClaims',
  'webhooks',
  'matchConditions',
]

export function nameOfType(type: string): string {
  return TYPE_NAMES[type] ?? `a ${type}`
}

export function structuralRefusals(object: JsonObject, schema: Schema, isBuiltIn: boolean): Refusal[] {
  const walk = new Walk(object)
  walk.visitObject(object, schema, isBuiltIn)
  return walk.refusals
}

class Walk {
  readonly refusals: Refusal[] = []
  readonly #path: (string | number)[] = []

  constructor(readonly root: JsonObject) {}

  /** A CRD says nothing binding about metadata, and the server takes no status from a manifest. */
  visitObject(object: JsonObject, schema: Schema, isGoType: boolean): void {
    for (const [key, value] of Object.entries(object)) {
      if (key === 'metadata') this.#visit(key, value, objectMeta(), true)
      else if (!/^(apiVersion|kind|status)$/.test(key)) this.#visit(key, value, childOf(schema, key), isGoType)
    }
    this.#require(object, schema, isGoType, /^(apiVersion|kind|metadata|status)$/)
  }

  #visit(step: string | number, value: Json, schema: Schema | undefined, isGoType: boolean): void {
    // Most of a large CRD is descriptions.
    if (!schema || (typeof value === 'string' && schema.type === 'string' && !schema.enum && !schema.bounds)) return
    this.#path.push(step)
    if (value === null) this.#checkNull(schema, isGoType)
    else if (!fitsType(value, schema)) this.#refuseType(value, schema.type ?? '')
    else if (Array.isArray(value)) this.#visitList(value, schema, isGoType)
    else if (typeof value !== 'object') this.#checkScalar(value, schema, isGoType)
    else if (schema.embedded) this.visitObject(value, schema, isGoType)
    else {
      for (const key of Object.keys(value)) this.#visit(key, value[key] ?? null, childOf(schema, key), isGoType)
      this.#require(value, schema, isGoType)
    }
    this.#path.pop()
  }

  #visitList(items: Json[], schema: Schema, isGoType: boolean): void {
    if (schema.listType && items.length > 1) this.#findDuplicates(items, schema, isGoType)
    if (schema.bounds) this.#checkRange('items', items.length, schema.bounds.minItems, schema.bounds.maxItems)
    if (schema.patchKey) this.#findKeyless(items, schema.patchKey, schema.items)
    const zero = isGoType && schema.items?.fields ? {} : null
    items.forEach((item, index) => this.#visit(index, item ?? zero, schema.items, isGoType))
  }

  /** A Go type takes any null. Of a custom resource, the server prunes a null field unless it is applied server-side. */
  #checkNull({ nullable, default: fallback, type, keepsUnknown }: Schema, isGoType: boolean): void {
    if (isGoType || nullable || fallback !== undefined || (!type && keepsUnknown)) return
    const isItem = typeof this.#path.at(-1) === 'number'
    const fault = `has a null ${isItem ? 'item in ' : ''}${this.#name}, which its schema does not allow`
    this.refusals.push({ path: [...this.#path], reason: 'null', fault, onlyServerSide: !isItem })
  }

  #refuseType(value: Json, expected: string): void {
    if (isUnsettled(value)) return
    const given = nameOfType(Array.isArray(value) ? 'array' : typeof value)
    const fault = `gives ${this.#name} ${given} where ${nameOfType(expected)} belongs`
    this.refusals.push({ path: [...this.#path], reason: 'type', expected, fault })
  }

  #checkScalar(value: string | number | boolean, schema: Schema, isGoType: boolean): void {
    if (schema.type === 'quantity') this.#checkQuantity(value, schema, isGoType)
    if (isUnsettled(value)) return
    if (schema.enum && !schema.enum.includes(value) && !(isGoType && value === '')) {
      const allowed = schema.enum.filter((one) => typeof one === 'string')
      const choices = listOf(
        schema.enum.map((one) => JSON.stringify(one)),
        8,
      )
      const fault = `sets ${this.#name} to ${JSON.stringify(value)}, where only ${choices} may stand`
      this.refusals.push({ path: [...this.#path], reason: 'value', allowed, fault })
    } else if (schema.bounds) this.#checkBounds(value, schema.bounds)
  }

  #checkQuantity(value: string | number | boolean, { bounds }: Schema, isGoType: boolean): void {
    // A CRD has only integers and text for a quantity, and a pattern of its own that may also take a share.
    if (typeof value === 'number' && !Number.isInteger(value) && !isGoType) this.#refuseType(value, 'string')
    if (typeof value !== 'string' || (!isGoType && (bounds?.pattern !== undefined || /^$|%$/.test(value)))) return
    if (QUANTITY.test(value) || isUnsettled(value)) return
    const fault = `sets ${this.#name} to "${value}", which is no quantity such as 500m or 512Mi`
    this.refusals.push({ path: [...this.#path], reason: 'type', expected: 'quantity', fault })
  }

  #checkBounds(value: string | number | boolean, { minimum, maximum, minLength, maxLength, pattern }: Bounds): void {
    if (typeof value === 'number') this.#checkRange('', value, minimum, maximum)
    if (typeof value !== 'string') return
    this.#checkRange('characters', Array.from(value).length, minLength, maxLength)
    if (pattern && goRegexp(pattern)?.matcher(value).find() === false)
      this.#refuseValue(`has a value for ${this.#name} that does not match ${pattern}`)
  }

  #checkRange(unit: string, count: number, least = -Infinity, most = Infinity): void {
    if (count >= least && count <= most) return
    const bound = count < least ? `at least ${least}` : `at most ${most}`
    this.#refuseValue(`has ${count}${unit && ` ${unit}`} for ${this.#name}, which takes ${bound}`)
  }

  #require(map: JsonObject, schema: Schema, isGoType: boolean, exempt?: RegExp): void {
    for (const key of schema.required ?? []) {
      const [value, field] = [valueAt(map, key), childOf(schema, key)]
      // A Go type that is no pointer cannot tell its zero value from an absent one.
      const isZero = isGoType && field?.alwaysWritten && !field.fields && (!value || isEmpty(value))
      const isAbsent = value === undefined || (value === null && !field?.nullable) || isZero
      if (!isAbsent || field?.default !== undefined || exempt?.test(key)) continue
      // A key may be a placeholder for this one.
      if (holdsPlaceholder(Object.keys(map))) return
      const path = [...this.#path, key]
      this.refusals.push({ path, reason: 'absent', fault: lackOf(path) })
    }
  }

  #findDuplicates(items: Json[], { keys, items: itemSchema }: Schema, isGoType: boolean): void {
    const keyOf = (item: Json) => {
      if (!keys) return JSON.stringify(item)
      const parts = keys.map((key) => [key, valueAt(item, key) ?? childOf(itemSchema, key)?.default] as const)
      const known = parts.filter(([, value]) => value !== undefined)
      return known.map(([key, value]) => `${key} ${JSON.stringify(value)}`).join(' and ')
    }
    for (const [key, [[first, original], ...repeats]] of groupBy(items.entries(), ([, item]) => keyOf(item)))
      for (const [index, item] of key ? repeats : [])
        this.refusals.push({
          path: [...this.#path, index],
          reason: 'duplicate',
          first,
          fault: `lists ${key} twice under ${this.#name}`,
          onlyServerSide: isGoType && !this.#isValidated(original, item),
        })
  }

  #findKeyless(items: Json[], key: string, item: Schema | undefined): void {
    if (!childOf(item, key)?.dropsZero) return
    for (const [index, value] of items.entries())
      if (!valueAt(value, key) && typeof value === 'object') {
        const fault = `has an item without a ${key} in ${this.#name}`
        this.refusals.push({ path: [...this.#path, index], reason: 'keyless', fault })
      }
  }

  #isValidated(original: Json, repeat: Json): boolean {
    if (this.#name !== 'ports') return UNIQUE_LISTS.includes(this.#name)
    const name = stringAt(repeat, 'name')
    return this.root.kind === 'Service' || (Boolean(name) && name === stringAt(original, 'name'))
  }

  #refuseValue(fault: string): void {
    this.refusals.push({ path: [...this.#path], reason: 'value', fault })
  }

  get #name(): string {
    return this.#path.findLast((step) => typeof step === 'string') ?? ''
  }
}
