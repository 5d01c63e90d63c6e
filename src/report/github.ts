import type { Severity } from '../model/change.js'
import type { Location } from '../model/document.js'
import type { Report } from '../model/report.js'
import { countOf } from '../system/prose.js'
import { type Cause, SEVERITIES, causesOf, fileAndLine, plainDetails } from './causes.js'
import { gapsInWords } from './coverage.js'
import { printable } from './printable.js'
import { tally } from './tally.js'

// The runner drops a step's annotations past ten of a level, and cuts long messages:
// https://github.com/actions/runner/blob/main/src/Runner.Worker/ExecutionContext.cs
const MOST_PER_LEVEL = 10
const MOST_CHARACTERS = 4096

const MOST_NAMES = 5
const LEVEL = { error: 'error', warning: 'warning', note: 'notice' }

export interface Annotation {
  severity: Severity
  title: string
  message: string
  location?: Location
}

export function formatGithub(report: Report): string {
  const causes = causesOf(report)
  const annotations = [...causes.map(annotationFor), ...remarks(report)]
  return `${[...annotationCommands(annotations), printable(tally(report, causes))].join('\n')}\n`
}

/** It goes on the changed line that brought the finding about, where that is not the line at fault. */
export function annotationFor(cause: Cause): Annotation {
  const { severity, rule, location, trigger } = cause
  const fault = trigger ? [`the line at fault is ${fileAndLine(location)}`] : []
  const message = [cause.message, ...fault, ...plainDetails(cause)].join('\n')
  return { severity, title: `driftlint: ${rule}`, message, location: trigger ?? location }
}

/** What was not checked, and the warnings about the run itself. */
export function remarks(report: Report): Annotation[] {
  const gaps = gapsInWords(report, MOST_NAMES)
  // These are about the whole repository, and would greet every pull request.
  const warnings = report.comparison ? [] : report.diagnostics.filter(({ level }) => level === 'warning')
  return [
    ...(gaps.length > 0 ? [{ title: 'driftlint: not everything was checked', message: gaps.join('\n') }] : []),
    ...(report.comparison?.loosened ?? []).map(({ message, location }) => ({
      title: 'driftlint: this change loosens the checks',
      message,
      location,
    })),
    ...warnings.map(({ message, location }) => ({ title: 'driftlint', message, location })),
  ].map((remark) => ({ severity: 'warning', ...remark }))
}

/** Workflow commands for as many as GitHub shows, in the order given. The last of a full level counts the rest. */
export function annotationCommands(annotations: readonly Annotation[]): string[] {
  return SEVERITIES.flatMap((severity) => {
    const all = annotations.filter((annotation) => annotation.severity === severity)
    if (all.length <= MOST_PER_LEVEL) return all
    const rest = all.slice(MOST_PER_LEVEL - 1)
    const heading = `${countOf(rest.length, `more ${severity}`)} left out, since GitHub shows ${MOST_PER_LEVEL} a step:`
    const lines = rest.map(({ title, location }) => (location ? `${fileAndLine(location)} ${title}` : title))
    return [
      ...all.slice(0, MOST_PER_LEVEL - 1),
      { severity, title: 'driftlint', message: [heading, ...lines].join('\n') },
    ]
  }).map(command)
}

function command({ severity, title, message, location }: Annotation): string {
  const properties = Object.entries<string | number>({
    ...(location && location.file !== '-' && span(location)),
    title,
  })
  const list = properties.map(([name, value]) => `${name}=${encode(printable(String(value)), /[%\r\n:,]/g)}`)
  return `::${LEVEL[severity]} ${list.join(',')}::${encode(printable(message).slice(0, MOST_CHARACTERS), /[%\r\n]/g)}`
}

function span({ file, line, endLine, column, endColumn }: Location): Record<string, string | number> {
  // The runner takes columns only for a single line.
  return { file, line, endLine, ...(line === endLine && { col: column, endColumn }) }
}

function encode(text: string, special: RegExp): string {
  return text.replace(special, (character) => encodeURIComponent(character))
}
