import { type Json, type JsonObject, isEmpty, isObject, stringAt } from '../model/json.js'
import { MASK, isSecret, seal } from '../model/manifest.js'
import { type Secrecy, maskLine, namesSecret } from './mask-line.js'

// An indented `kind: Secret` is mostly a reference, as in an ignore rule, so it counts only in JSON or above data.
const MARKS_SECRET = /(?:^kind|"kind"):\s*["']?Secret\b|\bstringData"?:/
const MENTIONS_SECRET = /\bkind["']?\s*:\s*["']?Secret\b/
const DATA_KEY = /^["']?(?:string)?data["']?:/i
const PUBLIC_SECTION = /^(?:apiVersion|kind|metadata|type|immutable|---)/
const COPY_OF_DATA = /last-applied-configuration|\b(?:string)?data["']?:/i
const GENERATOR = /\bsecretGenerator\b/
const VALUES_KEY = /^["']?(?:values|valuesObject|valuesInline|parameters)["']?:/
const NAMED_ENTRY = /^[\s-]*name:\s*["']?([\w.\\/-]+)/
const PATCHES_DATA = /^[\s-]*path:\s*["']?\/stringData\b/

const indentOf = (line: string) => line.search(/[^\s-]|$/)
const isContent = (line: string) => !/^\s*(?:$|#|\{\{)/.test(line)

/** What the text around a line, counted from 1, says about it. It reads by indentation, as the text may not parse. */
export function secrecyAt(lines: readonly string[], line: number): Secrecy {
  const text = lines[line - 1] ?? ''
  const document = documentAround(lines, line)
  const parents = parentsOf(lines, line)
  const depth = parents.findIndex((parent) => DATA_KEY.test(parent))
  const isBareData = DATA_KEY.test(parents.at(-1) ?? text) && !declaresKind(document)
  const mayBeSecret = isBareData || document.some((other) => MENTIONS_SECRET.test(other))
  if (depth >= 0 && mayBeSecret) return { inSecret: true, part: depth === 0 ? 'entry' : 'text' }
  const inSecret =
    (mayBeSecret && /\bdata["']?:/.test(text)) ||
    [text, ...parents].some((each) => GENERATOR.test(each)) ||
    document.some((other) => MARKS_SECRET.test(other)) ||
    isValueOfSecretEntry(lines, line)
  return { inSecret }
}

/** A line among its neighbours, as in a patch. That must still apply, so a Secret's metadata is left as it is. */
export function shownLine(lines: readonly string[], line: number): string {
  const text = lines[line - 1] ?? ''
  const bare = text.replace(/\r$/, '')
  const secrecy = secrecyAt(lines, line)
  const path = secrecy.inSecret ? [bare, ...parentsOf(lines, line)] : []
  const isPublic =
    !secrecy.part && PUBLIC_SECTION.test(path.at(-1) ?? '') && !path.some((each) => COPY_OF_DATA.test(each))
  return maskLine(bare, isPublic ? { inSecret: false } : secrecy).text + text.slice(bare.length)
}

/** Whether a line is part of the values that an Application or a kustomization passes to a chart. */
export function liesInValues(lines: readonly string[], line: number): boolean {
  const text = lines[line - 1] ?? ''
  return [text.slice(indentOf(text)), ...parentsOf(lines, line)].some((each) => VALUES_KEY.test(each))
}

/** Whether a line belongs to an object, and not to a helper or a values file, whose text may end up anywhere. */
export function liesInObject(lines: readonly string[], line: number): boolean {
  return declaresKind(documentAround(lines, line))
}

function declaresKind(document: readonly string[]): boolean {
  return document.some((text) => /^kind:|"kind":/.test(text))
}

function documentAround(lines: readonly string[], line: number): readonly string[] {
  let [start, end] = [line - 1, line]
  while (start > 0 && !lines[start]?.startsWith('---')) start--
  while (end < lines.length && !lines[end]?.startsWith('---')) end++
  return lines.slice(start, end)
}

/** The lines that a line is nested under, innermost first and without their indentation. */
function parentsOf(lines: readonly string[], line: number): string[] {
  const parents: string[] = []
  let indent = indentOf(lines[line - 1] ?? '')
  for (let index = line - 2; index >= 0 && indent > 0; index--) {
    const text = lines[index] ?? ''
    if (!isContent(text) || indentOf(text) >= indent) continue
    indent = indentOf(text)
    parents.push(text.slice(indent))
  }
  return parents
}

/** Env vars, Helm parameters and JSON patches say on one line what the next holds. */
function isValueOfSecretEntry(lines: readonly string[], line: number): boolean {
  const text = lines[line - 1] ?? ''
  if (!text.startsWith('value:', indentOf(text))) return false
  const opensItem = text.trimStart().startsWith('-')
  const neighbour = lines[opensItem ? line : line - 2] ?? ''
  return PATCHES_DATA.test(neighbour) || namesSecret(NAMED_ENTRY.exec(neighbour)?.[1] ?? '')
}

/**
 * An Application fit to print whole. Its values and parameters end up in Secrets, so the Secrets within them are
 * masked, and so is any value under a telling key.
 */
export function maskObject(data: JsonObject): JsonObject {
  if (isSecret(data) && ('data' in data || 'stringData' in data)) return seal(data).data
  const entryName = stringAt(data, 'name') ?? ''
  return Object.fromEntries(
    Object.entries(data).map(([key, value]) => [key, masked(value, namesSecret(key === 'value' ? entryName : key))]),
  )
}

function masked(value: Json, isSecretValue: boolean): Json {
  if (Array.isArray(value)) return value.map((item) => masked(item, false))
  if (isObject(value)) return maskObject(value)
  if (typeof value !== 'string' || isEmpty(value)) return value
  if (isSecretValue) return MASK
  const lines = value.split('\n')
  return lines.map((_, index) => shownLine(lines, index + 1)).join('\n')
}
