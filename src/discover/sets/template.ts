import { type Schema, childOf } from '../../live/schemas/schema.js'
import { tableOf } from '../../live/schemas/table.js'
import { type Document, type Place, type Trace, below, placeIn, subDocument, tracePlace } from '../../model/document.js'
import {
  type Json,
  type JsonObject,
  type Path,
  isEmpty,
  isObject,
  mergePatch,
  objectAt,
  stringAt,
  valueAt,
  withValue,
} from '../../model/json.js'
import type { Snapshot } from '../../repository/snapshot.js'
import type { Piece } from '../../sources/go-template.js'
import { GapError } from '../../system/gap.js'
import { splitLines } from '../../system/text.js'
import { parseDocuments } from '../../yaml/parse.js'
import { positionOf } from '../../yaml/position.js'
import { type Row, filledIn, templatesIn } from './parameters.js'
import { type Run, errorAt } from './run.js'

const METADATA_FIELDS = ['name', 'labels', 'annotations', 'finalizers']

/** Argo CD holds this map as raw bytes, so a generator's template replaces it whole. */
const INLINE_VALUES = ['spec', 'source', 'helm', 'valuesObject']

/** Makes an Application of each row of one generator, from its own template, the set's template and the patch. */
export function applicationMaker(generator: Place, run: Run): (row: Row) => Promise<Document> {
  const { set, templater } = run
  const own = subDocument(below(generator, 'template'))
  const shared = subDocument(placeIn(set, 'spec', 'template'))
  const replacesValues = valueAt(own.data, ...INLINE_VALUES) !== undefined
  const template = layered(
    { ...shared, data: replacesValues ? withValue(shared.data, INLINE_VALUES, undefined) : shared.data },
    { ...own, data: withoutZeros(own.data) },
  )
  const patch = stringAt(set.data, 'spec', 'templatePatch')
  const marked = markLines(templater.scan(patch ?? ''))
  const templates = [...templatesIn(knownPartOf(template.data)), marked]
  const size = JSON.stringify(template.data).length
  return async (row) => {
    templater.spend(size)
    const texts = await templater.render(templates, row)
    const filled = fill(template, texts, row)
    if (!patch) return asApplication(filled, run)
    const place = placeIn(set, 'spec', 'templatePatch')
    const changes = readPatch(texts.get(marked) ?? '', patch, place, run.context.workspace.snapshot)
    const allowed = withValue(changes.data, ['spec', 'project'], undefined)
    return asApplication(layered(filled, { ...changes, data: allowed }), run)
  }
}

/** The API server prunes the rest before the controller sees it. It stays in the Application, for the rules to find. */
function knownPartOf({ metadata, spec = null }: JsonObject): Json {
  const table = tableOf('argo-cd')
  const schema = table.schema('argoproj.io', 'Application', 'v1alpha1', table.newest)
  return [
    [...METADATA_FIELDS, 'namespace'].map((field) => valueAt(metadata, field) ?? null),
    pruned(spec, schema?.fields?.spec),
  ]
}

function pruned(value: Json, schema: Schema | undefined): Json {
  if (Array.isArray(value)) return value.map((item) => pruned(item, schema?.items))
  if (!isObject(value) || !schema?.fields || schema.keepsUnknown) return value
  const known = Object.entries(value).filter(([key]) => childOf(schema, key))
  return Object.fromEntries(known.map(([key, child]) => [key, pruned(child, childOf(schema, key))]))
}

/** In a generator's template, an empty field stands for the set's own. */
function withoutZeros(data: JsonObject): JsonObject {
  const fields = Object.entries(data).map(([key, value]): [string, Json] => [
    key,
    isObject(value) && !['valuesObject', 'automated'].includes(key) ? withoutZeros(value) : value,
  ])
  return Object.fromEntries(
    fields.filter(([key, value]) => key === 'automated' || !(isEmpty(value) || value === false)),
  )
}

/** Maps merge and lists are replaced. A field traces to the upper document only where that one decides it. */
function layered(lower: Document, upper: Document): Document {
  if (isEmpty(upper.data)) return lower
  const trace = (path: Path) => {
    const depth = depthOf(upper.data, path)
    const decides = depth > depthOf(lower.data, path) || !isObject(valueAt(upper.data, ...path.slice(0, depth)))
    const isInList = path.slice(0, depth).some((step) => typeof step === 'number')
    return (decides || isInList ? upper : lower).trace(path)
  }
  return { data: mergePatch(lower.data, upper.data), trace }
}

