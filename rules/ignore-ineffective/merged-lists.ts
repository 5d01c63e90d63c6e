import {
  type IgnoreRule,
  Judge,
  type JsonObject,
  type Path,
  type Problem,
  type Resource,
  type Schema,
  type Verdict,
  type Write,
  below,
  comparedState,
  examined,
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
  startsWith,
  toPointer,
  valueAt,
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
  const removed = await removedBy(rule, /[\])]\??\s*$/, comparedState(resource), judge)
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
async function removedBy(rule: IgnoreRule, ending: RegExp, object: JsonObject, { jq }: Judge): Promise<Path[]> {
  const expressions = rule.jqPathExpressions.filter((expression) => ending.test(expression))
  const byJq = await Promise.all(expressions.map((expression) => jq.pathsIn(object, expression).catch(noOutcomes)))
  return [...pathsRemovedBy(rule.jsonPointers, object), ...byJq.flat()]
}

/** Says whether a comparison fails on an object that has lost a field, among the others that are `removed`. */
type KeyTest = (path: Path, object: JsonObject, removed: readonly Path[]) => boolean

/** A merge fails on an item that lacks the key of its list, whether Git declares the item or something adds it. */
export async function keylessItems(
  resources: readonly Resource[],
  verdicts: readonly Verdict[],
  judge: Judge,
): Promise<Problem[]> {
  const written = groupBy(verdicts, ({ resource }) => resource)
  const problems = resources.flatMap((resource) => {
    const rules = resource.role === 'compared' ? ignoreRulesFor(resource) : []
    const merge = rules.length > 0 ? mergeOf(resource, judge) : undefined
    if (!merge) return []
    const own = written.get(resource) ?? []
    return rules.map(async (by): Promise<Problem[]> => {
      for (const object of [comparedState(resource), ...own.slice(0, 1).map(({ live }) => live)]) {
        const removed = await removedBy(by, merge.ending, object, judge)
        const path = removed.find((one) => typeof one.at(-2) === 'number' && merge.fails(one, object, removed))
        if (!path) continue
        const adding = object === own[0]?.live ? own.filter(({ write }) => touches(write, path)) : []
        const assumptions = [...merge.assumptions, ...adding.flatMap(({ write }) => write.assumptions ?? [])]
        return [{ ...keyless(resource, path, by), assumptions }]
      }
      return []
    })
  })
  return (await Promise.all(problems)).flat()
}

function touches({ fields }: Write, path: Path): boolean {
  return fields.some((field) => startsWith(path, field.path))
}

function keyless(resource: Resource, path: Path, by: IgnoreRule): Problem {
  const [key, list] = [fieldName(path), fieldName(path.slice(0, -2))]
  return {
    target: resource.target,
    resource,
    severity: 'error',
    fields: [path],
    message: `this ignores ${key}, by which the items of ${list} in ${nameOf(resource)} are merged, so Argo CD fails to compare it`,
    cause: by.place,
    key: `keyless ${stablePointer(resource.data, path)}`,
    remedies: [{ kind: 'source', description: `ignore the whole item, or its fields other than ${key}` }],
  }
}

// The `patchMergeKey`s of Kubernetes's types.
const ENDS_IN_MERGE_KEY = /\.(?:name|port|containerPort|mountPath|devicePath|ip|topologyKey|type|uid)\??\s*$/
const ENDS_IN_FIELD = /\.\w+\??\s*$/

/** The two merges that need keys: the three-way merge of a built-in kind, and the structured merge of a custom one. */
function mergeOf(resource: Resource, { cluster }: Judge) {
  const [strategy, goType] = [resource.strategies.join(), goTypeOf(resource)]
  if (strategy === 'client-side' && goType)
    return { ending: ENDS_IN_MERGE_KEY, fails: lacksPatchKey(resource, goType), assumptions: [] }
  const known = strategy === 'server-side-apply' && !goType ? examined(resource, cluster) : undefined
  if (!known || known.facts.builtIn) return undefined
  const tests = known.facts.candidates.map(({ schema }) => lacksListKeys(schema))
  const fails: KeyTest = (...given) => tests.length > 0 && tests.every((test) => test(...given))
  return { ending: ENDS_IN_FIELD, fails, assumptions: known.assumptions }
}

/** A list that Git leaves empty is not merged. Its items still pass through the Go type, which restores most keys. */
function lacksPatchKey({ data }: Resource, goType: Schema): KeyTest {
  return (path) => {
    const keys = path.flatMap((step, at) =>
      typeof step === 'number' ? [schemaAt(goType, path.slice(0, at))?.patchKey] : [],
    )
    const isMerged = listAt(data, ...path.slice(0, -2)).length > 0 || schemaAt(goType, path)?.dropsZero === true
    return isMerged && keys.every(Boolean) && keys.at(-1) === path.at(-1)
  }
}

/** One key that is left is enough to tell an item by. Argo CD's copy of the schema has no defaults to stand in. */
function lacksListKeys(schema: Schema): KeyTest {
  return (path, object, removed) => {
    const keys = schemaAt(schema, path.slice(0, -2))?.keys ?? []
    const isLost = (key: Path) =>
      valueAt(object, ...key) === undefined || removed.some((gone) => toPointer(gone) === toPointer(key))
    return keys.some((key) => key === path.at(-1)) && keys.every((key) => isLost(path.with(-1, key)))
  }
}
