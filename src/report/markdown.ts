import type { Diagnostic, Report } from '../model/report.js'
import { countOf } from '../system/prose.js'
import { type Cause, causesOf, unfolded } from './causes.js'
import { gapsInWords, isComplete, setAsideInWords } from './coverage.js'
import type { FormatOptions } from './formats.js'
import { type Linker, causeInMarkdown, folded, headline, placeLink, sentence } from './markdown-cause.js'
import { codeBlock, codeSpan } from './markdown-text.js'
import { printable } from './printable.js'
import { tally } from './tally.js'
import { vettedInWords } from './values-block.js'

/** GitHub refuses a comment of more than 65,536 characters. Counting bytes errs on the safe side. */
export const COMMENT_BYTES = 60_000

const MOST_NAMES = 10
const ROOM_FOR_HEADINGS = 2000

interface MarkdownOptions {
  linkTo?: Linker
  /** The most bytes. Entries shrink to a line each, and then to a count, to stay within it. */
  bytes: number
  /** Fold nothing, and cut no list of names. */
  verbose?: boolean
  /** Causes that are told in full elsewhere get a line each. */
  isToldElsewhere?: (cause: Cause) => boolean
}

export function formatMarkdown(report: Report, { verbose }: FormatOptions): string {
  return printable(reportInMarkdown(report, { bytes: verbose ? Infinity : COMMENT_BYTES, verbose }))
}

export function reportInMarkdown(report: Report, options: MarkdownOptions): string {
  const { linkTo, bytes, verbose, isToldElsewhere } = options
  const causes = causesOf(report, report.findings, verbose)
  const inFull = unfolded(causes, verbose)
  const brief = (cause: Cause) => `${headline(cause)} (${placeLink(cause.location, linkTo)})`
  const list = (items: string[]) => bullets(items, bytes / 12)

  const notes = causes.slice(inFull.length)
  const summary = tally(report, causes)
  const remarks = (level: Diagnostic['level']) =>
    report.diagnostics.filter((one) => one.level === level).map(diagnostic)
  const diagnostic = ({ message, location }: Diagnostic) =>
    (location ? `${placeLink(location, linkTo)}: ` : '') + sentence(message)
  const mostNames = verbose ? Infinity : MOST_NAMES
  const about = [...setAsideInWords(report, mostNames).map(sentence), ...remarks('info')]
  const loosened = section('This change loosens the checks', list((report.comparison?.loosened ?? []).map(diagnostic)))
  const vetted = report.valuesBlock && vettedInWords(report, report.valuesBlock)
  const tail = [
    ...(vetted?.sentences.map(sentence) ?? []),
    vetted?.yaml.length ? codeBlock(vetted.yaml.join('\n'), 'yaml') : '',
    notes.length > 0 ? folded(countOf(notes.length, 'note'), list(notes.map(brief))) : '',
    section('Fixed', list(fixed(report))),
    section('Not checked', list(gapsInWords(report, mostNames).map(sentence))),
    section('Stale baseline entries', list(stale(report))),
    section('Warnings about this run', list(remarks('warning'))),
    about.length > 0 ? folded('About this run', list(about)) : '',
    // A reader who has scrolled to the end must not take the report for whole.
    isComplete(report) ? '' : `**${summary}**`,
  ]
  const room = bytes - ROOM_FOR_HEADINGS - Buffer.byteLength(loosened + tail.join(''))
  const untold = inFull.filter((cause) => !isToldElsewhere?.(cause))
  const entries = untold.map((cause) => causeInMarkdown(cause, { linkTo }))
  // Where some causes get only a line, half of the room is kept for those lines.
  const shown = within(entries, room).length === inFull.length ? entries : within(entries, room / 2)
  const told = new Set(untold.slice(0, shown.length))
  const others = bullets(inFull.filter((cause) => !told.has(cause)).map(brief), room / 2)
  const body = [...shown, others].filter(Boolean).join('\n\n---\n\n')
  return `${[`### driftlint: ${summary}`, loosened, body, ...tail].filter(Boolean).join('\n\n')}\n`
}

/** The first items that fit, with what stands between them. */
function within(items: string[], bytes: number): string[] {
  let used = 0
  return items.filter((item) => (used += Buffer.byteLength(item) + 8) <= bytes)
}

function bullets(items: string[], bytes: number): string {
  const shown = within(items, bytes)
  if (shown.length < items.length) shown.push(`and ${items.length - shown.length} more`)
  return shown.map((item) => `- ${item}`).join('\n')
}

function section(heading: string, body: string): string {
  return body && `#### ${heading}\n\n${body}`
}

function fixed(report: Report): string[] {
  return causesOf(report, report.comparison?.fixed ?? []).map(
    ({ rule, message, location }) => `${codeSpan(rule)}: ${sentence(message)} (${codeSpan(location.file)})`,
  )
}

function stale({ baseline }: Report): string[] {
  return (baseline?.stale ?? []).map(
    ({ rule, resource, target, file }) =>
      `${codeSpan(rule)}: ${sentence(resource ? `${resource} in ${target}` : target)} (${codeSpan(file)})`,
  )
}
