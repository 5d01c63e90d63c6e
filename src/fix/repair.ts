import { type Reported, unprovenFix } from '../findings/finding.js'
import { PREFERENCE } from '../findings/remedies.js'
import type { Linted, Relint } from '../lint.js'
import type { AppliedFix } from '../model/report.js'
import { deploysOwnFiles } from '../model/target.js'
import { groupBy, memoized, unique } from '../system/collections.js'
import { type Candidate, bestCandidates } from './candidates.js'
import { type Splice, conflict } from './edit/splice.js'
import { Trials } from './trials.js'

const MOST_LINTS = 100

export type FixMode = 'safe' | 'unsafe'

export interface Repair {
  linted: Linted
  applied: AppliedFix[]
  /** False if the budget of lints ran out with fixes still to try. */
  isComplete: boolean
}

/**
 * Applies proven fixes to a snapshot until none is left. Each round tries the best untried candidate of every cause at
 * once, and falls back to a less preferred kind of fix only when no better one remains anywhere.
 */
export async function repair(
  start: Linted,
  wanted: ReadonlySet<string>,
  mode: FixMode,
  relint: Relint,
): Promise<Repair> {
  const sparesUndeployed = start.workspace.paths.length === 0 && deploysOwnFiles(start.targets)
  const isWanted = ({ finding, result: { target } }: Reported) =>
    wanted.has(finding.fingerprint) && !(sparesUndeployed && target.origin.kind === 'standalone')
  const trials = new Trials(relint, MOST_LINTS)
  const applied: Candidate[] = []
  let linted = start
  let mayRetry = false
  for (;;) {
    const entries = linted.reported.filter(isWanted)
    const choice = { refuted: trials.refuted, allowsUnsafe: mode === 'unsafe' }
    const round = roundOf(await bestCandidates(entries, linted.workspace.snapshot, choice))
    // One fix may clear the way for another that failed before it, so those get a new try before anything lesser.
    if (mayRetry && round[0]?.kind !== 'source') {
      trials.refuted.clear()
      mayRetry = false
    } else if (round.length === 0 || trials.isSpent) {
      return { linted, applied: describe(applied), isComplete: round.length === 0 }
    } else {
      const { proven, after } = await trials.prove(round, linted)
      applied.push(...proven)
      linted = after
      mayRetry ||= proven.length > 0 && trials.refuted.size > 0
    }
  }
}

/** The candidates of the most preferred kind, less those that edit the same text as an earlier one. */
function roundOf(candidates: readonly Candidate[]): Candidate[] {
  const best = PREFERENCE.find((kind) => candidates.some((candidate) => candidate.kind === kind))
  const taken = new Map<string, Splice[]>()
  const takenIn = (file: string) => memoized(taken, file, () => [])
  return candidates.filter(({ kind, plan }) => {
    const isFree = ([file, splices]: [string, readonly Splice[]]) =>
      !splices.some((one) => takenIn(file).some((other) => conflict(one, other)))
    if (kind !== best || ![...plan].every(isFree)) return false
    for (const [file, splices] of plan) takenIn(file).push(...splices)
    return true
  })
}

function describe(candidates: readonly Candidate[]): AppliedFix[] {
  const parts = candidates.flatMap(({ subjects, plan }) =>
    subjects.map(({ entry: { finding, result }, remedy }) => ({
      finding,
      remedy: unprovenFix(remedy, result.target),
      files: [...plan.keys()].sort(),
    })),
  )
  const groups = groupBy(parts, ({ finding, remedy, files }) => [finding.rule, remedy.description, ...files].join('\0'))
  return [...groups.values()].map((alike) => {
    const [{ finding, remedy, files }] = alike
    const { description, kind, consequence } = remedy
    const fingerprints = unique(alike.map((part) => part.finding.fingerprint))
    return { rule: finding.rule, description, kind, consequence, files, fingerprints }
  })
}
