/** Text as it stands, or all the lexemes of an action with its braces. Joined, the pieces give the template again. */
export type Piece = string | string[]

export interface Token {
  kind: 'word' | 'string' | 'sign'
  /** For a string, what stands between its quotes. */
  text: string
  start: number
  end: number
}

/** One `{{ ... }}` of a Go template. A comment has no tokens. */
export interface ScannedAction {
  start: number
  end: number
  tokens: Token[]
}

// Every opener may go unclosed, so that broken input is still read in one pass. Inside a quoted YAML scalar or Go
// string, an action's own quotes and line breaks come behind backslashes.
const LEXEME =
  /\/\*.*?(?:\*\/|$)|"(?:\\.|[^"\\\n])*"?|`[^`]*`?|'(?:\\.|[^'\\\n])*'?|\\"(?:[^\\\n]|\\[^"])*\\"|\\[nrt]|(?:\s-)?\}\}|(?:\$\w*)?(?:\.[\p{L}_][\p{L}\w]*)+|\$\w*|\d[\w.]*|\w+|:=|./suy

export function isClosing(lexeme: string | undefined): boolean {
  return lexeme !== undefined && /^(?:\s-)?\}\}$/.test(lexeme)
}

/** The lexemes of the action that opens at an offset, up to its closing braces or the end of the text. */
function* lexemesAt(text: string, open: number): Generator<string> {
  let lexeme = /^\{\{-\s/.exec(text.slice(open, open + 4))?.[0] ?? '{{'
  for (let at = open + lexeme.length; ; at += lexeme.length) {
    yield lexeme
    if (at >= text.length || isClosing(lexeme)) return
    LEXEME.lastIndex = at
    lexeme = LEXEME.exec(text)?.[0] ?? text.charAt(at)
  }
}

/** For rewriting a template: every `{{` starts an action, well-formed or not. */
export function scanGoTemplate(template: string): Piece[] {
  const pieces: Piece[] = []
  let at = 0
  for (let open = template.indexOf('{{'); open >= 0; open = template.indexOf('{{', at)) {
    const lexemes = [...lexemesAt(template, open)]
    pieces.push(template.slice(at, open), lexemes)
    at = open + lexemes.join('').length
  }
  return [...pieces, template.slice(at)]
}

// Text that only looks like an action is read again from its second character, unless that could take quadratic time.
const LONGEST_RETRY = 1000

/** For reading a template. What is no well-formed action is skipped, since values files hold such text too. */
export function scanActions(text: string, offset = 0): ScannedAction[] {
  const actions: ScannedAction[] = []
  for (let open = text.indexOf('{{'); open >= 0;) {
    const { tokens, end } = tokensAt(text, open, offset)
    if (tokens) actions.push({ start: offset + open, end: offset + end, tokens })
    open = text.indexOf('{{', tokens || end - open > LONGEST_RETRY ? end : open + 1)
  }
  return actions
}

const WORD = /^[\p{L}\p{N}_$.+-]/u
const SIGN = /^(?::=|[()|,=])$/
const IDLE = /^(?:\s|\{\{|\\[nrt]?$|\/\*.*\*\/$)/s
const QUOTED = /^(\\"|["'`]).*\1$/s

/** Without `tokens` if the action is not well-formed. */
function tokensAt(text: string, open: number, offset: number): { tokens?: Token[]; end: number } {
  const tokens: Token[] = []
  let end = open
  for (const lexeme of lexemesAt(text, open)) {
    const span = { start: offset + end, end: offset + end + lexeme.length }
    end += lexeme.length
    if (lexeme === ' ') continue
    if (isClosing(lexeme)) return { tokens, end }
    const previous = tokens.at(-1)
    if (WORD.test(lexeme)) {
      if (previous?.kind === 'word' && previous.end === span.start)
        Object.assign(previous, { text: previous.text + lexeme, end: span.end })
      else tokens.push({ kind: 'word', text: lexeme, ...span })
    } else if (SIGN.test(lexeme)) tokens.push({ kind: 'sign', text: lexeme, ...span })
    else if (!IDLE.test(lexeme)) {
      const quote = QUOTED.exec(lexeme)?.[1]?.length
      if (!quote) break
      tokens.push({ kind: 'string', text: lexeme.slice(quote, -quote), ...span })
    }
  }
  return { end }
}
