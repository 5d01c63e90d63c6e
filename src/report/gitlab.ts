import type { Report } from '../model/report.js'
import { digest } from '../system/digest.js'
import { causesByLine, causesOf, plainDetails, stableIds } from './causes.js'
import { gapsInWords, isComplete } from './coverage.js'
import { printableJson } from './printable.js'
import { tally } from './tally.js'

const MOST_NAMES = 5
const SEVERITY = { error: 'major', warning: 'minor', note: 'info' }

/** https://docs.gitlab.com/ci/testing/code_quality/#code-quality-report-format */
export function formatGitlab(report: Report): string {
  const idOf = stableIds()
  const issues = causesByLine(report).map((cause) => ({
    description: [cause.message, ...plainDetails(cause)].join('; '),
    check_name: cause.rule,
    fingerprint: idOf(cause),
    severity: SEVERITY[cause.severity],
    location: { path: cause.location.file, lines: { begin: cause.location.line } },
  }))
  if (isComplete(report)) return printableJson(issues)
  // The format has no place for a summary, and an empty list reads as clean.
  const gaps = gapsInWords(report, MOST_NAMES)
  const leftOut = {
    description: `Not everything was checked: ${gaps.slice(0, MOST_NAMES).join('; ')}; ${tally(report, causesOf(report))}`,
    check_name: 'not-checked',
    fingerprint: digest(gaps),
    severity: SEVERITY.note,
    location: { path: '.driftlint.yaml', lines: { begin: 1 } },
  }
  return printableJson([...issues, leftOut])
}
