import { type Document, type Location, type Place, type Trace, tracePlace } from '../model/document.js'
import { type JsonObject, type Path, isObject } from '../model/json.js'
import { type Manifest, seal, toManifest, unwrapList } from '../model/manifest.js'
import type { Checkout } from '../sources/context.js'
import { lastAtMost, memoized, once } from '../system/collections.js'
import { LIMITS } from '../system/limits.js'
import { splitLines } from '../system/text.js'
import { type DocumentText, type ParsedDocument, parseDocuments } from '../yaml/parse.js'
import type { Position } from '../yaml/position.js'

/** Many spans are asked of one text in a row. */
let indexed = { text: '', lineStarts: [0] }

/** The span between two offsets of a text that starts on `firstLine`, cut at the end of its own first line. */
export function locationAt(file: string, text: string, start: number, end: number, firstLine = 1): Location {
  if (indexed.text !== text)
    indexed = { text, lineStarts: [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)] }
  const index = lastAtMost(indexed.lineStarts, start, (offset) => offset)
  const [line, column] = [firstLine + index, start - (indexed.lineStarts[index] ?? 0) + 1]
  const spanned = text.slice(start, Math.min(end, indexed.lineStarts[index + 1] ?? end))
  return { file, line, column, endLine: line, endColumn: column + Math.max(spanned.trimEnd().length, 1) }
}

// A syntax tree takes some hundred times the memory of its text, so only the latest few of short texts are kept.
const SHORT_TEXT = 4096
const MOST_SHORT_TREES = 64
const shortTrees = new Map<string, (path: Path) => Position>()
const positions = once(() => import('../yaml/position.js'))

/** Traces the fields of one YAML or JSON document to its own text. */
export function tracerFor(file: string, { text, line }: DocumentText): Document['trace'] {
  if (text.length > LIMITS.tracedBytes) return () => Promise.resolve({ location: locationAt(file, text, 0, 1, line) })
  let finder: ((path: Path) => Position) | undefined
  return async (path: Path): Promise<Trace> => {
    const { positionFinder } = await positions()
    if (shortTrees.size > MOST_SHORT_TREES) shortTrees.clear()
    const parse = () => positionFinder(text)
    const find = text.length > SHORT_TEXT ? (finder ??= parse()) : memoized(shortTrees, text, parse)
    const { start, end, missing, node } = find(path)
    return { location: locationAt(file, text, start, end, line), anchor: { syntax: 'yaml', missing, node } }
  }
}

/** The first document of a file that holds one map, such as values or a kustomization. Empty if it is no map. */
export function fileDocument(file: string, text: string): Document {
  const [first = { line: 1, text, value: null }] = parseDocuments(text)
  const data: JsonObject = isObject(first.value) ? first.value : {}
  return { data, trace: tracerFor(file, first) }
}

/** The Kubernetes objects in one document of a file. */
export function manifestsIn(file: string, document: ParsedDocument): Manifest[] {
  if (!isObject(document.value)) return []
  const trace = tracerFor(file, document)
  return unwrapList(document.value).map(({ data, prefix }) =>
    toManifest(seal(data), (path) => trace([...prefix, ...path])),
  )
}

/**
 * Makes traces into a checkout fit to report. One into foreign files moves to the line that pulls them in, and keeps
 * its own line as `upstream`. `quote` is off where that line may hold a Secret's value.
 */
export function tracedFrom(
  checkout: Checkout,
  pullsIn: Place,
  trace: Document['trace'],
  quote = true,
): Document['trace'] {
  const { foreign, snapshot } = checkout
  if (foreign === undefined) return trace
  return async (path) => {
    const { file, line, column, endColumn } = (await trace(path)).location
    const { location } = await tracePlace(pullsIn)
    const text = quote ? splitLines(snapshot.text(file))[line - 1] : undefined
    return { location, upstream: { package: foreign, file, line, column, endColumn, text } }
  }
}
