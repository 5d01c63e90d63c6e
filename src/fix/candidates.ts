import { type Reported, unprovenFix } from '../findings/finding.js'
import { lineIdOf } from '../findings/locate.js'
import { PREFERENCE, remediesFor } from '../findings/remedies.js'
import type { Remedy } from '../model/change.js'
import type { Fix } from '../model/report.js'
import type { Snapshot } from '../repository/snapshot.js'
import { groupBy } from '../system/collections.js'
import { Uneditable } from './edit/splice.js'
import { type Plan, type PlanStep, planSteps } from './plan.js'
import { WAYS, variantsOf } from './variants.js'

/** A finding, and the remedy that is to end it. */
interface Subject {
  entry: Reported
  remedy: Remedy
}

/** One remedy, carried out in one way, for the findings of one cause that the same edit ends. */
export interface Candidate {
  kind: Remedy['kind']
  subjects: Subject[]
  steps: PlanStep[]
  plan: Plan
  /** One for each subject, and the same on every lint of the same findings. */
  attempts: string[]
}

/** One way to end one finding. */
interface Option extends Subject {
  steps: PlanStep[]
  /** The remedy's kind, its rank within that kind, and the way. Lower is better. */
  order: string
}

interface Choice {
  /** The `attempts` of candidates that failed their proof. */
  refuted: ReadonlySet<string>
  allowsUnsafe: boolean
}

/** For each line and target, the best fix that is left. Notes are harmless today, so nothing is changed for them. */
export async function bestCandidates(
  entries: readonly Reported[],
  snapshot: Snapshot,
  choice: Choice,
): Promise<Candidate[]> {
  const loud = entries.filter(({ finding }) => finding.severity !== 'note')
  const byCause = [...groupBy(loud, ({ result }) => lineIdOf(result)).values()].map(async (cause) => {
    const byTarget = [...groupBy(cause, ({ result }) => result.target).values()]
    const best = await Promise.all(byTarget.map((own) => bestCandidate(own, snapshot, choice)))
    return joinEqualEdits(best.filter((candidate) => candidate !== undefined))
  })
  return (await Promise.all(byCause)).flat()
}

async function bestCandidate(entries: Reported[], snapshot: Snapshot, { refuted, allowsUnsafe }: Choice) {
  const options = (await Promise.all(entries.map((entry) => optionsFor(entry, snapshot))))
    .flat()
    .filter((option) => !refuted.has(attemptOf(option)) && (allowsUnsafe || option.remedy.consequence === undefined))
    .sort((left, right) => left.order.localeCompare(right.order, 'en', { numeric: true }))
  for (const subjects of groupBy(options, ({ order }) => order).values()) {
    const steps = subjects.flatMap((subject) => subject.steps)
    const plan = await planSteps(steps, snapshot)
    if (!(plan instanceof Uneditable))
      return { kind: subjects[0].remedy.kind, subjects, steps, plan, attempts: subjects.map(attemptOf) }
    for (const { entry, remedy } of subjects) markFix(entry, remedy, { obstacle: plan.message })
  }
  return undefined
}

async function optionsFor(entry: Reported, snapshot: Snapshot): Promise<Option[]> {
  // A rule outlives the guess that it was written for, and would go on hiding the field.
  const mayIgnore = entry.result.target.guess === undefined
  const remedies = remediesFor(entry.result).filter(
    ({ steps, kind }) => steps?.length && (mayIgnore || kind !== 'ignore'),
  )
  const options = remedies.map(async (remedy) => {
    const rank = remedies.filter(({ kind }) => kind === remedy.kind).indexOf(remedy)
    return (await variantsOf(remedy, entry.result, snapshot)).map(({ way, steps }) => {
      return { entry, remedy, steps, order: [PREFERENCE.indexOf(remedy.kind), rank, WAYS.indexOf(way)].join('.') }
    })
  })
  return (await Promise.all(options)).flat()
}

/** Adds to what a finding says of one of its fixes. */
export function markFix({ finding, result }: Reported, remedy: Remedy, marks: Partial<Fix>): void {
  const { description } = unprovenFix(remedy, result.target)
  finding.fixes = finding.fixes.map((fix) => (fix.description === description ? { ...fix, ...marks } : fix))
}

function attemptOf({ entry: { finding }, order }: Option): string {
  return [finding.fingerprint, order, ...finding.fields].join(' ')
}

/** A base or a template that several Applications share is edited once, for all of them. */
function joinEqualEdits(candidates: readonly Candidate[]): Candidate[] {
  return [...groupBy(candidates, ({ plan }) => JSON.stringify([...plan])).values()].map((equal) => ({
    ...equal[0],
    subjects: equal.flatMap(({ subjects }) => subjects),
    steps: equal.flatMap(({ steps }) => steps),
    attempts: equal.flatMap(({ attempts }) => attempts),
  }))
}
