import { type JsonObject, type Path, withValue } from '../../../model/json.js'
import { startsWith } from '../../../model/path.js'
import type { ValueSwitch } from '../../../model/source.js'
import type { Runtime } from '../../../system/runtime.js'
import { pinned } from './baseline.js'
import { compareOutputs, pairObjects } from './compare.js'
import type { StoredCall } from './explain.js'
import type { Outcome } from './outcome.js'
import { type Emitted, inSession } from './session.js'
import { findSites } from './sites.js'
import { EXPENDABLE } from './switches.js'
import type { TreeJob } from './tree.js'

export type Settled = { object: number; paths: Path[] }[]

/** The fields of a call that no longer change with it once the values are set. None if that does any harm. */
export function settledBy(runtime: Runtime, job: TreeJob, outcome: Outcome, call: StoredCall, { values }: ValueSwitch) {
  const chart = job.charts[call.chart]
  const overrides = values.reduce<JsonObject>((all, { path, value }) => withValue(all, path, value), {})
  const changes = chart ? job.withValues(chart, overrides) : []
  const { sites } = findSites(job.files)
  // The values may lead to a call that did not run before.
  const others = new Set(outcome.calls.filter((other) => other !== call).map(({ site }) => site.id))
  const variants = new Map(sites.filter(({ id }) => !others.has(id)).map(({ id }) => [id, 1]))
  return inSession(runtime, job, async (plain): Promise<Settled> => {
    const render = pinned(job, plain, sites)
    const first = await render({}, changes)
    const second = first.error === undefined ? await render({ variants }, changes) : first
    return second.error === undefined ? settledIn(outcome, call, first.objects, second.objects) : []
  })
}

function settledIn(outcome: Outcome, call: StoredCall, first: Emitted[], second: Emitted[]): Settled {
  const before = emittedOf(outcome)
  const pairs = pairObjects(before, first)
  if (before.some((object) => !pairs.has(object) && !EXPENDABLE.has(object.data.kind))) return []
  const remaining = compareOutputs(first, second)
  const partnerOf = (index: number) => before[index] && pairs.get(before[index])
  if (remaining.some(({ object }) => !call.reaches.some((reach) => partnerOf(reach.object) === object))) return []
  return call.reaches
    .map(({ object, paths }) => {
      const still = remaining.find((difference) => difference.object === partnerOf(object))?.paths ?? []
      return {
        object,
        paths: paths.filter((path) => !still.some((other) => startsWith(path, other) || startsWith(other, path))),
      }
    })
    .filter(({ paths }) => paths.length > 0)
}

export function emittedOf({ objects }: Outcome): Emitted[] {
  return objects.map(({ sealed, source, prefix }) => ({ data: sealed.data, source, prefix }))
}
