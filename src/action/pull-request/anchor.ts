import type { Location } from '../../model/document.js'
import type { Fix, LineEdit } from '../../model/report.js'
import type { Cause } from '../../report/causes.js'
import { visible } from '../../report/printable.js'
import { uniqueBy } from '../../system/collections.js'
import { splitLines } from '../../system/text.js'
import { type Hunk, hunkShowing } from '../hunks.js'

/** A suggestion that rewrites more lines than this is hard to review, and could overfill its comment. */
const MOST_SUGGESTED_LINES = 100
const MOST_SUGGESTED_CHARACTERS = 10_000

/** The hunks of each file that the pull request changes. */
export type Diff = ReadonlyMap<string, readonly Hunk[]>

/** Lines of the head that GitHub will take a comment on. */
export interface Anchor {
  path: string
  firstLine: number
  line: number
  suggestion?: { fix: Fix; text: string }
}

/** Where a comment could go, best first. */
export function candidatesOf(cause: Cause): Location[] {
  const triggers = cause.findings.flatMap(({ trigger }) => trigger ?? [])
  return [cause.location, ...triggers, ...[...cause.findings, ...cause.related].map(({ location }) => location)]
}

/** On the lines of the fix if they are in the diff, since only there can it be a suggestion; else on a candidate. */
export function anchorFor(cause: Cause, diff: Diff, isAtHead: (location: Location) => boolean): Anchor | undefined {
  const fixes = bestProvenFixes(cause)
  const whole =
    fixes[0] &&
    suggestionFor(
      fixes[0],
      fixes.flatMap(({ edits }) => edits ?? []),
      diff,
    )
  const suggested = whole ?? fixes.map((fix) => suggestionFor(fix, fix.edits ?? [], diff)).find(Boolean)
  if (suggested) return suggested
  const shown = candidatesOf(cause).find((at) => isAtHead(at) && hunkShowing(diff.get(at.file) ?? [], at.line))
  return shown && { path: shown.file, firstLine: shown.line, line: shown.line }
}

/** One for each finding that has one. A lesser fix is not pressed on anyone just because it lies in the diff. */
export function bestProvenFixes({ findings }: Cause): Fix[] {
  return findings.flatMap(({ fixes }) => fixes.find(({ proven }) => proven) ?? [])
}

/** A fix was proven as a whole, so it is suggested only where one hunk holds all of it. */
function suggestionFor(fix: Fix, allEdits: LineEdit[], diff: Diff): Anchor | undefined {
  const edits = uniqueBy(allEdits, ({ file, line, endLine, text }) => `${file}:${line}:${endLine}:${text}`).sort(
    (left, right) => left.line - right.line || left.endLine - right.endLine,
  )
  const [first] = edits
  if (
    !first ||
    edits.some(({ file, line }, index) => file !== first.file || line <= (edits[index - 1]?.endLine ?? 0))
  ) {
    return undefined
  }
  const last = edits.at(-1)?.endLine ?? first.endLine
  // A comment needs a line, so an insertion takes in the one before it, or else the one after it.
  const ranges =
    last >= first.line ? [[first.line, last] as const] : [[last, last] as const, [first.line, first.line] as const]
  const unquotable = edits.flatMap(({ line, unquotable: offsets = [] }) => offsets.map((offset) => line + offset))
  for (const [firstLine, line] of ranges) {
    if (unquotable.some((each) => firstLine <= each && each <= line)) continue
    const hunk = hunkShowing(diff.get(first.file) ?? [], firstLine, line)
    if (!hunk || line - firstLine >= MOST_SUGGESTED_LINES) continue
    const text = edited(hunk.newLines.slice(firstLine - hunk.newStart, line - hunk.newStart + 1), firstLine, edits)
    // What is committed must be what was shown, and a comment does not show a control character as it is.
    if (text.length > MOST_SUGGESTED_CHARACTERS || visible(text) !== text) return undefined
    return { path: first.file, firstLine, line, suggestion: { fix, text } }
  }
  return undefined
}

function edited(lines: string[], firstLine: number, edits: LineEdit[]): string {
  for (const { line, endLine, text } of edits.toReversed()) {
    const replacement = text === '' ? [] : splitLines(text.replace(/\r?\n$/, ''))
    lines.splice(line - firstLine, endLine - line + 1, ...replacement)
  }
  return lines.map((line) => `${line}\n`).join('')
}
