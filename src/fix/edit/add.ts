import { isAlias, isCollection, isMap, isScalar, isSeq, parseDocument } from 'yaml'
import { type Json, type JsonObject, isObject } from '../../model/json.js'
import type { Entry } from './entry.js'
import { replaceValue } from './replace.js'
import { type Source, blockLines, columnOf, hasActionLine, inlineYaml, pastColon, startsItsLine } from './source.js'
import { type Splice, Uneditable, insertLines, lineEndAt, lineStart, nextLineStart } from './splice.js'

type Addition = JsonObject | Json[]
type LinesAt = (column: number) => string[]

/** Adds keys to the map, or items to the list, that is an entry's value. `lines` may give their block form ready made. */
export function addTo(
  source: Source,
  entry: Entry,
  addition: Addition,
  lines: LinesAt = (column) => blockLines(addition, source.style, column),
): Splice[] {
  const last = entry.children.at(-1)
  if (isAlias(entry.value.node) || (last && (last.kind === 'item') !== Array.isArray(addition)))
    throw new Uneditable('the value is of another shape')
  const held = isScalar(entry.value.node) ? entry.value.node.value : undefined
  if (!last && typeof held === 'string' && held !== '') return replaceValue(source, entry, extendedYaml(held, addition))
  if (!last) return fillBlank(source, entry, addition, lines)
  if (last.inFlow) return [addToFlow(source, last, addition)]
  return [insertLines(source.text, insertionPoint(source, entry, last), lines(columnOf(source, last)))]
}

/** YAML in a quoted, plain or folded string, such as Helm values, has no lines of its own to add to. */
function extendedYaml(text: string, addition: Addition): string {
  const document = parseDocument(text, { version: '1.1' })
  const add = (path: string[], value: Json): void => {
    const node = document.getIn(path, true)
    if (isMap(node) && isObject(value)) for (const [key, inner] of Object.entries(value)) add([...path, key], inner)
    else if (isSeq(node) && Array.isArray(value)) for (const item of value) node.add(item)
    else if (path.length > 0 || text.replace(/#.*/g, '').trim() === '') document.setIn(path, document.createNode(value))
    else throw new Uneditable('the string holds no map')
  }
  if (document.errors.length > 0) throw new Uneditable('the string is not YAML')
  add([], addition)
  return document.toString({ lineWidth: 0 })
}

function addToFlow(source: Source, last: Entry, addition: Addition): Splice {
  const { text, style } = source
  const newLine = lineEndAt(text, last.start) + ' '.repeat(columnOf(source, last))
  const isSpread = startsItsLine(source, last)
  const print = (value: Json) =>
    isSpread && style.isJson
      ? JSON.stringify(value, null, style.indent).replaceAll('\n', newLine)
      : inlineYaml(value, style)
  const pieces = Array.isArray(addition)
    ? addition.map(print)
    : Object.entries(addition).map(([key, value]) => `${print(key)}: ${print(value)}`)
  return {
    start: last.end,
    end: last.end,
    text: pieces.map((piece) => `,${isSpread ? newLine : ' '}${piece}`).join(''),
  }
}

/** The value is absent, null, `""`, `{}` or `[]`. */
function fillBlank(source: Source, entry: Entry, addition: Addition, lines: LinesAt): Splice[] {
  const { text, style } = source
  const { start, end, node } = entry.value
  const isBlank = !node || isCollection(node) || (isScalar(node) && (node.value === null || node.value === ''))
  if (!isBlank) throw new Uneditable('the value is neither a map nor a list')
  if (entry.inFlow || entry.kind === 'item' || (style.isJson && node))
    return replaceValue(source, { ...entry, inFlow: true }, addition)
  const after = nextLineStart(text, end)
  if (entry.kind === 'document') {
    const inserted = insertLines(text, start === end ? after : lineStart(text, start), lines(0))
    return [{ ...inserted, end: after }]
  }
  const step = Array.isArray(addition) && !style.indentSeq ? 0 : style.indent
  return [
    { start: pastColon(source, entry), end, text: '' },
    insertLines(text, after, lines(columnOf(source, entry) + step)),
  ]
}

/** In a template the last key may be conditional, so new ones go after the last that precedes any control line. */
function insertionPoint({ text, original, isTemplate }: Source, entry: Entry, last: Entry): number {
  if (!isTemplate) return nextLineStart(text, last.end)
  const from = entry.kind === 'key' ? nextLineStart(text, entry.keyEnd) : entry.start
  const isPlain = (child: Entry) =>
    !hasActionLine(original.slice(from, nextLineStart(text, nextLineStart(text, child.end))))
  const isAllPlain = !hasActionLine(original.slice(from, last.end))
  const settled =
    isAllPlain && last.children.length === 0 && last.value.start < last.value.end
      ? last
      : entry.children.findLast(isPlain)
  if (settled) return nextLineStart(text, settled.end)
  return entry.kind === 'key' ? from : nextLineStart(text, entry.children[0]?.end ?? entry.end)
}

/** The lines of a block entry under another key and at another column, comments and all. */
export function relocatedLines(source: Source, entry: Entry, key: string, column: number): string[] {
  const from = columnOf(source, entry)
  const [rest = '', ...body] = source.original
    .slice(entry.keyEnd, nextLineStart(source.text, entry.end))
    .trimEnd()
    .split(/\r?\n/)
  const shifted = body.map((line) => line && ' '.repeat(column) + line.replace(new RegExp(`^ {0,${from}}`), ''))
  return [' '.repeat(column) + inlineYaml(key, source.style) + rest, ...shifted]
}
