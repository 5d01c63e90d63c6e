import { memoized } from '../../../system/collections.js'
import { type Token, scanActions } from '../../go-template.js'
import { STAND_INS } from './stand-ins.js'
import { actionsOf, callersOf, commandEnd, signAt, wordAt } from './template.js'
import { type Tree, type TreeFile, textOf } from './tree.js'

/** Where a text calls a function that has a stand-in. */
interface Call {
  function: string
  /** Offsets of the function's name, and of the end of its last argument. */
  start: number
  end: number
  /** It takes no arguments, so it may stand where an argument does, or as in `now.Year`. */
  bare: boolean
  /** It is only text until something gives it to `tpl`. */
  inert: boolean
}

export interface CallSite extends Call {
  /** Also the name of its stand-in's template. */
  id: number
  /** In the tree. */
  file: string
  /** Tells it from the file's other calls of the same function. */
  ordinal: number
}

const FIRST_SITE_ID = 735100000

const NAMES = new RegExp(`\\b(?:${[...STAND_INS.keys()].join('|')})\\b`)
const IGNORES_ORDER = new Set(['sortAlpha', 'len', 'has', 'mustHas', 'empty'])
const KEEPS_ORDER = new Set(['uniq', 'mustUniq', 'compact', 'toStrings'])
const scanned = new Map<string, { calls: Call[]; usesTpl: boolean; mayEscape: boolean }>()

/** The calls in a tree whose result may vary, and whether there may be others that no scan can see. */
export function findSites(files: Tree): { sites: CallSite[]; mayEscape: boolean } {
  const withRole = [...files].filter(([, { role }]) => role)
  const usesTpl = withRole.some(([, file]) => file.role === 'template' && scan(file).usesTpl)
  const reachable = withRole.filter(([, { role }]) => usesTpl || role === 'template')
  const sites = reachable.flatMap(([path, file]) => {
    const counts = new Map<string, number>()
    return scan(file)
      .calls.filter(({ inert }) => usesTpl || !inert)
      .map((call) => {
        const ordinal = counts.get(call.function) ?? 0
        counts.set(call.function, ordinal + 1)
        return { ...call, file: path, ordinal }
      })
  })
  return {
    sites: sites.map((site, index) => ({ ...site, id: FIRST_SITE_ID + index })),
    mayEscape: reachable.some(([, file]) => scan(file).mayEscape),
  }
}

function scan(file: TreeFile) {
  return memoized(scanned, `${file.role ?? ''} ${file.id}`, () => {
    const text = textOf(file)
    const isTemplate = file.role === 'template'
    const usesTpl = /\btpl\b/.test(text)
    const hasCalls = text.includes('{{') && NAMES.test(text)
    return {
      calls: hasCalls ? actionsOf(file).flatMap(({ tokens }) => callsIn(tokens, !isTemplate)) : [],
      usesTpl,
      mayEscape: isTemplate && ((usesTpl && ASSEMBLES_CALL.test(text)) || PRINTS_CONTEXT.test(text)),
    }
  })
}

const ASSEMBLES_CALL = /"[^"\n]*\{\{-? *(?:%[sv]|")|\btpl \([^\n]{0,200}b64dec/
// A printed context holds memory addresses.
const PRINTS_CONTEXT = /(?:\b(?:print|toString) +[.$]| [.$] *\| *(?:print|toString))[ )]*\| *(?:sha\d+|adler32)sum/

function callsIn(tokens: readonly Token[], inert: boolean): Call[] {
  return tokens.flatMap((token, index) => {
    if (token.kind !== 'string') return callAt(tokens, index, inert) ?? []
    if (!token.text.includes('{{')) return []
    const quote = (token.end - token.start - token.text.length) / 2
    return scanActions(token.text, token.start + quote).flatMap((inner) => callsIn(inner.tokens, true))
  })
}

function callAt(tokens: readonly Token[], index: number, inert: boolean): Call | undefined {
  const [name = '', ...fields] = wordAt(tokens, index).split('.')
  const standIn = STAND_INS.get(name)
  const start = tokens[index]?.start
  if (!standIn || start === undefined) return undefined
  if (standIn.signature === '') return { function: name, start, end: start + name.length, bare: true, inert }
  const end = commandEnd(tokens, index)
  const hasArguments = end > index + 1 || signAt(tokens, index - 1) === '|'
  if (fields.length > 0 || !hasArguments || !startsCommand(tokens, index)) return undefined
  if (standIn.family === 'map-order' && orderIsLost(tokens, index, end)) return undefined
  return { function: name, start, end: tokens[end - 1]?.end ?? start, bare: false, inert }
}

function startsCommand(tokens: readonly Token[], index: number): boolean {
  if (index === 0 || ['(', '|', ':=', '='].includes(signAt(tokens, index - 1))) return true
  if (index === 2 && ['template', 'block'].includes(wordAt(tokens, 0))) return true
  return ['if', 'with', 'range'].includes(wordAt(tokens, index - 1))
}

/** Leaving such a call alone spares a render. */
function orderIsLost(tokens: readonly Token[], index: number, end: number): boolean {
  let next = end
  while (signAt(tokens, next) === '|' && KEEPS_ORDER.has(wordAt(tokens, next + 1))) next = commandEnd(tokens, next + 1)
  return IGNORES_ORDER.has(
    signAt(tokens, next) === '|' ? wordAt(tokens, next + 1) : (callersOf(tokens, index)[0] ?? ''),
  )
}
