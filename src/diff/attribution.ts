import { storedPath } from '../live/api-server.js'
import type { Write, WrittenField } from '../model/change.js'
import { type Json, type JsonObject, type Path, differingPaths, isEqual, valueAt } from '../model/json.js'
import { itemIdentity, startsWith, toPointer } from '../model/path.js'
import { groupBy, memoized, once } from '../system/collections.js'
import type { Sides } from './strategies.js'

/** A field that Argo CD shows as different, with its live value. */
export interface Difference extends WrittenField {
  /** The field of the write that it stands for. Absent where the write only brings out what another has touched. */
  written?: WrittenField
  /** Where Argo CD's diff has it, if an ignore rule has taken earlier items out of a list on the way. */
  shownAt?: Path
}

/** For each write that Argo CD sees, the fields that it makes differ. */
export type Shown = Map<Write, Difference[]>

/** Each difference with its live value, at the indexes that its lists have before ignore rules shorten them. */
export function differencesIn({ live, predicted }: Sides, stored: JsonObject): Difference[] {
  return differingPaths(live, predicted).map((shownAt) => {
    const path = atStoredIndexes(shownAt, live, stored)
    return { path, live: valueAt(live, ...shownAt), ...(!startsWith(path, shownAt) && { shownAt }) }
  })
}

function atStoredIndexes(path: Path, shown: Json | undefined, stored: Json | undefined): Path {
  const [step, ...rest] = path
  if (step === undefined) return path
  const child = valueAt(shown, step)
  const identity = itemIdentity(child)
  const isShortened = Array.isArray(shown) && Array.isArray(stored) && shown.length < stored.length
  const found = isShortened
    ? stored.findIndex((item) =>
        identity ? isEqual(valueAt(item, identity.field), identity.value) : isEqual(item, child),
      )
    : -1
  const own = found < 0 ? step : found
  return [own, ...atStoredIndexes(rest, child, valueAt(stored, own))]
}

/**
 * One cause can make Argo CD show more than it touches: a list is replaced whole, or an object is no longer evened
 * out. So causes come in layers, and a difference belongs to the layer without which it is gone.
 */
export const LAYERS = ['defaulted', 'dropped', 'written'] as const
export type Layer = (typeof LAYERS)[number]

export function layerOf({ stage, fields }: Write): Layer {
  return stage !== 'storage' ? 'written' : fields.some(({ live }) => live === undefined) ? 'dropped' : 'defaulted'
}

interface Touch {
  write: Write
  field: WrittenField
}

/** Finds the writes at, above and below a path without trying each. */
class Touches {
  readonly #at = new Map<string, Touch[]>()
  readonly #below = new Map<string, Touch[]>()

  constructor(writes: readonly Write[], object: JsonObject) {
    for (const write of writes)
      for (const field of write.fields) {
        const [own = '', ...above] = pointersUpFrom(storedPath(object, field.path))
        // Of two values for one field the later stands. Renders that vary are each a cause of their own.
        const standing = this.#at
          .get(own)
          ?.filter((touch) => touch.write.stage === 'render' || isEqual(touch.field.live, field.live))
        this.#at.set(own, [...(standing ?? []), { write, field }])
        for (const pointer of above) memoized(this.#below, pointer, () => []).push({ write, field })
      }
  }

  on(path: Path): Touch[] {
    const pointers = pointersUpFrom(path)
    return [
      ...pointers.flatMap((pointer) => this.#at.get(pointer) ?? []),
      ...(this.#below.get(pointers[0] ?? '') ?? []),
    ]
  }

  nearest(path: Path): Write | undefined {
    return pointersUpFrom(path).flatMap((pointer) => this.#below.get(pointer)?.[0] ?? [])[0]?.write
  }
}

function pointersUpFrom(path: Path): string[] {
  return Array.from({ length: path.length + 1 }, (_, cut) => toPointer(path.slice(0, path.length - cut)))
}

/**
 * Gives each difference to the write that last touched it, or else to the nearest of the layer that brings it out.
 * `differencesUpTo` compares again without the later layers.
 */
export async function attribute(
  differences: readonly Difference[],
  writes: readonly Write[],
  object: JsonObject,
  differencesUpTo: (layer: Layer) => Promise<readonly WrittenField[]>,
): Promise<Shown> {
  if (differences.length === 0) return new Map()
  const byLayer = groupBy(writes, layerOf)
  const layers = LAYERS.flatMap((layer, index) => {
    const own = byLayer.get(layer)
    const earlier = LAYERS[index - 1]
    const before = once(
      async () => new Set(earlier ? (await differencesUpTo(earlier)).map(({ path }) => toPointer(path)) : []),
    )
    return own ? [{ touches: new Touches(own, object), before }] : []
  }).reverse()

  const shown: Shown = new Map()
  const add = (write: Write, difference: Difference) => memoized(shown, write, () => []).push(difference)
  for (const difference of differences) {
    for (const { touches, before } of layers) {
      const direct = touches.on(difference.path)
      for (const { write, field } of direct) {
        // What is written into a map that Git declares empty shows as that map.
        const isAbove = difference.path.length < field.path.length
        add(write, {
          ...(isAbove ? { ...difference, path: field.path.slice(0, difference.path.length) } : field),
          written: field,
          shownAt: difference.shownAt?.slice(0, field.path.length),
        })
      }
      if (direct.length > 0) break
      if ((await before()).has(toPointer(difference.path))) continue
      const nearest = touches.nearest(difference.path)
      if (nearest) add(nearest, difference)
      break
    }
  }
  for (const [write, own] of shown) {
    const turns = new Map<unknown, number>(write.fields.map((field, index) => [field, index]))
    const turnOf = ({ written }: Difference) => turns.get(written) ?? turns.size
    shown.set(
      write,
      own.sort((left, right) => turnOf(left) - turnOf(right)),
    )
  }
  return shown
}
