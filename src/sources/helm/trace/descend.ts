import { type Node, type Pair, Scalar, type YAMLMap, type YAMLSeq, isMap, isNode, isScalar, isSeq, visit } from 'yaml'
import { type Json, type Path, valueAt } from '../../../model/json.js'
import { itemIdentity } from '../../../model/path.js'
import { positionOf } from '../../../yaml/position.js'
import { FILLER, type Outline, branchAt } from './outline.js'

/** A key or list item of an outline. Offsets are the outline's own. */
export interface Spot {
  node: unknown
  start: number
  /** Where its next sibling starts, so the actions that print its value lie before this. */
  limit: number
}

const startOf = (node: unknown) => (isNode(node) ? (node.range?.[0] ?? 0) : 0)
const keyOf = ({ key }: Pair) => (isScalar(key) ? (key.source ?? String(key.value)) : FILLER)

export function rootOf(outline: Outline): Spot {
  const node = outline.tree().contents
  return { node, start: startOf(node), limit: outline.text.length }
}

/** Follows a path for as long as only one line can have written each step. `rest` is what is left of it. */
export function descend(outline: Outline, from: Spot, data: Json | undefined, path: Path): { spot: Spot; rest: Path } {
  const [step, ...rest] = path
  const { node } = from
  const next =
    isMap(node) && typeof step === 'string'
      ? pairSpot(outline, from, node, step)
      : isSeq(node) && typeof step === 'number'
        ? itemSpot(outline, from, node, step, data)
        : undefined
  return next && step !== undefined ? descend(outline, next, valueAt(data, step), rest) : { spot: from, rest: path }
}

function holesIn(outline: Outline, { start, limit }: Spot, collection: Node): number[] {
  const first = startOf(collection)
  const column = first - outline.text.lastIndexOf('\n', first - 1) - 1
  return outline.holes
    .filter((hole) => hole.column === undefined || hole.column === column)
    .map(({ action }) => action.start - outline.offset)
    .filter((at) => (at >= start || collection === outline.tree().contents) && at < limit)
}

function pairSpot(outline: Outline, parent: Spot, map: YAMLMap, key: string): Spot | undefined {
  const [pair, ...others] = map.items.filter((item) => keyOf(item) === key)
  if (!pair || others.length > 0) return undefined
  const start = startOf(pair.key)
  const isConditional = branchAt(outline, start) !== branchAt(outline, parent.start)
  const hasRivals = holesIn(outline, parent, map).length > 0 || map.items.some((item) => keyOf(item).includes(FILLER))
  if (isConditional && hasRivals) return undefined
  const following = map.items[map.items.indexOf(pair) + 1]
  return { node: pair.value, start, limit: following ? startOf(following.key) : parent.limit }
}

function itemSpot(
  outline: Outline,
  parent: Spot,
  list: YAMLSeq,
  index: number,
  data: Json | undefined,
): Spot | undefined {
  const { items } = list
  const holes = holesIn(outline, parent, list)
  const branch = branchAt(outline, parent.start)
  const isFixed = (item: unknown) =>
    branchAt(outline, startOf(item)) === branch && !holes.some((at) => at < startOf(item))
  const identity = itemIdentity(valueAt(data, index))
  const named = items.filter((item) =>
    isMap(item)
      ? identity && item.get(identity.field) === identity.value
      : isScalar(item) && item.value === valueAt(data, index),
  )
  const item =
    (items.slice(0, index + 1).every(isFixed) ? items[index] : undefined) ??
    (named.length === 1 ? named[0] : undefined) ??
    (items.length === 1 && holes.length === 0 ? items[0] : undefined)
  if (!isNode(item)) return undefined
  const following = items[items.indexOf(item) + 1]
  return { node: item, start: startOf(item), limit: following ? startOf(following) : parent.limit }
}

/** The key that starts at an offset, and the key or list item whose map holds it. */
export function spotsAt(outline: Outline, at: number): { own?: Spot; holder?: Spot } {
  const found: { own?: Spot; holder?: Spot } = {}
  const spotOf = (node: unknown, start: number): Spot => ({ node, start, limit: endOfBlock(outline.text, start) })
  visit(outline.tree(), {
    Pair(_, pair, ancestors) {
      if (startOf(pair.key) !== at) return undefined
      const [map, above] = ancestors.toReversed()
      found.own = spotOf(pair.value, at)
      if (isSeq(above)) found.holder = spotOf(map, startOf(map))
      else if (above && 'key' in above) found.holder = spotOf(map, startOf(above.key))
      return visit.BREAK
    },
  })
  return found
}

/** The start of the first later line that is indented no deeper than the offset, list items aside. */
function endOfBlock(text: string, start: number): number {
  const column = start - text.lastIndexOf('\n', start - 1) - 1
  const sibling = new RegExp(`\\n {0,${column}}[^\\s#-]`, 'g')
  sibling.lastIndex = start
  return sibling.exec(text)?.index ?? text.length
}

/** Follows a path on into the YAML that a literal block holds. */
export function descendIntoText({ text }: Outline, spot: Spot, path: Path): { start: number; missing: Path } {
  const { node } = spot
  if (!isScalar(node) || node.type !== Scalar.BLOCK_LITERAL || !node.range) return { start: spot.start, missing: path }
  const offset = text.indexOf('\n', node.range[0]) + 1
  const { start, missing } = positionOf(text.slice(offset, node.range[1]), path)
  return { start: missing.length < path.length ? offset + start : spot.start, missing }
}
