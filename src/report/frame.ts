import type { Colors } from 'picocolors/types.js'
import { printable } from './printable.js'

const WIDTH = 120
const LEAD = 30

export interface Frame {
  /** What follows the corner, such as `values.yaml:6:4`. */
  heading: string
  line?: number
  text?: string
  column?: number
  endColumn?: number
  label?: string
}

/** Repository text for one line of a terminal. */
export function inline(text: string): string {
  return printable(text.replace(/\r?\n|\t/g, ' '))
}

/** The first lines, and a count of the others. */
export function cutShort(lines: readonly string[], most: number): readonly string[] {
  return lines.length > most + 1 ? [...lines.slice(0, most), `… ${lines.length - most} more (see --verbose)`] : lines
}

/** A source line with carets under its span. `gutter` is the width of the line numbers. */
export function drawFrame(frame: Frame, gutter: number, colours: Colors, paint: (text: string) => string): string[] {
  const { heading, line, text, column, endColumn, label } = frame
  const blank = ' '.repeat(gutter)
  const top = `${blank} ${colours.dim('┌─')} ${inline(heading)}`
  if (text === undefined) return [top]
  const start = Math.min((column ?? 1) - 1, text.length)
  // A minified file or a long template line is shown around the span.
  const from = text.length > WIDTH ? Math.max(0, start - LEAD) : 0
  const shown = (end: number) => inline((from > 0 ? '…' : '') + text.slice(from, Math.min(end, from + WIDTH)))
  const source = shown(text.length) + (text.length > from + WIDTH ? '…' : '')
  const lines = [top, `${colours.dim(`${String(line ?? '').padStart(gutter)} │`)} ${source}`.trimEnd()]
  if (column === undefined) return lines
  const indent = shown(start).length
  const carets = '^'.repeat(Math.max(1, shown((endColumn ?? column) - 1).length - indent))
  const underline = paint(label ? `${carets} ${inline(label)}` : carets)
  return [...lines, `${blank} ${colours.dim('│')} ${' '.repeat(indent)}${underline}`]
}
