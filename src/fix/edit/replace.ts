import { isCollection } from 'yaml'
import { type Json, isEmpty } from '../../model/json.js'
import type { Entry } from './entry.js'
import { type Source, blockLines, columnOf, inlineYaml, pastColon } from './source.js'
import { type Splice, insertLines, nextLineStart } from './splice.js'

export function replaceValue(source: Source, entry: Entry, value: Json): Splice[] {
  const { text, style } = source
  const { start, end, node } = entry.value
  const isOneLine = typeof value === 'object' ? isEmpty(value) : !String(value).includes('\n')
  if (!isOneLine && !entry.inFlow && entry.kind !== 'item') return replaceByBlock(source, entry, value)

  // A plain scalar in a block may hold commas and brackets that would need quotes in flow style.
  const isPlain = isOneLine && !entry.inFlow && typeof value !== 'object' && !/['"]/.test(text.charAt(start))
  const spelt = isPlain ? blockLines(value, style, 0).join('') : inlineYaml(value, style, text[start])
  const startsBelow = entry.kind === 'key' && isCollection(node) && !node.flow
  if (startsBelow) return [{ start: pastColon(source, entry), end, text: ` ${spelt}` }]
  return [{ start, end, text: start < end ? spelt : ` ${spelt}` }]
}

function replaceByBlock(source: Source, entry: Entry, value: Json): Splice[] {
  const { end } = entry.value
  const [head = '', ...body] = blockLines({ key: value }, source.style, columnOf(source, entry))
  return [
    { start: pastColon(source, entry), end, text: head.slice(head.indexOf(':') + 1) },
    insertLines(source.text, nextLineStart(source.text, end), body),
  ]
}

export function renameKey({ text, style }: Source, entry: Entry, key: string): Splice {
  return { start: entry.start, end: entry.keyEnd, text: inlineYaml(key, style, text[entry.start]) }
}
