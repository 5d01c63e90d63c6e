import {
  type Cluster,
  type Condition,
  type ControllerRow,
  type Json,
  type Path,
  type Place,
  type Resource,
  expandPattern,
  groupBy,
  isAtLeast,
  isGlob,
  matchesGlob,
  memoized,
  nearestTo,
  oncePer,
  placeIn,
  pointerSteps,
  stringAt,
  stringsAt,
  valueAt,
} from '../../src/api.js'

/** The declared fields of one object that a row applies to. */
export interface Selection {
  resource: Resource
  paths: Path[]
  /** The object that names it, and where. */
  holder?: { resource: Resource; place: Place }
  /** The list items that the objects which name it confine the controller to. Empty for all. */
  itemNames?: string[]
  /** Set where the row's platform is only hinted at. */
  assumption?: string
}

const patterns = new Map<string, Path>()

export function patternOf(pointer: string): Path {
  return memoized(patterns, pointer, () =>
    pointerSteps(pointer).map((step) => (/^\d+$/.test(step) ? Number(step) : step)),
  )
}

function pathsAt(root: Json, pattern: Path): Path[] {
  if (pattern.at(-1) !== '**') return expandPattern(root, pattern)
  const descend = (path: Path): Path[] =>
    expandPattern(valueAt(root, ...path), ['*'], path).flatMap((child) => [child, ...descend(child)])
  return expandPattern(root, pattern.slice(0, -1)).flatMap(descend)
}

/** `row` must be one for the object's kind. */
export function select(resource: Resource, cluster: Cluster, row: ControllerRow): Selection | undefined {
  const { data, name, namespace, target } = resource
  const fits = (!row.name || matchesGlob(row.name, name)) && (!row.namespace || matchesGlob(row.namespace, namespace))
  if (!fits || (row.offSwitch && valueAt(data, ...patternOf(row.offSwitch.field)) === row.offSwitch.value))
    return undefined
  const isSet = row.action === 'sets'
  const found = row.fields
    .filter((pointer) => isSet || mayHold(data, patternOf(pointer)))
    .flatMap((pointer) => fieldsAt(data, pointer, row.when, isSet))
  const naming = found.length > 0 && row.namedBy ? namingOf(resource, cluster, row.namedBy) : {}
  const paths = naming ? found.filter((path) => isInNamedItem(data, path, naming.itemNames)) : []
  if (paths.length === 0) return undefined

  const [major, minor = 0, patch] = row.argoCdBefore?.split('.').map(Number) ?? []
  if (major !== undefined && target.instance.settings.release.ask((release) => isAtLeast(release, major, minor, patch)))
    return undefined
  const selection = { ...naming, resource, paths }
  if (!row.platform || cluster.assumed.platform === row.platform) return selection
  const hint = cluster.assumed.platform ? undefined : PLATFORM_HINTS[row.platform](cluster)
  return hint ? { ...selection, assumption: `${hint}; set assume.platform` } : undefined
}

const PLATFORM_HINTS = {
  openshift: oncePer(({ compared }: Cluster) => {
    const witness = compared.find(({ group }) => group.endsWith('.openshift.io'))
    return witness && `the cluster is OpenShift with its internal registry, as the kind ${witness.kind} suggests`
  }),
  aks: ({ targets }: Cluster) =>
    targets.some(({ application }) => application?.destination.server?.includes('.azmk8s.io'))
      ? 'the cluster is AKS, as its address suggests'
      : undefined,
}

const byKind = new WeakMap<Cluster, [Resource, ...Resource[]][]>()

function ofKinds(cluster: Cluster, group: string, kind: string): readonly Resource[] {
  if (!isGlob(group + kind)) return cluster.ofKind(group, kind)
  return memoized(byKind, cluster, () => [...groupBy(cluster.compared, (one) => `${one.group}/${one.kind}`).values()])
    .filter(([first]) => matchesGlob(group, first.group) && matchesGlob(kind, first.kind))
    .flat()
}

type Reference = NonNullable<ControllerRow['namedBy']>

const holdersIn = oncePer((cluster: Cluster) =>
  oncePer(({ group = '', kind, nameFields, when }: Reference) => {
    const holders = ofKinds(cluster, group, kind).flatMap((resource) =>
      nameFields
        .flatMap((pointer) => fieldsAt(resource.data, pointer, when))
        .map((path) => ({ resource, place: placeIn(resource, ...path) })),
    )
    return groupBy(
      holders,
      ({ resource, place }) => `${resource.namespace}/${stringAt(resource.data, ...place.path) ?? ''}`,
    )
  }),
)

function namingOf(
  resource: Resource,
  cluster: Cluster,
  reference: Reference,
): Pick<Selection, 'holder' | 'itemNames'> | undefined {
  const byName = holdersIn(cluster)(reference)
  const naming = byName.get(`${resource.namespace}/${resource.name}`) ?? byName.get(`/${resource.name}`)
  if (!naming || !resource.name) return undefined
  const key = reference.itemNames
  const itemNames = key
    ? naming.flatMap((one) => stringsAt(one.resource.data, ...one.place.path.slice(0, -1), key))
    : []
  return { holder: nearestTo(resource, naming, (one) => one.resource), itemNames }
}

/** Looks at the outermost list on the way to the field. */
function isInNamedItem(data: Json, path: Path, names: readonly string[] = []): boolean {
  const item = path.slice(0, path.findIndex((step) => typeof step === 'number') + 1)
  return names.length === 0 || names.includes(stringAt(data, ...item, 'name') ?? '')
}

/** Nearly all of a row's fields are absent from any one object, and this tells so without building a path. */
function mayHold(data: Json, pattern: Path): boolean {
  let node: Json | undefined = data
  for (const step of pattern) {
    if (node === undefined || step === '*' || step === '**') break
    node = valueAt(node, step)
  }
  return node !== undefined
}

/** With `orAbsent`, only the last list or wildcard on the way has to be declared. */
function fieldsAt(data: Json, pointer: string, conditions: Condition[] = [], orAbsent = false): Path[] {
  const pattern = patternOf(pointer)
  const declared = orAbsent
    ? pattern.findLastIndex((step) => typeof step === 'number' || step.startsWith('*')) + 1
    : pattern.length
  return pathsAt(data, pattern.slice(0, declared))
    .map((path) => [...path, ...pattern.slice(declared)])
    .filter((path) => conditions.every((condition) => holds(data, condition, pattern, path)))
}

/** Where the condition's pointer runs along the field's own, it looks at the same items. */
function holds(data: Json, { field, is, isNot, exists }: Condition, pattern: Path, path: Path): boolean {
  const own = patternOf(field)
  const parting = own.findIndex((step, depth) => step !== pattern[depth])
  const shared = parting < 0 ? own.length : parting
  const values = pathsAt(data, [...path.slice(0, shared), ...own.slice(shared)]).map((found) => valueAt(data, ...found))
  const hasOneOf = (wanted: NonNullable<Condition['is']>) =>
    wanted.some((one) =>
      values.some((value) =>
        typeof one === 'string' && typeof value === 'string' ? matchesGlob(one, value) : one === value,
      ),
    )
  const mustExist = exists ?? ((is ?? isNot) ? undefined : true)
  return (
    (mustExist === undefined || mustExist === values.length > 0) &&
    (!is || hasOneOf(is)) &&
    (!isNot || !hasOneOf(isNot))
  )
}
