import type { Report } from '../model/report.js'
import { causesOf } from './causes.js'
import { isComplete } from './coverage.js'
import { printableJson } from './printable.js'
import { tally } from './tally.js'

export interface JsonReport extends Report {
  /** Whether `--require-complete` would pass. */
  complete: boolean
  /** The closing line of the text format. */
  summary: string
}

function jsonReport(report: Report): JsonReport {
  return { ...report, complete: isComplete(report), summary: tally(report, causesOf(report)) }
}

export function formatJson(report: Report): string {
  return printableJson(jsonReport(report))
}
