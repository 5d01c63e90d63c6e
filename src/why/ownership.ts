import { type Manager, STEP, isGranular, itemStep } from '../live/managed-fields.js'
import { type Schema, childOf, schemaAt } from '../live/schemas/schema.js'
import { type Json, type JsonObject, type Path, isEmpty, isObject, valueAt } from '../model/json.js'
import { compareText } from '../system/collections.js'
import { parseObject } from '../yaml/parse.js'

// What a real object's `managedFields` tell.

/** The managers that own a field of the object, or the atomic value that holds it, or anything below it. Latest first. */
export function ownersOf(
  object: JsonObject,
  path: Path,
  managers: readonly Manager[],
  schema: Schema | undefined,
): Manager[] {
  let [field, value, type]: [string, Json | undefined, Schema | undefined] = ['', object, schema]
  for (const step of path) {
    if (!isGranular(value, type)) break
    const child = valueAt(value, step)
    if (child === undefined) return []
    field += STEP + (typeof step === 'string' ? `f:${step}` : itemStep(child, type ?? {}))
    ;[value, type] = [child, childOf(type, step)]
  }
  const ownsPart = ({ fields }: Manager) =>
    isGranular(value, type) && [...fields].some((owned) => owned.startsWith(field + STEP))
  return managers
    .filter((manager) => manager.fields.has(field) || ownsPart(manager))
    .sort((left, right) => compareText(right.time ?? '', left.time ?? ''))
}

/** The merged list on the way, if another item stands at that place than in Git. No manager owns an order. */
export function shiftedList(desired: JsonObject, live: JsonObject, path: Path, schema: Schema): Path | undefined {
  const depth = path.findIndex((step, index) => {
    const list = typeof step === 'number' ? schemaAt(schema, path.slice(0, index)) : undefined
    const [declared, present] = [desired, live].map((side) => valueAt(side, ...path.slice(0, index + 1)))
    return (
      list?.listType &&
      present !== undefined &&
      (declared === undefined || itemStep(declared, list) !== itemStep(present, list))
    )
  })
  return depth < 0 ? undefined : path.slice(0, depth)
}

/** For a kind whose CRD is not at hand: the owned fields show which of its lists merge, and which maps do not. */
export function schemaFromOwners(object: JsonObject, managers: readonly Manager[]): Schema {
  const owned = managers.flatMap(({ fields }) => [...fields].map((field) => field.split(STEP).slice(1)))
  return schemaOf([object], owned)
}

/** `values` are all that stand at one place of the schema, and `owned` the rest of each owned path through it. */
function schemaOf(values: Json[], owned: string[][]): Schema {
  const below = owned.filter(({ length }) => length > 0)
  const rest = (paths: string[][]) => paths.map((steps) => steps.slice(1))
  const lists = values.filter((value) => Array.isArray(value))
  if (lists.length > 0) {
    const [step] = below[0] ?? []
    if (!step?.startsWith('k:')) return step ? { listType: 'set' } : {}
    const keys = Object.keys(parseObject(step.slice(2)).data)
    return { listType: 'keyed', keys, items: schemaOf(lists.flat(), rest(below)) }
  }
  const maps = values.filter(isObject).filter((map) => !isEmpty(map))
  if (maps.length === 0 || owned.length === 0) return {}
  if (below.length === 0) return { atomicMap: true }
  const keys = new Set(maps.flatMap((map) => Object.keys(map)))
  const fieldOf = (key: string) =>
    schemaOf(
      maps.flatMap((map) => (key in map ? [map[key] ?? null] : [])),
      rest(below.filter(([step]) => step === `f:${key}`)),
    )
  return { fields: Object.fromEntries([...keys].map((key) => [key, fieldOf(key)])), values: {} }
}
