import fs from 'node:fs'
import path from 'node:path'
import { RULES } from '../../../rules/index.js'
import type { Linted } from '../../lint.js'
import type { BaselineEntry, Diagnostic, Report } from '../../model/report.js'
import { CONFIG_FILE, type Config } from '../../repository/config/config.js'
import { relativeTo } from '../../repository/open.js'
import { contains, namedPath } from '../../repository/work-tree.js'
import type { Workspace } from '../../repository/workspace.js'
import { UsageError } from '../../system/errors.js'
import type { Reports } from '../review.js'
import { type BaselineFile, followMoves, lessBaseline, readBaseline, staleEntries, updateBaseline } from './baseline.js'
import { idleEntries } from './idle-entries.js'
import { loosenings } from './loosenings.js'

interface PolicyOptions {
  cwd: string
  /** Outranks the configuration's. */
  baseline?: string
  updateBaseline?: boolean
  /** Set where live objects are judged in place of predictions. */
  examine?: unknown
}

interface Sides {
  head: Linted
  base?: Linted
  /** The run left some targets out, since nothing that it reports on can reach them. */
  isNarrowed?: boolean
}

export interface PolicedReports extends Reports {
  /** The configuration's, which a flag or an input outranks. */
  failOn: Config['failOn']
}

/** Applies the baseline, and says what is amiss in the configuration and how a change loosens either. */
export async function underPolicy(reports: Reports, sides: Sides, options: PolicyOptions): Promise<PolicedReports> {
  const { head, base, isNarrowed } = sides
  const { config, repository, snapshot, chart } = head.workspace
  const isRepository = !chart && !snapshot.isFile('-') && !options.examine
  const file = baselineFile(head.workspace, options, isRepository)
  if (options.updateBaseline && !file)
    throw new UsageError('--update-baseline needs --baseline FILE, or baseline in the configuration')
  const isFirst = options.updateBaseline && file && !fs.existsSync(file.absolute)
  const follow = (entries: BaselineEntry[]) => followMoves(entries, head.reported, reports.whole)
  const recorded = file && !isFirst ? follow(await readBaseline(file)) : []
  const entries = file && options.updateBaseline ? updateBaseline(file, recorded, reports.whole) : recorded
  const isInView = ({ rule }: BaselineEntry) =>
    !isNarrowed || !RULES.some(({ id, spansTargets }) => spansTargets && id === rule)
  const stale = staleEntries(entries, reports.whole).filter(isInView)

  const fromTopLevel = ({ location, ...rest }: Diagnostic): Diagnostic => ({
    ...rest,
    location: location && { ...location, file: path.posix.join(repository.prefix, location.file) },
  })
  const seesAll = isRepository && !isNarrowed
  const mistakes = [...config.warnings, ...(seesAll ? await idleEntries(head) : [])].map(fromTopLevel)
  const settle = (report: Report): Report => ({
    ...(file ? lessBaseline(report, entries, { file: file.name, stale }) : report),
    diagnostics: [...mistakes, ...report.diagnostics],
  })

  const report = settle(reports.report)
  if (options.updateBaseline && file && isRepository && !config.baseline && contains(repository.root, file.absolute)) {
    const line = `baseline: ${relativeTo(repository.root, file.absolute)}`
    report.diagnostics.push({ level: 'info', message: `add "${line}" to ${CONFIG_FILE}, and every run will use it` })
  }
  if (base && report.comparison) {
    const baseline = file && { file, entries, follow, formerFile: baselineFile(base.workspace, options, true) }
    const loosened = (await loosenings(base, head, { baseline, hasFixes: report.comparison.fixed.length > 0 })).map(
      fromTopLevel,
    )
    if (loosened.length > 0) report.comparison = { ...report.comparison, loosened }
  }
  return { report, whole: settle(reports.whole), failOn: config.failOn }
}

/** The configuration's baseline is that of the repository, and says nothing of a chart, standard input or live objects. */
function baselineFile(
  { config, repository }: Workspace,
  options: PolicyOptions,
  isRepository: boolean,
): BaselineFile | undefined {
  if (options.baseline !== undefined)
    return { name: options.baseline, absolute: namedPath(fs.realpathSync(options.cwd), options.baseline) }
  if (config.baseline === undefined || !isRepository) return undefined
  return { name: config.baseline, absolute: namedPath(repository.root, config.baseline) }
}
