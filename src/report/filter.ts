import type { Severity } from '../model/change.js'
import { matchesGlob } from '../model/glob.js'
import type { Finding, Report } from '../model/report.js'
import { groupBy } from '../system/collections.js'
import { UsageError } from '../system/errors.js'
import { nearMiss } from '../system/prose.js'
import { SEVERITIES, countCauses } from './causes.js'

interface Filter {
  minSeverity?: Severity
  /** Ids or globs. */
  rules?: readonly string[]
}

/** A misspelt rule would make any repository look clean. */
export function checkRuleGlobs(globs: readonly string[], ids: readonly string[]): void {
  const unknown = globs.find((glob) => !ids.some((id) => matchesGlob(glob, id)))
  if (unknown !== undefined) throw unknownRule(unknown, ids)
}

export function unknownRule(id: string, ids: readonly string[]): UsageError {
  const meant = nearMiss(id, ids)
  return new UsageError(`there is no rule ${id}; ${meant ? `did you mean ${meant}?` : 'driftlint explain lists them'}`)
}

/** `rules` narrows the run, as `--app` does. `minSeverity` only hides, so what it hides is counted. */
export function filterReport(report: Report, { minSeverity = 'note', rules = [] }: Filter): Report {
  const isAsked = ({ rule }: Finding) => rules.length === 0 || rules.some((glob) => matchesGlob(glob, rule))
  const isLoud = ({ severity }: Finding) => SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(minSeverity)
  const shown = (findings: readonly Finding[]) => findings.filter((finding) => isAsked(finding) && isLoud(finding))
  const hidden = [
    ...groupBy(
      report.findings.filter((finding) => isAsked(finding) && !isLoud(finding)),
      ({ severity }) => severity,
    ),
  ]
  const { comparison } = report
  return {
    ...report,
    findings: shown(report.findings),
    comparison: comparison && { ...comparison, fixed: shown(comparison.fixed) },
    ...(hidden.length > 0 && {
      hidden: Object.fromEntries(hidden.map(([severity, alike]) => [severity, countCauses(alike)])),
    }),
    ...(rules.length > 0 && { onlyRules: [...rules] }),
  }
}
