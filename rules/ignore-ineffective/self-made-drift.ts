// Ignore rules that cause a difference by themselves. Each suspect is put to the simulation as a write.
import {
  type IgnoreRule,
  type JsonObject,
  Judge,
  type Path,
  type Problem,
  type Remedy,
  type Resource,
  type Verdict,
  type Write,
  below,
  comparedState,
  examined,
  fieldName,
  groupBy,
  ignoreRulesFor,
  listAt,
  nameOf,
  once,
  respectsIgnoreRules,
  stablePointer,
  storedState,
  toPointer,
  uniqueBy,
  valueAt,
} from '../../src/api.js'
import { pathsIgnoredBy } from './keyless-items.js'

export async function selfMadeDrift(
  resources: readonly Resource[],
  verdicts: readonly Verdict[],
  judge: Judge,
  rule: string,
): Promise<Problem[]> {
  const probes = await Promise.all(
    resources
      .filter(({ role }) => role === 'compared')
      .flatMap((resource) => {
        const stored = once(() => storedState(resource, judge.cluster))
        return ignoreRulesFor(resource).map(async (by) =>
          [...(await emptiedLists(by, resource, judge)), ...(await adoptedDefaults(by, resource, stored, judge))].map(
            (write) => ({ rule, resource, write }),
          ),
        )
      }),
  )
  // What another manager writes into the struct keeps it.
  const probed = new Set(probes.flat().map(({ resource }) => resource))
  const others = verdicts.filter(({ resource }) => probed.has(resource))
  return (await judge.judge([...others, ...probes.flat()]))
    .filter((verdict) => verdict.rule === rule && verdict.outcome === 'drift')
    .map(({ resource, write, remaining, assumptions }) => ({
      ...write,
      target: resource.target,
      resource,
      severity: 'error',
      fields: remaining.map(({ path }) => path),
      assumptions,
    }))
}

/** With every item of a list gone, server-side apply finds nothing of Argo CD's in the struct around it, and drops that. */
async function emptiedLists(rule: IgnoreRule, resource: Resource, judge: Judge): Promise<Write[]> {
  if (resource.strategies.join() !== 'server-side-apply') return []
  // Only an expression that ends in a list's items, or in a choice among them, can take items out.
  const removed = await pathsIgnoredBy(rule, /[\])]\??\s*$/, comparedState(resource), judge)
  const items = removed.filter((path) => typeof path.at(-1) === 'number')
  return [...groupBy(items, (path) => toPointer(path.slice(0, -1))).values()]
    .map(([first, ...others]) => ({ list: first.slice(0, -1), count: others.length + 1 }))
    .flatMap(({ list, count }) => (count >= listAt(resource.data, ...list).length ? emptied(resource, list, rule) : []))
}

function emptied(resource: Resource, path: Path, by: IgnoreRule): Write {
  return {
    stage: 'storage',
    fields: [{ path, live: listAt(resource.data, ...path) }],
    message: `this ignores every item of ${fieldName(path)} in ${nameOf(resource)}, and under server-side apply the empty list is itself a difference`,
    cause: by.place,
    key: `emptied ${stablePointer(resource.data, path)}`,
    remedies: [
      ignoreWhole(by, path),
      { kind: 'source', description: 'ignore only the fields that change in its items' },
    ],
  }
}

/**
 * A sync that respects a rule copies what it names from the cluster, with the maps around it. Those count as applied
 * from then on, and so as something that Git has dropped.
 */
async function adoptedDefaults(
  by: IgnoreRule,
  resource: Resource,
  stored: () => JsonObject,
  judge: Judge,
): Promise<Write[]> {
  if (!respectsIgnoreRules(resource.target.application)) return []
  const seen = examined(resource, judge.cluster)
  if (!seen) return []
  const undeclared = (await pathsIgnoredBy(by, /./, stored(), judge)).flatMap((path) => {
    const depth = path.findIndex((_, at) => valueAt(resource.data, ...path.slice(0, at + 1)) === undefined)
    return path[0] !== 'metadata' && depth >= 0 && depth < path.length - 1 ? [path.slice(0, depth + 1)] : []
  })
  return uniqueBy(undeclared, toPointer).map((path) => ({
    stage: 'storage',
    fields: [{ path, live: valueAt(stored(), ...path) }],
    message: `this ignores a default inside ${fieldName(path)}, which ${nameOf(resource)} leaves out, so a sync that respects it applies ${fieldName(path)} and that becomes a difference`,
    cause: by.place,
    key: `adopted ${stablePointer(resource.data, path)}`,
    assumptions: seen.assumptions,
    remedies: [ignoreWhole(by, path)],
  }))
}

function ignoreWhole(by: IgnoreRule, path: Path): Remedy {
  return {
    kind: 'source',
    description: `ignore ${toPointer(path)} as a whole`,
    steps: [{ action: 'append', place: below(by.place, 'jsonPointers'), value: toPointer(path) }],
  }
}
