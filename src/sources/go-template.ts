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

// Inside a quoted YAML scalar or Go string, an action's own quotes and line breaks come behind backslashes.
const TOKEN =
  /(-?\}\})|("(?:[^"\\\n]|\\.)*"|`[^`]*`|'(?:[^'\\\n]|\\.)*')|(\\"(?:[^\\\n]|\\[^"])*\\")|([\p{L}\p{N}_$.+-]+)|(:=|[()|,=])|\s+|\\[nrt]?/uy
const OPENING = /\{\{(?:-\s+)?(\/\*)?/g
const COMMENT_END = /\*\/\s*-?\}\}/g
// Text that only looks like an action is read again from its second character, unless that could take quadratic time.
const LONGEST_RETRY = 1000

/** The actions of a text in order. What is no well-formed action is skipped, since values files hold such text too. */
export function scanActions(text: string, offset = 0): ScannedAction[] {
  const actions: ScannedAction[] = []
  for (let from = 0; ;) {
    OPENING.lastIndex = from
    const opening = OPENING.exec(text)
    if (!opening) return actions
    const { tokens, end, closed } = (opening[1] ? scanComment : scanTokens)(text, OPENING.lastIndex, offset)
    if (closed) actions.push({ start: offset + opening.index, end: offset + end, tokens })
    from = closed || end - opening.index > LONGEST_RETRY ? end : opening.index + 1
  }
}

interface Scanned {
  tokens: Token[]
  end: number
  closed: boolean
}

function scanComment(text: string, from: number): Scanned {
  COMMENT_END.lastIndex = from
  const closed = COMMENT_END.test(text)
  return { tokens: [], end: closed ? COMMENT_END.lastIndex : text.length, closed }
}

function scanTokens(text: string, from: number, offset: number): Scanned {
  const tokens: Token[] = []
  for (let at = from; ; at = TOKEN.lastIndex) {
    TOKEN.lastIndex = at
    const match = TOKEN.exec(text)
    if (!match) return { tokens, end: at, closed: false }
    const [, closing, quoted, escaped, word, sign] = match
    if (closing) return { tokens, end: TOKEN.lastIndex, closed: true }
    const span = { start: offset + at, end: offset + TOKEN.lastIndex }
    if (quoted) tokens.push({ kind: 'string', text: quoted.slice(1, -1), ...span })
    else if (escaped) tokens.push({ kind: 'string', text: escaped.slice(2, -2), ...span })
    else if (word) tokens.push({ kind: 'word', text: word, ...span })
    else if (sign) tokens.push({ kind: 'sign', text: sign, ...span })
  }
}
