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
const STRETCH = 1024

export type FixMode = 'safe' | 'unsafe'

interface Repair {
  linted: Linted
  applied: AppliedFix[]
  /** In the safe mode, what the unsafe one would go on to apply. */
  unsafe?: AppliedFix[]
  /** False if the budget of lints ran out with fixes still to try. */
  isComplete: boolean
}

/** Applies proven fixes to a snapshot until none is left. */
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
  const done = await inRounds(start, isWanted, trials, mode === 'unsafe')
  if (mode === 'unsafe') return done
  return { ...done, unsafe: (await inRounds(done.linted, isWanted, trials, true)).applied }
}

/**
 * Each round tries the best untried candidate of every line at once, and falls back to a less preferred kind of fix
 * only when no better one remains anywhere.
 */
async function inRounds(
  start: Linted,
  isWanted: (entry: Reported) => boolean,
  trials: Trials,
  allowsUnsafe: boolean,
): Promise<Repair> {
  const applied: AppliedPart[] = []
  let linted = start
  let mayRetry = false
  for (;;) {
    const entries = linted.reported.filter(isWanted)
    const round = roundOf(
      await bestCandidates(entries, linted.workspace.snapshot, { refuted: trials.refuted, allowsUnsafe }),
    )
    // One fix may clear the way for another that failed before it, so those get a new try before anything lesser.
    if (mayRetry && round[0]?.kind !== 'source') {
      trials.refuted.clear()
      mayRetry = false
    } else if (round.length === 0 || trials.isSpent) {
      return { linted, applied: describe(applied), isComplete: round.length === 0 }
    } else {
      const { proven, after } = await trials.prove(round, linted)
      for (const part of proven.flatMap(partsOf)) applied.push(part)
      linted = after
      mayRetry ||= proven.length > 0 && trials.refuted.size > 0
    }
  }
}

/** The candidates of the most preferred kind, less those that edit the same text as an earlier one. */
function roundOf(candidates: readonly Candidate[]): Candidate[] {
  const best = PREFERENCE.find((kind) => candidates.some((candidate) => candidate.kind === kind))
  const taken = new Map<string, Splice[]>()
  // Splices are filed by the stretches of text that they touch, so that each meets only its neighbours.
  const stretchesOf = (file: string, { start, end }: Splice) => {
    const [first = 0, last = 0] = [start, end].map((offset) => Math.floor(offset / STRETCH))
    return Array.from({ length: last - first + 1 }, (_, index) => memoized(taken, `${first + index} ${file}`, () => []))
  }
  return candidates.filter(({ kind, plan }) => {
    const own = [...plan].flatMap(([file, splices]) =>
      splices.flatMap((splice) => stretchesOf(file, splice).map((others) => ({ splice, others }))),
    )
    if (kind !== best || own.some(({ splice, others }) => others.some((other) => conflict(splice, other)))) return false
    for (const { splice, others } of own) others.push(splice)
    return true
  })
}

type AppliedPart = Omit<AppliedFix, 'fingerprints'> & { fingerprint: string }

function partsOf({ subjects, plan }: Candidate): AppliedPart[] {
  return subjects.map(({ entry: { finding, result }, remedy }) => {
    const { description, kind, consequence } = unprovenFix(remedy, result.target)
    const { rule, fingerprint } = finding
    return { rule, description, kind, consequence, files: [...plan.keys()].sort(), fingerprint }
  })
}

function describe(parts: readonly AppliedPart[]): AppliedFix[] {
  const groups = groupBy(parts, ({ rule, description, files }) => [rule, description, ...files].join('\0'))
  return [...groups.values()].map((alike) => {
    const [{ rule, description, kind, consequence, files }] = alike
    return { rule, description, kind, consequence, files, fingerprints: unique(alike.map((part) => part.fingerprint)) }
  })
}
