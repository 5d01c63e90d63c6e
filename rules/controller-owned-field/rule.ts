import {
  type Cluster,
  type ControllerRow,
  type Path,
  type Remedy,
  type Resource,
  type Rule,
  type Selection,
  type Step,
  type Write,
  groupBy,
  isEmpty,
  nameOf,
  noteOf,
  overlaps,
  patternOf,
  placeIn,
  selector,
  toPointer,
  uniqueBy,
  valueAt,
} from '../../src/api.js'
import { ACTIONS, type Outcome, outcomesOf } from './actions.js'
import { finalizerWrites } from './finalizers.js'
import { PLATFORM_ROWS } from './platform-rows.js'

const selectionsOf = selector(ACTIONS, PLATFORM_ROWS)

export const controllerOwnedField: Rule = {
  id: 'controller-owned-field',
  summary: 'Git declares a field that a known controller rewrites.',
  severity: 'error',
  predict: (resource, cluster) => [...writesTo(resource, cluster, false), ...finalizerWrites(resource, cluster)],
  check: (resource, cluster) => writesTo(resource, cluster, true).map((write) => noteOf(resource, write)),
}

function writesTo(resource: Resource, cluster: Cluster, undone: boolean): Write[] {
  const all = selectionsOf(resource, cluster, undone).flatMap((selection) =>
    outcomesOf(resource, cluster, selection).map((outcome) => ({ selection, outcome })),
  )
  const isContested = ({ path }: Outcome) =>
    all.some(({ selection, outcome }) => !selection.row.onAdmission && overlaps(path, outcome.path))
  const changing = all.filter(({ outcome }) => !outcome.isHeld || isContested(outcome))
  // Of an operator's rows, the first that changes a field speaks for it.
  const firsts = uniqueBy(changing, ({ selection: { row }, outcome }) =>
    row.operator ? row.operator + toPointer(outcome.path) : outcome,
  )
  return [...groupBy(firsts, ({ selection }) => selection)].flatMap(([selection, own]) => {
    const outcomes = own.map(({ outcome }) => outcome)
    const byFinding = groupBy(outcomes, (outcome) => sharedFix(resource, selection.row, outcome) ?? outcome)
    return [...byFinding.values()].map((together) => toWrite(resource, selection, joined(together)))
  })
}

/** Fields that are left out, or that no edit of their own lines can cure, have one fix and so are one finding. */
function sharedFix({ data }: Resource, row: ControllerRow, { path, agree, assumptions = [] }: Outcome) {
  if (row.action !== 'sets' && valueAt(data, ...path) === undefined) return `left out ${assumptions.join()}`
  return row.required && !agree ? 'required' : undefined
}

function joined(outcomes: [Outcome, ...Outcome[]]): Outcome {
  const isAgreeable = outcomes.every(({ agree }) => agree)
  return {
    ...outcomes[0],
    fields: outcomes.flatMap(({ fields }) => fields),
    agree: isAgreeable ? outcomes.flatMap(({ agree = [] }) => agree) : undefined,
  }
}

/** The key with as much of its way as tells a reader which is meant. */
function labelOf(path: Path): string {
  const keys = path.filter((step) => typeof step === 'string')
  const key = keys.at(-1) ?? ''
  if (keys.at(-2) === 'annotations' || keys.at(-2) === 'labels') return `the ${keys.at(-2)?.slice(0, -1) ?? ''} ${key}`
  return keys.length > 2 ? keys.slice(-2).join('.') : keys.join('.')
}

function toWrite(resource: Resource, { row, holder, assumptions }: Selection, outcome: Outcome): Write {
  const { path, fields, verb } = outcome
  const label = labelOf(path)
  const isLost = !row.onAdmission && !['drops-zero', 'sorts', 'round-trips'].includes(row.action ?? '')
  const stance = valueAt(resource.data, ...path) === undefined ? 'leaves out' : 'declares'
  const reason = holder ? ` for ${nameOf(holder.resource)}` : ''
  return {
    stage: row.onAdmission ? 'admission' : 'controller',
    visibleUnder: row.visibleUnder,
    fields,
    managers: row.managers,
    message: `${nameOf(resource)} ${stance} ${label}, but ${row.controller} ${verb}${reason}`,
    details: row.link ? [`see ${row.link}`] : [],
    cause: placeIn(resource, ...path),
    commonCause: `${row.controller} ${row.action === 'round-trips' ? `${resource.kind} ${stance}` : label}`,
    related: holder ? [{ message: `${nameOf(holder.resource)} names it here`, place: holder.place }] : [],
    evidence: holder ? [holder.resource] : [],
    assumptions: [...assumptions, ...(outcome.assumptions ?? [])],
    silentWhenHidden: outcome.isHeld ?? (row.action === 'round-trips' && stance === 'leaves out'),
    ...(isLost && { harmOnSync: `undoes what ${row.controller} wrote to ${label}` }),
    remedies: remediesOf(row, resource, outcome),
  }
}

function remediesOf(row: ControllerRow, resource: Resource, { path, agree }: Outcome): Remedy[] {
  const { offSwitch, consequence, advice } = row
  const subject = `${labelOf(path)} of ${nameOf(resource)}`
  const edit = (description: string, ...steps: Step[]): Remedy => ({
    kind: 'source',
    description,
    consequence,
    steps,
  })
  const remedies: Remedy[] = []
  if (agree) remedies.push(edit(`declare ${subject} as ${row.controller} writes it`, ...agree))
  const holdsOwnItems = row.action === 'sorts' || row.action === 'appends'
  const declared = valueAt(resource.data, ...path)
  if (declared !== undefined && (isEmpty(declared) || !(row.required ?? holdsOwnItems))) {
    remedies.push(edit(`remove ${subject}`, { action: 'remove', place: placeIn(resource, ...path) }))
  }
  if (offSwitch) {
    const place = placeIn(resource, ...patternOf(offSwitch.field))
    const description = `set ${labelOf(place.path)} to ${JSON.stringify(offSwitch.value)} on ${nameOf(resource)}`
    remedies.push(edit(description, { action: 'set', place, value: offSwitch.value }))
  }
  return advice ? [...remedies, { kind: 'source', description: advice }] : remedies
}
