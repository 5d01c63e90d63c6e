import { type Json, isObject } from '../../../model/json.js'
import { groupBy, memoized } from '../../../system/collections.js'
import { LEDGER_KEY, type Pinning, ledgerFiles, readLedger, standInFiles, unrecordedSite } from './ledger.js'
import type { Output, Render } from './session.js'
import type { CallSite } from './sites.js'
import { STAND_INS } from './stand-ins.js'
import { type Tree, type TreeJob, textOf } from './tree.js'

type RenderPinned = (pinning?: Pinning, changes?: Iterable<readonly [string, string]>) => Promise<Output>

/** The render with every site on its first variant, which is the one that all rules see. */
export interface Baseline {
  output: Output
  /** The sites that stay rewritten. */
  sites: readonly CallSite[]
  /** The sites that ran, each with the templates that ran it. */
  executed: Map<number, string[]>
  /** Renders under the same conditions, so that only the pinning makes a difference. */
  render: RenderPinned
}

/** Renders with stand-ins in the place of these sites. */
export function pinned(job: TreeJob, render: Render, sites: readonly CallSite[], withLedger = false): RenderPinned {
  const fixed = [...rewriteFiles(job.files, sites), ...(withLedger ? ledgerFiles(job) : [])]
  const inert = sites.filter((site) => site.inert)
  const restored = new WeakMap<object, Json>()
  return async (pinning = {}, changes = []) => {
    const output = await render([...fixed, ...standInFiles(job, sites, pinning), ...changes])
    if (inert.length === 0 || !output.text.includes(REWRITTEN)) return output
    const objects = output.objects.map((object) => {
      const data = memoized(restored, object.data, () => restoreText(object.data, inert))
      return isObject(data) ? { ...object, data } : object
    })
    return { ...output, objects }
  }
}

/** `undefined` if the render fails, which the stand-ins may be to blame for. */
export async function findBaseline(
  job: TreeJob,
  plain: Render,
  sites: readonly CallSite[],
  withLedger = true,
): Promise<Baseline | undefined> {
  const render = pinned(job, plain, sites, withLedger)
  const executed = new Map<number, string[]>()
  const armed = new Set(sites.map(({ id }) => id))
  let output = await render({ armed })
  while (output.error !== undefined) {
    const id = unrecordedSite(output.error)
    if (id === undefined || !armed.delete(id)) return undefined
    executed.set(id, [])
    output = await render({ armed })
  }
  // Without a ledger, every site that runs stops the render to say so: slower, but nothing can be lost or show.
  if (withLedger && (output.ledgers.length === 0 || output.text.includes(LEDGER_KEY)))
    return findBaseline(job, plain, sites, false)
  for (const { id, template } of output.ledgers.flatMap(readLedger)) memoized(executed, id, () => []).push(template)

  const { text } = output
  const harmless = sites.filter((site) => !site.inert || executed.has(site.id) || !holdsEncoded(text, site))
  if (harmless.length < sites.length) return findBaseline(job, plain, harmless, withLedger)
  return { output, sites, executed, render }
}

/**
 * `F a b` becomes `list ID $ a b | include (print ID)`. That works as any stage of a pipeline, keeps the line numbers,
 * and has no quotes, so it is as good inside a string.
 */
function replacement({ id, function: name, bare }: CallSite): { opening: string; closing: string } {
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
export function siteEdits(sites: readonly CallSite[]): Edit[] {
  return sites.toReversed().flatMap((site) => {
    const { opening, closing } = replacement(site)
    return [
      { start: site.start, end: site.start + site.function.length, text: opening },
      { start: site.end, end: site.end, text: closing },
    ]
  })
}

export function rewriteFiles(files: Tree, sites: readonly CallSite[]): [string, string][] {
  return [...groupBy(sites, ({ file }) => file)].map(([file, own]) => [
    file,
    applyEdits(textOf(files.get(file)), siteEdits(own)),
  ])
}

/** The part that all site ids share. Text without it holds nothing rewritten. */
const REWRITTEN = '7351'

// `toYaml` may have folded the text at any space.
const loosely = (text: string) => new RegExp(text.replace(/[$()|]/g, '\\$&').replaceAll(' ', '(?:\\s|\\\\n)+'), 'g')

/** Undoes the rewriting in text that reached the output without being executed. */
export function restoreText(value: Json, sites: readonly CallSite[]): Json {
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
function holdsEncoded(output: string, site: CallSite): boolean {
  const { opening } = replacement(site)
  return [0, 1, 2].some((skip) => output.includes(Buffer.from(opening.slice(skip, skip + 12)).toString('base64')))
}
