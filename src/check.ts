import type { FixMode } from './fix/repair.js'
import type { Linted, Relint } from './lint.js'
import type { Report } from './model/report.js'
import { checkRuleGlobs, filterReport } from './report/filter.js'
import { indexSnapshot } from './repository/git-snapshots.js'
import { type Base, forkPoint, lastCommit } from './review/base.js'
import { type PolicedReports, underPolicy } from './review/policy/policy.js'
import { type Review, reportsOn, review } from './review/review.js'
import { type Session, type SessionOptions, VOCABULARY, openSession } from './session.js'
import { pruneCache } from './system/cache-files.js'
import { UsageError } from './system/errors.js'

export interface CheckOptions extends SessionOptions {
  /** Names or ids to narrow the report to. */
  applications?: string[]
  since?: string
  staged?: boolean
  baseline?: string
  updateBaseline?: boolean
  /** Try the fixes of the reported findings on a scratch copy, and give the good ones their edits. */
  prove?: boolean
  fix?: FixMode
  /** With `fix`: write nothing, and put a patch in the report. */
  dryRun?: boolean
}

export type Checked = PolicedReports

/** What the command and the Action both do: lint, compare with a base, narrow, apply the baseline, and fix. */
export async function check(options: CheckOptions): Promise<Checked> {
  checkRuleGlobs(options.rules ?? [], VOCABULARY.rules)
  const session = await openSession({ baseBranch: options.since?.replace(/^origin\//, ''), ...options })
  try {
    return await checkIn(session, options)
  } finally {
    pruneCache(session.runtime)
  }
}

async function checkIn(session: Session, options: CheckOptions): Promise<Checked> {
  const { head, base } = await lintSides(session, options)
  const relint: Relint = (snapshot) => session.lint(snapshot, head.workspace.config)
  const reviewOf = (linted: Linted) => review(linted, base, options.applications ?? [], relint)
  const reportOn = async (reviewed: Review) => {
    const policed = await underPolicy(
      await reportsOn(reviewed, options.assumeDiff),
      { head: reviewed.head, base },
      options,
    )
    const warnings = [...session.repository.warnings, base?.warning ?? []].flat()
    const finish = (report: Report) => filterReport(withWarnings(report, warnings), options)
    return { ...policed, report: finish(policed.report), whole: finish(policed.whole) }
  }

  const reviewed = await reviewOf(head)
  const found = await reportOn(reviewed)
  const { fix: mode, dryRun } = options
  if (!mode && !options.prove) return found

  const [{ fix }, { confirmAdvice, proveFixes }] = await Promise.all([import('./fix/fix.js'), import('./fix/prove.js')])
  const wanted = new Set(found.report.findings.map(({ fingerprint }) => fingerprint))
  const { linted, ...outcome } = mode ? await fix(head, wanted, { mode, dryRun }, relint) : { linted: head }
  const remaining = linted === head ? reviewed : await reviewOf(linted)
  const open = remaining.shown.filter(({ finding }) => wanted.has(finding.fingerprint))
  await confirmAdvice(open)
  // After an unsafe run, every fix for what is left has been tried.
  if (mode !== 'unsafe' || dryRun) await proveFixes(open, linted, relint)
  const fixed = await reportOn(remaining)
  return { ...fixed, report: { ...fixed.report, ...outcome } }
}

async function lintSides(
  session: Session,
  { since, staged }: CheckOptions,
): Promise<{ head: Linted; base?: Linted & Omit<Base, 'snapshot'> }> {
  if (since === undefined && !staged) return { head: await session.lint(await session.workingTree()) }
  const { git, isGit } = session.repository
  if (!isGit) throw new UsageError(`${staged ? '--staged' : '--since'} needs a git repository`)
  const [{ snapshot, ...base }, headSnapshot] = await Promise.all([
    since === undefined ? lastCommit(git) : forkPoint(git, since, session.runtime),
    staged ? indexSnapshot(git) : session.workingTree(),
  ])
  const head = await session.lint(headSnapshot)
  // The change may be the very one that mends a broken configuration.
  const config = await session.configOf(snapshot).catch(() => head.workspace.config)
  return { head, base: { ...(await session.lint(snapshot, config, 'base')), ...base } }
}

function withWarnings(report: Report, warnings: readonly string[]): Report {
  const added = warnings.map((message) => ({ level: 'warning' as const, message }))
  return { ...report, diagnostics: [...added, ...report.diagnostics] }
}
