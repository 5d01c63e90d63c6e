import { COLLECTION_STYLE, EVENT_ID, SCALAR_STYLE, parseEvents } from 'js-yaml'
import { isObject } from '../model/json.js'
import { attempt } from '../system/cache-files.js'
import { LIMITS } from '../system/limits.js'
import { type ParsedDocument, type YamlError, parseDocumentText, parseDocuments } from './parse.js'

/** A document with its offset in the stream. A JSON object may start in the middle of a line. */
interface StreamDocument extends ParsedDocument {
  start: number
}

/**
 * Reads a stream of manifests as kubectl and Argo CD do (`YAMLOrJSONDecoder` in k8s.io/apimachinery): JSON objects
 * back to back, or YAML documents, which one JSON object may precede. Empty documents are left out.
 */
export function parseManifestStream(stream: string): StreamDocument[] {
  const { objects, rest, line } = leadingJsonObjects(stream)
  const text = stream.slice(rest)
  if (objects.length > 1 && text.trim()) {
    const error = errorAt(text, text.search(/\S/), line, 'only JSON may follow two JSON objects')
    return [...objects, { start: rest, line, text, value: null, error }]
  }
  let searched = 0
  const documents = parseDocuments(text).map((whole): StreamDocument => {
    const document = upToItsEnd(whole)
    const start = text.indexOf(whole.text, searched)
    searched = start + whole.text.length
    const error =
      separatorFault(whole) ?? (document.error ? (spaceFault(document) ?? document.error) : tabFault(document))
    const moved = { ...document, start: rest + start, line: document.line + line - 1 }
    return error ? { ...moved, value: null, error: { ...error, line: error.line + line - 1 } } : moved
  })
  return [...objects, ...documents]
}

/** Go stops where a document ends, at `...` or with its top node, and never looks at what follows before a `---`. */
function upToItsEnd(document: ParsedDocument): ParsedDocument {
  const { text, line, error } = document
  if (!error) return document
  const lines = text.split('\n', error.line - line + 1)
  const marker = lines.findIndex((each) => /^\.\.\.(?:\s|$)/.test(each))
  if (marker < 0 && !error.message.includes('a document separator is expected')) return document
  const kept = marker < 0 ? lines.with(-1, lines.at(-1)?.slice(0, error.column - 1) ?? '') : lines.slice(0, marker)
  const shorter = parseDocumentText({ line, text: kept.join('\n') })
  return isObject(shorter.value) ? shorter : document
}

/** Argo CD takes exactly one object from a `.json` file. */
export function parseJsonFile(text: string): StreamDocument {
  const { objects, rest } = leadingJsonObjects(text)
  if (objects[0] && objects.length === 1 && !text.slice(rest).trim()) return objects[0]
  const { error } = parseDocumentText({ line: 1, text })
  const message = 'it is not exactly one JSON object'
  const fault = error?.overLimit ? error : { line: 1, column: 1, ...error, message, overLimit: false }
  return { start: 0, line: 1, text, value: null, error: fault }
}

function leadingJsonObjects(stream: string): { objects: StreamDocument[]; rest: number; line: number } {
  const objects: StreamDocument[] = []
  let [rest, line] = [0, 1]
  while (objects.length < LIMITS.yamlDocuments) {
    const span = bracedSpan(stream, rest)
    const text = span ? stream.slice(span.start, span.end) : ''
    const value = span && attempt(() => JSON.parse(text) as ParsedDocument['value'])
    if (!value) break
    line += lineBreaksIn(stream.slice(rest, span.start))
    objects.push({ start: span.start, line, text, value })
    line += lineBreaksIn(text)
    rest = span.end
  }
  // YAML starts on the next line.
  const [lineEnd = ''] = (objects.length > 0 && /^[ \t\r]*\n/.exec(stream.slice(rest))) || []
  return { objects, rest: rest + lineEnd.length, line: line + lineBreaksIn(lineEnd) }
}

/** From the brace that comes next to the one that closes it. What is nested too deep is left for YAML to refuse. */
function bracedSpan(text: string, from: number): { start: number; end: number } | undefined {
  const opening = /\s*\{/y
  opening.lastIndex = from
  if (!opening.test(text)) return undefined
  const sign = /\\.|["{}[\]]/g
  sign.lastIndex = opening.lastIndex
  let [depth, isQuoted] = [1, false]
  for (let match = sign.exec(text); match && depth <= LIMITS.yamlDepth; match = sign.exec(text)) {
    if (match[0] === '"') isQuoted = !isQuoted
    else if (!isQuoted) depth += '{['.includes(match[0]) ? 1 : -1
    if (depth === 0) return { start: opening.lastIndex - 1, end: sign.lastIndex }
  }
  return undefined
}

const lineBreaksIn = (text: string) => text.split('\n').length - 1

function errorAt(text: string, offset: number, firstLine: number, message: string): YamlError {
  const before = text.slice(0, offset)
  return {
    message,
    line: firstLine + lineBreaksIn(before),
    column: offset - before.lastIndexOf('\n'),
    overLimit: false,
  }
}

function separatorFault({ text, line }: ParsedDocument): YamlError | undefined {
  const offset = text.search(/^---[ \t]*[^\s#]/m)
  return offset < 0 ? undefined : errorAt(text, offset, line, 'only a comment may follow --- on its line')
}

/** Text that was copied from a web page often has these, and no editor shows them. */
function spaceFault({ text, line, error }: ParsedDocument): YamlError | undefined {
  const found = error?.overLimit ? null : /^[ -]*(?:\w[\w./-]*:)?(?=\u00a0)/m.exec(text)
  return found === null
    ? undefined
    : errorAt(text, found.index + found[0].length, line, 'this is a no-break space, where YAML needs a plain one')
}

const TAB_BEFORE_CONTENT = /^ *(?:- +)*-?\t/m

/**
 * YAML allows a tab on an empty line, before a comment and after the dash of an item. Outside brackets Go does not,
 * unless the line is indented and follows unquoted text.
 */
function tabFault({ text, line }: ParsedDocument): YamlError | undefined {
  if (!text.includes('\t') || !TAB_BEFORE_CONTENT.test(text)) return undefined
  const events = attempt(() => parseEvents(text, {}))
  if (!events) return undefined
  const scalars = events.flatMap((event) => (event.type === EVENT_ID.SCALAR && event.valueStart >= 0 ? [event] : []))
  const [, top] = events
  const isBlockMap = top?.type === EVENT_ID.MAPPING && top.style === COLLECTION_STYLE.BLOCK
  let depth = 0
  for (const [index, { valueEnd, style }] of [{ valueEnd: 0, style: undefined }, ...scalars].entries()) {
    const between = text.slice(valueEnd, scalars[index]?.valueStart)
    const startsLine = text[valueEnd - 1] === '\n'
    for (const { 0: piece, index: at } of between.matchAll(/#.*|[[\]{}]|(?:^|\n) *(?:- +)*-?\t/g)) {
      if (/^[[\]{}]/.test(piece)) depth += '{['.includes(piece) ? 1 : -1
      if (piece.startsWith('#') || !piece.endsWith('\t') || !(piece.startsWith('\n') || startsLine)) continue
      const followsPlain = style === SCALAR_STYLE.PLAIN && /^\n[ ]*\t$/.test(piece) && !between.slice(0, at).trim()
      if (followsPlain ? isBlockMap && piece === '\n\t' : depth <= 0)
        return errorAt(text, valueEnd + at + piece.length - 1, line, 'Go does not allow a tab here; use spaces')
    }
  }
  return undefined
}
