import type { Report } from '../model/report.js'
import { causesOf, plainDetails, stableIds } from './causes.js'
import { printableJson } from './printable.js'

const SEVERITY = { error: 'major', warning: 'minor', note: 'info' }

/** https://docs.gitlab.com/ci/testing/code_quality/#code-quality-report-format */
export function formatGitlab(report: Report): string {
  const idOf = stableIds()
  return printableJson(
    causesOf(report).map((cause) => ({
      description: [cause.message, ...plainDetails(cause)].join('; '),
      check_name: cause.rule,
      fingerprint: idOf(cause),
      severity: SEVERITY[cause.severity],
      location: { path: cause.location.file, lines: { begin: cause.location.line } },
    })),
  )
}
