import { type Json, type Path, differingPaths, stringAt, valueAt } from '../../../model/json.js'
import { toPointer } from '../../../model/path.js'
import { compareText, groupBy, uniqueBy } from '../../../system/collections.js'
import type { Emitted } from './session.js'

/** How one object differs in another render. An empty path means that it comes and goes, or changes its name. */
export interface Difference {
  object: Emitted
  paths: Path[]
  otherName?: string
}

const nameOf = ({ data }: Emitted) => stringAt(data, 'metadata', 'name') ?? ''
const sortOf = ({ data, source }: Emitted) => JSON.stringify([source, data.kind])
export const objectKey = (object: Emitted) =>
  JSON.stringify([sortOf(object), valueAt(object.data, 'metadata', 'namespace'), nameOf(object)])

/** Pairs by name, and what is left by template, kind and order, since a name can be random. */
export function pairObjects(left: readonly Emitted[], right: readonly Emitted[]): Map<Emitted, Emitted> {
  const pairs = new Map<Emitted, Emitted>()
  for (const keyOf of [objectKey, sortOf]) {
    const taken = new Set(pairs.values())
    const waiting = groupBy(right.filter((object) => !taken.has(object)).reverse(), keyOf)
    for (const object of left.filter((one) => !pairs.has(one))) {
      const partner = waiting.get(keyOf(object))?.pop()
      if (partner) pairs.set(object, partner)
    }
  }
  return pairs
}

/** Objects that only `right` has are listed too. */
export function compareOutputs(left: readonly Emitted[], right: readonly Emitted[]): Difference[] {
  const pairs = pairObjects(left, right)
  const paired = new Set(pairs.values())
  const changed = left.flatMap((object): Difference[] => {
    const other = pairs.get(object)
    if (!other || objectKey(other) !== objectKey(object)) {
      return [{ object, paths: [[]], otherName: other && nameOf(other) }]
    }
    const paths = differingPaths(object.data, other.data).map((path) => reorderedList(object, other, path) ?? path)
    return paths.length > 0 ? [{ object, paths: uniqueBy(paths, toPointer) }] : []
  })
  return [...changed, ...right.filter((object) => !paired.has(object)).map((object) => ({ object, paths: [[]] }))]
}

/** The outermost list on a path that holds the same items on both sides. */
function reorderedList(left: Emitted, right: Emitted, path: Path): Path | undefined {
  const items = (list: Json | undefined) =>
    Array.isArray(list)
      ? list
          .map((item) => JSON.stringify(item))
          .sort(compareText)
          .join()
      : undefined
  return path
    .flatMap((step, index) => (typeof step === 'number' ? [path.slice(0, index)] : []))
    .find((list) => items(valueAt(left.data, ...list)) === items(valueAt(right.data, ...list)))
}

/** The name with `*` for what differs from its other spellings. `wholeWords` allows for characters equal by chance. */
export function stableName(name: string, others: readonly string[], wholeWords = false): string {
  const shared = (charAt: (text: string, index: number) => string | undefined) => {
    let length = 0
    while (length < name.length && others.every((other) => charAt(other, length) === charAt(name, length))) length++
    return length
  }
  const head = shared((text, index) => text[index])
  const tail = shared((text, index) => text.at(-1 - index))
  const before = name.slice(0, head).replace(wholeWords ? /(?<![^-.])[^-.]*$/ : /(?<!\d)\d*$/, '')
  const after = name.slice(Math.max(name.length - tail, head)).replace(wholeWords ? /^[^-.]*/ : /^\d*/, '')
  return `${before}*${after}`
}
