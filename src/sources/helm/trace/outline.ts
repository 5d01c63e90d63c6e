import type { Document } from 'yaml'
import { memoized, once } from '../../../system/collections.js'
import { splitDocuments } from '../../../yaml/parse.js'
import { parseSyntaxTree } from '../../../yaml/syntax-tree.js'
import { applyEdits } from './baseline.js'
import { type Action, KEYWORDS, actionsOf, assignedBy, wordAt } from './template.js'
import { type TreeFile, textOf } from './tree.js'

/** Stands for text that an action prints within a line. */
export const FILLER = '¤'

/** An action that may print whole keys or list items. */
interface Hole {
  action: Action
  /** The indentation of what it prints, if that can be read. */
  column?: number
}

/** One YAML document of a template, read with its actions blanked. Offsets in `text` and `tree` count from `offset`. */
export interface Outline {
  offset: number
  text: string
  tree(): Document.Parsed
  actions: Action[]
  holes: Hole[]
}

const outlines = new Map<string, Outline[]>()

/** The documents of one named template in a file, or of the rest of the file. */
export function outlinesOf(file: TreeFile, define?: string): Outline[] {
  return memoized(outlines, JSON.stringify([file.id, file.role, define]), () => {
    const all = file.role === 'template' ? actionsOf(file) : []
    const { masked, holes } = maskActions(textOf(file), all)
    const actions = all.filter((action) => action.define === define)
    let offset = 0
    return splitDocuments(onlyDefine(masked, all, define)).map(({ text }) => {
      const [start, end] = [offset, (offset += text.length)]
      const isInside = (action: Action) => action.define === define && start <= action.start && action.start < end
      const tree = once(() => parseSyntaxTree(text))
      return { offset: start, text, tree, actions, holes: holes.filter(({ action }) => isInside(action)) }
    })
  })
}

const blank = (text: string) => text.replace(/[^\r\n]/g, ' ')

/** The text with every action blanked or filled, so that it reads as YAML and all offsets stay. */
export function maskActions(text: string, actions: readonly Action[]): { masked: string; holes: Hole[] } {
  const blanks = actions.map(({ start, end }) => ({ start, end, text: blank(text.slice(start, end)) }))
  const blanked = applyEdits(text, blanks)
  const holes: Hole[] = []
  const fills = actions.filter(prints).flatMap((action) => {
    const { start, end, tokens } = action
    const lineStart = text.lastIndexOf('\n', start) + 1
    const lineEnd = blanked.indexOf('\n', end)
    const standsAlone = blanked.slice(lineStart, lineEnd < 0 ? undefined : lineEnd).trim() === ''
    const indenting = tokens.findIndex((_, index) => /^n?indent$/.test(wordAt(tokens, index)))
    if (!standsAlone && wordAt(tokens, indenting) !== 'nindent') {
      return [{ start, end, text: blank(text.slice(start, end)).replace(/^ +/, (line) => FILLER.repeat(line.length)) }]
    }
    const width = parseInt(wordAt(tokens, indenting + 1))
    const margin = text.startsWith('{{-', start) || wordAt(tokens, indenting) === 'nindent' ? 0 : start - lineStart
    holes.push({ action, column: indenting < 0 || Number.isNaN(width) ? undefined : margin + width })
    return []
  })
  return { masked: applyEdits(blanked, fills), holes }
}

function prints(action: Action): boolean {
  const first = wordAt(action.tokens, 0)
  return action.tokens.length > 0 && !KEYWORDS.has(first) && first !== 'fail' && assignedBy(action) === undefined
}

function onlyDefine(masked: string, actions: readonly Action[], define: string | undefined): string {
  // The text before an action belongs where the action does, and that before a define's `end` to the define.
  let current: string | undefined
  let done = 0
  const parts = actions.map((action) => {
    const part = masked.slice(done, action.end)
    const kept = current === define ? part : blank(part)
    done = action.end
    current = /^(?:define|block)$/.test(wordAt(action.tokens, 0)) ? action.tokens[1]?.text : action.define
    return kept
  })
  return parts.join('') + (current === define ? masked.slice(done) : '')
}

/** The `if`, `with`, `range` or `else` that text at this offset stands directly in. */
export function branchAt({ actions, offset }: Outline, at: number): Action | undefined {
  const last = actions.findLast(({ start }) => start < offset + at)
  return last && /^(?:if|with|range|else)$/.test(wordAt(last.tokens, 0)) ? last : last?.within?.head
}
