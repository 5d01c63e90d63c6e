import { type Document, type Place, type Trace, below, tracePlace, valueOf } from '../../../model/document.js'
import { type Json, type JsonObject, type Path, isObject } from '../../../model/json.js'
import { fileDocument, locationAt } from '../../../repository/trace-file.js'
import { memoized, once } from '../../../system/collections.js'
import { splitLines } from '../../../system/text.js'
import { parseObject } from '../../../yaml/parse.js'
import { type Origin, type TreeFile, textOf } from './tree.js'

const parsed = new Map<string, JsonObject>()

export function dataOf(file: TreeFile): JsonObject {
  return memoized(parsed, file.id, () => parseObject(textOf(file)).data)
}

/** A values file or Chart.yaml, read only when it is asked for something. */
export function documentOf(file: TreeFile & { origin: Origin }): Document {
  const { origin } = file
  const own = once(() => fileDocument('file' in origin ? origin.file : '', textOf(file)))
  return {
    get data() {
      return dataOf(file)
    },
    async trace(path) {
      if ('place' in origin) return tracePlace(below(origin.place, ...path))
      return fromOrigin(origin, await own().trace(path))
    },
  }
}

async function fromOrigin(origin: Extract<Origin, { file: string }>, trace: Trace, text?: string): Promise<Trace> {
  if (!origin.foreign) return trace
  const { file, line, column, endColumn } = trace.location
  const { location } = await tracePlace(origin.foreign.place)
  return { location, upstream: { package: origin.foreign.name, file, line, column, endColumn, text } }
}

export interface Span {
  start: number
  end: number
}

/**
 * Traces a span of a file in the tree. The line of a foreign file is quoted only if `quote` allows it, since it may
 * hold a Secret's value.
 */
export async function traceSpan(
  file: TreeFile | undefined,
  { start, end }: Span,
  { anchor, quote }: { anchor?: Trace['anchor']; quote: boolean },
): Promise<Trace | undefined> {
  const origin = file?.origin
  if (!origin) return undefined
  const text = textOf(file)
  if ('place' in origin) return { location: (await tracePlace(placeHolding(origin.place, text, start))).location }
  const location = locationAt(origin.file, text, start, end)
  return fromOrigin(origin, { location, anchor }, quote ? splitLines(text)[location.line - 1] : undefined)
}

const PROBE = 'driftlintProbe'

/** The field of inline values in whose text an offset lies. */
function placeHolding(place: Place, text: string, offset: number): Place {
  const isParameter = place.path.at(-1) === 'value' && typeof valueOf(place) === 'string'
  return isParameter ? place : below(place, ...pathOfText(text, offset))
}

/** The path of the string in which an offset of a values file lies. */
export function pathOfText(text: string, offset: number): Path {
  return pathOfProbe(parseObject(text.slice(0, offset) + PROBE + text.slice(offset)).data) ?? []
}

function pathOfProbe(node: Json): Path | undefined {
  if (typeof node === 'string') return node.includes(PROBE) ? [] : undefined
  const children = Array.isArray(node) ? [...node.entries()] : isObject(node) ? Object.entries(node) : []
  for (const [step, child] of children) {
    const rest = pathOfProbe(child)
    if (rest) return [step, ...rest]
  }
  return undefined
}
