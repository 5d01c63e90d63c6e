import { memoized } from '../../../system/collections.js'
import { type TreeFile, textOf } from './tree.js'

export interface Token {
  kind: 'word' | 'string' | 'sign'
  /** For a string, what stands between its quotes. */
  text: string
  start: number
  end: number
}

/** The text that runs when `head` (an `if`, `with`, `range` or `else`) is taken. */
export interface Branch {
  head: Action
  /** The branch before it in an `else` chain. */
  earlier?: Branch
  outer?: Branch
}

/** One `{{ ... }}` of a Go template. A comment has no tokens. */
export interface Action {
  start: number
  end: number
  tokens: Token[]
  /** The named template that it stands in. */
  define?: string
  /** For an `else` or an `end`, the branch around its whole block. */
  within?: Branch
  /** For an `else`, the branch that it ends. */
  earlier?: Branch
}

export const KEYWORDS = new Set(['if', 'else', 'with', 'range', 'end', 'define', 'block', 'break', 'continue'])

// Inside a quoted YAML scalar or Go string, an action's own quotes and line breaks come behind backslashes.
const TOKEN =
  /(-?\}\})|("(?:[^"\\\n]|\\.)*"|`[^`]*`|'(?:[^'\\\n]|\\.)*')|(\\"(?:[^\\\n]|\\[^"])*\\")|([\p{L}\p{N}_$.+-]+)|(:=|[()|,=])|\s+|\\[nrt]?/uy
const OPENING = /\{\{(?:-\s+)?(\/\*)?/g
const COMMENT_END = /\*\/\s*-?\}\}/g
// Text that only looks like an action is read again from its second character, unless that could take quadratic time.
const LONGEST_RETRY = 1000

/** The actions of a text in order. What is no well-formed action is skipped, since values files hold such text too. */
export function scanActions(text: string, offset = 0): Action[] {
  const actions: Action[] = []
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

/** The actions of a template, each with the blocks that it stands in. */
export function parseTemplate(text: string): Action[] {
  const actions = scanActions(text)
  const open: Pick<Action, 'define' | 'within'>[] = []
  for (const action of actions) {
    const keyword = wordAt(action.tokens, 0)
    const ended = keyword === 'else' || keyword === 'end' ? open.pop() : undefined
    const { define, within } = open.at(-1) ?? {}
    Object.assign(action, { define, within, earlier: keyword === 'else' ? ended?.within : undefined })
    if (keyword === 'define' || keyword === 'block') open.push({ define: action.tokens[1]?.text })
    else if (['if', 'with', 'range', 'else'].includes(keyword)) {
      open.push({ define, within: { head: action, earlier: action.earlier, outer: within } })
    }
  }
  return actions
}

const parsed = new Map<string, Action[]>()

export function actionsOf(file: TreeFile | undefined): Action[] {
  return file ? memoized(parsed, file.id, () => parseTemplate(textOf(file))) : []
}

export function wordAt(tokens: readonly Token[], index: number): string {
  const token = tokens[index]
  return token?.kind === 'word' ? token.text : ''
}

export function signAt(tokens: readonly Token[], index: number): string {
  const token = tokens[index]
  return token?.kind === 'sign' ? token.text : ''
}

/** The variable that an action sets. */
export function assignedBy({ tokens }: Action): string | undefined {
  const at = tokens.findIndex((_, index) => signAt(tokens, index).endsWith('='))
  return at > 0 ? tokens[at - 1]?.text : undefined
}

/** The index past the last token of the command that starts at `index`. */
export function commandEnd(tokens: readonly Token[], index: number): number {
  let depth = 0
  for (let at = index; at < tokens.length; at++) {
    const sign = signAt(tokens, at)
    if (depth === 0 && (sign === '|' || sign === ')')) return at
    if (sign === '(') depth++
    if (sign === ')') depth--
  }
  return tokens.length
}

/** The functions whose arguments a token stands in, innermost first. */
export function callersOf(tokens: readonly Token[], index: number): string[] {
  const open = ['']
  for (let at = 0; at < index; at++) {
    const [sign, word] = [signAt(tokens, at), wordAt(tokens, at)]
    if (sign === '(') open.push('')
    else if (sign === ')') open.pop()
    else if (sign) open.splice(-1, 1, '')
    else if (open.at(-1) === '' && !KEYWORDS.has(word)) open.splice(-1, 1, word || '"')
  }
  return open.filter(Boolean).reverse()
}

/** The conditions that must hold (`taken`) or fail for an action to run, nearest first. */
export function guardsOf(action: Action): { action: Action; taken: boolean }[] {
  const guards: { action: Action; taken: boolean }[] = []
  const addFailed = (branch?: Branch) => {
    for (let failed = branch; failed; failed = failed.earlier) guards.push({ action: failed.head, taken: false })
  }
  addFailed(action.earlier)
  for (let branch = action.within; branch; branch = branch.outer) {
    guards.push({ action: branch.head, taken: true })
    addFailed(branch.earlier)
  }
  return guards
}
