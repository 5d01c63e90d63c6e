import { isDeepStrictEqual } from 'node:util'
import type { Document, Trace } from '../../../model/document.js'
import { type Json, type JsonObject, type Path, isObject, valueAt } from '../../../model/json.js'
import { itemIdentity, toPointer } from '../../../model/path.js'

interface Claim {
  /** How many steps of the path the author wrote. */
  depth: number
  /** `rest` is what follows in the wanted path, and is absent from the object or lies inside a string. */
  trace(rest: Path): Promise<Trace>
}

/** A base, patch or entry that had a hand in an object. It is asked about paths that the built object holds. */
export type Author = (object: JsonObject, path: Path) => Claim | undefined

/** Text of any shape that can be traced, since a JSON patch is a list. */
export interface Written {
  value: Json
  trace: Document['trace']
}

// A patch repeats these to find its object, not to set them.
const IDENTIFYING = ['', '/apiVersion', '/kind', '/metadata', '/metadata/name', '/metadata/namespace']

/** Finds the line of a field among the authors of its object, which come in the order of the build. */
export async function traceAuthors(authors: Author[], object: JsonObject, wanted: Path): Promise<Trace | undefined> {
  const absent = wanted.findIndex((_, index) => valueAt(object, ...wanted.slice(0, index + 1)) === undefined)
  const path = absent < 0 ? wanted : wanted.slice(0, absent)
  const rest = wanted.slice(path.length)
  const claims = authors.flatMap((author) => author(object, path) ?? [])
  const depth = Math.max(...claims.map((claim) => claim.depth))
  const deepest = claims.filter((claim) => claim.depth === depth)
  const value = valueAt(object, ...path.slice(0, depth))
  // Maps merge, so a new key belongs with the first author. A list may have been replaced whole by the last.
  const merges =
    isObject(value) && depth < wanted.length && path.slice(0, depth).every((step) => typeof step === 'string')
  const [winner, ...losers] = merges ? deepest : deepest.toReversed()
  const trace = await winner?.trace(rest)
  if (!trace || losers.length === 0 || depth < wanted.length || (typeof value === 'object' && value !== null))
    return trace
  const others = await Promise.all(losers.map((claim) => claim.trace(rest)))
  const beneath = others.filter(({ anchor }) => !anchor?.missing.length)
  return {
    ...trace,
    related: [
      ...(trace.related ?? []),
      ...beneath.map(({ location }) => ({ message: 'overrides this line', location })),
    ],
    ...(trace.anchor && { anchor: { ...trace.anchor, beneath } }),
  }
}

export function baseAuthor(written: Written): Author {
  return (object, path) => claimWithin(written, [], object, path)
}

export function mergePatchAuthor(written: Written): Author {
  return (object, path) => (IDENTIFYING.includes(toPointer(path)) ? undefined : claimWithin(written, [], object, path))
}

/** Follows a path of the built node through the text that stands for it at `start`, where lists may be in another order. */
export function claimWithin(written: Written, start: Path, built: Json | undefined, path: Path): Claim {
  const own = [...start]
  for (const [depth, step] of path.entries()) {
    const node = valueAt(written.value, ...own)
    const list = valueAt(built, ...path.slice(0, depth))
    const next = Array.isArray(list) && typeof step === 'number' ? counterpart(list, step, node) : step
    if (next === undefined || valueAt(node, next) === undefined) break
    own.push(next)
  }
  const depth = own.length - start.length
  return {
    depth,
    async trace(rest) {
      const beyond = [...path.slice(depth), ...rest]
      const lostInList = depth < path.length && typeof path[depth] === 'number'
      const trace = await written.trace(lostInList ? own : [...own, ...beyond])
      const isExact = !lostInList && (trace.anchor?.missing.length ?? 0) <= beyond.length
      return isExact ? trace : withoutAnchor(trace)
    },
  }
}

function counterpart(built: Json[], index: number, written: Json | undefined): number | undefined {
  if (!Array.isArray(written)) return undefined
  const item = built[index]
  const isSame = (other: Json) => isSameItem(other, item)
  const occurrence = built.slice(0, index).filter(isSame).length
  const same = written.flatMap((other, at) => (isSame(other) ? at : []))
  if (same.length > 0) return same[occurrence] ?? same.at(-1)
  // Kustomize rewrites references to names with their prefix, suffix and hash.
  const [own, other] = [item, written[index]].map((each) => String(itemIdentity(each)?.value ?? ''))
  return own?.includes(other ?? '') && Boolean(own) === Boolean(other) ? index : undefined
}

export function isSameItem(left: Json | undefined, right: Json | undefined): boolean {
  const identity = itemIdentity(left)
  return identity ? isDeepStrictEqual(identity, itemIdentity(right)) : isDeepStrictEqual(left, right)
}

/** For a line that decides a field without being its text. */
export function withoutAnchor(trace: Trace): Trace {
  return { ...trace, anchor: undefined }
}
