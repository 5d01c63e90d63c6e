import { type Json, type Path, isObject, listAt, stringAt, stringsAt, valueAt } from '../../model/json.js'

/** The facts about one field that decide what the API server does with it. */
export interface Schema {
  /** Absent where a value may be of several types. */
  type?: 'object' | 'array' | 'string' | 'integer' | 'number' | 'boolean' | 'quantity'
  fields?: Record<string, Schema>
  /** For a map whose keys are free. */
  values?: Schema
  items?: Schema
  default?: Json
  /** A list without this is atomic. `keyed` goes with `keys`. */
  listType?: 'keyed' | 'set'
  keys?: string[]
  atomicMap?: true
  nullable?: true
  keepsUnknown?: true
  /** A whole object, with `apiVersion`, `kind` and `metadata` of its own. */
  embedded?: true
  /** A validation rule refuses any change once it is set. */
  immutable?: true
  /** Its Go type leaves out `false`, `0`, `""`, `[]` and `{}`. Known for built-in kinds only. */
  dropsZero?: true
}

const TYPES = ['object', 'array', 'string', 'integer', 'number', 'boolean'] as const

// controller-gen marks a quantity by nothing but this pattern.
const QUANTITY_PATTERN = '[KMGTPE]i'

/** Reads one level of an OpenAPI v3 schema, and leaves what is below to `readChild`. */
export function readOpenApi(node: Json, readChild: (child: Json) => Schema = readOpenApi): Schema {
  if (!isObject(node)) return { keepsUnknown: true }
  const { properties, additionalProperties, items } = node
  const isQuantity = node['x-kubernetes-int-or-string'] && stringAt(node, 'pattern')?.includes(QUANTITY_PATTERN)
  const type = isQuantity ? 'quantity' : TYPES.find((name) => name === node.type)
  const listType = node['x-kubernetes-list-type']
  return {
    ...(type && { type }),
    ...(isObject(properties) && {
      fields: Object.fromEntries(Object.entries(properties).map(([name, field]) => [name, readChild(field)])),
    }),
    ...(additionalProperties ? { values: readChild(additionalProperties) } : {}),
    ...(isObject(items) && { items: readChild(items) }),
    ...(node.default !== undefined && node.default !== null && { default: node.default }),
    ...(listType === 'set' && { listType }),
    ...(listType === 'map' && { listType: 'keyed', keys: stringsAt(node, 'x-kubernetes-list-map-keys') }),
    ...(node['x-kubernetes-map-type'] === 'atomic' && { atomicMap: true }),
    ...(node.nullable === true && { nullable: true }),
    ...(node['x-kubernetes-preserve-unknown-fields'] === true && { keepsUnknown: true }),
    ...(node['x-kubernetes-embedded-resource'] === true && { embedded: true }),
    ...(listAt(node, 'x-kubernetes-validations').some(forbidsChange) && { immutable: true }),
  }
}

function forbidsChange(validation: Json): boolean {
  return /^(self==oldSelf|oldSelf==self)$/.test(stringAt(validation, 'rule')?.replace(/\s/g, '') ?? '')
}

/** The schema of each version that a CustomResourceDefinition serves, still in OpenAPI form. */
export function servedVersions(definition: Json): Map<string, Json> {
  const served = listAt(definition, 'spec', 'versions').filter((version) => valueAt(version, 'served') === true)
  return new Map(
    served.map((version) => [stringAt(version, 'name') ?? '', valueAt(version, 'schema', 'openAPIV3Schema') ?? null]),
  )
}

export function childOf(schema: Schema | undefined, step: string | number): Schema | undefined {
  if (typeof step === 'number') return schema?.items
  return schema?.fields && Object.hasOwn(schema.fields, step) ? schema.fields[step] : schema?.values
}

export function schemaAt(root: Schema, path: Path): Schema | undefined {
  return path.reduce(childOf, root)
}
