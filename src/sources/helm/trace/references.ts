import type { Path } from '../../../model/json.js'
import type { Token } from '../../go-template.js'
import { type IncludeGraph, type Located, bodyOf } from './includes.js'
import { assignedBy, guardsOf, signAt, wordAt } from './template.js'

/** A token that stands for a path in `.Values`. */
export interface Reference {
  index: number
  path: Path
}

const MAX_HOPS = 6

/** Follows variables, `with`, `index`, and the argument of a named template's only include. */
export function referencesIn(graph: IncludeGraph, located: Located): Reference[] {
  return located.action.tokens.flatMap((_, index) => {
    const path = pathOf(graph, located, index, MAX_HOPS)
    return path?.length ? [{ index, path }] : []
  })
}

function pathOf(graph: IncludeGraph, located: Located, index: number, hops: number): Path | undefined {
  const { tokens } = located.action
  const word = wordAt(tokens, index)
  if (hops === 0 || !/^[.$]/.test(word) || continuesOperand(tokens, index)) return undefined
  if (signAt(tokens, index + 1).endsWith('=')) return undefined
  const [head = '', ...steps] = word.split('.')
  const fields = [...steps.filter(Boolean), ...fieldsAfter(tokens, index)]
  if (fields.includes('Values')) return fields.slice(fields.indexOf('Values') + 1)
  const follow = (next: Located | undefined, at: number, rest: string[]) => {
    const base = next && pathOf(graph, next, at, hops - 1)
    return base && [...base, ...rest]
  }
  if (head.length > 1) {
    const assignment = graph.body(bodyOf(located)).find(({ action }) => assignedBy(action) === head)
    const isAlias = assignment && wordAt(assignment.action.tokens, 0) === head
    return isAlias ? follow(assignment, 2, fields) : undefined
  }
  const scoping = head === '' ? dotSetter(located) : undefined
  if (scoping) {
    const at = scoping.tokens.findIndex((token) => token.text === 'with')
    return at < 0 ? undefined : follow({ file: located.file, action: scoping }, at + 1, fields)
  }
  const [caller, ...others] = located.action.define === undefined ? [] : graph.callers(located.action.define)
  if (!caller || others.length > 0) return undefined
  const argument = caller.action.tokens.findIndex(({ text }) => text === located.action.define) + 1
  if (wordAt(caller.action.tokens, argument + 1) !== 'dict') return follow(caller, argument, fields)
  const key = caller.action.tokens.findIndex(({ text }, at) => at > argument && text === fields[0])
  return key < 0 ? undefined : follow(caller, key + 1, fields.slice(1))
}

function dotSetter({ action }: Located) {
  const setsDot = (tokens: Token[]) => [0, 1].some((at) => ['with', 'range'].includes(wordAt(tokens, at)))
  return guardsOf(action).find((guard) => guard.taken && setsDot(guard.action.tokens))?.action
}

/** The `.b` of `(.Values.a).b`. */
function continuesOperand(tokens: readonly Token[], index: number): boolean {
  return signAt(tokens, index - 1) === ')' && tokens[index - 1]?.end === tokens[index]?.start
}

function fieldsAfter(tokens: readonly Token[], index: number): string[] {
  const fields: string[] = []
  let at = index + 1
  if (['index', 'get'].includes(wordAt(tokens, index - 1))) {
    for (; tokens[at]?.kind === 'string'; at++) fields.push(tokens[at]?.text ?? '')
  }
  for (; wordAt(tokens, at + 1).startsWith('.') && continuesOperand(tokens, at + 1); at += 2) {
    fields.push(
      ...wordAt(tokens, at + 1)
        .slice(1)
        .split('.'),
    )
  }
  return fields
}
