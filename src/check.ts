import path from 'node:path'
import { discover as discoverAll } from './discover/discover.js'
import type { FixMode } from './fix/repair.js'
import { type LintOptions, type Linted, lint } from './lint.js'
import type { Report } from './model/report.js'
import { checkRuleGlobs, filterReport } from './report/filter.js'
import { indexSnapshot } from './repository/git-snapshots.js'
import type { Workspace } from './repository/workspace.js'
import { forkPoint, lastCommit } from './review/base.js'
import { changeBetween } from './review/changed-files.js'
import { targetsNamed } from './review/narrow.js'
import { Graph } from './review/narrowing/graph.js'
import { type Request, discoverNamed, isWorthNarrowing, lintNarrowed } from './review/narrowing/narrowed.js'
import { Renders } from './review/narrowing/renders.js'
import { type PolicedReports, underPolicy } from './review/policy/policy.js'
import { Remembered, isIdle, noteInputs } from './review/remembered.js'
import { type Review, type Sides, reportsOn, review } from './review/review.js'
import { type Session, type SessionOptions, VOCABULARY, openSession } from './session.js'
import { requireRendered } from './sources/rendered.js'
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

/** What the command and the Action both do: lint, compare with a base, narrow, apply the baseline, and fix. */
export async function check(options: CheckOptions): Promise<Checked> {
  checkRuleGlobs(options.rules ?? [], VOCABULARY.rules)
  const session = await openSession({ baseBranch: options.since?.replace(/^origin\//, ''), ...options })
  try {
    const run = await openRun(session, options)
    if (options.examine) return finished(await examineNamed(run), run)
    if (options.assume?.length) return await checkAssuming(run)
    const isRepository = options.stdin === undefined && !options.chart
    return finished(await (isRepository ? recallOrCheck(run) : checkAlone(run)), run)
  } finally {
    pruneCache(session.runtime)
  }
}

interface Run extends Omit<Request, 'graph'> {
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

/** Standard input or a chart, which no Application deploys. */
async function checkAlone(run: Run): Promise<Checked> {
  const relint: Sides['relint'] = (snapshot) => run.session.lint(snapshot, run.head.config)
  const head = await relint(run.head.snapshot)
  const checked = await reviewAndFix({ head, relint }, run)
  if (!run.options.chart) return checked
  const added = { valuesBlock: await (await import('./fix/values-block.js')).valuesBlock(head, relint) }
  return { ...checked, report: { ...checked.report, ...added }, whole: { ...checked.whole, ...added } }
}

async function checkAssuming(run: Run): Promise<Checked> {
  const { lintAssuming } = await import('./review/assume.js')
  const { sides, assumeDiff } = await lintAssuming(run.session, run.head, run.options)
  const assuming = { ...run, options: { ...run.options, assumeDiff }, baseName: 'today' }
  return finished(await reviewAndFix(sides, assuming), assuming)
}

async function examineNamed(run: Run): Promise<Checked> {
  const { head, assumeDiff, applications, options } = run
  const graph = new Graph(head)
  // An edit that is written may reach other Applications, so it is proven against their renders too.
  const discover = (workspace: Workspace) =>
    options.fix ? discoverAll(workspace) : discoverNamed({ ...run, head: workspace, graph })
  const relint: Sides['relint'] = async (snapshot) => {
    const linted = await lint({ ...head, snapshot }, { discover, assumeDiff, examine: options.examine })
    if (options.fix) return linted
    const named = new Set(targetsNamed(linted.targets, applications))
    const clusters = linted.clusters.map((cluster) => ({
      ...cluster,
      targets: cluster.targets.filter((one) => named.has(one)),
    }))
    return { ...linted, clusters }
  }
  const linted = await relint(head.snapshot)
  graph.save()
  const judged = new Set(targetsNamed(linted.targets, applications).map(({ id }) => id))
  return reviewAndFix({ head: linted, judged, relint }, run)
}

async function recallOrCheck(run: Run): Promise<Checked> {
  const { head, base, options, applications, assumeDiff } = run
  const { cwd, baseline, fix, prove, updateBaseline, needsWhole } = options
  const question = [cwd, baseline, applications, assumeDiff]
  const isPlain = !fix && !updateBaseline
  const asItStands = new Remembered<Checked>('report', [question, needsWhole], head, run.session.repository)
  const afterIdleChange = new Remembered<Checked>('idle', question, head, run.session.repository)
  if (isPlain && !base && !prove) {
    const recalled = await asItStands.recall()
    if (recalled) return recalled.answer
  } else if (isPlain && base && !needsWhole) {
    const recalled = await afterIdleChange.recall()
    if (recalled && isIdle(base.change, recalled.asked)) return recalled.answer
  }

  const graph = new Graph(head)
  const { sides, checked } = await checkRepository(run, graph)
  if (!isWorthNarrowing(sides.head.targets)) return checked
  graph.save()
  if (!isPlain) return checked
  noteInputs(sides.head, baseline === undefined ? undefined : path.resolve(cwd, baseline))
  if (!base && !prove) await asItStands.keep(checked, checked.whole)
  await afterIdleChange.keep(await withoutChange(sides, run), checked.whole)
  return checked
}

async function checkRepository(run: Run, graph: Graph): Promise<{ sides: Sides; checked: Checked }> {
  const { head, base, options, applications, assumeDiff } = run
  const isPart = base !== undefined || applications.length > 0 || head.paths.length > 0
  const narrows = isPart && !options.needsWhole && !options.fix && !options.updateBaseline && !head.rendered?.length
  const narrowed = narrows ? await lintNarrowed({ ...run, graph }) : undefined
  if (narrowed) {
    const checked = await reportOn(await review(narrowed, applications), run)
    // A fix is proven against every Application.
    if (!options.prove || checked.report.findings.length === 0) return { sides: narrowed, checked }
  }
  const all = new Renders(head, graph, { has: () => true })
  const lintAll = (renders: Renders) => lint(renders.workspace, { discover: () => renders.discover(), assumeDiff })
  const sides: Sides = {
    head: await lintAll(all),
    base: base && (await lintAll(all.for(base.workspace, base.change))),
    relint: (snapshot) => run.session.lint(snapshot, head.config),
  }
  requireRendered(head, sides.head.targets)
  return { sides, checked: await reviewAndFix(sides, run) }
}

async function reviewAndFix(sides: Sides, run: Run): Promise<Checked> {
  const { head, relint } = sides
  const reviewed = await review(sides, run.applications)
  const found = await reportOn(reviewed, run)
  const { fix: mode, dryRun, prove } = run.options
  if (!mode && !prove) return found

  const [{ fix }, { proveFixes }] = await Promise.all([import('./fix/fix.js'), import('./fix/prove.js')])
  const wanted = new Set(filterReport(found.report, run.options).findings.map(({ fingerprint }) => fingerprint))
  const { linted, ...outcome } = mode ? await fix(head, wanted, { mode, dryRun }, relint) : { linted: head }
  const remaining = linted === head ? reviewed : await review({ ...sides, head: linted }, run.applications)
  const open = remaining.shown.filter(({ finding }) => wanted.has(finding.fingerprint))
  // After an unsafe run, every fix for what is left has been tried.
  if (mode !== 'unsafe' || dryRun) await proveFixes(open, linted, relint)
  const fixed = await reportOn(remaining, run)
  return { ...fixed, report: { ...fixed.report, ...outcome } }
}

/** What a change that reaches nothing will get. */
async function withoutChange({ head, relint }: Sides, run: Run): Promise<Checked> {
  const unjudged: Linted = { ...head, reported: [], suppressed: [], diagnostics: [] }
  return reportOn(await review({ head: unjudged, base: unjudged, judged: new Set(), relint }, run.applications), run)
}

async function reportOn(reviewed: Review, { options }: Run): Promise<Checked> {
  const { head, base, judged } = reviewed
  return underPolicy(await reportsOn(reviewed, options.assumeDiff), { head, base, isNarrowed: !!judged }, options)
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
