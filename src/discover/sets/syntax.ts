import { type Piece, scanGoTemplate } from '../../sources/go-template.js'

/** A parameter by its steps. A flat template's key is one step, dots and all. */
export type Reference = readonly string[]

const FIELD = /^(\$\w*)?((?:\.[\p{L}_][\p{L}\w]*)+)$/u
const COPES_WITH_ABSENCE = new Set(['if', 'with', 'range', 'default', 'coalesce', 'or', 'dig', 'hasKey', 'empty'])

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

/** `.a.b` or `$v.a.b`, unless it goes on from what stands before it, as in `(f).a`. */
export function fieldAt(tokens: readonly string[], index: number): { variable?: string; steps: string[] } | undefined {
  const [, variable, chain] = FIELD.exec(tokens[index] ?? '') ?? []
  if (chain === undefined || /[)\w]$/.test(tokens[index - 1] ?? '')) return undefined
  return { variable, steps: chain.slice(1).split('.') }
}

/** The parameters that a Go template names. */
export function fieldsIn(template: string): Reference[] {
  return scanGoTemplate(template)
    .filter((piece) => Array.isArray(piece))
    .flatMap((tokens) => tokens.map((_, index) => fieldAt(tokens, index)))
    .flatMap((field) => (field && (field.variable ?? '$') === '$' ? [field.steps] : []))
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