function depthOf(data: JsonObject, path: Path): number {
  const missing = path.findIndex((_, index) => valueAt(data, ...path.slice(0, index + 1)) === undefined)
  return missing < 0 ? path.length : missing
}

function fill(template: Document, texts: Map<string, string>, row: Row): Document {
  const filled = (text: string) => texts.get(text) ?? text
  // A key may be a template too.
  const writtenPath = (path: Path) =>
    path.reduce<Path>((written, step) => {
      const key = Object.keys(objectAt(template.data, ...written)).find((each) => filled(each) === step)
      return [...written, key ?? step]
    }, [])
  return { data: objectAt(filledIn(template.data, texts, row)), trace: (path) => template.trace(writtenPath(path)) }
}

function asApplication(document: Document, { set }: Run): Document {
  const fields = Object.entries(objectAt(document.data, 'metadata')).filter(([key]) => METADATA_FIELDS.includes(key))
  return {
    data: {
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'Application',
      metadata: { ...Object.fromEntries(fields), ...(set.namespace && { namespace: set.namespace }) },
      spec: objectAt(document.data, 'spec'),
    },
    trace: (path) => document.trace(path),
  }
}

/** Private-use characters around the number of a line of the patch, counted from 0. */
const MARK = /\uE000(\d+)\uE001/g

/**
 * Marks each line that starts with text, so that the output shows which branch or loop wrote each of its lines.
 * A mark stands directly before a character that is no space, where `{{-` and `-}}` would stop trimming anyway.
 */
export function markLines(pieces: Piece[]): string {
  let line = 0
  const marked = pieces.map((piece, index) => {
    if (typeof piece !== 'string') {
      line += piece.join('').split('\n').length - 1
      return piece.join('')
    }
    const lines = piece.split('\n').map((text, offset) => {
      if (offset > 0) line++
      return offset > 0 || index === 0 ? text.replace(/\S/, `\uE000${line}\uE001$&`) : text
    })
    return lines.join('\n')
  })
  return marked.join('')
}

/** Reads the output of a marked `templatePatch`, whose source is the string at `place`. */
function readPatch(output: string, source: string, place: Place, snapshot: Snapshot): Document {
  const text = output.replace(MARK, '')
  const [{ value, error, text: body, line } = { value: {}, error: undefined, text: '', line: 1 }] = parseDocuments(text)
  if (error?.overLimit) throw new GapError('limit', `its templatePatch is refused: ${error.message}`)
  if (error) throw errorAt(place, `templatePatch does not give valid YAML: ${error.message}`)
  if (!isObject(value)) throw errorAt(place, 'templatePatch does not give a map')
  const trace = async (path: Path): Promise<Trace> => {
    const { start, missing } = positionOf(body, path)
    const before = body.slice(0, start).split('\n')
    const outputLines = output.split('\n').slice(0, line - 1 + before.length)
    const marked = outputLines.findLastIndex((each) => each.includes('\uE000'))
    const number = Number([...(outputLines[marked] ?? '').matchAll(MARK)][0]?.[1])
    const { anchor, ...block } = await tracePlace(place)
    const found = anchor && locateLine(block, splitLines(source), number, snapshot)
    if (!found) return block
    if (marked < outputLines.length - 1) return { ...block, location: found }
    const column = Math.min(found.column + (before.at(-1)?.trimStart().length ?? 0), found.endColumn - 1)
    const syntax = source.includes('{{') ? 'template' : anchor.syntax
    return { ...block, location: { ...found, column }, anchor: { syntax, missing } }
  }
  return { data: value, trace }
}

/** A line of the patch, if its file holds the patch as a literal block. */
function locateLine({ location }: Trace, lines: string[], number: number, snapshot: Snapshot) {
  if (!snapshot.isFile(location.file)) return undefined
  const line = location.line + 1 + number
  const written = splitLines(snapshot.text(location.file))[line - 1]?.trimEnd() ?? ''
  if (written.trimStart() !== lines[number]?.trim()) return undefined
  return { file: location.file, line, column: written.search(/\S/) + 1, endLine: line, endColumn: written.length + 1 }
}
