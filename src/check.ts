import type { FixMode } from './fix/repair.js'
import type { LintOptions } from './lint.js'
import type { Report } from './model/report.js'
import { checkRuleGlobs, filterReport } from './report/filter.js'
import { indexSnapshot } from './repository/git-snapshots.js'
import { forkPoint, lastCommit } from './review/base.js'
import { changeBetween } from './review/changed-files.js'
import type { Request } from './review/narrowing/narrowed.js'
import type { PolicedReports } from './review/policy/policy.js'
import { Remembered } from './review/remembered.js'
import { type Session, type SessionOptions, openSession, vocabulary } from './session.js'
import { pruneCache } from './system/cache-files.js'
import { UsageError } from './system/errors.js'

export interface CheckOptions extends SessionOptions {
  /** Names or ids to narrow the report to. */
  applications?: string[]
  since?: string
  staged?: boolean
  baseline?: string
  updateBaseline?: boolean
  /** `whole` must have every finding, so no Application is left out however the report is narrowed. */
  needsWhole?: boolean
  /** Try the fixes of the reported findings on a scratch copy, and give the good ones their edits. */
  prove?: boolean
  /** Judges the `applications` in place of the rules, so their neighbours are not rendered. */
  examine?: LintOptions['examine']
  fix?: FixMode
  /** With `fix`: write nothing, and put a patch in the report. */
  dryRun?: boolean
}

export type Checked = PolicedReports

const anew = () => import('./check/anew.js')

/** What the command and the Action both do: lint, compare with a base, narrow, apply the baseline, and fix. */
export async function check(options: CheckOptions): Promise<Checked> {
  if (options.rules?.length) checkRuleGlobs(options.rules, (await vocabulary()).rules)
  const baseBranch = /^HEAD(?:[~^]|$)/.test(options.since ?? '') ? undefined : options.since?.replace(/^origin\//, '')
  const session = await openSession({ baseBranch, ...options })
  try {
    const run = await openRun(session, options)
    if (options.examine) return finished(await (await anew()).examineNamed(run), run)
    if (options.assume?.length) return finished(await (await anew()).checkAssuming(run), { ...run, baseName: 'today' })
    const isRepository = options.stdin === undefined && !options.chart
    return finished(await (isRepository ? recallOrCheck(run) : (await anew()).checkAlone(run)), run)
  } finally {
    pruneCache(session.runtime)
  }
}

export interface Run extends Omit<Request, 'graph' | 'start'> {
  session: Session
  options: CheckOptions
  baseName?: string
  warnings: string[]
}

async function openRun(session: Session, options: CheckOptions): Promise<Run> {
  const { since, staged, applications = [], assumeDiff } = options
  const { git, isGit, warnings } = session.repository
  const run = { session, options, applications, assumeDiff, warnings }
  if (since === undefined && !staged) return { ...run, head: await session.workspaceOf(await session.workingTree()) }
  if (!isGit) throw new UsageError(`${staged ? '--staged' : '--since'} needs a git repository`)
  const [{ name, snapshot, warning }, headSnapshot] = await Promise.all([
    since === undefined ? lastCommit(git) : forkPoint(git, since, session.runtime),
    staged ? indexSnapshot(git) : session.workingTree(),
  ])
  const head = await session.workspaceOf(headSnapshot)
  // The change may be the very one that mends a broken configuration.
  const config = await session.configOf(snapshot).catch(() => head.config)
  const workspace = await session.workspaceOf(snapshot, config, 'base')
  const base = { workspace, change: changeBetween(workspace.snapshot, head.snapshot) }
  return { ...run, head, base, baseName: name, warnings: [...warnings, warning ?? []].flat() }
}

/** What earlier runs said of this repository. */
export interface Memory {
  asItStands: Remembered<Checked>
  afterIdleChange: Remembered<Checked>
  discovery: Remembered<string>
}

async function recallOrCheck(run: Run): Promise<Checked> {
  const { head, base, options, applications, assumeDiff } = run
  const { cwd, baseline, fix, prove, updateBaseline, needsWhole } = options
  const question = [cwd, baseline, applications, assumeDiff]
  const isPlain = !fix && !updateBaseline
  const asItStands = new Remembered<Checked>('report', [question, needsWhole], head, run.session.repository)
  const afterIdleChange = new Remembered<Checked>('idle', question, head, run.session.repository)
  const recall = () => (base ? !needsWhole && afterIdleChange.recall(base.change) : !prove && asItStands.recall())
  const recalled = isPlain && (await recall())
  if (recalled) return recalled
  const discovery = new Remembered<string>('discovery', [], head, run.session.repository)
  return (await anew()).checkRepository(run, { asItStands, afterIdleChange, discovery })
}

/** Adds what is this run's own, and so is never remembered. */
function finished(checked: Checked, { options, warnings, baseName = '' }: Run): Checked {
  const added = warnings.map((message) => ({ level: 'warning' as const, message }))
  const finish = (report: Report): Report => {
    const comparison = report.comparison && { ...report.comparison, base: baseName }
    const diagnostics = [...added, ...report.diagnostics]
    return filterReport({ ...report, diagnostics, comparison, ...(options.examine && { live: true }) }, options)
  }
  return { ...checked, report: finish(checked.report), whole: finish(checked.whole) }
}
