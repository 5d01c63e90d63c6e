import type * as Sarif from 'sarif'
import { RULES } from '../../rules/index.js'
import type { Location } from '../model/document.js'
import type { Report } from '../model/report.js'
import { packageVersion, readPackaged } from '../package.js'
import { unique } from '../system/collections.js'
import { type Cause, causesByLine, causesOf, plainDetails, stableIds } from './causes.js'
import { gapsInWords, isComplete, passingFaults } from './coverage.js'
import { printableJson, uriPath } from './printable.js'
import { tally } from './tally.js'

// https://docs.github.com/en/code-security/code-scanning/integrating-with-code-scanning/sarif-support-for-code-scanning
const MOST_RESULTS = 25_000
const MOST_RELATED = 99
const MOST_DESCRIPTION = 1024

interface SarifOptions {
  /** Tells this analysis from others of the same commit. Without it, the uploader chooses. */
  category?: string
  /**
   * Set where the log goes straight to GitHub's API, which follows alerts by `primaryLocationLineHash` alone.
   * upload-sarif computes that key itself, and warns about any value but its own.
   */
  direct?: boolean
}

export function formatSarif(report: Report): string {
  return printableJson(sarifLog(report, {}))
}

/** One result per cause and line. */
export function sarifLog(report: Report, { category, direct }: SarifOptions): Sarif.Log {
  const causes = causesByLine(report)
  const ruleIds = unique(causes.map(({ rule }) => rule)).sort()
  const idOf = stableIds()
  const run: Sarif.Run = {
    tool: { driver: { name: 'driftlint', semanticVersion: packageVersion(), rules: ruleIds.map(descriptor) } },
    // GitHub takes what stands before the last slash as the category.
    ...(category && { automationDetails: { id: category.replace(/\/?$/, '/') } }),
    columnKind: 'utf16CodeUnits',
    invocations: [invocation(report, causes.length - MOST_RESULTS)],
    results: causes.slice(0, MOST_RESULTS).map((cause) => ({
      ...result(cause),
      ruleIndex: ruleIds.indexOf(cause.rule),
      partialFingerprints: { [direct ? 'primaryLocationLineHash' : 'driftlintCause/v1']: idOf(cause) },
    })),
    properties: { complete: isComplete(report), summary: tally(report, causesOf(report)) },
  }
  return { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] }
}

function descriptor(id: string): Sarif.ReportingDescriptor {
  const rule = RULES.find((candidate) => candidate.id === id)
  if (!rule) throw new Error(`no rule has the id ${id}`)
  const page = standalonePage(id)
  const opening = page.split(/\r?\n\r?\n/)[1]?.replace(/\s+/g, ' ') ?? rule.summary
  return {
    id,
    name: id,
    shortDescription: { text: rule.summary },
    fullDescription: { text: opening.slice(0, MOST_DESCRIPTION) },
    help: { text: page, markdown: page },
    defaultConfiguration: { level: rule.severity },
    properties: {
      tags: ['argocd', 'drift'],
      'problem.severity': rule.severity === 'note' ? 'recommendation' : rule.severity,
    },
  }
}

/** The help is read far from the other pages, so a relative link gives way to its text. */
function standalonePage(id: string): string {
  return readPackaged(`rules/${id}/README.md`)
    .toString()
    .replace(/^<!--.*-->\n+/gm, '')
    .replace(/^```[^]*?^```|\[([^\]]+)\]\((?!https?:)[^)\s]+\)/gm, (block, text?: string) => text ?? block)
}

function result(cause: Cause): Sarif.Result {
  const related = cause.related.slice(0, MOST_RELATED)
  const lines = [
    ...[`${cause.message}.`, ...plainDetails(cause)].map(literal),
    // GitHub shows a related location only where the message links to it.
    ...related.map(({ message }, index) => `[${literal(message)}](${index + 1})`),
  ]
  return {
    ruleId: cause.rule,
    level: cause.severity,
    message: { text: lines.join('\n') },
    locations: [place(cause.location)],
    ...(related.length > 0 && {
      relatedLocations: related.map(({ message, location }, index) => ({
        id: index + 1,
        message: { text: literal(message) },
        ...place(location),
      })),
    }),
    properties: { applications: cause.affected, fields: unique(cause.findings.flatMap(({ fields }) => fields)) },
  }
}

/** In a SARIF message, braces make a placeholder and square brackets a link (sections 3.11.5 and 3.11.6). */
function literal(text: string): string {
  return text.replace(/[\\[\]]/g, '\\$&').replace(/[{}]/g, '$&$&')
}

function place({ file, line, column, endLine, endColumn }: Location): Sarif.Location {
  return {
    physicalLocation: {
      artifactLocation: { uri: uriPath(file) },
      region: { startLine: line, startColumn: column, endLine, endColumn },
    },
  }
}

function invocation(report: Report, leftOut: number): Sarif.Invocation {
  const gaps = gapsInWords(report, Infinity)
  if (leftOut > 0) gaps.push(`${leftOut} results were left out, since GitHub takes ${MOST_RESULTS}`)
  return {
    executionSuccessful: passingFaults(report).length === 0,
    toolExecutionNotifications: [
      ...gaps.map((text): Sarif.Notification => ({ level: 'warning', message: { text: literal(text) } })),
      ...report.diagnostics.map(({ level, message, location }): Sarif.Notification => ({
        level: level === 'info' ? 'note' : level,
        message: { text: literal(message) },
        ...(location && { locations: [place(location)] }),
      })),
    ],
  }
}
