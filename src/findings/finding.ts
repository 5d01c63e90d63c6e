import { comparedPath } from '../live/simulate.js'
import type { Remedy } from '../model/change.js'
import { toPointer } from '../model/path.js'
import type { Finding, Fix } from '../model/report.js'
import { identityOf } from '../model/resource.js'
import type { Target } from '../model/target.js'
import { compareText, unique } from '../system/collections.js'
import { digest } from '../system/digest.js'
import { whyGenerated } from './generated.js'
import { type Located, lineIdOf } from './locate.js'
import { LONGEST_LINE } from './mask-line.js'
import { maskerOf } from './masking.js'
import { predictedDiff } from './predicted-diff.js'
import { remediesFor } from './remedies.js'
import { isWorse } from './severity.js'

/** A finding with what it was made from, which the fixer and the comparison need. */
export interface Reported {
  finding: Finding
  result: Located
}

export function unprovenFix({ description, kind, consequence, snippet, steps }: Remedy, target: Target): Fix {
  const masker = maskerOf(target)
  return {
    description: masker.prose(description),
    kind,
    consequence,
    snippet: snippet && masker.prose(snippet),
    automatic: steps?.length ? true : undefined,
    proven: false,
  }
}

/** `lines` are those of the file that the result points at. */
export function toFinding(result: Located, lines: readonly string[]): Finding {
  const { rule, severity, target, resource, verdict, trace } = result
  const fields = unique((result.fields ?? []).map((path) => toPointer(resource ? comparedPath(resource, path) : path)))
  const generated = whyGenerated(lines)
  return maskerOf(target).finding({
    rule,
    severity,
    message: verdict?.write.describe?.(fields) ?? result.message,
    details: [...(result.details ?? []), ...(generated ? [generated] : [])],
    application: target.application ? target.name : null,
    applicationId: target.application ? target.id : null,
    targetId: target.id,
    resource: resource
      ? { group: resource.group, kind: resource.kind, namespace: resource.namespace, name: resource.name }
      : null,
    fields,
    location: trace.location,
    excerpt: excerptOf(result, lines),
    upstream: upstreamOf(result),
    related: result.relatedLocations,
    assumptions: result.assumptions ?? [],
    settledBy: result.assumptions?.length ? unique(result.assumptions.flatMap(keysThatSettle)) : undefined,
    visibleUnder: verdict && [...verdict.visibleUnder],
    diff: verdict && predictedDiff(verdict),
    fixes: remediesFor(result).map((remedy) => unprovenFix(remedy, target)),
    causeId: causeIdOf(result),
    fingerprint: fingerprintOf(result),
  })
}

function excerptOf({ target, trace: { location, label } }: Located, lines: readonly string[]): Finding['excerpt'] {
  if ((lines[location.line - 1]?.length ?? Infinity) > LONGEST_LINE) return undefined
  const { text, column } = maskerOf(target).line(location.file, lines, location.line)
  return { text, column: column(location.column), endColumn: column(location.endColumn), label }
}

function upstreamOf({ target, trace: { upstream } }: Located): Finding['upstream'] {
  if (upstream?.text === undefined) return upstream
  if (upstream.text.length > LONGEST_LINE) return { ...upstream, text: undefined }
  const { text, column } = maskerOf(target).loneLine(upstream.text)
  return {
    ...upstream,
    text,
    column: upstream.column && column(upstream.column),
    endColumn: upstream.endColumn && column(upstream.endColumn),
  }
}

const NAMED_KEY =
  /\b(?:assume|repository)\.[a-z][\w.-]*\w|(?<=under )(?:roots|clusters|generators)\b|\b\w+(?= in \.driftlint\.yaml)|(?<=; )\w+(?= settles it)/g

/** Where no key can state the fact, its finding can still be set aside. */
function keysThatSettle(assumption: string): string[] {
  return assumption.match(NAMED_KEY) ?? ['suppress']
}

/** Equal for results that one decision ends: those of one line, one setting, or the values of someone else's chart. */
function causeIdOf(result: Located): string {
  const { rule, commonCause, confirmRemedies, trace } = result
  const common = commonCause ?? (confirmRemedies && trace.upstream?.package)
  return common === undefined ? lineIdOf(result) : digest(rule, common).slice(0, 16)
}

/** Baselines store these, so what goes into one can never change. */
export function fingerprintOf({ rule, target, resource, key, sharedBy }: Located, targetId = target.id): string {
  const object = resource ? identityOf({ ...resource, name: resource.stableName ?? resource.name }) : ''
  return digest(rule, sharedBy ?? targetId, object, key)
}

/** Worst first, then by place. Findings that nothing stable tells apart are numbered in that order. */
export function inReportOrder(reported: readonly Reported[]): Reported[] {
  const seen = new Map<string, number>()
  return reported
    .toSorted((left, right) => compareFindings(left.finding, right.finding))
    .map(({ finding, result }) => {
      const earlier = seen.get(finding.fingerprint) ?? 0
      seen.set(finding.fingerprint, earlier + 1)
      return { result, finding: earlier ? { ...finding, fingerprint: digest(finding.fingerprint, earlier) } : finding }
    })
}

export function compareFindings(left: Finding, right: Finding): number {
  return (
    Number(isWorse(right.severity, left.severity)) - Number(isWorse(left.severity, right.severity)) ||
    compareText(left.location.file, right.location.file) ||
    left.location.line - right.location.line ||
    left.location.column - right.location.column ||
    compareText(left.rule, right.rule) ||
    compareText(left.targetId, right.targetId) ||
    compareText(left.fingerprint, right.fingerprint)
  )
}
