import type { Severity } from '../model/change.js'
import type { Report } from '../model/report.js'
import { groupBy, unique } from '../system/collections.js'
import { countOf, listOf } from '../system/prose.js'
import { type Cause, SEVERITIES, causesOf, unfolded } from './causes.js'
import { incompleteTargets, statusInWords, targetsOf } from './coverage.js'

export function countBySeverity(causes: readonly Cause[], severity: Severity): number {
  return causes.filter((cause) => cause.severity === severity).length
}

/** `1 error and 2 warnings`, or with an adjective `1 new error and 2 new warnings`. */
export function severitiesInWords(causes: readonly Cause[], adjective = ''): string {
  const counts = SEVERITIES.map((severity) => [countBySeverity(causes, severity), severity] as const)
  return listOf(counts.filter(([count]) => count > 0).map(([count, severity]) => countOf(count, adjective + severity)))
}

/** `41 Applications and 2 standalone sources`. */
export function targetsInWords({ applications, standalone }: Report): string {
  return listOf([
    ...(applications.length > 0 ? [countOf(applications.length, 'Application')] : []),
    ...(standalone.length > 0 ? [countOf(standalone.length, 'standalone source')] : []),
  ])
}

/** The whole run in a line: `1 error in 2 of 41 Applications; 1 not checked`. It counts causes. */
export function tally(report: Report, causes: readonly Cause[]): string {
  const { comparison, baseline, suppressed } = report
  // One note can reach every Application, so notes stay out of the count of those affected.
  const loud = unfolded(causes, false)
  const notes = causes.length - loud.length
  const gaps = [...groupBy(incompleteTargets(report), statusInWords)].sort()
  const files = report.uncheckedFiles?.length
  const counts: (readonly [number | undefined, string])[] = [
    [notes, notes === 1 ? 'note' : 'notes'],
    [comparison && causesOf(report, comparison.fixed).length, 'fixed'],
    ...gaps.map(([status, targets]) => [targets.length, status] as const),
    [files, `${files === 1 ? 'file' : 'files'} not checked`],
    [comparison?.unchanged, 'from before the change'],
    [baseline?.matched, 'in the baseline'],
    [suppressed, 'suppressed'],
  ]
  return [verdict(report, loud), ...counts.flatMap(([count, what]) => (count ? `${count} ${what}` : []))].join('; ')
}

function verdict(report: Report, causes: readonly Cause[]): string {
  const targets = targetsOf(report)
  const adjective = report.comparison ? 'new ' : ''
  if (causes.length > 0) {
    const found = severitiesInWords(causes, adjective)
    if (targets.length === 0) return found
    const affected = unique(causes.flatMap(({ findings }) => findings.map(({ targetId }) => targetId))).length
    return `${found} in ${affected < targets.length ? `${affected} of ` : ''}${targetsInWords(report)}`
  }
  if (targets.length === 0) return report.comparison ? 'The change affects no Application' : 'Found nothing to check'
  const looked = (list: Report['applications']) => list.filter(({ status }) => status !== 'not-checked')
  const checked = { ...report, applications: looked(report.applications), standalone: looked(report.standalone) }
  if (targetsOf(checked).length === 0) return 'Nothing could be checked'
  return `No ${adjective}findings in ${targetsInWords(checked)}`
}
