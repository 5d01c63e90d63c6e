import { memoized } from '../system/collections.js'

/** Maps the offsets at which a piece of the pattern may start to those at which it may end. */
type Matcher = (text: string, starts: Set<number>) => Set<number>

/** A dialect: how a pattern is cut up, and what its wildcards match. Braces, escapes and plain text are common to all. */
interface Wildcards {
  tokens: RegExp
  matcherFor(token: string): Matcher | undefined
}

const compiled = new Map<string, (text: string) => boolean>()

/**
 * Argo CD's glob dialect (gobwas/glob with no separators): `*` and `?` also match a slash, and a broken pattern matches
 * nothing. It tracks sets of offsets instead of backtracking, so no pattern from a pull request can stall it.
 */
export function matchesGlob(pattern: string, text: string): boolean {
  if (!/[*?[{\\]/.test(pattern)) return pattern === text
  return memoized(compiled, pattern, () => compileGlob(pattern, GOBWAS))(text)
}

function compileGlob(pattern: string, wildcards: Wildcards): (text: string) => boolean {
  const matcher = compile(pattern, wildcards)
  return (text) => matcher?.(text, new Set([0])).has(text.length) ?? false
}

const anything: Matcher = (text, starts) => {
  const first = [...starts].reduce((least, start) => Math.min(least, start), Infinity)
  return new Set(Array.from({ length: Math.max(text.length - first + 1, 0) }, (_, index) => first + index))
}

const oneCharacter =
  (accepts: (character: string) => boolean): Matcher =>
  (text, starts) =>
    new Set([...starts].filter((at) => at < text.length && accepts(text.charAt(at))).map((at) => at + 1))

const literal =
  (piece: string): Matcher =>
  (text, starts) =>
    new Set([...starts].filter((at) => text.startsWith(piece, at)).map((at) => at + piece.length))

const sequence =
  (parts: Matcher[]): Matcher =>
  (text, starts) =>
    parts.reduce((offsets, part) => (offsets.size > 0 ? part(text, offsets) : offsets), starts)

function characterClass(token: string): Matcher {
  const negated = token.startsWith('[!')
  const body = token.slice(negated ? 2 : 1, -1)
  const isRange = body.length === 3 && body[1] === '-'
  const holds = (character: string) =>
    isRange ? character >= body.charAt(0) && character <= body.charAt(2) : body.includes(character)
  return oneCharacter((character) => holds(character) !== negated)
}

const GOBWAS: Wildcards = {
  tokens: /\\.|\[[^\]]+\]?|[^\\[*?{},]+|./gs,
  matcherFor(token) {
    if (token === '*') return anything
    if (token === '?') return oneCharacter(() => true)
    return token.startsWith('[') ? characterClass(token) : undefined
  },
}

// Matching recurses into braces.
const DEEPEST_BRACES = 100

function compile(pattern: string, wildcards: Wildcards): Matcher | undefined {
  // Each open brace keeps the parts before it and its finished alternatives.
  const open: { before: Matcher[]; alternatives: Matcher[] }[] = []
  let parts: Matcher[] = []
  for (const [token] of pattern.matchAll(wildcards.tokens)) {
    const brace = open.at(-1)
    if ((token.startsWith('[') && !token.endsWith(']')) || open.length > DEEPEST_BRACES) return undefined
    if (token === '{') {
      open.push({ before: parts, alternatives: [] })
      parts = []
    } else if (brace && token === ',') {
      brace.alternatives.push(sequence(parts))
      parts = []
    } else if (brace && token === '}') {
      const alternatives = [...brace.alternatives, sequence(parts)]
      parts = brace.before
      parts.push((text, starts) => new Set(alternatives.flatMap((alternative) => [...alternative(text, starts)])))
      open.pop()
    } else parts.push(wildcards.matcherFor(token) ?? literal(token.replace(/^\\(?=.)/s, '')))
  }
  return open.length === 0 ? sequence(parts) : undefined
}

export function isGlob(text: string): boolean {
  return /[*?[{]/.test(text)
}

/** Offsets from a start up to the next slash. Runs that overlap are walked once. */
const withinName: Matcher = (text, starts) => {
  const ends = new Set<number>()
  for (const start of starts) {
    for (let at = start; !ends.has(at); at += Number(at < text.length && text[at] !== '/')) ends.add(at)
  }
  return ends
}

const anyFolders: Matcher = (text, starts) => {
  const ends = new Set(starts)
  const first = [...starts].reduce((least, start) => Math.min(least, start), Infinity)
  for (let at = text.indexOf('/', first); at >= 0; at = text.indexOf('/', at + 1)) ends.add(at + 1)
  return ends
}

const anyBelow: Matcher = (text, starts) => new Set(starts.size > 0 ? [text.length] : [])

/** Tests a character against `[a-z_]`. `negations` are the characters that, written first, turn it around. */
export function classTest(token: string, negations: string): (character: string) => boolean {
  const isNegated = negations.includes(token.charAt(1))
  const ranges = [...token.slice(isNegated ? 2 : 1, -1).matchAll(/\\?(.)(?:-\\?(.))?/gs)]
  return (character) => isNegated !== ranges.some(([, low = '', high = low]) => low <= character && character <= high)
}

const DOUBLESTAR: Wildcards = {
  tokens: /(?<=^|[/{,])\*\*(?:\/|(?=$|[{},]))|\\.|\[[^\]]+\]?|[^\\[*?{},]+|./gs,
  matcherFor(token) {
    if (token === '**/') return anyFolders
    if (token === '**') return anyBelow
    if (token === '*') return withinName
    if (token === '?') return oneCharacter((character) => character !== '/')
    const isInClass = token.startsWith('[') ? classTest(token, '!^') : undefined
    return isInClass && oneCharacter((character) => character !== '/' && isInClass(character))
  },
}

/**
 * Tests paths against a glob as Go's doublestar reads it: `*` and `?` stay within a name, `**` stands for any folders,
 * and braces hold alternatives. It neither backtracks nor expands braces, so no pattern can stall it.
 */
export function pathGlob(pattern: string): (path: string) => boolean {
  return compileGlob(pattern, DOUBLESTAR)
}
