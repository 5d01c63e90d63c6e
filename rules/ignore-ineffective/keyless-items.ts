// Ignore rules that take the key out of an item, in a list that is merged item by item.
import {
  type IgnoreRule,
  type JsonObject,
  Judge,
  type Path,
  type Problem,
  type Resource,
  type Schema,
  type Verdict,
  type Write,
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
  respectsIgnoreRules,
  schemaAt,
  stablePointer,
  startsWith,
  toPointer,
  valueAt,
} from '../../src/api.js'

/** Only the jq expressions that match `ending` are run. */
export async function pathsIgnoredBy(
  rule: IgnoreRule,
  ending: RegExp,
  object: JsonObject,
  { jq }: Judge,
): Promise<Path[]> {
  const expressions = rule.jqPathExpressions.filter((expression) => ending.test(expression))
  const byJq = await Promise.all(expressions.map((expression) => jq.pathsIn(object, expression).catch(noOutcomes)))
  return [...pathsRemovedBy(rule.jsonPointers, object), ...byJq.flat()]
}

/** A merge that Argo CD makes of an object, and that needs the keys of its lists. */
interface Merge {
  /** Whether it fails on an object that has lost this field of an item, among the others that are `removed`. */
  fails: (path: Path, object: JsonObject, removed: readonly Path[]) => boolean
  /** Follows `so`. */
  outcome: string
  assumptions?: string[]
}

// The `patchMergeKey`s of Kubernetes's types. A CRD may choose any field.
const ENDS_IN_MERGE_KEY = /\.(?:name|port|containerPort|mountPath|devicePath|ip|topologyKey|type|uid)\??\s*$/
const ENDS_IN_FIELD = /\.\w+\??\s*$/

/** The item may be one that Git declares, or one that something adds. */
export async function keylessItems(
  resources: readonly Resource[],
  verdicts: readonly Verdict[],
  judge: Judge,
): Promise<Problem[]> {
  const written = groupBy(verdicts, ({ resource }) => resource)
  const problems = resources.flatMap((resource) => {
    const rules = resource.role === 'compared' ? ignoreRulesFor(resource) : []
    const merges = rules.length > 0 ? mergesOf(resource, judge) : []
    if (merges.length === 0) return []
    const own = written.get(resource) ?? []
    const ending = goTypeOf(resource) ? ENDS_IN_MERGE_KEY : ENDS_IN_FIELD
    return rules.map(async (by): Promise<Problem[]> => {
      for (const object of [comparedState(resource), ...own.slice(0, 1).map(({ live }) => live)]) {
        const removed = await pathsIgnoredBy(by, ending, object, judge)
        for (const { fails, outcome, assumptions = [] } of merges) {
          const failing = removed.filter((one) => typeof one.at(-2) === 'number' && fails(one, object, removed))
          const [path] = failing.length > 0 ? await stillInItems(failing, rules, object, judge) : []
          if (!path) continue
          const adding = object === own[0]?.live ? own.filter(({ write }) => touches(write, path)) : []
          const guessed = adding.flatMap(({ write }) => write.assumptions ?? [])
          return [{ ...keyless(resource, path, by, outcome), assumptions: [...assumptions, ...guessed] }]
        }
      }
      return []
    })
  })
  return (await Promise.all(problems)).flat()
}

/** Less the keys of items that some rule takes out altogether. */
async function stillInItems(keys: Path[], rules: IgnoreRule[], object: JsonObject, judge: Judge): Promise<Path[]> {
  const gone = (await Promise.all(rules.map((rule) => pathsIgnoredBy(rule, /./, object, judge)))).flat()
  return keys.filter((key) => !gone.some((path) => path.length < key.length && startsWith(key, path)))
}

function touches({ fields }: Write, path: Path): boolean {
  return fields.some((field) => startsWith(path, field.path))
}

function keyless(resource: Resource, path: Path, by: IgnoreRule, outcome: string): Problem {
  const [key, list] = [fieldName(path), fieldName(path.slice(0, -2))]
  return {
    target: resource.target,
    resource,
    severity: 'error',
    fields: [path],
    message: `this ignores ${key}, by which the items of ${list} in ${nameOf(resource)} are merged, so ${outcome}`,
    cause: by.place,
    key: `keyless ${stablePointer(resource.data, path)}`,
    remedies: [{ kind: 'source', description: `ignore the whole item, or its fields other than ${key}` }],
  }
}

function mergesOf(resource: Resource, { cluster }: Judge): Merge[] {
  const [strategy, goType] = [resource.strategies.join(), goTypeOf(resource)]
  const outcome = 'Argo CD fails to compare it'
  if (!goType) {
    const known = strategy === 'server-side-apply' ? examined(resource, cluster) : undefined
    if (!known || known.facts.builtIn || known.facts.candidates.length === 0) return []
    // Argo CD's copy of a CRD's schema has no defaults to stand in for a key.
    const tests = known.facts.candidates.map(({ schema }) => confusesItems(schema, () => false))
    return [{ fails: (...given) => tests.every((test) => test(...given)), outcome, assumptions: known.assumptions }]
  }
  // A list that Git leaves empty is not merged. Its items still pass through the Go type, which restores most keys.
  const isMerged = (path: Path) =>
    listAt(resource.data, ...path.slice(0, -2)).length > 0 || schemaAt(goType, path)?.dropsZero === true
  // Of the keys that Go omits when empty, only the name of a pull secret has a default.
  const hasDefault = (key: Path) => {
    const field = schemaAt(goType, key)
    return field?.alwaysWritten === true || field?.default !== undefined || key.at(-3) === 'imagePullSecrets'
  }
  const merges: [boolean, Merge][] = [
    [strategy === 'client-side', { fails: (path) => isPatchKey(path, goType) && isMerged(path), outcome }],
    [strategy === 'server-side-apply', { fails: confusesItems(goType, hasDefault), outcome }],
    [
      respectsIgnoreRules(resource.target.application),
      { fails: (path) => isPatchKey(path, goType), outcome: 'every sync after the first fails' },
    ],
  ]
  return merges.flatMap(([applies, merge]) => (applies ? merge : []))
}

function isPatchKey(path: Path, goType: Schema): boolean {
  const keys = path.flatMap((step, at) =>
    typeof step === 'number' ? [schemaAt(goType, path.slice(0, at))?.patchKey] : [],
  )
  return keys.every(Boolean) && keys.at(-1) === path.at(-1)
}

/** The structured merge fails on an item that has no key left, and on two that have become alike. */
function confusesItems(schema: Schema, hasDefault: (key: Path) => boolean): Merge['fails'] {
  return (path, object, removed) => {
    const list = path.slice(0, -2)
    const keys = schemaAt(schema, list)?.keys ?? []
    if (!keys.some((key) => key === path.at(-1))) return false
    const gone = new Set(removed.map(toPointer))
    const keptOf = (index: number) =>
      keys
        .map((key) => [...list, index, key])
        .map((key) => (gone.has(toPointer(key)) ? undefined : valueAt(object, ...key)))
    const own = keptOf(Number(path.at(-2)))
    const alike = listAt(object, ...list).filter((_, index) => JSON.stringify(keptOf(index)) === JSON.stringify(own))
    return alike.length > 1 || keys.every((key, index) => own[index] === undefined && !hasDefault(path.with(-1, key)))
  }
}
