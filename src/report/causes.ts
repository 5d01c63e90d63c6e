import type { Severity } from '../model/change.js'
import type { Location } from '../model/document.js'
import { mergePatch } from '../model/json.js'
import type { Finding, Fix, Report } from '../model/report.js'
import { groupBy, unique, uniqueBy } from '../system/collections.js'
import { digest } from '../system/digest.js'
import { listOf } from '../system/prose.js'
import { parseObject } from '../yaml/parse.js'
import { printYaml } from '../yaml/print.js'
import { targetNamer } from './coverage.js'

export const SEVERITIES: readonly Severity[] = ['error', 'warning', 'note']

const MOST_NAMES = 6
const MOST_VARIANTS = 4
const MOST_PLACES = 4
const MOST_PARTS = 12

/** The findings that share a cause and a severity, told once. The fields of `Finding` are those of the lead. */
export interface Cause extends Finding {
  findings: Finding[]
  /** Names of the Applications. */
  affected: string[]
  /** What else the lead's Application needs beside the lead's best fix, as with the values of one chart. */
  companionFixes: Fix[]
  /** The best fix of other Applications, where it is not the first one's. */
  furtherFixes: Fix[]
}

/** Worst first. With `complete`, no list in `details` is cut short. */
export function causesOf(report: Report, findings = report.findings, complete = false): Cause[] {
  return grouped(report, findings, complete, ({ causeId }) => causeId)
}

/** A code host shows a result only on the line that it names, so there a cause is told once for each of its lines. */
export function causesByLine(report: Report): Cause[] {
  return grouped(report, report.findings, false, (finding) => `${finding.causeId} ${lineOf(finding)}`)
}

const lineOf = ({ location, upstream }: Finding) =>
  `${fileAndLine(location)} ${upstream ? upstreamPlace(upstream) : ''}`

function grouped(report: Report, findings: Finding[], complete: boolean, keyOf: (finding: Finding) => string): Cause[] {
  const nameOf = targetNamer(report)
  const groups = groupBy(findings, (finding) => `${finding.severity} ${keyOf(finding)}`)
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
  const most = (count: number) => (complete ? Infinity : count)
  const told = first.details
    .filter((detail) => detail.startsWith('also '))
    .map((detail) => `${detail.replaceAll(',', '')} `)
  const untold = findings.filter(
    (other) => !other.resource || !told.some((detail) => detail.includes(` ${objectOf(other)} `)),
  )
  const onOwnLine = (other: Finding) => lineOf(other) === lineOf(first)
  // Objects of one kind get the same sentence with another name in it, so one of each kind speaks for the rest.
  const spoken = uniqueBy(
    [first, ...untold.filter((other) => complete || onOwnLine(other))],
    ({ resource, message }) => (complete || !resource ? message : resource.kind),
  ).slice(0, most(MOST_VARIANTS))
  const objects = unique([first, ...untold].map(objectOf)).filter(Boolean)
  const places = unique([first, ...findings].map(({ location }) => fileAndLine(location))).slice(1)
  const details = [
    ...unique(spoken.map(({ message }) => message))
      .map((message) => `also: ${message}`)
      .slice(1),
    ...(objects.length > spoken.length ? [`reaches ${listOf(objects, most(MOST_NAMES))}`] : []),
    ...(places.length > 0 ? [`the same at ${listOf(places, most(MOST_PLACES))}`] : []),
    ...unique(spoken.flatMap((finding) => finding.details)),
    ...(affected.length > 0 ? [`affects ${listOf(affected, most(MOST_NAMES))}`] : []),
  ]
  const bestOf = (alike: readonly Finding[], keyOf: (finding: Finding) => string) =>
    uniqueBy(
      [...groupBy(alike, keyOf).values()].flatMap((own) => leadOf(own).fixes.slice(0, 1)),
      ({ description }) => description,
    ).filter(({ description }) => !first.fixes.some((fix) => fix.description === description))
  // Where the lines differ, "the same at" has said what there is to do on them.
  const inChart = findings.filter(({ upstream }) => upstream && first.upstream)
  const isOwn = ({ targetId, location }: Finding) =>
    targetId === first.targetId && location.line === first.location.line
  const others = findings.filter((other) => other.targetId !== first.targetId && (other.upstream ?? onOwnLine(other)))
  return {
    ...first,
    findings,
    affected,
    details,
    assumptions: unique([first, ...findings].flatMap(({ assumptions }) => assumptions)).slice(0, most(MOST_VARIANTS)),
    settledBy: unique(findings.flatMap(({ settledBy }) => settledBy ?? [])),
    trigger: findings.find(({ trigger }) => trigger)?.trigger,
    companionFixes: bestOf(inChart.filter(isOwn), lineOf).slice(0, most(MOST_PARTS)),
    furtherFixes: bestOf(others, ({ targetId }) => targetId).slice(0, most(MOST_VARIANTS) - 1),
  }
}

