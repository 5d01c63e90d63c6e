import {
  type Document,
  type Node,
  type Pair,
  Scalar,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  parseAllDocuments,
} from 'yaml'
import type { Path } from '../model/json.js'
import { parseSyntaxTree } from './syntax-tree.js'

/** Offsets of a key and its value, or of a list item. */
export interface Position {
  start: number
  end: number
  /** The end of the path that the text does not hold. */
  missing: Path
  node: 'document' | 'item' | 'key'
}

/** Finds the node at a path, or its nearest parent: through aliases, merge keys, and YAML in a literal block. */
export function positionOf(text: string, path: Path, tree: Document.Parsed = parseSyntaxTree(text)): Position {
  let node: unknown = tree.contents
  let span: Omit<Position, 'missing'> = { ...spanOf(node, node), node: 'document' }
  for (const [depth, step] of path.entries()) {
    if (isAlias(node)) node = node.resolve(tree)
    if (isScalar(node) && node.type === Scalar.BLOCK_LITERAL && node.range) {
      return (
        positionInBlock(text, node.range[0], node.range[1], path.slice(depth)) ?? {
          ...span,
          missing: path.slice(depth),
        }
      )
    }
    const pair = pairFor(node, String(step), tree)
    const item = isSeq(node) && typeof step === 'number' ? node.items[step] : undefined
    if (!pair && !isNode(item)) return { ...span, missing: path.slice(depth) }
    node = pair ? pair.value : item
    span = { ...spanOf(pair ? pair.key : item, node), node: pair ? 'key' : 'item' }
  }
  return { ...span, missing: [] }
}

/** `positionOf` for many paths in one text, which is parsed once. */
export function positionFinder(text: string): (path: Path) => Position {
  const tree = parseSyntaxTree(text)
  return (path) => positionOf(text, path, tree)
}

/** The offset at which a map of a stream has this key for the second time. */
export function doubledKeyIn(stream: string, key: string): number | undefined {
  return parseAllDocuments(stream, { prettyErrors: false, logLevel: 'silent' })
    .flatMap(({ errors }) => errors)
    .flatMap(({ code, pos: [start] }) => (code === 'DUPLICATE_KEY' ? start : []))
    .find((start) => stream.slice(start, start + key.length + 1).includes(key))
}

function spanOf(first: unknown, last: unknown): { start: number; end: number } {
  const range = (node: unknown): Node['range'] => (isNode(node) ? node.range : undefined)
  const [start = 0, end = 0] = range(first) ?? []
  return { start, end: Math.max(end, range(last)?.[1] ?? 0) }
}

function pairFor(node: unknown, key: string, tree: Document.Parsed): Pair | undefined {
  const map = isAlias(node) ? node.resolve(tree) : node
  if (!isMap(map)) return undefined
  const named = (name: string) => (pair: Pair) =>
    isScalar(pair.key) && (pair.key.source?.replace(/^\uFEFF/, '') === name || String(pair.key.value) === name)
  // As in Go, the last to set the key wins, be that a merge.
  for (const pair of map.items.toReversed()) {
    if (named(key)(pair)) return pair
    const sources = named('<<')(pair) ? (isSeq(pair.value) ? pair.value.items : [pair.value]) : []
    const merged = sources.map((source) => pairFor(source, key, tree)).find((found) => found !== undefined)
    if (merged) return merged
  }
  return undefined
}

/** The lines of a literal block are an indented YAML document as they stand, so offsets carry over. */
function positionInBlock(text: string, start: number, end: number, path: Path): Position | undefined {
  const offset = text.indexOf('\n', start) + 1
  const inner = positionOf(text.slice(offset, end), path)
  if (inner.missing.length === path.length) return undefined
  return { ...inner, start: offset + inner.start, end: offset + inner.end }
}
