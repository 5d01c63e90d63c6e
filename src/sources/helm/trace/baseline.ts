import { type Json, isObject } from '../../../model/json.js'
import { memoized } from '../../../system/collections.js'
import { LEDGER_KEY, type Pinning, ledgerFiles, readLedger, standInFiles, unrecordedSite } from './ledger.js'
import { REWRITTEN, holdsEncoded, restoreText, rewriteFiles } from './rewrite.js'
import type { Output, Render } from './session.js'
import type { Site } from './sites.js'
import type { TreeJob } from './tree.js'

export type RenderPinned = (pinning?: Pinning, changes?: Iterable<readonly [string, string]>) => Promise<Output>

/** The render with every site on its first variant, which is the one that all rules see. */
export interface Baseline {
  output: Output
  /** The sites that stay rewritten. */
  sites: readonly Site[]
  /** The sites that ran, each with the templates that ran it. */
  executed: Map<number, string[]>
  /** Renders under the same conditions, so that only the pinning makes a difference. */
  render: RenderPinned
}

/** Renders with stand-ins in the place of these sites. */
export function pinned(job: TreeJob, render: Render, sites: readonly Site[], withLedger = false): RenderPinned {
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
  sites: readonly Site[],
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
