import type { Cluster } from '../../src/live/cluster.js'
import { type Place, placeIn } from '../../src/model/document.js'
import { isGlob, matchesGlob } from '../../src/model/glob.js'
import { type Json, type Path, stringAt, stringsAt, valueAt } from '../../src/model/json.js'
import { expandPattern, pointerSteps } from '../../src/model/path.js'
import type { Resource } from '../../src/model/resource.js'
import { isAtLeast } from '../../src/model/version.js'
import type { Condition, ControllerRow } from '../../src/repository/config/controller-row.js'
import { groupBy, memoized } from '../../src/system/collections.js'
import { nearestTo } from '../shared/nearest.js'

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

export function select(cluster: Cluster, row: ControllerRow): Selection[] {
  const [major = Infinity, minor = 0, patch] = row.argoCdBefore?.split('.').map(Number) ?? []
  if (isAtLeast(cluster.instance.settings.version, major, minor, patch)) return []
  const selections = candidatesFor(cluster, row).flatMap((candidate) => {
    const { data, name, namespace, role } = candidate.resource
    const fits = (!row.name || matchesGlob(row.name, name)) && (!row.namespace || matchesGlob(row.namespace, namespace))
    const isOff = row.offSwitch && valueAt(data, ...patternOf(row.offSwitch.field)) === row.offSwitch.value
    if (role !== 'compared' || !fits || isOff) return []
    const paths = row.fields
      .filter((pointer) => mayHold(data, patternOf(pointer)))
      .flatMap((pointer) => fieldsAt(data, pointer, row.when))
      .filter((path) => isInNamedItem(data, path, candidate.itemNames))
    return paths.length > 0 ? [{ ...candidate, paths }] : []
  })
  if (!row.platform || selections.length === 0 || cluster.assumed.platform === row.platform) return selections
  const hint = cluster.assumed.platform ? undefined : PLATFORM_HINTS[row.platform](cluster)
  return hint ? selections.map((selection) => ({ ...selection, assumption: `${hint}; set assume.platform` })) : []
}

const PLATFORM_HINTS = {
  openshift({ compared }: Cluster) {
    const witness = compared.find(({ group }) => group.endsWith('.openshift.io'))
    return witness && `the cluster is OpenShift with its internal registry, as the kind ${witness.kind} suggests`
  },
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

function candidatesFor(cluster: Cluster, { group = '', kind, namedBy }: ControllerRow): Omit<Selection, 'paths'>[] {
  if (!namedBy) return ofKinds(cluster, group, kind).map((resource) => ({ resource }))
  const holders = ofKinds(cluster, namedBy.group ?? '', namedBy.kind).flatMap((resource) =>
    namedBy.nameFields
      .flatMap((pointer) => fieldsAt(resource.data, pointer, namedBy.when))
      .map((path) => ({ resource, place: placeIn(resource, ...path), name: stringAt(resource.data, ...path) ?? '' })),
  )
  if (holders.length === 0) return []
  const byName = groupBy(holders, ({ resource, name }) => `${resource.namespace}/${name}`)
  return ofKinds(cluster, group, kind).flatMap((resource) => {
    const naming = byName.get(`${resource.namespace}/${resource.name}`) ?? byName.get(`/${resource.name}`)
    if (!naming || !resource.name) return []
    const key = namedBy.itemNames
    const itemNames = key
      ? naming.flatMap((one) => stringsAt(one.resource.data, ...one.place.path.slice(0, -1), key))
      : []
    return [{ resource, holder: nearestTo(resource, naming, (one) => one.resource), itemNames }]
  })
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

function fieldsAt(data: Json, pointer: string, conditions: Condition[] = []): Path[] {
  const pattern = patternOf(pointer)
  return pathsAt(data, pattern).filter((path) => conditions.every((condition) => holds(data, condition, pattern, path)))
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
