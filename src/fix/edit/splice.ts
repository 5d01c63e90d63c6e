/** Replaces the text between two offsets. */
export interface Splice {
  start: number
  end: number
  text: string
}

/** Thrown where the source is written in a way that an edit could not keep. The fix is then advice only. */
export class Uneditable extends Error {}

/** Insertions at one spot do not conflict, and nor do two fixes that both clear an empty value to make room. */
export function conflict(left: Splice, right: Splice): boolean {
  const isSame = left.start === right.start && left.end === right.end && left.text === right.text
  return !isSame && left.start < right.end && right.start < left.end
}

/** In the order of the text. Throws if two overlap. */
export function ordered(splices: readonly Splice[]): Splice[] {
  const sorted = splices.toSorted(inTextOrder)
  if (sorted.some(({ start }, index) => start < (sorted[index - 1]?.end ?? 0)))
    throw new Uneditable('two edits overlap')
  return sorted
}

export function applySplices(text: string, splices: readonly Splice[]): string {
  let result = ''
  let offset = 0
  for (const splice of ordered(splices)) {
    result += text.slice(offset, splice.start) + splice.text
    offset = splice.end
  }
  // A file that ends without a line end still does when its last line goes.
  const losesLastLine = offset === text.length && !text.endsWith('\n')
  return losesLastLine ? result.replace(/\r?\n$/, '') : result + text.slice(offset)
}

/** Of lines that are inserted at one spot, the deeper ones close the block above, so they come first. */
function inTextOrder(left: Splice, right: Splice): number {
  const depth = ({ text }: Splice) =>
    text.includes('\n') ? text.replace(/^\r?\n/, '').search(/[^ ]/) : Number.MAX_SAFE_INTEGER
  return left.start - right.start || left.end - right.end || depth(right) - depth(left)
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1
}

/** Just past the line end of the line that holds the offset. */
export function nextLineStart(text: string, offset: number): number {
  return text.indexOf('\n', offset) + 1 || text.length
}

/** The line end that comes before the offset, since a file may mix them. */
export function lineEndAt(text: string, offset: number): string {
  const previous = text.lastIndexOf('\n', Math.max(offset - 1, 0))
  return text[(previous < 0 ? text.indexOf('\n') : previous) - 1] === '\r' ? '\r\n' : '\n'
}

/** Whole lines to insert at the start of a line. */
export function insertLines(text: string, offset: number, lines: readonly string[]): Splice {
  const lineEnd = lineEndAt(text, offset)
  const followsUnendedLine = offset > 0 && offset === text.length && !text.endsWith('\n')
  const inserted = lines.map((line) => (followsUnendedLine ? lineEnd + line : line + lineEnd))
  return { start: offset, end: offset, text: inserted.join('') }
}
