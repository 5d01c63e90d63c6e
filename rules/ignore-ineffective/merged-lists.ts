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
  goTypeOf,
  groupBy,
  ignoreRulesFor,
  listAt,
  nameOf,
  noOutcomes,
  pathsRemovedBy,
  schemaAt,
  stablePointer,
  toPointer,
} from '../../src/api.js'

// Ignore rules that damage a list which is merged item by item.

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
  const removed = await removedBy(rule, /[\])]\??\s*$/, resource, judge)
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

/** Only the jq expressions that match `ending` are run. */
async function removedBy(rule: IgnoreRule, ending: RegExp, resource: Resource, { jq }: Judge): Promise<Path[]> {
  const expressions = rule.jqPathExpressions.filter((expression) => ending.test(expression))
  const byJq = await Promise.all(
    expressions.map((expression) => jq.pathsIn(comparedState(resource), expression).catch(noOutcomes)),
  )
  return [...pathsRemovedBy(rule.jsonPointers, resource.data), ...byJq.flat()]
}

// The `patchMergeKey`s of Kubernetes's types.
const ENDS_IN_MERGE_KEY = /\.(?:name|port|containerPort|mountPath|devicePath|ip|topologyKey|type|uid)\??\s*$/

/** The three-way merge of a built-in kind fails on an item that lacks the key of its list. */
export async function keylessItems(resources: readonly Resource[], judge: Judge): Promise<Problem[]> {
  const merged = resources.filter(({ role, strategies }) => role === 'compared' && strategies.join() === 'client-side')
  const problems = merged.flatMap((resource) =>
    ignoreRulesFor(resource).map(async (by): Promise<Problem[]> => {
      const removed = await removedBy(by, ENDS_IN_MERGE_KEY, resource, judge)
      const path = removed.find((one) => isMergeKey(one, resource))
      if (!path) return []
      const [key, list] = [fieldName(path), fieldName(path.slice(0, -2))]
      return [
        {
          target: resource.target,
          resource,
          severity: 'error',
          fields: [path],
          message: `this ignores ${key}, by which the items of ${list} in ${nameOf(resource)} are merged, so Argo CD fails to compare it`,
          cause: by.place,
          key: `keyless ${stablePointer(resource.data, path)}`,
          remedies: [{ kind: 'source', description: `ignore the whole item, or its fields other than ${key}` }],
        },
      ]
    }),
  )
  return (await Promise.all(problems)).flat()
}

function isMergeKey(path: Path, resource: Resource): boolean {
  const goType = typeof path.at(-2) === 'number' ? goTypeOf(resource) : undefined
  if (!goType) return false
  const keys = path.flatMap((step, at) =>
    typeof step === 'number' ? [schemaAt(goType, path.slice(0, at))?.patchKey] : [],
  )
  return keys.every(Boolean) && keys.at(-1) === path.at(-1)
}
