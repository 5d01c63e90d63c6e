import { FILE_HEADERS_ONLY, type StructuredPatchHunk, formatPatch, structuredPatch } from 'diff'
import { Masker } from '../findings/masking.js'
import type { LineEdit } from '../model/report.js'
import type { Target } from '../model/target.js'
import type { Snapshot } from '../repository/snapshot.js'
import { inputsOf } from '../review/changed-files.js'
import { memoized } from '../system/collections.js'

const CONTEXT_LINES = 3
/** A suggestion repeats the lines between its edits, and spans at most this many. */
const NEARBY_LINES = 100
const PIECE_LINES = 500

/** Two states of the repository, with the targets of both. */
interface Revision {
  before: Snapshot
  after: Snapshot
  targets: readonly Target[]
}

/** One side of a changed file. Lines count from 1. */
interface Side {
  lines: string[]
  shown: (line: number) => string
}

function sidesOf(file: string, texts: readonly [string, string], targets: readonly Target[]): [Side, Side] {
  const readers = targets.filter((target) => inputsOf(target).includes(file))
  const masker = new Masker(readers.length > 0 ? readers : targets)
  const side = (text: string): Side => {
    const lines = text.split('\n')
    const bare = lines.map((line) => line.replace(/^\uFEFF|\r$/g, ''))
    const shown = (line: number) => {
      const masked = masker.line(file, bare, line).text
      return masked === bare[line - 1] ? (lines[line - 1] ?? '') : masked
    }
    return { lines, shown }
  }
  return [side(texts[0]), side(texts[1])]
}

/** The edits to these files; none at all if one of them would show a Secret's value. */
export function lineEdits(files: readonly string[], { before, after, targets }: Revision): LineEdit[] | undefined {
  const edits: LineEdit[] = []
  for (const file of files) {
    const [old, now] = sidesOf(file, [before.text(file), after.text(file)], targets)
    const hides = ({ lines, shown }: Side, line: number) => line in lines && line > 0 && shown(line) !== lines[line - 1]
    for (const { oldStart, oldLines, newStart, newLines } of hunksOf(old.lines, now.lines, 0)) {
      const added = now.lines.slice(newStart - 1, newStart - 1 + newLines)
      if (added.some((line, index) => now.shown(newStart + index) !== line)) return undefined
      const nearby = Array.from({ length: 2 * NEARBY_LINES + oldLines }, (_, index) => index - NEARBY_LINES)
      const unquotable = nearby.filter((offset) => (offset < 0 || offset >= oldLines) && hides(old, oldStart + offset))
      edits.push({
        file,
        line: oldStart,
        endLine: oldStart + oldLines - 1,
        text: added.map((line) => `${line}\n`).join(''),
        ...(unquotable.length > 0 && { unquotable }),
      })
    }
  }
  return edits
}

/** A unified diff for `git apply`. Secret values are masked in it, and a hunk that holds one then does not apply. */
export function unifiedPatch(
  files: readonly string[],
  { before, after, targets }: Revision,
  prefix: string,
): { text: string; isMasked: boolean } {
  let isMasked = false
  const patches = files.map((file) => {
    const [old, now] = sidesOf(file, [before.read(file).toString(), after.read(file).toString()], targets)
    const attempt = (context: number) => {
      const plain = hunksOf(old.lines, now.lines, context)
      const hunks = plain.map((hunk) => masked(hunk, old, now))
      return { hunks, hides: hunks.some(({ lines }, index) => lines.join('\n') !== plain[index]?.lines.join('\n')) }
    }
    // Less context may keep a neighbouring secret out of the patch altogether.
    const usual = attempt(CONTEXT_LINES)
    const { hunks, hides } = usual.hides ? attempt(1) : usual
    isMasked ||= hides
    // git reads a name with a space up to a tab.
    const header = file.includes(' ') ? '' : undefined
    const names = { oldFileName: `a/${prefix}${file}`, newFileName: `b/${prefix}${file}` }
    return formatPatch({ ...names, oldHeader: header, newHeader: header, hunks }, FILE_HEADERS_ONLY)
  })
  return { text: patches.join(''), isMasked }
}

function masked(hunk: StructuredPatchHunk, old: Side, now: Side): StructuredPatchHunk {
  let [oldLine, newLine] = [hunk.oldStart, hunk.newStart]
  const lines = hunk.lines.map((line) => {
    const mark = line.charAt(0)
    if (mark === ' ') newLine++
    return mark === '\\' ? line : mark + (mark === '+' ? now.shown(newLine++) : old.shown(oldLine++))
  })
  return { ...hunk, lines }
}

/** A diff costs the square of its changes, so a long file is compared piece by piece. */
function hunksOf(old: readonly string[], now: readonly string[], context: number): StructuredPatchHunk[] {
  const cuts = [[0, 0] as const, ...commonCuts(old, now)]
  return cuts.flatMap(([oldFrom, newFrom], index) => {
    const [oldTo, newTo] = cuts[index + 1] ?? []
    const piece = (lines: readonly string[], from: number, to?: number) =>
      lines.slice(from, to).join('\n') + (to === undefined ? '' : '\n')
    const { hunks } = structuredPatch('', '', piece(old, oldFrom, oldTo), piece(now, newFrom, newTo), '', '', {
      context,
    })
    return hunks.map((hunk) => ({ ...hunk, oldStart: hunk.oldStart + oldFrom, newStart: hunk.newStart + newFrom }))
  })
}

/** Indexes in the middle of a run of lines that each text holds exactly once, so that no hunk reaches across. */
function commonCuts(old: readonly string[], now: readonly string[]): (readonly [number, number])[] {
  if (old.length < 2 * PIECE_LINES) return []
  const runAt = (lines: readonly string[], index: number) =>
    lines.slice(index - CONTEXT_LINES, index + CONTEXT_LINES).join('\n')
  const [inOld, inNew] = [old, now].map((lines) => {
    const places = new Map<string, number[]>()
    for (let index = CONTEXT_LINES; index + CONTEXT_LINES < lines.length; index++)
      memoized(places, runAt(lines, index), () => []).push(index)
    return (run: string) => (places.get(run)?.length === 1 ? places.get(run)?.[0] : undefined)
  })
  const cuts: (readonly [number, number])[] = []
  for (let index = PIECE_LINES; index < old.length; index++) {
    const run = runAt(old, index)
    const partner = inOld?.(run) === index ? inNew?.(run) : undefined
    if (partner === undefined || partner <= (cuts.at(-1)?.[1] ?? 0)) continue
    cuts.push([index, partner])
    index += PIECE_LINES
  }
  return cuts
}
