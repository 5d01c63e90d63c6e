import type { Reported } from '../findings/finding.js'
import type { Linted, Relint } from '../lint.js'
import type { Target } from '../model/target.js'
import type { Snapshot } from '../repository/snapshot.js'
import { type Candidate, bestCandidates, markFix } from './candidates.js'
import { lineEdits } from './patch.js'
import { applyPlan } from './plan.js'
import { Trials } from './trials.js'

// A lint costs in proportion to the targets and objects, and a review with more suggestions than this is not read.
const BUDGET = { targets: 3_000, objects: 30_000, fewestLints: 3, mostLints: 40 }

/** Marks the best fix of each cause that holds by itself as proven, and gives it its edits. Worst findings first. */
export async function proveFixes(entries: readonly Reported[], linted: Linted, relint: Relint): Promise<void> {
  const { snapshot } = linted.workspace
  const objects = linted.targets
    .flatMap(({ sources }) => sources)
    .reduce((sum, { manifests }) => sum + manifests.length, 0)
  const affordable = Math.floor(Math.min(BUDGET.targets / linted.targets.length, BUDGET.objects / objects))
  const trials = new Trials(relint, Math.min(Math.max(affordable, BUDGET.fewestLints), BUDGET.mostLints))
  while (!trials.isSpent) {
    const open = entries.filter(({ finding }) => !finding.fixes.some(({ proven }) => proven))
    const candidates = await bestCandidates(open, snapshot, { refuted: trials.refuted, allowsUnsafe: true })
    if (candidates.length === 0) return
    const { proven, after } = await trials.prove(unrelated(candidates), linted)
    for (const candidate of proven) markProven(candidate, snapshot, [...linted.targets, ...after.targets])
  }
}

/** A suggestion may be taken without the others, so fixes share a lint only if they share no target and no file. */
function unrelated(candidates: readonly Candidate[]): Candidate[] {
  const taken = new Set<unknown>()
  return candidates.filter(({ subjects, plan }) => {
    const own = [...plan.keys(), ...subjects.map(({ entry }) => entry.result.target)]
    if (own.some((part) => taken.has(part))) return false
    for (const part of own) taken.add(part)
    return true
  })
}

function markProven({ subjects, plan }: Candidate, snapshot: Snapshot, targets: readonly Target[]): void {
  const edits = lineEdits([...plan.keys()], { before: snapshot, after: applyPlan(plan, snapshot), targets })
  for (const { entry, remedy } of subjects) markFix(entry, remedy, { proven: true, edits, obstacle: undefined })
}
