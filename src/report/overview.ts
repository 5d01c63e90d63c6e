import type { Colors } from 'picocolors/types.js'
import type { AppliedFix, Report } from '../model/report.js'
import { compareText, groupBy, unique } from '../system/collections.js'
import { countOf, listOf } from '../system/prose.js'
import { type Cause, SEVERITIES, unfolded } from './causes.js'
import { targetNamer, targetsOf } from './coverage.js'
import { cutShort, inline } from './frame.js'
import { countBySeverity } from './tally.js'

const MOST_RULES = 3

/** Who has the most to do. A cause counts for each Application that it reaches. */
export function tableByApplication(report: Report, causes: readonly Cause[], colours: Colors, most: number): string[] {
  const loud = causes.filter(({ severity }) => severity !== 'note')
  if (loud.length === 0 || targetsOf(report).length < 2) return []
  const nameOf = targetNamer(report)
  const reached = loud.flatMap((cause) =>
    unique(cause.findings.map(({ targetId }) => targetId)).map((id) => ({ id, cause })),
  )
  const rows = [...groupBy(reached, ({ id }) => id)]
    .map(([id, hits]) => {
      const own = hits.map(({ cause }) => cause)
      const [errors = 0, warnings = 0] = SEVERITIES.map((severity) => countBySeverity(own, severity))
      return {
        name: inline(nameOf(id) ?? id),
        errors,
        warnings,
        rules: listOf(unique(own.map(({ rule }) => rule)), MOST_RULES),
      }
    })
    .sort(
      (left, right) =>
        right.errors - left.errors || right.warnings - left.warnings || compareText(left.name, right.name),
    )
  const heading = {
    name: report.applications.length > 0 ? 'APPLICATION' : 'SOURCE',
    errors: 'ERRORS',
    warnings: 'WARNINGS',
    rules: 'RULES',
  }
  const width = [heading, ...rows.slice(0, rows.length > most + 1 ? most : undefined)].reduce(
    (widest, { name }) => Math.max(widest, name.length),
    0,
  )
  const line = ({ name, errors, warnings, rules }: typeof heading | (typeof rows)[number]) =>
    `${name.padEnd(width)}  ${String(errors).padStart(6)}  ${String(warnings).padStart(8)}  ${rules}`
  return [colours.bold(line(heading)), ...cutShort(rows.map(line), most)]
}

/** What `--fix` did, and what `--fix=unsafe` would do beyond it. */
export function fixOutcome({ applied, unsafe = [], patch }: Report, most: number): string[] {
  if (!applied) return []
  const verb = patch === undefined ? 'changed' : 'would change'
  const files = unique(applied.flatMap((fix) => fix.files))
  const findings = new Set(applied.flatMap(({ fingerprints }) => fingerprints)).size
  const inWords = ({ description, files: own, consequence }: AppliedFix) =>
    inline(`${description} (${listOf(own)}${consequence ? `; caution: ${consequence}` : ''})`)
  return [
    applied.length === 0
      ? `--fix ${verb} nothing.`
      : `--fix ${verb} ${countOf(files.length, 'file')} to end ${countOf(findings, 'finding')}.`,
    ...(unsafe.length > 0
      ? ['--fix=unsafe would:', ...cutShort(unsafe.map(inWords), most).map((line) => `  ${line}`)]
      : []),
  ]
}

export function nextCommands(report: Report, causes: readonly Cause[], colours: Colors, isBrief: boolean): string[] {
  const [worst] = unfolded(causes, false)
  if (!worst) return []
  const loud = report.findings.filter(({ severity }) => severity !== 'note')
  const isFixable = report.applied === undefined && !targetsOf(report).some(({ origin }) => origin.kind === 'stdin')
  const edits = isFixable ? loud.flatMap(({ fixes }) => fixes.filter(({ automatic }) => automatic)) : []
  const mayAccept = loud.length > 0 && !report.baseline && !report.comparison && !report.live
  const again = report.live ? `why ${inline(worst.application ?? 'APP')} --live FILE ` : ''
  const commands = [
    edits.some(({ consequence }) => !consequence) && [
      `${again}--fix`,
      'apply the safe fixes that a second lint proves',
    ],
    edits.some(({ consequence }) => consequence) && [
      `${again}--fix=unsafe --dry-run`,
      'see the fixes with a caution too, as a patch',
    ],
    [`explain ${worst.rule}`, 'read why this happens'],
    isBrief &&
      (report.applications.length > 1
        ? ['--app NAME', 'see one Application; --verbose shows all in full']
        : [`${again}--verbose`, 'see every entry in full']),
    mayAccept && ['--baseline .driftlint-baseline.json --update-baseline', 'accept these for now'],
  ].filter((command) => command !== false)
  const width = Math.max(...commands.slice(0, mayAccept ? -1 : undefined).map(([flags = '']) => flags.length))
  return [
    colours.bold('Next:'),
    ...commands.map(
      ([flags = '', purpose]) => `  driftlint ${flags.padEnd(width)}  ${colours.dim(`# ${purpose ?? ''}`)}`,
    ),
  ]
}
