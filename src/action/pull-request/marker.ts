import type { Finding, Report, TargetSummary } from '../../model/report.js'
import type { Cause } from '../../report/causes.js'
import { incompleteTargets, passingFaults, targetsOf } from '../../report/coverage.js'
import { digest } from '../../system/digest.js'

/** This keeps a marker under 15 KB however many Applications a cause reaches. */
const MOST_RECORDS = 500

/** What an inline comment remembers of one finding, in a hidden first line. Each part is a short hash. */
export interface FindingRecord {
  finding: string
  target: string
  /** How much of the target was checked at the time. */
  coverage: string
}

const short = (...parts: unknown[]) => digest(...parts).slice(0, 8)
const coverageOf = (target?: TargetSummary) => short(target?.status, target?.reason)

export function findingHash({ fingerprint }: Finding): string {
  return short(fingerprint)
}

export function summaryMarker(scope: string): string {
  return `<!-- driftlint summary ${scope} -->`
}

export function inlineMarkerStart(scope: string): string {
  return `<!-- driftlint finding ${scope} `
}

export function inlineMarker(scope: string, { findings }: Cause, report: Report): string {
  const targets = new Map(targetsOf(report).map((target) => [target.id, target]))
  const records = findings
    .slice(0, MOST_RECORDS)
    .map((finding) =>
      [findingHash(finding), short(finding.targetId), coverageOf(targets.get(finding.targetId))].join('.'),
    )
  return `${inlineMarkerStart(scope)}${records.join(' ')} -->`
}

export function recordsIn(body: string): FindingRecord[] {
  const [marker = ''] = body.split('-->', 1)
  return [...marker.matchAll(/(\w{8})\.(\w{8})\.(\w{8})/g)].map(([, finding = '', target = '', coverage = '']) => ({
    finding,
    target,
    coverage,
  }))
}

/** Tells whether this run looked where a recorded finding was, so that its absence means that it is gone. */
export function lookedFor(report: Report, whole: Report): (record: FindingRecord) => boolean {
  const targets = new Map(targetsOf(whole).map((target) => [short(target.id), target]))
  // A target goes missing when it is removed, but also when the one that generates it cannot be rendered.
  const missingMeansRemoved = incompleteTargets(report).length === 0 && passingFaults(whole).length === 0
  const affected = new Set(targetsOf(report).map(({ id }) => id))
  return (record) => {
    const target = targets.get(record.target)
    // What the change does not reach may not have been rendered, but it can have no new finding.
    if (target && report.comparison && !affected.has(target.id) && !target.transient) return true
    return target ? target.status === 'checked' || coverageOf(target) === record.coverage : missingMeansRemoved
  }
}
