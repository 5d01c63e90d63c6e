import type { Cluster } from '../../src/live/cluster.js'
import type { Change, Remedy, Step } from '../../src/model/change.js'
import { placeIn } from '../../src/model/document.js'
import { type Path, isEmpty, valueAt } from '../../src/model/json.js'
import { nameOf } from '../../src/model/manifest.js'
import type { ControllerRow } from '../../src/repository/config/controller-row.js'
import type { Rule } from '../rule.js'
import { type Outcome, outcomesOf } from './actions.js'
import { finalizerChanges } from './finalizers.js'
import { type Selection, patternOf, select } from './select.js'
import { BUILT_IN_ROWS } from './table.js'

export const controllerOwnedField: Rule = {
  id: 'controller-owned-field',
  summary: 'Git declares a field that a known controller rewrites.',
  severity: 'error',
  predict: (cluster) => [
    ...[...BUILT_IN_ROWS, ...cluster.config.controllers].flatMap((row) =>
      select(cluster, row).flatMap((selection) => changesFor(cluster, row, selection)),
    ),
    ...finalizerChanges(cluster),
  ],
}

function changesFor(cluster: Cluster, row: ControllerRow, selection: Selection): Change[] {
  const outcomes = outcomesOf(cluster, row, selection.resource, selection.paths)
  const [first] = outcomes
  // Fields that no edit of their own lines can cure have one fix between them, so they are one finding.
  const isOne = first && row.required && outcomes.every(({ agree, effect }) => !agree && effect === first.effect)
  const merged = isOne ? [{ ...first, fields: outcomes.flatMap(({ fields }) => fields) }] : outcomes
  return merged.map((outcome) => toChange(row, selection, outcome))
}

/** The key with as much of its way as tells a reader which is meant. */
function labelOf(path: Path): string {
  const keys = path.filter((step) => typeof step === 'string')
  const key = keys.at(-1) ?? ''
  if (keys.at(-2) === 'annotations' || keys.at(-2) === 'labels') return `the ${keys.at(-2)?.slice(0, -1) ?? ''} ${key}`
  return keys.length > 2 ? keys.slice(-2).join('.') : keys.join('.')
}

function toChange(row: ControllerRow, { resource, holder, assumption }: Selection, outcome: Outcome): Change {
  const { path, fields, verb } = outcome
  const label = labelOf(path)
  const isAdmitted = row.onAdmission && ['overwritten', 'atomic-item-added'].includes(outcome.effect)
  const isLost =
    row.action !== 'drops-zero' && row.action !== 'sorts' && !row.onAdmission && outcome.effect === 'overwritten'
  const rowShows = outcome.effect === 'overwritten' && row.action === 'appends' ? undefined : row.visibleUnder
  const reason = holder ? ` for ${nameOf(holder.resource)}` : ''
  return {
    resource,
    effect: isAdmitted ? 'webhook-overwrites' : outcome.effect,
    visibleUnder:
      rowShows ?? outcome.visibleUnder?.filter((strategy) => !isAdmitted || strategy !== 'server-side-diff'),
    silentWhenHidden: outcome.effect === 'key-added' && !row.visibleUnder,
    fields,
    managers: row.managers,
    message: `${nameOf(resource)} declares ${label}, but ${row.controller} ${verb}${reason}`,
    details: row.link ? [`see ${row.link}`] : [],
    cause: placeIn(resource, ...path),
    related: holder ? [{ message: `${nameOf(holder.resource)} names it here`, place: holder.place }] : [],
    evidence: holder ? [holder.resource] : [],
    assumptions: [row.assumption ?? [], assumption ?? [], outcome.assumptions ?? []].flat(),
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
  if (isEmpty(valueAt(resource.data, ...path) ?? null) || !(row.required ?? holdsOwnItems)) {
    remedies.push(edit(`remove ${subject}`, { action: 'remove', place: placeIn(resource, ...path) }))
  }
  if (offSwitch) {
    const place = placeIn(resource, ...patternOf(offSwitch.field))
    const description = `set ${labelOf(place.path)} to ${JSON.stringify(offSwitch.value)} on ${nameOf(resource)}`
    remedies.push(edit(description, { action: 'set', place, value: offSwitch.value }))
  }
  return advice ? [...remedies, { kind: 'source', description: advice }] : remedies
}
