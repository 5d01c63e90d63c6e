/** Text as it stands, or the tokens of an action with its braces. Joined, the pieces give the template again. */
export type Piece = string | string[]

/** A parameter by its steps. A flat template's key is one step, dots and all. */
export type Reference = readonly string[]

// Every opener may go unclosed, so that broken input is still read in one pass.
const TOKEN =
  /\/\*.*?(?:\*\/|$)|"(?:\\.|[^"\\\n])*"?|`[^`]*`?|'(?:\\.|[^'\\\n])*'?|(?:\s-)?\}\}|(?:\$\w*)?(?:\.[\p{L}_][\p{L}\w]*)+|\$\w*|\d[\w.]*|\w+|./suy
const FIELD = /^(\$\w*)?((?:\.[\p{L}_][\p{L}\w]*)+)$/u
const COPES_WITH_ABSENCE = new Set(['if', 'with', 'range', 'default', 'coalesce', 'or', 'dig', 'hasKey', 'empty'])

export function scanGoTemplate(template: string): Piece[] {
  const pieces: Piece[] = []
  let at = 0
  for (let open = template.indexOf('{{'); open >= 0; open = template.indexOf('{{', at)) {
    const tokens = [/^\{\{-\s/.exec(template.slice(open, open + 4))?.[0] ?? '{{']
    pieces.push(template.slice(at, open), tokens)
    at = open + tokens.join('').length
    while (at < template.length && !isClosing(tokens.at(-1))) {
      TOKEN.lastIndex = at
      const token = TOKEN.exec(template)?.[0] ?? template.charAt(at)
      tokens.push(token)
      at += token.length
    }
  }
  return [...pieces, template.slice(at)]
}

/** Without `goTemplate`, whatever stands between double braces is a key. */
export function scanFlatTemplate(template: string): Piece[] {
  const pieces: Piece[] = []
  for (let at = 0; ;) {
    const open = template.indexOf('{{', at)
    const close = open < 0 ? -1 : template.indexOf('}}', open + 2)
    if (close < 0) return [...pieces, template.slice(at)]
    pieces.push(template.slice(at, open), ['{{', template.slice(open + 2, close), '}}'])
    at = close + 2
  }
}

export function isClosing(token: string | undefined): boolean {
  return token !== undefined && /^(?:\s-)?\}\}$/.test(token)
}

/** `.a.b` or `$v.a.b`, unless it goes on from what stands before it, as in `(f).a`. */
export function fieldAt(tokens: readonly string[], index: number): { variable?: string; steps: string[] } | undefined {
  const [, variable, chain] = FIELD.exec(tokens[index] ?? '') ?? []
  if (chain === undefined || /[)\w]$/.test(tokens[index - 1] ?? '')) return undefined
  return { variable, steps: chain.slice(1).split('.') }
}

/** The parameters that a template cannot do without. */
export function requiredBy(template: string, isGo: boolean): Reference[] {
  const actions = (isGo ? scanGoTemplate(template) : scanFlatTemplate(template)).filter((piece) => Array.isArray(piece))
  if (!isGo) return actions.map(([, key = '']) => [key.trim()]).filter(([key = '']) => /^\w\S*$/.test(key))
  return actions.flatMap((tokens) => {
    if (tokens.some((token) => COPES_WITH_ABSENCE.has(token))) return []
    return tokens.flatMap((_, index) => {
      const field = fieldAt(tokens, index)
      if (!field || (field.variable ?? '$') !== '$') return []
      if (tokens[index - 2] !== 'index') return [field.steps]
      const key = /^"([^\\]*)"$/.exec(tokens[index + 2] ?? '')?.[1]
      return key === undefined ? [] : [[...field.steps, key]]
    })
  })
}
