import { parsePatch } from 'diff'

export interface Hunk {
  /** The first old line that it replaces or shows; with none, the line before which it inserts. */
  oldStart: number
  oldCount: number
  newStart: number
  newCount: number
  /** Its lines as the new file has them, without line ends. */
  newLines: string[]
}

/** Reads the hunks of one file's unified diff, with or without git's heading. */
export function parseHunks(patch: string): Hunk[] {
  return parsePatch(patch)
    .flatMap(({ hunks }) => hunks)
    .map(({ oldStart, oldLines, newStart, newLines, lines }) => ({
      oldStart,
      oldCount: oldLines,
      newStart,
      newCount: newLines,
      newLines: lines.filter((line) => /^[+ ]/.test(line)).map((line) => line.slice(1).replace(/\r$/, '')),
    }))
}

/** The hunk that shows all of these lines of the new file. */
export function hunkShowing(hunks: readonly Hunk[], first: number, last = first): Hunk | undefined {
  return hunks.find(({ newStart, newCount }) => newStart <= first && last < newStart + newCount)
}

/** How far a diff without context moves a run of old lines; `undefined` if it changes or splits them. */
export function shiftOf(hunks: readonly Hunk[], first: number, last = first): number | undefined {
  let shift = 0
  for (const { oldStart, oldCount, newCount } of hunks) {
    if (oldStart + oldCount <= first) shift += newCount - oldCount
    else if (oldStart <= last) return undefined
  }
  return shift
}
