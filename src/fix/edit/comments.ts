import { Scalar, isScalar } from 'yaml'
import { oncePer } from '../../system/collections.js'
import { type Entry, indexAt } from './entry.js'
import type { Source } from './source.js'
import { type Splice, insertLines, lineStart } from './splice.js'

interface Comment {
  start: number
  text: string
  /** Where the literal block starts that it lies in. It is then part of a value, and goes when that does. */
  block?: number
}

const COMMENT = /(?<=^|\s)#.*|\{\{-?\s*\/\*[^]*?\*\/\s*-?\}\}/g
// It speaks of its own line, and left behind would speak of the next.
const SUPPRESSION = /^\W*driftlint-ignore\b/

/** The splices, with the comments that they would delete put back on lines of their own. */
export function keepingComments(source: Source, splices: readonly Splice[]): Splice[] {
  const carried = new Set(splices.flatMap(({ text }) => text.match(COMMENT) ?? []).map((text) => text.trimEnd()))
  return splices.flatMap((splice) => {
    const lost = commentsUnder(source, splice).filter((text) => !carried.has(text) && !SUPPRESSION.test(text))
    if (lost.length === 0) return splice
    const start = lineStart(source.original, splice.start)
    const indentation = /^ */.exec(source.original.slice(start, start + 400))?.[0] ?? ''
    const kept = insertLines(
      source.original,
      start,
      lost.map((text) => indentation + text),
    )
    return start === splice.start ? { ...splice, text: kept.text + splice.text } : [kept, splice]
  })
}

function commentsUnder(source: Source, { start, end }: Splice): string[] {
  if (!/#|\/\*/.test(source.original.slice(start, end))) return []
  const comments = commentsOf(source)
  return comments
    .slice(indexAt(comments, start - 1) + 1, indexAt(comments, end - 1) + 1)
    .filter(({ block }) => block === undefined || block < start)
    .map(({ text }) => text)
}

/** A `#` starts a comment only between the scalars. */
const commentsOf = oncePer(({ text, original, documents }: Source): Comment[] => {
  const comments: Comment[] = []
  let offset = 0
  const passOver = (start: number, end: number, block?: number) => {
    for (const match of original.slice(offset, Math.max(start, offset)).matchAll(COMMENT)) {
      const at = offset + match.index
      // In a template, a `#` that is blanked out lay within an action.
      if (!match[0].startsWith('#') || text[at] === '#') comments.push({ start: at, text: match[0].trimEnd(), block })
    }
    offset = Math.max(offset, end)
  }
  const walk = ({ kind, start, keyEnd, value, children }: Entry, block?: number): void => {
    if (kind === 'key') passOver(start, keyEnd, block)
    const isBlock = isScalar(value.node) && value.node.type === Scalar.BLOCK_LITERAL
    if (isBlock) passOver(value.start, value.start, block)
    for (const child of children) walk(child, isBlock ? value.start : block)
    if (isBlock && children.length > 0) passOver(value.end, value.end, value.start)
    else if (children.length === 0 && value.node) passOver(value.start, value.end, block)
  }
  for (const document of documents()) walk(document)
  passOver(original.length, original.length)
  return comments
})
