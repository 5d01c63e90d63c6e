import type { Remedy } from '../model/change.js'
import { type RelatedLocation, type Trace, tracePlace } from '../model/document.js'
import { stablePointer } from '../model/path.js'
import { compareText, groupBy, unique, uniqueBy } from '../system/collections.js'
import { digest } from '../system/digest.js'
import type { Result } from './result.js'

export interface Located extends Result {
  key: string
  trace: Trace
  relatedLocations: RelatedLocation[]
  /** The ignore rules that would hide it, best first. */
  ignores?: Remedy[]
}

/** Equal for the results that one line causes under one rule. */
export function lineIdOf({ rule, trace: { location, upstream } }: Located): string {
  return digest(rule, location.file, location.line, location.column, upstream?.file, upstream?.line).slice(0, 16)
}

/** Traces all results at once, so that a renderer can answer many with one run. */
export async function locate(results: readonly Result[]): Promise<Located[]> {
  const located = await Promise.all(results.map(locateOne))
  return [...groupBy(located, (result) => result.resource ?? result).values()].flatMap((onOneObject) =>
    [...groupBy(onOneObject, sameCause).values()].map(mergeChanges),
  )
}

async function locateOne(result: Result): Promise<Located> {
  const { cause } = result
  const [trace, related, remedies] = await Promise.all([
    typeof cause === 'function' ? cause() : tracePlace(cause),
    Promise.all(
      (result.related ?? []).map(async ({ message, place }) => ({
        message,
        location: (await tracePlace(place)).location,
      })),
    ),
    // Nothing needs to be done about a note, so no render is spent on it.
    (result.severity === 'note' ? undefined : result.confirmRemedies?.()) ?? result.remedies,
  ])
  const key = result.key ?? (typeof cause === 'function' ? '' : stablePointer(cause.document.data, cause.path))
  return {
    ...result,
    key,
    trace,
    remedies,
    relatedLocations: [...(trace.related ?? []), ...related],
  }
}

/** One line in a template's loop causes a change in every item that it writes. Those are one finding. */
function sameCause(result: Located): unknown {
  const { rule, severity, verdict, trace } = result
  return verdict ? JSON.stringify([rule, severity, verdict.write.stage, trace.location, trace.upstream]) : result
}

function mergeChanges(group: [Located, ...Located[]]): Located {
  const [first] = group
  if (group.length === 1 || !first.verdict) return first
  const remaining = group.flatMap(({ verdict }) => verdict?.remaining ?? [])
  const withAllSteps = (remedy: Remedy, index: number): Remedy =>
    remedy.steps ? { ...remedy, steps: group.flatMap(({ remedies }) => remedies?.[index]?.steps ?? []) } : remedy
  return {
    ...first,
    key: group.map(({ key }) => key).sort(compareText)[0] ?? '',
    fields: group.flatMap(({ fields }) => fields ?? []),
    verdict: { ...first.verdict, remaining },
    assumptions: unique(group.flatMap(({ assumptions }) => assumptions ?? [])),
    relatedLocations: uniqueBy(
      group.flatMap(({ relatedLocations }) => relatedLocations),
      (related) => JSON.stringify(related),
    ),
    remedies: first.remedies?.map(withAllSteps),
  }
}
