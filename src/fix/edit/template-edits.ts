import { ACTION } from '../../findings/secrecy.js'
import type { Entry } from './entry.js'
import { type Source, columnOf } from './source.js'
import { type Splice, Uneditable, insertLines, lineStart, nextLineStart } from './splice.js'

const OPENS = /\{\{-?\s*(?:if|with|range|define|block)\b/g
const CLOSES = /\{\{-?\s*end\b/g
const ELSE = /\{\{-?\s*else\b/
const isControlLine = (line: string) => line.trimStart().startsWith('{{') && line.replace(ACTION, '').trim() === ''
const depthChange = (line: string) => (line.match(OPENS)?.length ?? 0) - (line.match(CLOSES)?.length ?? 0)

/** The lines that write one key: its own, and those below it that are indented further or only feed it. */
export function extentOf(source: Source, entry: Entry): { start: number; end: number } {
  const { original } = source
  const column = columnOf(source, entry)
  const start = lineStart(original, entry.start)
  if (original.slice(start, start + column).trim() !== '') throw new Uneditable('the key shares its line')
  let end = nextLineStart(original, entry.start)
  let depth = depthChange(original.slice(start, end))
  let isFed = depth > 0
  for (let offset = end; offset < original.length && depth >= 0; offset = nextLineStart(original, offset)) {
    const line = original.slice(offset, nextLineStart(original, offset))
    if (writesText(line) ? !liesBelow(line, entry, column) : depth === 0 && ELSE.test(line)) break
    isFed ||= writesText(line)
    depth += depthChange(line)
    // A block counts once it is closed, and comments count only between the key's own lines.
    if (depth === 0 && isFed) [end, isFed] = [offset + line.length, false]
  }
  return { start, end }
}

function writesText(line: string): boolean {
  if (!isControlLine(line)) return !/^\s*(?:#|$)/.test(line)
  return depthChange(line) === 0 && !ELSE.test(line) && !/\{\{-?\s*(?:\$\w+ :?=|\/\*)/.test(line)
}

/** The items of a key's list may stand in the key's own column. */
function liesBelow(line: string, { kind, value }: Entry, column: number): boolean {
  const indentation = Number(/\bn?indent (\d+)/.exec(line)?.[1] ?? line.search(/\S/))
  const mayBeItem = /^\s*- /.test(line) || (value.start === value.end && !/^\s*[\w"']/.test(line))
  return indentation > column || (indentation === column && kind === 'key' && mayBeItem)
}

/** The one value that decides whether a key comes out empty, if the template reads as simply as that. */
export function emptinessCondition(text: string): string | undefined {
  const values = new Set([...text.matchAll(/\$?\.Values(?:\.\w+)+/g)].map(([path]) => path))
  return values.size === 1 ? [...values][0] : undefined
}

export function guard(source: Source, entry: Entry, condition: string): Splice[] {
  const { start, end } = extentOf(source, entry)
  const indentation = ' '.repeat(columnOf(source, entry))
  return [
    insertLines(source.original, start, [`${indentation}{{- if ${condition} }}`]),
    insertLines(source.original, end, [`${indentation}{{- end }}`]),
  ]
}

/** The negation of the `if` blocks that enclose a line, such as those around an HPA; none if it is unconditional. */
export function negatedCondition(template: string, line: number): string | undefined {
  const open: (string | undefined)[] = []
  for (const [action] of template
    .split('\n')
    .slice(0, line - 1)
    .join('\n')
    .matchAll(ACTION)) {
    if (depthChange(action) > 0) open.push(/^\{\{-?\s*if\s(.*?)-?\}\}$/s.exec(action)?.[1]?.trim())
    else if (depthChange(action) < 0) open.pop()
    else if (ELSE.test(action)) open[open.length - 1] = undefined
  }
  const conditions = open
    .filter((condition) => condition !== undefined)
    .map((text) => (/\s/.test(text) ? `(${text})` : text))
  if (conditions.length === 0 || conditions.length < open.length) return undefined
  return conditions.length === 1 ? `not ${conditions.join('')}` : `not (and ${conditions.join(' ')})`
}
