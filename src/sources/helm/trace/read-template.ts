import { isDeepStrictEqual } from 'node:util'
import {
  type Node,
  type Pair,
  Scalar,
  type YAMLMap,
  type YAMLSeq,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  visit,
} from 'yaml'
import { type Json, type JsonObject, type Path, isEmpty, stringAt, valueAt } from '../../../model/json.js'
import { itemIdentity, toPointer } from '../../../model/path.js'
import { uniqueBy } from '../../../system/collections.js'
import { positionOf } from '../../../yaml/position.js'
import { includeGraph } from './includes.js'
import { FILLER, type Outline, branchAt, outlinesOf } from './outline.js'
import { referencesIn } from './references.js'
import { type Template, type TreeJob, settingOf, topPath } from './tree.js'

/** Where a field is written, fit for the cache. */
export type Found =
  /** In a template. Without `missing` the line is only the nearest, and no place to edit. */
  | { file: string; start: number; missing?: Path; reads?: Path }
  /** In a values file of the tree. */
  | { file: string; path: Path }
  /** Wherever the top chart's values set this path; `missing` follows it. */
  | { setting: Path; missing: Path }

/** A path, cut where the rendered object ends. */
export interface Wanted {
  data: JsonObject
  present: Path
  missing: Path
}

interface Reading {
  found: Found
  isCertain: boolean
}

/** Reads the template that made an object, with no render. */
export function readTemplate(job: TreeJob, template: Template, wanted: Wanted): Reading {
  const file = job.files.get(template.file)
  const outlines = file ? outlinesOf(file) : []
  const fitting = outlines.filter((outline) => fits(outline, wanted.data))
  const [outline] = fitting
  if (!outline) return { found: { file: template.file, start: 0 }, isCertain: false }
  const printedWhole = outlines.some(({ text, holes }) => holes.length > 0 && !/^kind:/m.test(text))
  const reading = readFrom(job, template, outline, rootOf(outline), wanted, 0)
  const isCertain = reading.isCertain && fitting.length === 1 && !printedWhole && outline.tree().errors.length === 0
  return { ...reading, isCertain }
}

/** Whether the kind and the name that a document spells out are the object's. */
function fits({ text }: Outline, data: JsonObject): boolean {
  const matches = (written: string | undefined, actual = '') =>
    (written ?? FILLER)
      .replace(/\s#.*|["'\r]/g, '')
      .trim()
      .split(/[\u00a4\s]+/)
      .every((part, _, parts) => (parts.length === 1 ? part === actual : actual.includes(part))) ||
    / {2}/.test(written ?? '')
  const kind = /^kind: *(.*)/m.exec(text)?.[1]
  const metadata = /^metadata: *\r?\n((?:[ \r\n].*\n?)*)/m.exec(text)?.[1] ?? ''
  const names = [...metadata.matchAll(/^ {2}name: *(.*)/gm)].map(([, name]) => name)
  const isNamed = names.length === 0 || names.some((name) => matches(name, stringAt(data, 'metadata', 'name')))
  return (
    kind !== undefined &&
    (matches(kind, stringAt(data, 'kind')) || text.includes(`kind: ${stringAt(data, 'kind') ?? ''}`)) &&
    isNamed
  )
}

/** Reads on from a spot that stands for the first `depth` steps of the path. */
export function readFrom(
  job: TreeJob,
  template: Template,
  outline: Outline,
  from: Spot,
  wanted: Wanted,
  depth: number,
): Reading {
  const { data, present, missing } = wanted
  const { spot, rest } = descend(outline, from, valueAt(data, ...present.slice(0, depth)), present.slice(depth))
  const value = valueAt(data, ...present)
  const read = valuesRead(job, template, outline, spot)
  const at = (start: number, extra = {}): Found => ({ file: template.file, start: outline.offset + start, ...extra })
  if (rest.length === 0 && missing.length === 0) {
    const reads = isCollection(spot.node) || read.length !== 1 ? undefined : read[0]
    return { found: at(spot.start, { missing, reads }), isCertain: true }
  }
  const isWritten = isCollection(spot.node) || (isScalar(spot.node) && typeof value === 'string') || value === null
  const setting = rest.length > 0 || !isWritten ? copiedFrom(template, read, rest, value) : undefined
  if (setting) return { found: { setting, missing }, isCertain: true }
  if (rest.length > 0) return { found: at(spot.start), isCertain: false }
  const inner = descendIntoText(outline, spot, missing)
  return { found: at(inner.start, { missing: inner.missing }), isCertain: isWritten || isEmpty(value ?? null) }
}

/** The values that the actions within a key or list item read. */
function valuesRead(job: TreeJob, { file, scope }: Template, outline: Outline, { start, limit }: Spot): Path[] {
  const printing = outline.actions.filter(
    (action) =>
      action.start > outline.offset + start &&
      action.start < outline.offset + limit &&
      !/^(?:if|else|with|range)$/.test(action.tokens[0]?.text ?? ''),
  )
  const paths = printing.flatMap((action) => referencesIn(includeGraph(job.files), { file, action }))
  return uniqueBy(
    paths.map(({ path }) => topPath(scope, path)),
    toPointer,
  )
}

/** The one value that holds just what the object does, as after `toYaml .Values.resources`. */
function copiedFrom({ chart }: Template, read: readonly Path[], rest: Path, value: Json | undefined): Path | undefined {
  const copies = read
    .map((path) => [...path, ...rest])
    .filter((path) => isDeepStrictEqual(settingOf(chart.layers, path)?.value, value))
  return copies.length === 1 ? copies[0] : undefined
}

/** A key or list item of an outline. Offsets are the outline's own. */
interface Spot {
  node: unknown
  start: number
  /** Where its next sibling starts, so the actions that print its value lie before this. */
  limit: number
}

const startOf = (node: unknown) => (isNode(node) ? (node.range?.[0] ?? 0) : 0)
const keyOf = ({ key }: Pair) => (isScalar(key) ? (key.source ?? String(key.value)) : FILLER)

function rootOf(outline: Outline): Spot {
  const node = outline.tree().contents
  return { node, start: startOf(node), limit: outline.text.length }
}

/** Follows a path for as long as only one line can have written each step. `rest` is what is left of it. */
function descend(outline: Outline, from: Spot, data: Json | undefined, path: Path): { spot: Spot; rest: Path } {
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
function descendIntoText({ text }: Outline, spot: Spot, path: Path): { start: number; missing: Path } {
  const { node } = spot
  if (!isScalar(node) || node.type !== Scalar.BLOCK_LITERAL || !node.range) return { start: spot.start, missing: path }
  const offset = text.indexOf('\n', node.range[0]) + 1
  const { start, missing } = positionOf(text.slice(offset, node.range[1]), path)
  return { start: missing.length < path.length ? offset + start : spot.start, missing }
}
