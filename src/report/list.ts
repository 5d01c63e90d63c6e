import picocolors from 'picocolors'
import type { Report, TargetSummary } from '../model/report.js'
import { compareText, groupBy, unique } from '../system/collections.js'
import { statusInWords, targetNamer, targetsOf } from './coverage.js'
import { inline } from './frame.js'
import { targetsInWords } from './tally.js'

/** A longer cell pushes the rest of its own row aside, and leaves the other rows narrow. */
const WIDEST_COLUMN = 60

const ORIGINS: Record<TargetSummary['origin']['kind'], string> = {
  file: '',
  application: 'Application ',
  'application-set': 'ApplicationSet ',
  root: 'root ',
  standalone: '',
  stdin: '',
}

/** What `driftlint list` prints: each target, where it came from, and whether it was checked. */
export function formatList(report: Report, { colour }: { colour: boolean }): string {
  const colours = picocolors.createColors(colour)
  const nameOf = targetNamer(report)
  const paints = { checked: colours.green, 'partly-checked': colours.yellow, 'not-checked': colours.red }

  const table = (headings: string[], targets: TargetSummary[], cellsOf: (target: TargetSummary) => string[]) => {
    if (targets.length === 0) return []
    const rows = targets.map((target) =>
      [nameOf(target.id) ?? target.name, ...cellsOf(target), String(target.objects)].map(inline),
    )
    const [head = '', ...body] = aligned([[...headings, 'OBJECTS'], ...rows])
    const lines = targets.map(
      (target, row) => `${body[row] ?? ''}${paints[target.status](statusInWords(target))}${why(target)}`,
    )
    return [colours.bold(`${head}STATUS`), ...lines, '']
  }

  return [
    ...table(['APPLICATION', 'FROM', 'DIFF STRATEGY'], report.applications, ({ origin, strategy }) => [
      ORIGINS[origin.kind] + origin.from,
      strategy ?? 'unknown',
    ]),
    ...table(['DEPLOYED BY NO APPLICATION'], report.standalone, () => []),
    ...withoutSchema(report),
    `${closing(report)}\n`,
  ].join('\n')
}

function aligned(rows: string[][]): string[] {
  const widths: number[] = []
  for (const row of rows) {
    row.forEach(
      (cell, column) => (widths[column] = Math.min(WIDEST_COLUMN, Math.max(widths[column] ?? 0, cell.length))),
    )
  }
  return rows.map((row) => row.map((cell, column) => `${cell.padEnd(widths[column] ?? 0)}  `).join(''))
}

function why({ reason, guess }: TargetSummary): string {
  return inline((reason ? `: ${reason}` : '') + (guess ? ` (${guess})` : ''))
}

function withoutSchema(report: Report): string[] {
  const kinds = unique(targetsOf(report).flatMap(({ kindsWithoutSchema = [] }) => kindsWithoutSchema)).sort(compareText)
  if (kinds.length === 0) return []
  return [inline(`No schema for ${kinds.join(', ')}; give their CRDs under "crds" in .driftlint.yaml`), '']
}

function closing(report: Report): string {
  const statuses = [...groupBy(targetsOf(report), statusInWords)].map(([status, { length }]) => `${length} ${status}`)
  return statuses.length > 0 ? `${targetsInWords(report)}: ${statuses.join(', ')}` : 'Found nothing to check'
}
