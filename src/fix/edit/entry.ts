import { type Node, type YAMLMap, type YAMLSeq, Scalar, isCollection, isNode, isPair, isScalar, isSeq } from 'yaml'
import type { Anchor } from '../../model/document.js'
import { lastAtMost } from '../../system/collections.js'
import { splitDocuments } from '../../yaml/parse.js'
import { parseSyntaxTree } from '../../yaml/syntax-tree.js'
import { Uneditable } from './splice.js'

/** A key with its value, a list item or a whole document, with offsets in the file. */
export interface Entry {
  kind: NonNullable<Anchor['node']>
  start: number
  /** Past its last character that is neither space nor comment. */
  end: number
  keyEnd: number
  value: { start: number; end: number; node: Node | undefined }
  /** It lies within `{…}` or `[…]`. */
  inFlow: boolean
  parent?: Entry
  children: Entry[]
}

/** The documents of a file as trees of entries. YAML inside a literal block hangs below the block's key. */
export function entriesOf(text: string): Entry[] {
  let base = 0
  return splitDocuments(text).map((document) => {
    const root = documentEntry(text, base, base + document.text.length)
    base += document.text.length
    return root
  })
}

/** The index of the last that starts at or before the offset; -1 if none does. */
export function indexAt(sorted: readonly { start: number }[], offset: number): number {
  return lastAtMost(sorted, offset, ({ start }) => start)
}

export function findEntry(roots: readonly Entry[], offset: number, kind: Entry['kind']): Entry {
  const search = (entries: readonly Entry[]): Entry | undefined => {
    const holder = entries[indexAt(entries, offset)] ?? (kind === 'document' ? entries[0] : undefined)
    if (!holder || (holder.kind === kind && (holder.start === offset || kind === 'document'))) return holder
    return search(holder.children)
  }
  const found = search(roots)
  if (!found) throw new Uneditable('the line is not plain YAML')
  return found
}

function documentEntry(text: string, start: number, end: number): Entry {
  const { contents } = parseSyntaxTree(text.slice(start, end))
  const entry = entryFor('document', undefined, contents ?? undefined, { text, base: start, inFlow: false })
  return contents ? entry : { ...entry, start, end, value: { start: end, end, node: undefined } }
}

interface Reading {
  text: string
  base: number
  inFlow: boolean
  parent?: Entry
}

function entryFor(kind: Entry['kind'], key: Node | undefined, node: Node | undefined, reading: Reading): Entry {
  const { text, base, inFlow, parent } = reading
  const [keyStart, keyEnd] = (key?.range ?? node?.range ?? [0, 0]).map((offset) => base + offset) as [number, number]
  const [valueStart = keyEnd, valueEnd = keyEnd] = node?.range?.map((offset) => base + offset) ?? []
  const value = { start: valueStart, end: valueEnd, node }
  const entry: Entry = { kind, start: keyStart, end: valueEnd, keyEnd, value, inFlow, parent, children: [] }
  if (isCollection(node)) {
    entry.children = childrenOf(node, { text, base, inFlow: inFlow || node.flow === true, parent: entry })
    if (!node.flow) value.end = entry.children.at(-1)?.end ?? valueEnd
  } else if (isScalar(node) && valueStart === valueEnd && key) {
    // An absent value is placed after any comment, so its true place is just past the colon.
    value.start = value.end = text.indexOf(':', keyEnd) + 1
  } else if (isScalar(node) && (node.type === Scalar.BLOCK_LITERAL || node.type === Scalar.BLOCK_FOLDED)) {
    value.end = valueStart + text.slice(valueStart, valueEnd).trimEnd().length
    const inner =
      node.type === Scalar.BLOCK_LITERAL ? documentEntry(text, text.indexOf('\n', valueStart) + 1, valueEnd) : undefined
    entry.children = inner?.children ?? []
    for (const child of entry.children) child.parent = entry
  }
  entry.end = value.end
  return entry
}

function childrenOf(collection: YAMLMap | YAMLSeq, reading: Reading): Entry[] {
  const asNode = (value: unknown) => (isNode(value) ? value : undefined)
  return collection.items.map((item) =>
    isPair(item) && !isSeq(collection)
      ? entryFor('key', asNode(item.key), asNode(item.value), reading)
      : entryFor('item', undefined, asNode(item), reading),
  )
}
