import type { Severity } from '../model/change.js'
import type { Diagnostic } from '../model/report.js'
import type { Target } from '../model/target.js'
import type { Workspace } from '../repository/workspace.js'
import { memoized, uniqueBy } from '../system/collections.js'
import { GapError } from '../system/gap.js'
import { nearMiss } from '../system/prose.js'
import { splitLines } from '../system/text.js'
import { type Reported, inReportOrder, toFinding } from './finding.js'
import { locate } from './locate.js'
import { withIgnoreOffers } from './remedies.js'
import type { Result } from './result.js'
import { configuredSeverity, withDoubts } from './severity.js'
import { rulesIgnoredAt, suppressionTest } from './suppression.js'

export interface Findings {
  reported: Reported[]
  suppressed: Reported[]
  diagnostics: Diagnostic[]
}

/** Turns results into findings: settles severities, finds lines, and sets aside what the user has suppressed. */
export async function reportResults(
  results: readonly Result[],
  run: { workspace: Workspace; targets: readonly Target[]; worstByRule: ReadonlyMap<string, Severity> },
): Promise<Findings> {
  const { workspace, worstByRule } = run
  const { config } = workspace
  const distinct = uniqueBy(results, (result) =>
    result.sharedBy ? [result.rule, result.sharedBy, result.key ?? result.message].join('\0') : result,
  )
  const settled = distinct.flatMap((result) => {
    const configured = config.rules[result.rule]
    if (configured === 'off') return []
    const doubted = withDoubts(result)
    return {
      ...doubted,
      severity: configuredSeverity(doubted.severity, configured, worstByRule.get(result.rule) ?? 'error'),
    }
  })

  const linesOf = lineReader(workspace)
  const all = inReportOrder(
    withIgnoreOffers(await locate(settled)).map((result) => ({
      result,
      finding: toFinding(result, linesOf(result.trace.location.file)),
    })),
  )
  const isSuppressed = suppressionTest(config)
  const findings: Findings = { reported: [], suppressed: [], diagnostics: [] }
  for (const entry of all) {
    const { rule, location } = entry.finding
    const ignored = rulesIgnoredAt(linesOf(location.file), location.line)
    findings[ignored.includes(rule) || isSuppressed(entry.finding) ? 'suppressed' : 'reported'].push(entry)
    for (const id of ignored.filter((named) => !worstByRule.has(named))) {
      const meant = nearMiss(id, [...worstByRule.keys()]) ?? rule
      findings.diagnostics.push({
        level: 'warning',
        message: `driftlint-ignore names the unknown rule "${id}"; did you mean "${meant}"?`,
        location,
      })
    }
  }
  return findings
}

function lineReader({ snapshot }: Workspace): (file: string) => string[] {
  const files = new Map<string, string[]>()
  return (file) =>
    memoized(files, file, () => {
      try {
        return snapshot.isFile(file) ? splitLines(snapshot.text(file)) : []
      } catch (error) {
        if (error instanceof GapError) return []
        throw error
      }
    })
}
