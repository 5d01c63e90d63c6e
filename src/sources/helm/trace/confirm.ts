import { type Json, type JsonObject, type Path, listAt, objectAt, stringAt, withValue } from '../../../model/json.js'
import { isSecret } from '../../../model/manifest.js'
import { overlaps, toPointer } from '../../../model/path.js'
import type { ValueSwitch } from '../../../model/source.js'
import { unique, uniqueBy } from '../../../system/collections.js'
import { pinned } from './baseline.js'
import { compareOutputs, pairObjects } from './compare.js'
import type { StoredCall } from './explain.js'
import type { Outcome, Rendered } from './outcome.js'
import { type Emitted, inSession } from './session.js'
import { findSites } from './sites.js'
import { EXPENDABLE, SWITCH_KINDS } from './switches.js'

type Settled = { object: number; paths: Path[] }[]

interface ProvenSwitch extends ValueSwitch {
  settles: Settled
  /** For an existing Secret, the keys that it must hold. */
  keys?: string[]
}

const fieldsOf = (reaches: Settled) =>
  reaches.flatMap(({ object, paths }) => paths.map((path) => `${object}${toPointer(path)}`))

/** The switches that do make fields of a call stable. Each costs two renders, so a kind is tried only until it has ended all. */
export async function provenSwitches(rendered: Rendered, call: StoredCall): Promise<ProvenSwitch[]> {
  const candidates = uniqueBy(
    call.reaches.flatMap(({ switches }) => switches),
    (one) => JSON.stringify(one),
  )
  const proven: ProvenSwitch[] = []
  let open = new Set<string>()
  for (const kind of SWITCH_KINDS) {
    // A flag is worth its renders only where no existing Secret will do.
    if (kind === 'toggle' && open.size === 0) continue
    open = new Set(fieldsOf(call.reaches))
    for (const candidate of candidates.filter((one) => one.kind === kind)) {
      if (open.size === 0) break
      const key = [rendered.key, call.site.id, candidate]
      const tried = await rendered.runtime.cache.remember('helm-switch', key, () =>
        trySwitch(rendered, call, candidate),
      )
      if (fieldsOf(tried.settles).filter((field) => open.delete(field)).length > 0) proven.push(tried)
    }
  }
  return proven
}

/** It settles the fields that no longer change with the call once the values are set; none if that does any harm. */
function trySwitch(
  { runtime, job, outcome }: Rendered,
  call: StoredCall,
  candidate: ValueSwitch,
): Promise<ProvenSwitch> {
  const { kind, values } = candidate
  const chart = job.charts[call.chart]
  const overrides = values.reduce<JsonObject>((all, { path, value }) => withValue(all, path, value), {})
  const changes = chart ? job.withValues(chart, overrides) : []
  const { sites } = findSites(job.files)
  // The values may lead to a call that did not run before.
  const others = new Set(outcome.calls.filter((other) => other !== call).map(({ site }) => site.id))
  const variants = new Map(sites.filter(({ id }) => !others.has(id)).map(({ id }) => [id, 1]))
  return inSession(runtime, job, async (plain): Promise<ProvenSwitch> => {
    const render = pinned(job, plain, sites)
    const first = await render({}, changes)
    const second = first.error === undefined ? await render({ variants }, changes) : first
    const settles = second.error === undefined ? settledIn(outcome, call, first.objects, second.objects) : []
    const name = values.at(-1)?.value
    return {
      ...candidate,
      settles,
      ...(kind === 'existing-secret' && { keys: keysNeeded(name, emittedOf(outcome), first.objects) }),
    }
  })
}

/** The keys that the new render reads of this Secret. Where it is taken whole, those that the chart no longer makes. */
function keysNeeded(name: Json | undefined, before: Emitted[], after: Emitted[]): string[] {
  const uses = (node: Json): (string | undefined)[] => {
    if (typeof node !== 'object' || node === null) return []
    const named = [stringAt(node, 'key'), ...listAt(node, 'items').map((item) => stringAt(item, 'key'))].filter(Boolean)
    const own = Object.values(node).some((value) => value === name) ? (named.length > 0 ? named : [undefined]) : []
    return [...own, ...Object.values(node).flatMap(uses)]
  }
  const keysOf = (data: Json | undefined) => Object.keys({ ...objectAt(data, 'data'), ...objectAt(data, 'stringData') })
  const pairs = pairObjects(before, after)
  const dropped = before
    .filter(({ data }) => isSecret(data))
    .flatMap((secret) => keysOf(secret.data).filter((key) => !keysOf(pairs.get(secret)?.data).includes(key)))
  const read = after.flatMap(({ data }) => uses(data))
  return unique((read.length > 0 ? read : [undefined]).flatMap((key) => key ?? dropped)).sort()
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
        paths: paths.filter((path) => !still.some((other) => overlaps(path, other))),
      }
    })
    .filter(({ paths }) => paths.length > 0)
}

export function emittedOf({ objects }: Outcome): Emitted[] {
  return objects.map(({ sealed, source, prefix }) => ({ data: sealed.data, source, prefix }))
}
