import { YAMLException } from 'js-yaml'
import { type Json, type JsonObject, isObject } from '../model/json.js'
import { messageOf } from '../system/errors.js'
import { LIMITS, mebibytes } from '../system/limits.js'
import { TooManyMergedKeys, load } from './load.js'

export interface YamlError {
  /** Never quotes the text, which may hold a secret. */
  message: string
  /** In the whole file. */
  line: number
  column: number
  /** One of our limits refused it; Argo CD might not. */
  overLimit: boolean
}

/** One document of a stream, with the line on which its text starts. */
export interface DocumentText {
  line: number
  text: string
}

export interface ParsedDocument extends DocumentText {
  /** `null` for an empty document and for one with an error. */
  value: Json
  error?: YamlError
}

/** What the documents of one stream may still cost together, beyond reading their text once. */
interface Allowance {
  nodes: number
  rereadBytes: number
}

const fullAllowance = (): Allowance => ({ nodes: LIMITS.yamlExpandedNodes, rereadBytes: LIMITS.yamlRereadBytes })

/** Cuts a stream at `---` lines, as Kubernetes does before parsing, so that one bad document spoils no other. */
export function splitDocuments(stream: string): DocumentText[] {
  const documents: DocumentText[] = []
  let line = 1
  for (const text of stream.split(/(?<=\n)(?=---(?:\s|$))/)) {
    documents.push({ line, text })
    for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) line++
  }
  return documents
}

/** Reads a YAML or JSON stream as the Go tools do. Empty documents are left out. */
export function parseDocuments(stream: string): ParsedDocument[] {
  const documents = splitDocuments(stream)
  if (documents.length > LIMITS.yamlDocuments) {
    const message = `it has more documents than the limit of ${LIMITS.yamlDocuments}`
    return [{ line: 1, text: stream, value: null, error: { message, line: 1, column: 1, overLimit: true } }]
  }
  const allowance = fullAllowance()
  return documents
    .map((document) => parseDocumentText(document, allowance))
    .filter(({ value, error }) => value !== null || error)
}

/** The map in the first document, as in a values file or a string that holds YAML; empty if there is none. */
export function parseObject(text: string): { data: JsonObject; error?: YamlError } {
  const [first] = parseDocuments(text)
  return { data: isObject(first?.value) ? first.value : {}, error: first?.error }
}

export function parseDocumentText(document: DocumentText, allowance = fullAllowance()): ParsedDocument {
  const fail = (message: string, overLimit: boolean, at = { line: 0, column: 0 }): ParsedDocument => ({
    ...document,
    value: null,
    error: { message, line: document.line + at.line, column: at.column + 1, overLimit },
  })
  try {
    const value = loadLikeGo(withoutByteOrderMark(document), allowance)
    const isBomb = document.text.includes('*') && expandsTooFar(value, document.text.length, allowance)
    return isBomb ? fail(TOO_MANY_ALIASES, true) : { ...document, value }
  } catch (error) {
    if (error instanceof TooManyMergedKeys) return fail(TOO_MANY_ALIASES, true)
    if (!(error instanceof YAMLException)) return fail(messageOf(error), true)
    if (error.reason.includes('maxDepth')) return fail(TOO_DEEP, true, error.mark)
    // The reason may go on to quote an alias or a tag, which is what an unquoted password looks like.
    return fail(error.reason.replace(/:? (?:"|!).*/s, ''), false, error.mark)
  }
}

const TOO_DEEP = `it is nested deeper than the limit of ${LIMITS.yamlDepth}`
const TOO_MANY_ALIASES = `its aliases expand past the limit of ${LIMITS.yamlExpandedNodes} nodes, ${LIMITS.yamlExpansion} times its size or ${LIMITS.yamlDepth} levels`
const TOO_MANY_REREADS = `so many of its continued lines lack indentation that reading it passes the limit of ${mebibytes(LIMITS.yamlRereadBytes)}`
/** What a refusal costs, as a length of text. */
const REFUSAL_BYTES = 10_000

/** Go reads each document by itself, so each may start with a mark, as `cat` makes of files from Windows. */
function withoutByteOrderMark({ text, line }: DocumentText): string {
  return line > 1 && text.includes('\uFEFF') ? text.replace(/^(---.*\r?\n)\uFEFF/, '$1') : text
}

/**
 * Go lets a flow collection or quoted text go on at any indentation, and real charts rely on that. It also takes tabs
 * around brackets. Neither space means anything, so each line that the parser refuses is mended, and all is read again.
 */
function loadLikeGo(original: string, allowance: Allowance): Json {
  let firstRefusal: unknown
  for (let text = original; ; allowance.rereadBytes -= text.length + REFUSAL_BYTES) {
    try {
      return load(text, allowance)
    } catch (error) {
      firstRefusal ??= error
      const at = error instanceof YAMLException && error.reason === 'deficient indentation' ? error.mark : undefined
      if (!at) throw firstRefusal
      if (allowance.rereadBytes < 0) throw new Error(TOO_MANY_REREADS, { cause: error })
      const lines = text.split('\n')
      const mended = mend(lines[at.line] ?? '', at.column)
      if (mended === undefined) throw firstRefusal
      text = lines.with(at.line, mended).join('\n')
    }
  }
}

function mend(line: string, column: number): string | undefined {
  const [before, after] = [line.slice(0, column), line.slice(column)]
  if (!before.trim()) return line.trim() ? ' '.repeat(32) + line : undefined
  const blanks = /(?<![ \t])[ \t]+(?:[&!]\S*[ \t]+)*(?:[[{][ \t]*)?$/
  const spaced = before.replace(blanks, (run) => run.replaceAll('\t', ' '))
  return spaced === before ? undefined : spaced + after
}

/** Aliases are shared references, which cost nothing until something walks them. */
function expandsTooFar(root: Json, length: number, allowance: Allowance): boolean {
  const extra = Math.min(Math.max(allowance.nodes, 0), LIMITS.yamlExpansion * length)
  let budget = length + extra
  const overruns = (node: Json, depth: number): boolean => {
    budget -= typeof node === 'string' ? 1 + (node.length >> 5) : 1
    if (budget < 0 || depth > LIMITS.yamlDepth) return true
    return typeof node === 'object' && node !== null && Object.values(node).some((child) => overruns(child, depth + 1))
  }
  const result = overruns(root, 0)
  allowance.nodes -= extra - Math.min(Math.max(budget, 0), extra)
  return result
}
