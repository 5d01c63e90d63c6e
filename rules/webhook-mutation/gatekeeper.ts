import { isDeepStrictEqual } from 'node:util'
import {
  type Cluster,
  type Json,
  type Path,
  type Resource,
  isEqual,
  listAt,
  matchesGlob,
  matchesSelector,
  namespaceAssumption,
  objectAt,
  oncePer,
  placeIn,
  selectsNamespace,
  storedState,
  stringAt,
  stringsAt,
  valueAt,
} from '../../src/api.js'
import { type Match, type Mutation, matchOf } from './mutation.js'

// https://open-policy-agent.github.io/gatekeeper/website/docs/mutation
// AssignMetadata is left out, since it only ever adds.

/** Each gives the value that a declared one becomes, or nothing where that is not literal. */
const MUTATORS: Record<string, (parameters: Json | undefined, declared: Json) => Json | undefined> = {
  Assign: (parameters) => valueAt(parameters, 'assign', 'value'),
  AssignImage(parameters, declared) {
    if (typeof declared !== 'string') return undefined
    const [, domain = '', path = '', tag = ''] =
      /^(?:(localhost|[^/.:]*[.:][^/]*)\/)?([^:@]*)(.*)$/s.exec(declared) ?? []
    const part = (key: string, own: string) => (stringAt(parameters, key) ?? '') || own
    return [part('assignDomain', domain), part('assignPath', path) + part('assignTag', tag)].filter(Boolean).join('/')
  },
  ModifySet(parameters, declared) {
    if (!Array.isArray(declared)) return undefined
    const values = listAt(parameters, 'values', 'fromList')
    const without = (list: Json[], others: Json[]) =>
      list.filter((item) => !others.some((other) => isDeepStrictEqual(item, other)))
    return stringAt(parameters, 'operation') === 'prune'
      ? without(declared, values)
      : [...declared, ...without(values, declared)]
  },
}

const mutatorsIn = oncePer((cluster: Cluster) =>
  Object.entries(MUTATORS).flatMap(([kind, mutate]) =>
    cluster.ofKind('mutations.gatekeeper.sh', kind).map((policy) => ({ policy, mutate })),
  ),
)

export function gatekeeperMutations(resource: Resource, cluster: Cluster): Mutation[] {
  return mutatorsIn(cluster).flatMap(({ policy, mutate }) => {
    const spec = objectAt(policy.data, 'spec')
    const location = isAppliedTo(spec, resource) && parseLocation(stringAt(spec, 'location') ?? '')
    const assumptions = location && matches(cluster, spec.match, resource)
    if (!location || !assumptions) return []
    const object = storedState(resource, cluster)
    const writes = pathsOf(object, location)
      .filter((path) => listAt(spec, 'parameters', 'pathTests').every((test) => passes(test, object, path)))
      .map((path) => ({ path, live: mutate(spec.parameters, valueAt(object, ...path) ?? null) }))
      .filter(({ path, live }) => live !== undefined && !isEqual(live, valueAt(object, ...path)))
    return [{ policy, place: placeIn(policy, 'spec', 'location'), resource, assumptions, writes }]
  })
}

function isAppliedTo(spec: Json, { group, version, kind }: Resource): boolean {
  return listAt(spec, 'applyTo').some((entry) =>
    Object.entries({ groups: group, versions: version, kinds: kind }).every(([list, own]) =>
      stringsAt(entry, list).includes(own),
    ),
  )
}

function matches(cluster: Cluster, match: Json | undefined, resource: Resource): Match {
  const namespace = resource.kind === 'Namespace' ? resource.name : resource.namespace
  const fits = (patterns: string[], text: string) => patterns.some((pattern) => matchesGlob(pattern, text))
  const allows = (patterns: string[], text: string) => patterns.length === 0 || fits(patterns, text)
  const isClusterScoped = cluster.schemas.isClusterScoped(resource.group, resource.kind)
  const kinds = listAt(match, 'kinds')
  const exempted = cluster
    .ofKind('config.gatekeeper.sh', 'Config')
    .flatMap(({ data }) => listAt(data, 'spec', 'match'))
    .filter((entry) => fits(stringsAt(entry, 'processes'), 'mutation-webhook'))
  const excluded = [match, ...exempted].flatMap((entry) => stringsAt(entry, 'excludedNamespaces'))
  const isMet =
    stringAt(match, 'source') !== 'Generated' &&
    stringAt(match, 'scope') !== (isClusterScoped ? 'Namespaced' : 'Cluster') &&
    matchesGlob(stringAt(match, 'name') ?? '*', resource.name) &&
    ((isClusterScoped && !namespace) ||
      (allows(stringsAt(match, 'namespaces'), namespace) && !fits([...excluded, 'gatekeeper-system'], namespace))) &&
    (kinds.length === 0 ||
      kinds.some(
        (entry) =>
          allows(stringsAt(entry, 'apiGroups'), resource.group) && allows(stringsAt(entry, 'kinds'), resource.kind),
      )) &&
    matchesSelector(valueAt(match, 'labelSelector'), objectAt(resource.data, 'metadata', 'labels'))
  const selector = valueAt(match, 'namespaceSelector')
  return isMet && matchOf(selectsNamespace(cluster, resource, selector), namespaceAssumption(resource, 'the mutator'))
}

/** A test's path is a prefix of the location, so it is judged on the way to this one field. */
function passes(test: Json, data: Json, path: Path): boolean {
  const steps: LocationStep[] = parseLocation(stringAt(test, 'subPath') ?? '') ?? []
  const exists = valueAt(data, ...path.slice(0, steps.length)) !== undefined
  return exists === (stringAt(test, 'condition') === 'MustExist')
}

/** A key, or the items of a list that have a value in a field. Without `value`, every item. */
type LocationStep = string | { field: string; value?: string }

const WORD = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\w-]+`
const STEP = new RegExp(String.raw`\s*(${WORD})\s*(?:\[\s*(${WORD})\s*:\s*(${WORD}|\*)\s*\])?\s*(?:\.(?!$)|$)`, 'gys')

const unquoted = (word: string) => (/^["']/.test(word) ? word.slice(1, -1).replaceAll(/\\(.)/gs, '$1') : word)

/** Reads `spec.containers[name: *].image`; nothing if Gatekeeper would refuse it. */
export function parseLocation(location: string): LocationStep[] | undefined {
  const matches = [...location.matchAll(STEP)]
  if (matches.length === 0 || matches.map(([text]) => text).join('') !== location) return undefined
  return matches.flatMap(([, key = '', field, value = '*']) => [
    unquoted(key),
    ...(field === undefined ? [] : [{ field: unquoted(field), ...(value !== '*' && { value: unquoted(value) }) }]),
  ])
}

/** The paths that a location reaches, whether or not their last keys are declared. */
function pathsOf(root: Json, steps: readonly LocationStep[], start: Path = []): Path[] {
  const [step, ...rest] = steps
  if (step === undefined) return [start]
  if (typeof step === 'string') return pathsOf(root, rest, [...start, step])
  const list = valueAt(root, ...start)
  return (Array.isArray(list) ? list : []).flatMap((item, index) => {
    const key = valueAt(item, step.field)
    const isMeant = step.value === undefined || (typeof key !== 'object' && String(key) === step.value)
    return isMeant ? pathsOf(root, rest, [...start, index]) : []
  })
}
