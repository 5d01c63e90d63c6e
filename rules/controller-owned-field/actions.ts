import { isDeepStrictEqual } from 'node:util'
import {
  type Cluster,
  type ControllerRow,
  type Json,
  type Path,
  type Resource,
  type Selection,
  type Step,
  type WrittenField,
  compareText,
  isEmpty,
  isObject,
  placeIn,
  roundTripOf,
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
  agree?: Step[]
  assumptions?: string[]
  /** Git agrees with the webhook, which then only undoes what others write there. */
  isHeld?: boolean
}

interface SelectedField {
  cluster: Cluster
  row: ControllerRow
  resource: Resource
  path: Path
  declared: Json | undefined
  /** The pointers of all fields that the row selects in this object. */
  selected: Set<string>
}

type RowAction = NonNullable<ControllerRow['action']>
type Action = (field: SelectedField) => Omit<Outcome, 'path'> | undefined

const isConstant = (value: Json | undefined): value is Json =>
  value !== undefined && !/"<.*>"/.test(JSON.stringify(value))

const overwrites: Action = ({ row: { value }, resource, path, declared }) => {
  if (value !== undefined && isDeepStrictEqual(value, declared)) return undefined
  return {
    fields: [{ path, live: value === undefined ? unknownValue('set by the controller') : value }],
    verb: isConstant(value)
      ? `sets it to ${JSON.stringify(value)}`
      : isEmpty(declared ?? null)
        ? 'fills it'
        : 'overwrites it',
    agree: isConstant(value) ? [{ action: 'set', place: placeIn(resource, ...path), value }] : undefined,
  }
}

const sets: Action = (field) => {
  const { row, path, declared } = field
  const held = { fields: [{ path, live: declared }], verb: 'sets it back', isHeld: true }
  return overwrites(field) ?? (row.onAdmission ? held : undefined)
}

const removes: Action = ({ path }) => ({ fields: [{ path, live: undefined }], verb: 'removes it' })

/** A selected map is dropped with the last of its fields, and is then reported in their place. */
const dropsZero: Action = (field) => {
  const { resource, path, declared, selected } = field
  const isDropped = (at: Path): boolean => {
    const value = valueAt(resource.data, ...at) ?? null
    if (value === null) return true
    if (!selected.has(toPointer(at)) || typeof at.at(-1) === 'number') return false
    return isObject(value) ? Object.keys(value).every((key) => isDropped([...at, key])) : !value || isEmpty(value)
  }
  const isReported = isDropped(path) && !isDropped(path.slice(0, -1))
  return isReported && declared !== null ? dropping(path, declared) : undefined
}

function dropping(path: Path, declared: Json | undefined): Omit<Outcome, 'path'> {
  const value = typeof declared === 'object' ? 'an empty value' : JSON.stringify(declared)
  return { fields: [{ path, live: undefined }], verb: `drops ${value} when it writes the object back` }
}

const appends: Action = (field) => {
  const { cluster, row, resource, path, declared = null } = field
  const { value } = row
  const schema = cluster.schemas.factsOf(resource)?.candidates[0]?.schema
  const isMap = isObject(declared) || (declared === null && schema && schemaAt(schema, path)?.type === 'object')
  if (isEmpty(declared) && value === undefined) return overwrites(field)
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
    agree: isConstant(value) ? [{ action: 'append', place: placeIn(resource, ...path), value }] : undefined,
  }
}

const sorts: Action = (field) => {
  const { declared, row } = field
  if (!Array.isArray(declared) || !declared.every((item) => typeof item === 'string')) return undefined
  const outcome = overwrites({ ...field, row: { ...row, value: declared.toSorted(compareText) } })
  return outcome && { ...outcome, verb: 'sorts it' }
}

const BY_FIELD: Partial<Record<RowAction, Action>> = {
  overwrites: sets,
  sets,
  fills: (field) => (isEmpty(field.declared ?? null) ? overwrites(field) : undefined),
  defaults: (field) => (field.declared === undefined ? overwrites(field) : undefined),
  removes,
  'drops-zero': dropsZero,
  appends,
  sorts,
}

export const ACTIONS = [...Object.keys(BY_FIELD), 'round-trips'] as RowAction[]

/** What it respells is left to rewritten-value. */
function writtenBack(resource: Resource, cluster: Cluster, selection: Selection): Outcome[] {
  return roundTripOf(resource, cluster, selection).flatMap(({ kind, path, live, assumptions }): Outcome | [] => {
    if (kind === 'zeros') return { ...dropping(path, valueAt(resource.data, ...path)), path, assumptions }
    // Nearly every object gains a key in some map. That matters only inside a list, and under a known strategy.
    const matters = path.some((step) => typeof step === 'number') && resource.target.application
    if (kind === 'spelling' || live === undefined || !matters) return []
    return {
      path,
      fields: [{ path, live }],
      verb: 'adds it, empty, when it writes the object back',
      agree: [{ action: 'set', place: placeIn(resource, ...path), value: live }],
      assumptions,
    }
  })
}

export function outcomesOf(resource: Resource, cluster: Cluster, selection: Selection): Outcome[] {
  const { row, paths } = selection
  if (row.action === 'round-trips') return writtenBack(resource, cluster, selection)
  const selected = new Set(paths.map(toPointer))
  return paths.flatMap((path) => {
    const declared = valueAt(resource.data, ...path)
    const outcome = BY_FIELD[row.action ?? 'overwrites']?.({ cluster, row, resource, path, declared, selected })
    return outcome ? [{ ...outcome, path }] : []
  })
}
