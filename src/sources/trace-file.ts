import { type Document, type Location, type Place, type Trace, tracePlace } from '../model/document.js'
import { type JsonObject, type Path, isObject } from '../model/json.js'
import { type Manifest, seal, toManifest, unwrapList } from '../model/manifest.js'
import { once } from '../system/collections.js'
import { LIMITS } from '../system/limits.js'
import { splitLines } from '../system/text.js'
import { type DocumentText, type ParsedDocument, parseDocuments } from '../yaml/parse.js'
import type { Checkout } from './context.js'

/** The span between two offsets of a text that starts on `firstLine`, cut at the end of its own first line. */
export function locationAt(file: string, text: string, start: number, end: number, firstLine = 1): Location {
  const before = text.slice(0, start)
  const line = firstLine + before.split('\n').length - 1
  const column = start - before.lastIndexOf('\n')
  const [spanned = ''] = text.slice(start, end).split('\n', 1)
  return { file, line, column, endLine: line, endColumn: column + Math.max(spanned.trimEnd().length, 1) }
}

/** Traces the fields of one YAML or JSON document to its own text. */
export function tracerFor(file: string, { text, line }: DocumentText): Document['trace'] {
  // A syntax tree takes some hundred times the memory of its text.
  if (text.length > LIMITS.tracedBytes) return () => Promise.resolve({ location: locationAt(file, text, 0, 1, line) })
  const finder = once(async () => (await import('../yaml/position.js')).positionFinder(text))
  return async (path: Path): Promise<Trace> => {
    const { start, end, missing, node } = (await finder())(path)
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
