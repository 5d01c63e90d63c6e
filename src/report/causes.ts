import type { Severity } from '../model/change.js'
import type { Location } from '../model/document.js'
import type { Finding, Fix, Report } from '../model/report.js'
import { groupBy, unique, uniqueBy } from '../system/collections.js'
import { digest } from '../system/digest.js'
import { listOf } from '../system/prose.js'
import { targetNamer } from './coverage.js'

export const SEVERITIES: readonly Severity[] = ['error', 'warning', 'note']

const MOST_NAMES = 6
const MOST_VARIANTS = 4

/** The findings that share a cause and a severity, told once. The fields of `Finding` are those of the lead. */
export interface Cause extends Finding {
  findings: Finding[]
  /** Names of the Applications. */
  affected: string[]
  /** The best fix of other Applications, where it is not the first one's. */
  furtherFixes: Fix[]
}

/** Worst first. With `complete`, no list in `details` is cut short. */
export function causesOf(report: Report, findings = report.findings, complete = false): Cause[] {
  const nameOf = targetNamer(report)
  const groups = groupBy(findings, ({ severity, causeId }) => `${severity} ${causeId}`)
  return [...groups.values()]
    .map((group) => {
      const deployed = group.filter(({ application }) => application !== null)
      const affected = unique(deployed.map(({ targetId, application }) => nameOf(targetId) ?? application ?? ''))
      return merge(group, leadOf(group), affected, complete)
    })
    .sort((left, right) => SEVERITIES.indexOf(left.severity) - SEVERITIES.indexOf(right.severity))
}

/** A Secret speaks for its cause before any other object, and a checksum that only follows it comes last. */
function leadOf(findings: [Finding, ...Finding[]]): Finding {
  return (
    findings.find(({ resource }) => resource?.kind === 'Secret') ??
    findings.find(({ fields }) => !fields.every((field) => field.includes('/template/metadata/annotations/'))) ??
    findings[0]
  )
}

const objectOf = ({ resource }: Finding) => (resource ? `${resource.kind} ${resource.name}` : '')

function merge(findings: Finding[], first: Finding, affected: string[], complete: boolean): Cause {
  const mostNames = complete ? Infinity : MOST_NAMES
  const mostVariants = complete ? Infinity : MOST_VARIANTS
  const told = first.details
    .filter((detail) => detail.startsWith('also '))
    .map((detail) => `${detail.replaceAll(',', '')} `)
  const untold = findings.filter(
    (other) => !other.resource || !told.some((detail) => detail.includes(` ${objectOf(other)} `)),
  )
  // Objects of one kind get the same sentence with another name in it, so one of each kind speaks for the rest.
  const spoken = uniqueBy([first, ...untold], ({ resource, message }) =>
    complete || !resource ? message : resource.kind,
  ).slice(0, mostVariants)
  const objects = unique([first, ...untold].map(objectOf)).filter(Boolean)
  const details = [
    ...unique(spoken.map(({ message }) => message))
      .map((message) => `also: ${message}`)
      .slice(1),
    ...(objects.length > spoken.length ? [`reaches ${listOf(objects, mostNames)}`] : []),
    ...unique(spoken.flatMap((finding) => finding.details)),
    ...(affected.length > 0 ? [`affects ${listOf(affected, mostNames)}`] : []),
  ]
  const bestOfEach = [...groupBy(findings, ({ targetId }) => targetId).values()].flatMap((own) =>
    leadOf(own).fixes.slice(0, 1),
  )
  return {
    ...first,
    findings,
    affected,
    details,
    assumptions: unique(findings.flatMap(({ assumptions }) => assumptions)).slice(0, mostVariants),
    trigger: findings.find(({ trigger }) => trigger)?.trigger,
    furtherFixes: uniqueBy(bestOfEach, ({ description }) => description)
      .filter(({ description }) => !first.fixes.some((fix) => fix.description === description))
      .slice(0, mostVariants - 1),
  }
}

/** Notes are folded, unless there is nothing louder. */
export function unfolded(causes: readonly Cause[], verbose: boolean | undefined): readonly Cause[] {
  const loud = causes.filter(({ severity }) => severity !== 'note')
  return verbose || loud.length === 0 ? causes : loud
}

/** Each fix with the word that introduces it: `fix`, `or` for an alternative, `elsewhere` for other Applications. */
export function labelledFixes({ fixes, furtherFixes }: Cause): { label: string; fix: Fix }[] {
  return [
    ...fixes.slice(0, 1).map((fix) => ({ label: 'fix', fix })),
    ...furtherFixes.map((fix) => ({ label: 'elsewhere', fix })),
    ...fixes.slice(1).map((fix) => ({ label: 'or', fix })),
  ]
}

export function fileAndLine({ file, line }: Pick<Location, 'file' | 'line'>): string {
  return `${file}:${line}`
}

export function upstreamPlace({ package: name, file, line }: NonNullable<Finding['upstream']>): string {
  return `${name}, ${line === undefined ? file : fileAndLine({ file, line })}`
}

export function fixInWords({ description, consequence }: Fix): string {
  return consequence ? `${description} (caution: ${consequence})` : description
}

/** What there is to say below the message, for formats that have no layout of their own. */
export function plainDetails(cause: Cause): string[] {
  return [
    ...(cause.excerpt?.label ? [cause.excerpt.label] : []),
    ...(cause.upstream ? [`in ${upstreamPlace(cause.upstream)}`] : []),
    ...cause.details,
    ...cause.assumptions.map((assumption) => `assumes: ${assumption}`),
    ...labelledFixes(cause).map(({ label, fix }) => `${label}: ${fixInWords(fix)}`),
  ]
}

/**
 * Gives each cause of a report, asked for in order, an id by which a code host follows it from run to run. The id
 * names no Application and no line number, so it outlives a new environment and a moved line.
 */
export function stableIds(): (cause: Cause) => string {
  const seen = new Map<string, number>()
  return ({ rule, location, excerpt, upstream }) => {
    const key = digest(rule, location.file, excerpt?.text.trim(), upstream?.file)
    const occurrence = (seen.get(key) ?? 0) + 1
    seen.set(key, occurrence)
    return `${key}:${occurrence}`
  }
}
