import { MASK } from '../model/manifest.js'
import { ACTION, type Secrecy, mentionsSecret, namesSecret } from './secrecy.js'

type Span = readonly [start: number, end: number]

/** What the rendered objects show about a text. */
export interface Evidence {
  /** It is shown outside the Secrets anyway, or there is no Secret that it could be in. */
  isPublic(text: string): boolean
  /** A Secret holds exactly this. */
  isSecretValue(text: string): boolean
}

export interface MaskedLine {
  text: string
  /** Carries a column over to the masked text. */
  column: (original: number) => number
}

const HARMLESS_VALUE = /^(?:""|''|\{\}|\[\]|[|>][-+\d]*|null|~|true|false|[-{}[\],]*)$/
const QUOTED = /"(?:[^"\\]|\\.)*"?|`[^`]*`?/g
const NAMES_SOMETHING = /\b(?:include|template|define|date|print \S+|lookup(?: \S+){0,3})\s+$/
const KEY_AND_VALUE = /["']?([\w./-]{1,253})["']?(?::\s+|(?<=["']):|=)/g
const TOKEN = /[^\s"'`,=()[\]{}]*[^\s"'`,=()[\]{}.:;]/g
const URL_CREDENTIALS = /(?<=:\/\/)[^/\s]+(?=@)/g

// Past this a line is minified or encoded data, which shows a reader nothing and may hold anything.
export const LONGEST_LINE = 400

/** A source line fit to print. */
export function maskLine(line: string, secrecy: Secrecy, evidence: Evidence): MaskedLine {
  const spans = merged(secretSpans(line, secrecy, evidence))
  return {
    text: withMasks(line, spans),
    column: (original) =>
      spans.reduce((column, [start, end]) => {
        if (original - 1 >= end) return column + MASK.length - (end - start)
        return original - 1 > start ? column + start + MASK.length - (original - 1) : column
      }, original),
  }
}

/** A sentence that may quote the repository. */
export function maskProse(text: string, evidence: Evidence): string {
  return withMasks(text, merged(knownSpans(text, evidence)))
}

function withMasks(text: string, spans: readonly Span[]): string {
  return spans.reduceRight((rest, [start, end]) => rest.slice(0, start) + MASK + rest.slice(end), text)
}

function knownSpans(text: string, evidence: Evidence): Span[] {
  const quoted = spansOf(text, /(?<=")[^"]+(?=")/g)
  return [
    ...[...spansOf(text, TOKEN), ...quoted].filter((span) => evidence.isSecretValue(text.slice(...span))),
    ...spansOf(text, URL_CREDENTIALS),
  ]
}

function secretSpans(line: string, { level, isText }: Secrecy, evidence: Evidence): Span[] {
  if (line.length > LONGEST_LINE) {
    const isSafe = level === 'public' && !mentionsSecret(line) && !line.includes('@')
    return isSafe ? knownSpans(line, evidence) : [[line.search(/\S|$/), line.length]]
  }
  const actions = spansOf(line, ACTION)
  const blanked = actions.reduce(
    (text, [start, end]) => text.slice(0, start) + '\0'.repeat(end - start) + text.slice(end),
    line,
  )
  const mayShow = (text: string) =>
    level === 'public'
      ? !evidence.isSecretValue(unquoted(text))
      : level === 'unproven' && evidence.isPublic(unquoted(text))
  const literals = actions
    .flatMap((action) => literalsIn(line, action))
    .filter((span) => mentionsSecret(line) || !mayShow(line.slice(...span)))
  const start = valueStart(blanked, isText === true, level === 'secret')
  const telling = [...blanked.matchAll(KEY_AND_VALUE)].find(([, key = '']) => namesSecret(key))
  const bare = (value: string) => (level === 'secret' || isText ? value : withoutComment(value))
  const from = (offset: number) => {
    const value = blanked.slice(offset)
    const isHarmless = HARMLESS_VALUE.test(bare(value).trim())
    return isHarmless ? [] : spansOf(value, /[^\0\s"'](?:[^\0]*[^\0\s"'])?/g, offset)
  }
  return [
    ...literals,
    ...(start === undefined || mayShow(bare(blanked.slice(start))) ? [] : from(start)),
    ...(telling ? from(telling.index + telling[0].length) : []),
    ...knownSpans(line, evidence),
  ]
}

/** Where the value on a line begins. A comment has one only if it is a setting that was commented out. */
function valueStart(line: string, isText: boolean, isSecret: boolean): number | undefined {
  const indent = /^(?:\s|-(?=\s))*/.exec(line)?.[0].length ?? 0
  if (isText) return indent
  if (/^(?:["']?[\w./\0-]+["']?:\s*$|---)/.test(line.slice(indent)) && !/^--- +\S/.test(line)) return undefined
  const [first] = line.matchAll(KEY_AND_VALUE)
  const before = line.slice(indent, first?.index)
  const isComment = line[indent] === '#' && !isSecret
  if (!first || !(isComment ? /^#+[\s-]*$/ : /^\0*$/).test(before)) return isComment ? undefined : indent
  const end = first.index + first[0].length
  // Base 64 ends in `=`, so a line of it would pass for a key without a value.
  return /^=*\s*$/.test(line.slice(end)) ? indent : end
}

function withoutComment(value: string): string {
  return /^("[^"]*"|'[^']*'|[^"'#]*)(?:\s|^)#/.exec(value)?.[1] ?? value
}

function unquoted(text: string): string {
  return text.trim().replace(/^(["'])(.*)\1,?$/, '$2')
}

function literalsIn(line: string, [start, end]: Span): Span[] {
  return spansOf(line.slice(start, end), QUOTED, start)
    .filter(([from, to]) => to - from > 2 && !NAMES_SOMETHING.test(line.slice(start, from)))
    .map(([from, to]) => [from + 1, line[to - 1] === line[from] ? to - 1 : to])
}

function spansOf(text: string, pattern: RegExp, offset = 0): Span[] {
  return [...text.matchAll(pattern)].map((match) => [offset + match.index, offset + match.index + match[0].length])
}

function merged(spans: Span[]): Span[] {
  const result: Span[] = []
  for (const [start, end] of spans.toSorted(([left], [right]) => left - right)) {
    const last = result.at(-1)
    if (last && start <= last[1]) result[result.length - 1] = [last[0], Math.max(last[1], end)]
    else result.push([start, end])
  }
  return result
}
