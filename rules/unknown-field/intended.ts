import {
  type Json,
  type JsonObject,
  type Noted,
  type Path,
  type Schema,
  childOf,
  fitsType,
  isObject,
  nearMiss,
  startsWith,
  valueAt,
  withObjectFields,
} from '../../src/api.js'

/** The field that an unknown one was probably meant to be. */
export interface Intended {
  path: Path
  /** A `synonym` merely ends or starts with the same word, as `updateStrategy` does with `strategy`. */
  mistake: 'case' | 'spelling' | 'level' | 'synonym'
}

interface Level {
  path: Path
  schema: Schema
}

const DEEPEST_MOVE = 4

export function intendedField(data: JsonObject, root: Schema, { path, value }: Noted): Intended | undefined {
  const name = String(path.at(-1))
  const levels = levelsAbove(withObjectFields(root), path)
  const [own] = levels
  if (!own) return undefined
  const siblings = Object.keys(own.schema.fields ?? {})
  const accepts = ({ path: parent, schema }: Level, key: string) =>
    schema.fields !== undefined &&
    Object.hasOwn(schema.fields, key) &&
    suits(value, childOf(schema, key)) &&
    valueAt(data, ...parent, key) === undefined
  const renamed = (key: string | undefined, mistake: Intended['mistake']) =>
    key === undefined ? undefined : { path: [...own.path, key], mistake }

  const otherCase = siblings.find((key) => key.toLowerCase() === name.toLowerCase())
  const free = siblings.filter((key) => accepts(own, key))
  const elsewhere = [...levels.slice(1), ...levels.flatMap((level) => levelsBelow(data, level, path, level === own))]
    .filter((level) => accepts(level, name))
    .sort((left, right) => distance(left.path, own.path) - distance(right.path, own.path))
    .find((level) => distance(level.path, own.path) <= DEEPEST_MOVE)
  return (
    renamed(otherCase, 'case') ??
    (elsewhere && { path: [...elsewhere.path, name], mistake: 'level' }) ??
    renamed(nearMiss(name, free), 'spelling') ??
    renamed(
      free.find((key) => sharesWord(key, name)),
      'synonym',
    )
  )
}

/** The maps that hold a field, nearest first. */
function levelsAbove(root: Schema, path: Path): Level[] {
  const levels: Level[] = []
  let schema: Schema | undefined = root
  for (const [index, step] of path.entries()) {
    if (schema && typeof step === 'string') levels.unshift({ path: path.slice(0, index), schema })
    if (schema?.embedded) schema = withObjectFields(schema)
    schema = childOf(schema, step)
  }
  return levels
}

/** The maps under a level, off the way to the unknown field. Only right below that field need they not be written yet. */
function levelsBelow(
  data: JsonObject,
  { path, schema }: Level,
  unknown: Path,
  mayBeAbsent: boolean,
  depth = DEEPEST_MOVE,
): Level[] {
  if (depth === 0) return []
  return Object.entries(schema.fields ?? {}).flatMap(([key, field]) => {
    const value = valueAt(data, ...path, key)
    if (key === 'status' || startsWith(unknown, [...path, key])) return []
    const isOnlyItem = Array.isArray(value) && value.length === 1 && field.items
    const level = isOnlyItem ? { path: [...path, key, 0], schema: isOnlyItem } : { path: [...path, key], schema: field }
    if (isObject(valueAt(data, ...level.path))) return [level, ...levelsBelow(data, level, unknown, false, depth - 1)]
    return mayBeAbsent && value === undefined && field.fields ? [level] : []
  })
}

/** The number of keys up and down from one map to another. */
function distance(left: Path, right: Path): number {
  const shared = left.findIndex((step, index) => step !== right[index])
  const from = shared < 0 ? left.length : shared
  return [...left.slice(from), ...right.slice(from)].filter((step) => typeof step === 'string').length
}

function suits(value: Json, schema: Schema | undefined): boolean {
  if (!schema || !fitsType(value, schema)) return false
  if (Array.isArray(value)) return value.every((item) => suits(item, schema.items ?? {}))
  if (!isObject(value) || !schema.fields || schema.keepsUnknown) return true
  return Object.keys(value).every((key) => childOf(schema, key))
}

function sharesWord(key: string, name: string): boolean {
  const [short = '', long = ''] = [key, name].map((word) => word.toLowerCase()).sort((a, b) => a.length - b.length)
  return short.length >= 5 && (long.endsWith(short) || long.startsWith(short))
}
