import { stringify } from 'yaml'
import { ACTION } from '../../findings/secrecy.js'
import type { Json } from '../../model/json.js'
import { once } from '../../system/collections.js'
import { type Entry, entriesOf } from './entry.js'
import { lineStart } from './splice.js'

/** A file under edit. For a template, `text` has its actions blanked out and `original` has them still. */
export interface Source {
  text: string
  original: string
  style: Style
  isTemplate: boolean
  documents: () => Entry[]
  lineStarts: () => number[]
}

export function sourceOf(original: string, isTemplate: boolean): Source {
  const text = isTemplate ? blankActions(original) : original
  const lineStarts = once(() => [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)])
  return { text, original, isTemplate, style: styleOf(text), documents: once(() => entriesOf(text)), lineStarts }
}

export function offsetOf({ lineStarts, text }: Source, line: number, column: number): number {
  return (lineStarts()[line - 1] ?? text.length) + column - 1
}

/** A template as YAML of the same length: an action in a value becomes a word, and a line of actions becomes space. */
function blankActions(template: string): string {
  const marked = template.replace(ACTION, (action) => action.replace(/[^\r\n]/g, '\0'))
  return marked.replace(/^[^\0\n]*\0.*$/gm, (line) => line.replaceAll('\0', /^[\s\0]*$/.test(line) ? ' ' : 'x'))
}

/** Where an entry's own text begins: for an item of a block list, at its dash. */
export function headOf({ text }: Source, entry: Entry): number {
  return entry.kind === 'item' && !entry.inFlow ? text.lastIndexOf('-', entry.start - 1) : entry.start
}

export function columnOf(source: Source, entry: Entry): number {
  const head = headOf(source, entry)
  return head - lineStart(source.text, head)
}

export function startsItsLine(source: Source, entry: Entry): boolean {
  const head = headOf(source, entry)
  return source.text.slice(lineStart(source.text, head), head).trim() === ''
}

export function pastColon({ text }: Source, { keyEnd }: Entry): number {
  return text.indexOf(':', keyEnd) + 1
}

/** Whether a line of this text starts with an action, which may then write any number of lines, or none. */
export function hasActionLine(text: string): boolean {
  return /^[ \t]*\{\{/m.test(text)
}

/** How a file is laid out, so that new lines look like the old ones. */
interface Style {
  indent: number
  /** Dashes are indented below their key. */
  indentSeq: boolean
  isJson: boolean
}

function styleOf(text: string): Style {
  const nesting = /^( *)[\w"'][^\n#]*:\r?\n\1( +)[\w"']/m.exec(text)
  const list = /^( *)[\w"'][^\n#]*:\r?\n\1( *)- /m.exec(text)
  return { indent: nesting?.[2]?.length ?? 2, indentSeq: list?.[2] !== '', isJson: /^\s*\{\s*"/.test(text) }
}

// Version 1.1 quotes `yes`, `on` and the like, which the Go tools would read as booleans.
const OPTIONS = { version: '1.1', lineWidth: 0, aliasDuplicateObjects: false } as const

export function blockLines(value: Json, { indent, indentSeq }: Style, column: number): string[] {
  const lines = stringify(value, { ...OPTIONS, indent, indentSeq })
    .replace(/\n$/, '')
    .split('\n')
  return lines.map((line) => line && ' '.repeat(column) + line)
}

/** One line that is valid inside `{…}` and `[…]` too. `quote` is the mark that the old value had. */
export function inlineYaml(value: Json, { isJson }: Style, quote?: string): string {
  const isText = typeof value === 'string'
  if (isJson || (isText && (quote === '"' || value.includes('\n')))) return JSON.stringify(value)
  if (isText && quote === "'") return `'${value.replaceAll("'", "''")}'`
  return stringify([value], { ...OPTIONS, collectionStyle: 'flow', flowCollectionPadding: false })
    .trim()
    .slice(1, -1)
    .trim()
}
