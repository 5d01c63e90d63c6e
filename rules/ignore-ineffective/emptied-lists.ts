import {
  type IgnoreRule,
  Judge,
  type Path,
  type Problem,
  type Resource,
  type Verdict,
  type Write,
  below,
  comparedState,
  fieldName,
  groupBy,
  ignoreRulesFor,
  listAt,
  nameOf,
  stablePointer,
  toPointer,
} from '../../src/api.js'
import { pathsIgnoredBy } from './keyless-items.js'

/**
 * A rule that takes every item out of a list can itself cause a difference: server-side apply then finds nothing
 * of Argo CD's in the struct around it, and drops that struct.
 */
export async function emptiedLists(
  resources: readonly Resource[],
  verdicts: readonly Verdict[],
  judge: Judge,
  rule: string,
): Promise<Problem[]> {
  const merged = resources.filter(
    ({ role, strategies }) => role === 'compared' && strategies.join() === 'server-side-apply',
  )
  const probes = await Promise.all(
    merged.flatMap((resource) =>
      ignoreRulesFor(resource).map(async (by) =>
        (await listsEmptiedBy(by, resource, judge)).map((path) => ({
          rule,
          resource,
          write: probe(resource, path, by),
        })),
      ),
    ),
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

async function listsEmptiedBy(rule: IgnoreRule, resource: Resource, judge: Judge): Promise<Path[]> {
  // Only an expression that ends in a list's items, or in a choice among them, can take items out.
  const removed = await pathsIgnoredBy(rule, /[\])]\??\s*$/, comparedState(resource), judge)
  const items = removed.filter((path) => typeof path.at(-1) === 'number')
  return [...groupBy(items, (path) => toPointer(path.slice(0, -1))).values()]
    .map(([first, ...others]) => ({ list: first.slice(0, -1), count: others.length + 1 }))
    .flatMap(({ list, count }) => (count >= listAt(resource.data, ...list).length ? [list] : []))
}

function probe(resource: Resource, path: Path, by: IgnoreRule): Write {
  return {
    stage: 'storage',
    fields: [{ path, live: listAt(resource.data, ...path) }],
    message: `this ignores every item of ${fieldName(path)} in ${nameOf(resource)}, and under server-side apply the empty list is itself a difference`,
    cause: by.place,
    key: `emptied ${stablePointer(resource.data, path)}`,
    remedies: [
      {
        kind: 'source',
        description: `ignore ${toPointer(path)} as a whole`,
        steps: [{ action: 'append', place: below(by.place, 'jsonPointers'), value: toPointer(path) }],
      },
      { kind: 'source', description: 'ignore only the fields that change in its items' },
    ],
  }
}