/** Notes are folded, unless there is nothing louder. */
export function unfolded(causes: readonly Cause[], verbose: boolean | undefined): readonly Cause[] {
  const loud = causes.filter(({ severity }) => severity !== 'note')
  return verbose || loud.length === 0 ? causes : loud
}

type FixLabel = 'fix' | 'and' | 'elsewhere' | 'or'

/**
 * Each fix with the word that introduces it: `and` for a further part of the best, `elsewhere` for other Applications
 * and `or` for an alternative. The parts of the best share one snippet, and say a consequence once.
 */
export function labelledFixes({ fixes, companionFixes, furtherFixes }: Cause): { label: FixLabel; fix: Fix }[] {
  const parts = [...fixes.slice(0, 1), ...companionFixes]
  const snippets = parts.flatMap(({ snippet }) => snippet ?? [])
  const snippet =
    snippets.length > 1 ? printYaml(snippets.map((text) => parseObject(text).data).reduce(mergePatch)) : snippets[0]
  const said = new Set<string | undefined>()
  const once = (fix: Fix): Fix => {
    const isNew = !said.has(fix.consequence)
    said.add(fix.consequence)
    return isNew ? fix : { ...fix, consequence: undefined }
  }
  return [
    ...parts.map((fix, index) => ({
      label: index === 0 ? ('fix' as const) : ('and' as const),
      fix: { ...once(fix), snippet: index === parts.length - 1 ? snippet : undefined },
    })),
    ...furtherFixes.map((fix) => ({ label: 'elsewhere' as const, fix: once(fix) })),
    // An alternative would end only the lead's part.
    ...(companionFixes.length > 0 ? [] : fixes.slice(1)).map((fix) => ({ label: 'or' as const, fix })),
  ]
}

export function fileAndLine({ file, line }: Pick<Location, 'file' | 'line'>): string {
  return `${file}:${line}`
}

export function upstreamPlace({ package: name, file, line }: NonNullable<Finding['upstream']>): string {
  return `${name}, ${line === undefined ? file : fileAndLine({ file, line })}`
}

export function fixInWords({ description, consequence, obstacle }: Fix): string {
  const remarks = [...(consequence ? [`caution: ${consequence}`] : []), ...(obstacle ? [`by hand: ${obstacle}`] : [])]
  return remarks.length > 0 ? `${description} (${remarks.join('; ')})` : description
}

export function assumptionsInWords({ assumptions, settledBy }: Cause): string[] {
  const lines = assumptions.map((assumption) => `assumes: ${assumption}`)
  return settledBy?.includes('suppress')
    ? [...lines, 'if that is not so, list it under suppress in .driftlint.yaml']
    : lines
}

/** What there is to say below the message, for formats that have no layout of their own. */
export function plainDetails(cause: Cause): string[] {
  return [
    ...(cause.excerpt?.label ? [cause.excerpt.label] : []),
    ...(cause.upstream ? [`in ${upstreamPlace(cause.upstream)}`] : []),
    ...cause.details,
    ...assumptionsInWords(cause),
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

/** People count entries, and the findings of one cause and severity make one. */
export function countCauses(findings: readonly Finding[]): number {
  return unique(findings.map(({ severity, causeId }) => `${severity} ${causeId}`)).length
}
