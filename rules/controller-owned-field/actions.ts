import { isDeepStrictEqual } from 'node:util'
import {
  type Cluster,
  type ControllerRow,
  type Json,
  type Path,
  type Resource,
  type Step,
  type WrittenField,
  compareText,
  isEmpty,
  isObject,
  placeIn,
  schemaAt,
  toPointer,
  unknownValue,
  valueAt,
} from '../../src/api.js'

/** What a row's action does to one declared field. */
export interface Outcome {
  path: Path
  fields: WrittenField[]
  /** Follows the controller's name: `sets it to "Fail"`. */
  verb: string
  /** The edit that declares what the controller would make of the field. */
  agree?: Step
}

interface Site {
  cluster: Cluster
  row: ControllerRow
  resource: Resource
  path: Path
  declared: Json | undefined
  /** The pointers of all fields that the row selects in this object. */
  selected: Set<string>
}

type Action = (site: Site) => Omit<Outcome, 'path'> | undefined

const isConstant = (value: Json | undefined): value is Json =>
  value !== undefined && !/"<.*>"/.test(JSON.stringify(value))

const overwrites: Action = ({ row: { value }, resource, path, declared }) => {
  if (isDeepStrictEqual(value, declared)) return undefined
  return {
    fields: [{ path, live: value === undefined ? unknownValue('set by the controller') : value }],
    verb: isConstant(value)
      ? `sets it to ${JSON.stringify(value)}`
      : isEmpty(declared ?? null)
        ? 'fills it'
        : 'overwrites it',
    agree: isConstant(value) ? { action: 'set', place: placeIn(resource, ...path), value } : undefined,
  }
}

const removes: Action = ({ path, declared }) =>
  declared === null ? undefined : { fields: [{ path, live: undefined }], verb: 'removes it' }

/** A selected map is dropped with the last of its fields, and is then reported in their place. */
const dropsZero: Action = (site) => {
  const { resource, path, declared, selected } = site
  const isDropped = (at: Path): boolean => {
    const value = valueAt(resource.data, ...at) ?? null
    if (value === null) return true
    if (!selected.has(toPointer(at)) || typeof at.at(-1) === 'number') return false
    return isObject(value) ? Object.keys(value).every((key) => isDropped([...at, key])) : !value || isEmpty(value)
  }
  const isReported = isDropped(path) && !isDropped(path.slice(0, -1))
  const outcome = isReported ? removes(site) : undefined
  return (
    outcome && {
      ...outcome,
      verb: `drops ${typeof declared === 'object' ? 'an empty value' : JSON.stringify(declared)} when it writes the object back`,
    }
  )
}

const appends: Action = (site) => {
  const { cluster, row, resource, path, declared = null } = site
  const { value } = row
  const schema = cluster.schemas.factsOf(resource)?.candidates[0]?.schema
  const isMap = isObject(declared) || (declared === null && schema && schemaAt(schema, path)?.type === 'object')
  if (isEmpty(declared) && value === undefined) return overwrites(site)
  if (isMap && isObject(value)) {
    const added = Object.entries(value).filter(([key, live]) => !isDeepStrictEqual(valueAt(declared, key), live))
    const fields = added.map(([key, live]) => ({ path: [...path, key], live }))
    return added.length > 0 ? { fields, verb: `adds ${added.map(([key]) => key).join(', ')} to it` } : undefined
  }
  const items = declared ?? []
  if (!Array.isArray(items) || items.some((item) => isDeepStrictEqual(item, value))) return undefined
  return {
    fields: [{ path: [...path, items.length], live: value ?? unknownValue('added by the controller') }],
    verb: 'adds an item to it',
    agree: isConstant(value) ? { action: 'append', place: placeIn(resource, ...path), value } : undefined,
  }
}

const sorts: Action = (site) => {
  const { declared, row } = site
  if (!Array.isArray(declared) || !declared.every((item) => typeof item === 'string')) return undefined
  const outcome = overwrites({ ...site, row: { ...row, value: declared.toSorted(compareText) } })
  return outcome && { ...outcome, verb: 'sorts it' }
}

const ACTIONS: Record<NonNullable<ControllerRow['action']>, Action> = {
  overwrites,
  sets: overwrites,
  fills: (site) => (isEmpty(site.declared ?? null) ? overwrites(site) : undefined),
  removes,
  'drops-zero': dropsZero,
  appends,
  sorts,
}

export function outcomesOf(cluster: Cluster, row: ControllerRow, resource: Resource, paths: Path[]): Outcome[] {
  const selected = new Set(paths.map(toPointer))
  return paths.flatMap((path) => {
    const declared = valueAt(resource.data, ...path)
    const outcome = ACTIONS[row.action ?? 'overwrites']({ cluster, row, resource, path, declared, selected })
    return outcome ? [{ ...outcome, path }] : []
  })
}
