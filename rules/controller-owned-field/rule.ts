import {
  type Cluster,
  type ControllerRow,
  type Path,
  type Remedy,
  type Resource,
  type Rule,
  type Step,
  type Write,
  isEmpty,
  matchesGlob,
  memoized,
  nameOf,
  oncePer,
  placeIn,
  separately,
  valueAt,
} from '../../src/api.js'
import { type Outcome, outcomesOf } from './actions.js'
import { finalizerWrites } from './finalizers.js'
import { type Selection, patternOf, select } from './select.js'
import { BUILT_IN_ROWS } from './table.js'

export const controllerOwnedField: Rule = {
  id: 'controller-owned-field',
  summary: 'Git declares a field that a known controller rewrites.',
  severity: 'error',
  predict: (resource, cluster) => [
    ...rowsIn(cluster.config)(resource).flatMap((row) =>
      separately(() => {
        const selection = select(resource, cluster, row)
        return selection ? writesFor(cluster, row, selection) : []
      }),
    ),
    ...separately(() => finalizerWrites(resource, cluster)),
  ],
}

const rowsIn = oncePer(({ controllers }: Cluster['config']) => {
  const byKind = new Map<string, ControllerRow[]>()
  return ({ group, kind }: Resource) =>
    memoized(byKind, `${group}/${kind}`, () =>
      [...BUILT_IN_ROWS, ...controllers].filter(
        (row) => matchesGlob(row.group ?? '', group) && matchesGlob(row.kind, kind),
      ),
    )
})

function writesFor(cluster: Cluster, row: ControllerRow, selection: Selection): Write[] {
  const outcomes = outcomesOf(cluster, row, selection.resource, selection.paths)
  const [first] = outcomes
  // Fields that no edit of their own lines can cure have one fix between them, so they are one finding.
  const isOne = first && row.required && outcomes.every(({ agree }) => !agree)
  const merged = isOne ? [{ ...first, fields: outcomes.flatMap(({ fields }) => fields) }] : outcomes
  return merged.map((outcome) => toWrite(row, selection, outcome))
}

/** The key with as much of its way as tells a reader which is meant. */
function labelOf(path: Path): string {
  const keys = path.filter((step) => typeof step === 'string')
  const key = keys.at(-1) ?? ''
  if (keys.at(-2) === 'annotations' || keys.at(-2) === 'labels') return `the ${keys.at(-2)?.slice(0, -1) ?? ''} ${key}`
  return keys.length > 2 ? keys.slice(-2).join('.') : keys.join('.')
}

function toWrite(row: ControllerRow, { resource, holder, assumption }: Selection, outcome: Outcome): Write {
  const { path, fields, verb } = outcome
  const label = labelOf(path)
  const isLost = row.action !== 'drops-zero' && row.action !== 'sorts' && !row.onAdmission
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
    commonCause: `${row.controller} ${label}`,
    related: holder ? [{ message: `${nameOf(holder.resource)} names it here`, place: holder.place }] : [],
    evidence: holder ? [holder.resource] : [],
    assumptions: [row.assumption ?? [], assumption ?? []].flat(),
    ...(isLost && { harmOnSync: `undoes what ${row.controller} wrote to ${label}` }),
    remedies: remediesOf(row, resource, outcome),
  }
}

function remediesOf(row: ControllerRow, resource: Selection['resource'], { path, agree }: Outcome): Remedy[] {
  const { offSwitch, consequence, advice } = row
  const subject = `${labelOf(path)} of ${nameOf(resource)}`
  const edit = (description: string, step: Step): Remedy => ({
    kind: 'source',
    description,
    consequence,
    steps: [step],
  })
  const remedies: Remedy[] = []
  if (agree) remedies.push(edit(`declare ${subject} as ${row.controller} writes it`, agree))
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
