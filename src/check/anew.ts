import path from 'node:path'
import type { Checked, Memory, Run } from '../check.js'
import { discover as discoverAll } from '../discover/discover.js'
import { type Linted, lint } from '../lint.js'
import { filterReport } from '../report/filter.js'
import type { Workspace } from '../repository/workspace.js'
import { targetsNamed } from '../review/narrow.js'
import { Graph } from '../review/narrowing/graph.js'
import { storeDiscovery } from '../review/narrowing/kept-discovery.js'
import {
  type Request,
  type Surveyed,
  discoverNamed,
  isWorthNarrowing,
  lintNarrowed,
} from '../review/narrowing/narrowed.js'
import { Renders } from '../review/narrowing/renders.js'
import { type Start, resuming } from '../review/narrowing/resumed.js'
import { underPolicy } from '../review/policy/policy.js'
import { isRepeatable, noteInputs } from '../review/remembered.js'
import { type Review, type Sides, reportsOn, review } from '../review/review.js'
import { requireRendered } from '../sources/rendered.js'

// The checks that the cache cannot answer.

/** Standard input or a chart, which no Application deploys. */
export async function checkAlone(run: Run): Promise<Checked> {
  const relint: Sides['relint'] = (snapshot) => run.session.lint(snapshot, run.head.config)
  const head = await relint(run.head.snapshot)
  const checked = await reviewAndFix({ head, relint }, run)
  if (!run.options.chart) return checked
  const added = { valuesBlock: await (await import('../fix/values-block.js')).valuesBlock(head, relint) }
  return { ...checked, report: { ...checked.report, ...added }, whole: { ...checked.whole, ...added } }
}

export async function checkAssuming(run: Run): Promise<Checked> {
  const { lintAssuming } = await import('../review/assume.js')
  const { sides, assumeDiff } = await lintAssuming(run.session, run.head, run.options)
  return reviewAndFix(sides, { ...run, options: { ...run.options, assumeDiff } })
}

export async function examineNamed(run: Run): Promise<Checked> {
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

export async function checkRepository(run: Run, { asItStands, afterIdleChange, discovery }: Memory): Promise<Checked> {
  const { cwd, baseline, fix, prove, updateBaseline } = run.options
  const graph = new Graph(run.head)
  const narrowed = mayNarrow(run) ? await checkNarrowed({ ...run, graph }, discovery) : undefined
  const { sides, checked, isResumed } = narrowed ?? (await checkAll(run, graph))
  if (!isWorthNarrowing(sides.head.targets)) return checked
  if (!isResumed) graph.save()
  if (fix || updateBaseline || !isRepeatable(sides.head, checked.whole, run.session.repository)) return checked
  noteInputs(sides.head, baseline === undefined ? undefined : path.resolve(cwd, baseline))
  if (!run.base && !prove) await asItStands.keep(checked)
  await afterIdleChange.keep(await withoutChange(sides, run))
  const kept = sharesDiscovery(run) ? await storeDiscovery(sides.renders) : undefined
  if (kept) await discovery.keep(kept.text, kept.editable)
  return checked
}

interface Outcome {
  sides: Surveyed
  checked: Checked
  /** It started from a kept discovery, and so saw too little to renew the graph. */
  isResumed?: boolean
}

/** A run on paths discovers by them, and asks where each Application is written. */
const sharesDiscovery = ({ head }: Run) => head.paths.length === 0

function mayNarrow({ head, base, options, applications }: Run): boolean {
  const isPart = base !== undefined || applications.length > 0 || head.paths.length > 0
  return isPart && !options.needsWhole && !options.fix && !options.updateBaseline && !head.rendered?.length
}

/** `undefined` if nothing short of the whole repository will do. */
async function checkNarrowed(run: Run & Request, discovery: Memory['discovery']): Promise<Outcome | undefined> {
  const checkFrom = async (start?: Start) => {
    const sides = await lintNarrowed({ ...run, start })
    if (!sides) return undefined
    const checked = await reportOn(await review(sides, run.applications), run)
    // A fix is proven against every Application.
    if (run.options.prove && checked.report.findings.length > 0) return undefined
    return { sides, checked, isResumed: start !== undefined }
  }
  const stored = sharesDiscovery(run) ? await discovery.recall() : undefined
  const resumed = stored === undefined ? undefined : await resuming(stored, run.head, run.graph, checkFrom)
  return resumed ? resumed.result : checkFrom()
}

async function checkAll(run: Run, graph: Graph): Promise<Outcome> {
  const { head, base, assumeDiff } = run
  const all = new Renders(head, graph, { has: () => true })
  const lintAll = (renders: Renders) => lint(renders.workspace, { discover: () => renders.discover(), assumeDiff })
  const sides: Surveyed = {
    renders: all,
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

  const [{ fix }, { proveFixes }] = await Promise.all([import('../fix/fix.js'), import('../fix/prove.js')])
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
