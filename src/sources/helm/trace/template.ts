import { memoized } from '../../../system/collections.js'
import { type ScannedAction, type Token, scanActions } from '../../go-template.js'
import { type TreeFile, textOf } from './tree.js'

/** The text that runs when `head` (an `if`, `with`, `range` or `else`) is taken. */
interface Branch {
  head: Action
  /** The branch before it in an `else` chain. */
  earlier?: Branch
  outer?: Branch
}

export interface Action extends ScannedAction {
  /** The named template that it stands in. */
  define?: string
  /** For an `else` or an `end`, the branch around its whole block. */
  within?: Branch
  /** For an `else`, the branch that it ends. */
  earlier?: Branch
}

export const KEYWORDS = new Set(['if', 'else', 'with', 'range', 'end', 'define', 'block', 'break', 'continue'])

/** The actions of a template, each with the blocks that it stands in. */
export function parseTemplate(text: string): Action[] {
  const actions: Action[] = scanActions(text)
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
