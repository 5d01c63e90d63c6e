import { isDeepStrictEqual } from 'node:util'
import type { Cluster } from '../../src/live/cluster.js'
import { type Change, type FieldChange, type Step, unknownValue } from '../../src/model/change.js'
import { placeIn } from '../../src/model/document.js'
import { type Json, type Path, isEmpty, isObject, valueAt } from '../../src/model/json.js'
import { toPointer } from '../../src/model/path.js'
import type { Resource } from '../../src/model/resource.js'
import type { ControllerRow } from '../../src/repository/config/controller-row.js'
import { compareText } from '../../src/system/collections.js'
import { effectOfAppending, effectOfWriting, hasGoType } from '../shared/effects.js'

/** What a row's action does to one declared field. */
export interface Outcome extends Pick<Change, 'effect' | 'visibleUnder' | 'assumptions'> {
  path: Path
  fields: FieldChange[]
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
  declared: Json
  /** The pointers of all fields that the row selects in this object. */
  selected: Set<string>
}

type Action = (site: Site) => Omit<Outcome, 'path'> | undefined

const isConstant = (value: Json | undefined): value is Json =>
  value !== undefined && !/"<.*>"/.test(JSON.stringify(value))

const overwrites: Action = ({ cluster, row: { value }, resource, path, declared }) => {
  if (isDeepStrictEqual(value, declared)) return undefined
  return {
    ...effectOfWriting(cluster, resource, path),
    fields: [{ path, live: value ?? unknownValue('set by the controller') }],
    verb: isConstant(value) ? `sets it to ${JSON.stringify(value)}` : isEmpty(declared) ? 'fills it' : 'overwrites it',
    agree: isConstant(value) ? { action: 'set', place: placeIn(resource, ...path), value } : undefined,
  }
}

const removes: Action = ({ path, declared }) =>
  declared === null ? undefined : { effect: 'overwritten', fields: [{ path, live: undefined }], verb: 'removes it' }

/** A selected map is dropped with the last of its fields, and is then reported in their place. */
const dropsZero: Action = (site) => {
  const { cluster, resource, path, declared, selected } = site
  const isDropped = (at: Path): boolean => {
    const value = valueAt(resource.data, ...at) ?? null
    if (value === null) return true
    if (!selected.has(toPointer(at)) || typeof at.at(-1) === 'number') return false
    return isObject(value) ? Object.keys(value).every((key) => isDropped([...at, key])) : !value || isEmpty(value)
  }
  const isReported = isDropped(path) && !isDropped(path.slice(0, -1)) && !hasGoType(cluster, resource)
  const outcome = isReported ? removes(site) : undefined
  return (
    outcome && {
      ...outcome,
      verb: `drops ${typeof declared === 'object' ? 'an empty value' : JSON.stringify(declared)} when it writes the object back`,
    }
  )
}

const appends: Action = (site) => {
  const { cluster, row, resource, path, declared } = site
  const { value } = row
  if (isEmpty(declared)) return overwrites({ ...site, row: { ...row, value: undefined } })
  if (isObject(declared) && isObject(value)) {
    const added = Object.entries(value).filter(([key, live]) => !isDeepStrictEqual(declared[key], live))
    const fields = added.map(([key, live]) => ({ path: [...path, key], live }))
    const effect = added.some(([key]) => key in declared) ? 'overwritten' : 'key-added'
    return added.length > 0 ? { effect, fields, verb: `adds ${added.map(([key]) => key).join(', ')} to it` } : undefined
  }
  if (!Array.isArray(declared) || declared.some((item) => isDeepStrictEqual(item, value))) return undefined
  return {
    ...effectOfAppending(cluster, resource, path),
    fields: [{ path: [...path, declared.length], live: value ?? unknownValue('added by the controller') }],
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
  fills: (site) => (isEmpty(site.declared) ? overwrites(site) : undefined),
  removes,
  'drops-zero': dropsZero,
  appends,
  sorts,
}

export function outcomesOf(cluster: Cluster, row: ControllerRow, resource: Resource, paths: Path[]): Outcome[] {
  const selected = new Set(paths.map(toPointer))
  return paths.flatMap((path) => {
    const declared = valueAt(resource.data, ...path) ?? null
    const outcome = ACTIONS[row.action ?? 'overwrites']({ cluster, row, resource, path, declared, selected })
    return outcome ? [{ ...outcome, path }] : []
  })
}
