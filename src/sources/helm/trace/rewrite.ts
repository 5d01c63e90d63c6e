import { type Json, isObject } from '../../../model/json.js'
import { groupBy } from '../../../system/collections.js'
import type { Site } from './sites.js'
import { STAND_INS } from './stand-ins.js'
import { type Tree, textOf } from './tree.js'

/**
 * `F a b` becomes `list ID $ a b | include (print ID)`. That works as any stage of a pipeline, keeps the line numbers,
 * and has no quotes, so it is as good inside a string.
 */
function replacement({ id, function: name, bare }: Site): { opening: string; closing: string } {
  const restore = STAND_INS.get(name)?.restore
  const closing = ` | include (print ${id})${restore ? ` | ${restore}` : ''}`
  return bare ? { opening: `(list ${id} $`, closing: `${closing})` } : { opening: `list ${id} $`, closing }
}

export interface Edit {
  start: number
  end: number
  text: string
}

/** Edits at one offset keep their order. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  let done = 0
  const parts = edits
    .toSorted((left, right) => left.start - right.start)
    .map(({ start, end, text: inserted }) => {
      const kept = text.slice(done, start)
      done = end
      return kept + inserted
    })
  return parts.join('') + text.slice(done)
}

/** The edits that make one file's sites call their stand-ins. Inner calls close before the calls around them. */
export function siteEdits(sites: readonly Site[]): Edit[] {
  return sites.toReversed().flatMap((site) => {
    const { opening, closing } = replacement(site)
    return [
      { start: site.start, end: site.start + site.function.length, text: opening },
      { start: site.end, end: site.end, text: closing },
    ]
  })
}

export function rewriteFiles(files: Tree, sites: readonly Site[]): [string, string][] {
  return [...groupBy(sites, ({ file }) => file)].map(([file, own]) => [
    file,
    applyEdits(textOf(files.get(file)), siteEdits(own)),
  ])
}

/** The part that all site ids share. Text without it holds nothing rewritten. */
export const REWRITTEN = '7351'

// `toYaml` may have folded the text at any space.
const loosely = (text: string) => new RegExp(text.replace(/[$()|]/g, '\\$&').replaceAll(' ', '(?:\\s|\\\\n)+'), 'g')

/** Undoes the rewriting in text that reached the output without being executed. */
export function restoreText(value: Json, sites: readonly Site[]): Json {
  const restore = (text: string) =>
    (text.includes(REWRITTEN) ? sites : [])
      .filter(({ id }) => text.includes(String(id)))
      .reduce((restored, site) => {
        const { opening, closing } = replacement(site)
        return restored.replace(loosely(opening), site.function).replace(loosely(closing), '')
      }, text)
  if (typeof value === 'string') return restore(value)
  if (Array.isArray(value)) return value.map((item) => restoreText(item, sites))
  if (!isObject(value)) return value
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [restore(key), restoreText(child, sites)]))
}

/** Whether output holds a site's rewritten text in base64, at any of the three alignments. */
export function holdsEncoded(output: string, site: Site): boolean {
  const { opening } = replacement(site)
  return [0, 1, 2].some((skip) => output.includes(Buffer.from(opening.slice(skip, skip + 12)).toString('base64')))
}
