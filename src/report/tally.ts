import type { Severity } from '../model/change.js'
import type { Report } from '../model/report.js'
import { compareText, groupBy, unique } from '../system/collections.js'
import { countOf, listOf } from '../system/prose.js'
import { type Cause, SEVERITIES, countCauses, unfolded } from './causes.js'
import { incompleteTargets, isSetAside, setAside, statusInWords, targetsOf } from './coverage.js'

export function countBySeverity(causes: readonly Cause[], severity: Severity): number {
  return causes.filter((cause) => cause.severity === severity).length
}

/** `1 error and 2 warnings`, or with an adjective `1 new error and 2 new warnings`. */
export function severitiesInWords(causes: readonly Cause[], adjective = ''): string {
  const counts = SEVERITIES.map((severity) => [countBySeverity(causes, severity), severity] as const)
  return listOf(counts.filter(([count]) => count > 0).map(([count, severity]) => countOf(count, adjective + severity)))
}

/** `41 Applications and 2 standalone sources`. */
export function targetsInWords(report: Report): string {
  const [applications = [], standalone = []] = [report.applications, report.standalone].map((all) =>
    all.filter((one) => !isSetAside(one)),
  )
  return listOf([
    ...(applications.length > 0 ? [countOf(applications.length, 'Application')] : []),
    ...(standalone.length > 0 ? [countOf(standalone.length, 'standalone source')] : []),
  ])
}

/** The whole run in a line: `1 error in 2 of 41 Applications; 1 not checked`. It counts causes. */
export function tally(report: Report, causes: readonly Cause[]): string {
  const { comparison, baseline, suppressed, hidden = {}, onlyRules } = report
  // One note can reach every Application, so notes stay out of the count of those affected.
  const loud = unfolded(causes, false)
  const notes = causes.length - loud.length
  const counted = (count: number | undefined, what: string) => (count ? [`${count} ${what}`] : [])
  const below = SEVERITIES.flatMap((severity) => (hidden[severity] ? countOf(hidden[severity], severity) : []))
  return [
    verdict(report, loud),
    ...(notes > 0 ? [countOf(notes, 'note')] : []),
    ...(below.length > 0 ? [`${listOf(below)} hidden`] : []),
    ...counted(comparison && countCauses(comparison.fixed), 'fixed'),
    ...leftOut(report),
    ...counted(comparison?.unchanged, 'from before the change'),
    ...counted(baseline?.matched, 'in the baseline'),
    ...counted(suppressed, 'suppressed'),
    ...(onlyRules ? [`only ${listOf(onlyRules)}`] : []),
  ].join('; ')
}

/** A bare number counts Applications, or where there are none, standalone sources. */
function leftOut(report: Report): string[] {
  const counts = (part: Partial<Report>, noun?: string) =>
    [...groupBy(incompleteTargets({ ...report, ...part }), statusInWords)]
      .sort(([left], [right]) => compareText(left, right))
      .map(([status, { length }]) => `${noun ? countOf(length, noun) : length} ${status}`)
  const skipped = setAside(report).map(({ what }) => what)
  return [
    ...counts({ standalone: [] }),
    ...counts({ applications: [] }, report.applications.length > 0 ? 'standalone source' : undefined),
    ...(report.uncheckedFiles ? [`${countOf(report.uncheckedFiles.length, 'file')} not checked`] : []),
    ...(skipped.length > 0 ? [`${listOf(skipped)} skipped`] : []),
  ]
}

function verdict(report: Report, causes: readonly Cause[]): string {
  const targets = targetsOf(report).filter((target) => !isSetAside(target))
  const adjective = report.comparison ? 'new ' : ''
  if (causes.length > 0) {
    const found = severitiesInWords(causes, adjective)
    if (targets.length === 0) return found
    const affected = unique(causes.flatMap(({ findings }) => findings.map(({ targetId }) => targetId))).length
    return `${found} in ${affected < targets.length ? `${affected} of ` : ''}${targetsInWords(report)}`
  }
  if (targets.length === 0 && report.uncheckedFiles) return 'Nothing could be checked'
  if (targets.length === 0) return report.comparison ? 'The change affects no Application' : 'Found nothing to check'
  const looked = (list: Report['applications']) => list.filter(({ status }) => status !== 'not-checked')
  const checked = { ...report, applications: looked(report.applications), standalone: looked(report.standalone) }
  if (targetsOf(checked).length === 0) return 'Nothing could be checked'
  const what = report.hidden ? (report.hidden.warning ? 'errors' : 'errors or warnings') : 'findings'
  return `No ${adjective}${what} in ${targetsInWords(checked)}`
}
