import picocolors from 'picocolors'
import type { Colors } from 'picocolors/types.js'
import type { Severity } from '../model/change.js'
import type { Location } from '../model/document.js'
import type { Diagnostic, Report } from '../model/report.js'
import { groupBy } from '../system/collections.js'
import { countOf, listOf } from '../system/prose.js'
import { splitLines } from '../system/text.js'
import {
  type Cause,
  assumptionsInWords,
  causesOf,
  fileAndLine,
  fixInWords,
  labelledFixes,
  unfolded,
  upstreamPlace,
} from './causes.js'
import { gapGroups, isComplete, setAsideInWords } from './coverage.js'
import type { FormatOptions } from './formats.js'
import { type Frame, cutShort, drawFrame, inline } from './frame.js'
import { fixOutcome, nextCommands, tableByApplication } from './overview.js'
import { printable } from './printable.js'
import { severitiesInWords, tally } from './tally.js'
import { vettedInWords } from './values-block.js'

/** Past this many entries, a report is read by scrolling: they get shorter, and a count by rule follows. */
const MANY_CAUSES = 20
const MOST_FRAMES_PER_RULE = { error: 5, warning: 1, note: 1 }
const MOST_LINES = 8

export function formatText(report: Report, { colour, seconds, verbose = false, quiet }: FormatOptions): string {
  const causes = causesOf(report, report.findings, verbose)
  const inFull = unfolded(causes, verbose)
  const colours = picocolors.createColors(colour)
  const style = {
    colours,
    brief: !verbose && inFull.length > MANY_CAUSES,
    most: verbose ? Infinity : MOST_LINES,
    isLive: report.live === true,
  }
  const summary = colours.bold(tally(report, causes))
  const closing =
    (causes[0] ? severityColour(colours, causes[0].severity)(summary) : summary) +
    (seconds === undefined ? '' : ` (${seconds.toFixed(1)} s)`)
  if (quiet) {
    const lines = [...causes.map((cause) => causeInOneLine(cause, colours)), ...loosened(report, style)]
    const wasChecked = report.comparison !== undefined || report.applications.length + report.standalone.length > 0
    return lines.length === 0 && !report.hidden && wasChecked && isComplete(report)
      ? ''
      : `${[...lines, closing].join('\n')}\n`
  }
  const vetted = report.valuesBlock && vettedInWords(report, report.valuesBlock)
  const paragraphs = [
    ...entries(inFull, style),
    notes(causes.slice(inFull.length), style),
    fixed(report, style),
    stale(report, style),
    [...gaps(report, style), ...setAsideInWords(report, style.most / 2).map(inline)],
    diagnostics(report, style),
    loosened(report, style),
    inFull.length > MANY_CAUSES ? countsByRule(inFull) : [],
    tableByApplication(report, causes, colours, style.most),
    fixOutcome(report, style.most),
    vetted
      ? [...vetted.sentences.map(colours.bold), ...vetted.yaml.map(printable)]
      : nextCommands(report, causes, colours, style.brief),
    [closing],
  ]
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join('\n')}\n`)
    .join('\n')
}

/** In a long report, a rule's first entries show what it is about, and its others get a line each. */
function entries(causes: readonly Cause[], style: TextStyle): string[][] {
  if (!style.brief) return causes.map((cause) => causeInFull(cause, style))
  return [...groupBy(causes, ({ severity, rule }) => `${severity} ${rule}`).values()].flatMap((alike) => {
    const widestFirst = alike.toSorted((left, right) => right.affected.length - left.affected.length)
    const framed = MOST_FRAMES_PER_RULE[alike[0].severity]
    return [
      ...widestFirst.slice(0, framed).map((cause) => causeInFull(cause, style)),
      widestFirst.slice(framed).map((cause) => causeInOneLine(cause, style.colours)),
    ]
  })
}

/** They are harmless today, so many of them are only counted. */
function notes(causes: readonly Cause[], { colours, most }: TextStyle): string[] {
  if (causes.length <= most) return causes.map((cause) => causeInOneLine(cause, colours))
  const counts = [...groupBy(causes, ({ rule }) => rule)].map(([rule, { length }]) => `${length} ${rule}`)
  return [`${colours.cyan(countOf(causes.length, 'note'))} (see --verbose): ${listOf(counts, Infinity)}`]
}

function loosened({ comparison }: Report, { colours }: TextStyle): string[] {
  return section(
    colours.yellow('this change loosens the checks:'),
    (comparison?.loosened ?? []).map(diagnosticInWords),
    Infinity,
  )
}

function diagnosticInWords({ message, location }: Diagnostic): string {
  return location ? `${fileAndLine(location)}: ${message}` : message
}

function section(heading: string, lines: readonly string[], most: number): string[] {
  return lines.length > 0 ? [heading, ...cutShort(lines, most).map((line) => `  ${inline(line)}`)] : []
}

function fixed(report: Report, { colours, most }: TextStyle): string[] {
  const lines = causesOf(report, report.comparison?.fixed ?? []).map(
    ({ severity, rule, message, location }) => `${severity}[${rule}]: ${message} (${location.file})`,
  )
  return section(colours.green('fixed by this change:'), lines, most)
}

function stale({ baseline }: Report, { colours, most }: TextStyle): string[] {
  if (!baseline) return []
  const lines = baseline.stale.map(
    ({ rule, resource, target, file }) => `${rule}${resource ? ` on ${resource}` : ''} in ${target} (${file})`,
  )
  const heading = `stale in ${inline(baseline.file)}, which --update-baseline rewrites:`
  return section(colours.bold(heading), lines, most)
}

function gaps(report: Report, { colours, most }: TextStyle): string[] {
  return gapGroups(report).flatMap(({ status, code, count, reasons }) =>
    section(
      colours.yellow(`${count} ${status}${code ? ` (${code})` : ''}:`),
      reasons.map(({ names, reason }) => `${listOf(names, most / 4)}: ${reason}`),
      most / 4,
    ),
  )
}

function diagnostics(report: Report, { colours, most }: TextStyle): string[] {
  return [...groupBy(report.diagnostics, ({ level }) => level)].flatMap(([level, all]) => {
    const label = level === 'warning' ? colours.yellow(level) : colours.dim(level)
    // The same remark about another object starts with another kind and name.
    const alike = groupBy(all, (one) => (all.length > most ? one.message.replace(/^\S+ \S+ /, '') : one))
    const lines = [...alike.values()].map(
      ([first, ...others]) =>
        `${label}: ${inline(diagnosticInWords(first))}${others.length > 0 ? ` (and ${others.length} like it)` : ''}`,
    )
    return cutShort(lines, 2 * most)
  })
}

function countsByRule(causes: readonly Cause[]): string[] {
  const rules = [...groupBy(causes, ({ rule }) => rule)]
  const width = Math.max(...rules.map(([rule]) => rule.length))
  return rules.map(([rule, own]) => {
    const files = new Set(own.map(({ location }) => location.file))
    return `${rule.padEnd(width)}  ${severitiesInWords(own)} in ${countOf(files.size, 'file')}`
  })
}

interface TextStyle {
  colours: Colors
  /** Leave out the predicted diff, and the snippets of all fixes but the best. */
  brief: boolean
  /** The most lines of a list or a diff. */
  most: number
  /** The diffs were observed, not predicted. */
  isLive: boolean
}

function severityColour(colours: Colors, severity: Severity): (text: string) => string {
  return { error: colours.red, warning: colours.yellow, note: colours.cyan }[severity]
}

function causeInFull(cause: Cause, style: TextStyle): string[] {
  const { colours } = style
  const paint = severityColour(colours, cause.severity)
  const frames = framesOf(cause)
  const gutter = Math.max(...frames.map(({ line }) => String(line ?? 1).length))
  const [headline = '', ...runOn] = linesOf(cause.message)
  const remarks = remarksOn(cause, style).flatMap(([first = '', ...rest]) => [
    `${' '.repeat(gutter)} ${colours.dim('=')} ${first}`,
    ...rest.map((line) => `${' '.repeat(gutter + 5)}${line}`.trimEnd()),
  ])
  return [
    colours.bold(`${paint(`${cause.severity}[${cause.rule}]`)}: ${headline}`),
    ...runOn.map((line) => `    ${line}`),
    ...frames.flatMap((frame) => drawFrame(frame, gutter, colours, paint)),
    ...remarks,
  ]
}

function causeInOneLine({ severity, rule, message, location, findings }: Cause, colours: Colors): string {
  const others = findings.length > 1 ? `, and ${findings.length - 1} like it` : ''
  const label = severityColour(colours, severity)(`${severity}[${rule}]`)
  return `${label}: ${inline(message)} ${colours.dim(`(${inline(fileAndLine(location))}${others})`)}`
}

function framesOf({ location, excerpt, upstream }: Cause): Frame[] {
  const own = { heading: `${fileAndLine(location)}:${location.column}`, line: location.line, ...excerpt }
  return upstream ? [own, { heading: upstreamPlace(upstream), ...upstream }] : [own]
}

function linesOf(text: string): string[] {
  return splitLines(printable(text.trimEnd()))
}

/** The frame has the line itself, and its label may name an include by its path within the chart. */
function isShown({ file, line }: Location, { location, excerpt }: Cause): boolean {
  const labelled = excerpt?.label?.match(/[^\s,]+/g) ?? []
  return [fileAndLine(location), ...labelled].some((place) => `/${file}:${line}`.endsWith(`/${place}`))
}

/** Each remark is a line, with any further lines to indent below it. */
function remarksOn(cause: Cause, { colours, brief, most, isLive }: TextStyle): string[][] {
  const related = cause.related
    .filter(({ location }) => !isShown(location, cause))
    .map(({ message, location }) => inline(`${fileAndLine(location)}: ${message}`))
  const paintDiff = (line: string) =>
    line.startsWith('<') ? colours.red(line) : line.startsWith('>') ? colours.green(line) : line
  const diff = cause.diff && !brief ? cutShort(linesOf(cause.diff), 2 * most).map(paintDiff) : []
  return [
    ...(cause.trigger ? [[`brought about by the change at ${inline(fileAndLine(cause.trigger))}`]] : []),
    ...cause.details.map(linesOf),
    ...cutShort(related, most).map((line) => [line]),
    ...assumptionsInWords(cause).map(linesOf),
    ...(diff.length > 0 ? [[`${isLive ? '' : 'predicted '}diff (< live, > Git):`, ...diff]] : []),
    ...labelledFixes(cause).map(({ label, fix }) => [
      `${colours.green(`${label}:`)} ${inline(fixInWords(fix))}`,
      ...(fix.snippet && label !== 'elsewhere' && (label !== 'or' || !brief) ? linesOf(fix.snippet) : []),
    ]),
  ]
}
