import { type Json, type Path, isObject, listAt, numberAt, stringAt, stringsAt, valueAt } from '../../model/json.js'

/** The facts about one field that decide what the API server does with it. */
export interface Schema {
  /** Absent where a value may be of several types. */
  type?: 'object' | 'array' | 'string' | 'integer' | 'number' | 'boolean' | 'quantity'
  fields?: Record<string, Schema>
  /** For a map whose keys are free. */
  values?: Schema
  items?: Schema
  /** Of a built-in kind, only a default that depends on no other field; the rest are in `built-in-defaults.ts`. */
  default?: Json
  /** Of a built-in kind, these two hold only what a real server was seen to enforce. */
  enum?: Json[]
  required?: string[]
  /** Known only for a CRD that the repository holds. */
  bounds?: Bounds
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

  // The rest is known for built-in kinds only.

  /** Its Go type leaves out `false`, `0`, `""`, `[]` and `{}`. */
  dropsZero?: true
  /** Its Go type writes it even when absent: as `{}`, `""`, `false`, `0` (also with no `type`), or `"0"` for a quantity. */
  alwaysWritten?: true
  /** With `alwaysWritten`: what is written for an absent value is `null`. */
  pointer?: true
  /** A strategic merge patch merges this list by that key. */
  patchKey?: string
  /** A strategic merge patch merges this list of scalars. */
  patchMerges?: true
  /** A strategic merge patch clears the keys that it does not name, here or in each item. */
  retainKeys?: true
  /** A strategic merge patch replaces it whole. */
  patchReplaces?: true
}

const BOUNDS = [
  'minimum',
  'maximum',
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
  'minProperties',
  'maxProperties',
] as const

export type Bounds = Partial<Record<(typeof BOUNDS)[number], number>> & { pattern?: string }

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
  const [allowed, required] = [listAt(node, 'enum'), stringsAt(node, 'required')]
  return {
    ...(type && { type }),
    ...(isObject(properties) && {
      fields: Object.fromEntries(Object.entries(properties).map(([name, field]) => [name, readChild(field)])),
    }),
    ...(additionalProperties ? { values: readChild(additionalProperties) } : {}),
    ...(isObject(items) && { items: readChild(items) }),
    ...(node.default !== undefined && node.default !== null && { default: node.default }),
    ...(allowed.length > 0 && { enum: allowed }),
    ...(required.length > 0 && { required }),
    ...(listType === 'set' && { listType }),
    ...(listType === 'map' && { listType: 'keyed', keys: stringsAt(node, 'x-kubernetes-list-map-keys') }),
    ...(node['x-kubernetes-map-type'] === 'atomic' && { atomicMap: true }),
    ...(node.nullable === true && { nullable: true }),
    ...(node['x-kubernetes-preserve-unknown-fields'] === true && { keepsUnknown: true }),
    ...(node['x-kubernetes-embedded-resource'] === true && { embedded: true }),
    ...(listAt(node, 'x-kubernetes-validations').some(forbidsChange) && { immutable: true }),
  }
}

/** As `readOpenApi`, with the bounds and patterns that the tables leave out. */
export function readBoundedOpenApi(node: Json): Schema {
  const schema = readOpenApi(node, readBoundedOpenApi)
  const bounds: Bounds = {}
  for (const name of BOUNDS) {
    const bound = numberAt(node, name)
    if (bound !== undefined) bounds[name] = bound
  }
  const pattern = stringAt(node, 'pattern')
  if (pattern) bounds.pattern = pattern
  return Object.keys(bounds).length > 0 ? { ...schema, bounds } : schema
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
