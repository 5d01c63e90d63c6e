import type { Severity } from '../model/change.js'
import type { Report } from '../model/report.js'
import { SEVERITIES } from './causes.js'
import { isComplete, targetsOf } from './coverage.js'

export interface FailurePolicy {
  failOn: Severity | 'never'
  requireComplete: boolean
}

/** 0 passes, 1 is for findings or for a gap where none is allowed, and 2 is for a run that did not do its job. */
export function exitCodeFor(report: Report, { failOn, requireComplete }: FailurePolicy): 0 | 1 | 2 {
  const targets = targetsOf(report)
  if (targets.some(({ reasonCode }) => reasonCode === 'internal' || reasonCode === 'interrupted')) return 2

  const failing = failOn === 'never' ? [] : SEVERITIES.slice(0, SEVERITIES.indexOf(failOn) + 1)
  if (report.findings.some(({ severity }) => failing.includes(severity))) return 1
  if (failing.some((severity) => report.hidden?.[severity])) return 1
  if (requireComplete && !isComplete(report)) return 1

  // A change to an Application that can never be checked, such as one with a plugin, must not block every commit.
  return report.comparison === undefined && targets.every(({ status }) => status === 'not-checked') ? 2 : 0
}
