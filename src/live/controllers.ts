// Which rows of the operators' packs and of the configuration's `controllers` hold for an object, and for which fields.
import satisfies from 'semver/functions/satisfies.js'
import type { Problem, Write } from '../model/change.js'
import { type Place, placeIn } from '../model/document.js'
import { recordingAssumptions } from '../model/fact.js'
import { isGlob, matchesGlob } from '../model/glob.js'
import { type Json, type Path, listAt, objectAt, stringAt, valueAt } from '../model/json.js'
import { expandPattern, pointerSteps, toPointer } from '../model/path.js'
import type { Resource } from '../model/resource.js'
import { isAtLeast } from '../model/version.js'
import type { Action, Condition, ControllerRow } from '../repository/config/controller-row.js'
import { groupBy, memoized, oncePer, unique } from '../system/collections.js'
import type { Cluster } from './cluster.js'
import { nearestTo } from './neighbours.js'
import { minorOf, releaseAssumption } from './schemas/kind-facts.js'
import { operatorWithId, packedWrites } from './schemas/operators.js'
import { placeInTable } from './schemas/releases.js'
import { type RoundTripChange, roundTrip } from './schemas/round-trip.js'
import { schemaAt } from './schemas/schema.js'
import { goTypesOf, tableOf } from './schemas/table.js'

/** A row, and the fields of one object that it applies to. */
export interface Selection {
  row: ControllerRow
  paths: Path[]
  /** The object that names this one, and where. */
  holder?: Holder
  /** All that the repository does not show, the row's own assumption included. */
  assumptions: string[]
}

interface Holder {
  resource: Resource
  place: Place
}

type Reference = NonNullable<ControllerRow['namedBy']>

/** Gives a rule the rows with one of these actions: those whose write lasts, or with `undone` the others. */
export function selector(
  actions: Action[],
  ownRows: ControllerRow[] = [],
): (resource: Resource, cluster: Cluster, undone?: boolean) => Selection[] {
  const rowsIn = oncePer(({ controllers }: Cluster['config']) => {
    const rows = [...ownRows, ...packedWrites(), ...controllers].filter(({ action }) =>
      actions.includes(action ?? 'overwrites'),
    )
    const byKind = new Map<string, ControllerRow[]>()
    return ({ group, kind }: Resource) =>
      memoized(byKind, `${group}/${kind}`, () =>
        rows.filter((row) => matchesGlob(row.group ?? '', group) && matchesGlob(row.kind, kind)),
      )
  })
  return (resource, cluster, undone = false) =>
    rowsIn(cluster.config)(resource)
      .filter((row) => resource.role === 'compared' && isUndone(row, resource) === undone)
      .flatMap((row) => (row.flagsOf ? withFlags(cluster)(row) : row))
      .flatMap((row) => select(resource, cluster, row) ?? [])
}

/** Self-heal syncs again at once. Without it, the Application stays OutOfSync until its next sync. */
function isUndone({ once = false }: ControllerRow, { target: { application } }: Resource): boolean {
  return once && (!application || application.automated?.selfHeal === true)
}

function select(resource: Resource, cluster: Cluster, row: ControllerRow): Selection | undefined {
  const { data, name, namespace } = resource
  const fits = (!row.name || matchesGlob(row.name, name)) && (!row.namespace || matchesGlob(row.namespace, namespace))
  if (!fits || (row.offSwitch && valueAt(data, ...patternOf(row.offSwitch.field)) === row.offSwitch.value))
    return undefined
  const holders = row.namedBy && holdersOf(resource, cluster, row.namedBy)
  if (holders?.length === 0) return undefined
  const itemNames = (holders ?? []).flatMap((holder) => itemNamesIn(holder, row.namedBy?.itemNames))
  const paths = row.fields
    .flatMap((pointer) => fieldsAt(data, pointer, row.when, row.action))
    .filter((path) => isInNamedItem(data, path, itemNames))
  const assumptions = paths.length > 0 ? assumptionsOf(row, resource, cluster) : undefined
  const [first, ...others] = holders ?? []
  const holder = first && nearestTo(resource, [first, ...others], (one) => one.resource)
  return assumptions && { row, paths, holder, assumptions }
}

/** `undefined` where the row does not hold on this cluster. */
function assumptionsOf(row: ControllerRow, { target }: Resource, cluster: Cluster): string[] | undefined {
  const [major, minor = 0, patch] = row.argoCdBefore?.split('.').map(Number) ?? []
  const argoCd = recordingAssumptions(
    () => major !== undefined && target.instance.settings.release.ask((own) => isAtLeast(own, major, minor, patch)),
  )
  const doubts = [platformDoubt(row, cluster), presenceDoubt(row, cluster), releaseDoubt(row, cluster)]
  if (argoCd.result || doubts.includes(false)) return undefined
  const isNew = row.once && 'it has been synced only once, as a second sync sets the field back'
  return unique([row.assumption, isNew, ...doubts, ...argoCd.assumptions].filter((doubt) => typeof doubt === 'string'))
}

/** Whether a condition holds, or the assumption on which it does. */
type Doubt = boolean | string

const PLATFORM_HINTS = {
  openshift: ({ schemas }: Cluster) =>
    schemas.runs('openshift') ? 'the cluster is OpenShift with its internal registry, as its kinds suggest' : undefined,
  aks: ({ targets }: Cluster) =>
    targets.some(({ application }) => application?.destination.server?.includes('.azmk8s.io'))
      ? 'the cluster is AKS, as its address suggests'
      : undefined,
}

function platformDoubt({ platform }: ControllerRow, cluster: Cluster): Doubt {
  if (!platform || cluster.assumed.platform) return !platform || cluster.assumed.platform === platform
  const hint = PLATFORM_HINTS[platform](cluster)
  return hint !== undefined && `${hint}; set assume.platform`
}

function presenceDoubt(
  { operator: id, presence, group = '', namedBy, flagsOf }: ControllerRow,
  cluster: Cluster,
): Doubt {
  const operator = operatorWithId(id ?? '')
  if (!operator || presence === 'implied' || flagsOf) return true
  // One of its own kinds says so, with no look at the rest of the cluster.
  if (operator.groups.some((own) => own === group || own === namedBy?.group) || cluster.schemas.runs(operator.id))
    return true
  return presence !== 'required' && `the cluster runs ${operator.name}; set assume.operators.${operator.id}`
}

function releaseDoubt({ operator: id = '', releases: range, once }: ControllerRow, { schemas }: Cluster): Doubt {
  const operator = operatorWithId(id)
  const releases = range === undefined ? undefined : schemas.releases(id)
  if (!operator || !releases || range === undefined) return true
  const fits = (release: string) => satisfies(release, range)
  const fitting = releases.allowed.filter(fits)
  if (fitting.length === releases.allowed.length) return true
  if (once) return false
  // With no evidence, releases from before its table cannot be ruled out.
  const isOpen = releases.source.kind === 'guess' && !tableOf(id).catalogue.releases.some(fits)
  return (fitting.length > 0 || isOpen) && `the cluster runs ${operator.name} ${range}; set assume.operators.${id}`
}

/** The row once for each container of its controller, with the values of that container's flags. */
const withFlags = oncePer((cluster: Cluster) =>
  oncePer((row: ControllerRow): ControllerRow[] =>
    cluster
      .ofKind('apps', 'Deployment')
      .flatMap(({ data }) => listAt(data, 'spec', 'template', 'spec', 'containers'))
      .filter((container) => matchesGlob(row.flagsOf ?? '', stringAt(container, 'image') ?? ''))
      .flatMap((container) => {
        const words = [...listAt(container, 'command'), ...listAt(container, 'args')].flatMap((word) =>
          typeof word === 'string' ? word.split(/[=\s]+/) : [],
        )
        const valueOf = (flag: string) => (words.includes(flag) ? words[words.lastIndexOf(flag) + 1] : undefined)
        const filled = JSON.stringify(row).replace(/\$\((--[\w-]+)\)/g, (whole, flag: string) =>
          JSON.stringify(valueOf(flag) ?? whole).slice(1, -1),
        )
        // What is left is a flag that is not given, or a value that a variable supplies.
        return filled.includes('$(') ? [] : (JSON.parse(filled) as ControllerRow)
      }),
  ),
)

const resourcesByKind = oncePer((cluster: Cluster) => [
  ...groupBy(cluster.compared(), ({ group, kind }) => `${group}/${kind}`).values(),
])

function ofKinds(cluster: Cluster, group: string, kind: string): readonly Resource[] {
  if (!isGlob(group + kind)) return cluster.ofKind(group, kind)
  return resourcesByKind(cluster)
    .filter(([first]) => matchesGlob(group, first.group) && matchesGlob(kind, first.kind))
    .flat()
}

const ANY_NAME = '*'

/** By `namespace/name`. Globs, and those that name no object in particular, are under `namespace/*`. */
const holdersIn = oncePer((cluster: Cluster) =>
  oncePer(({ group = '', kind, nameFields, otherwise, when }: Reference) => {
    const holders = ofKinds(cluster, group, kind).flatMap((resource) => {
      const { data } = resource
      const hasName = nameFields?.some((pointer) => fieldsAt(data, pointer).length > 0)
      const pointers = (hasName || !otherwise ? nameFields : [otherwise]) ?? ['/kind']
      return pointers
        .flatMap((pointer) => fieldsAt(data, pointer, when))
        .map((path) => ({
          resource,
          place: placeIn(resource, ...path),
          name: nameFields ? (stringAt(data, ...path) ?? '') : ANY_NAME,
        }))
    })
    return groupBy(holders, ({ resource, name }) => {
      const namespace = resource.kind === 'Namespace' && !nameFields ? resource.name : resource.namespace
      return `${namespace}/${isGlob(name) ? ANY_NAME : name}`
    })
  }),
)

function holdersOf(resource: Resource, cluster: Cluster, reference: Reference): Holder[] {
  const byName = holdersIn(cluster)(reference)
  if (byName.size === 0 || !resource.name) return []
  return unique([resource.namespace, ''])
    .flatMap((namespace) => [resource.name, ANY_NAME].flatMap((name) => byName.get(`${namespace}/${name}`) ?? []))
    .filter((holder) => matchesGlob(holder.name, resource.name) && takes(holder.resource.data, reference, resource))
}

function takes(holder: Json, { includes, excludes, defines }: Reference, resource: Resource): boolean {
  const at = (pointer: string | undefined) => (pointer ? valueAt(holder, ...patternOf(pointer)) : undefined)
  if (defines && (at(defines.group) !== resource.group || at(defines.kind) !== resource.kind)) return false
  const testsIn = (filters: Json | undefined) =>
    listAt(filters).flatMap((filter) => [
      ...(valueAt(filter, 'kind') === resource.kind && stringAt(filter, 'name')
        ? [valueAt(filter, 'name') === resource.name]
        : []),
      ...Object.entries(objectAt(filter, 'matchLabels')).map(
        ([key, value]) => valueAt(resource.data, 'metadata', 'labels', key) === value,
      ),
    ])
  return testsIn(at(includes)).every(Boolean) && !testsIn(at(excludes)).some(Boolean)
}

function itemNamesIn({ resource, place }: Holder, keys: Reference['itemNames'] = []): string[] {
  const beside = valueAt(resource.data, ...place.path.slice(0, -1))
  return [keys]
    .flat()
    .flatMap((key) => valueAt(beside, key) ?? [])
    .filter((name) => typeof name === 'string')
}

/** Looks at the outermost list on the way to the field. */
function isInNamedItem(data: Json, path: Path, names: readonly string[]): boolean {
  const item = path.slice(0, path.findIndex((step) => typeof step === 'number') + 1)
  return names.length === 0 || names.includes(stringAt(data, ...item, 'name') ?? '')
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

/** Nearly all of a row's fields are absent from any one object, and this tells so without building a path. */
function mayHold(data: Json, pattern: Path): boolean {
  let node: Json | undefined = data
  for (const step of pattern) {
    if (node === undefined || step === '*' || step === '**') break
    node = valueAt(node, step)
  }
  return node !== undefined
}

/** How many steps of the pattern an object must declare for the action to happen. */
function declaredSteps(pattern: Path, action: Action | undefined): number {
  if (action === 'defaults') return pattern.length - 1
  if (action !== 'sets') return pattern.length
  return pattern.findLastIndex((step) => typeof step === 'number' || step.startsWith('*')) + 1
}

function fieldsAt(data: Json, pointer: string, conditions: Condition[] = [], action?: Action): Path[] {
  const pattern = patternOf(pointer)
  const depth = declaredSteps(pattern, action)
  const declared = depth < pattern.length ? pattern.slice(0, depth) : pattern
  if (!mayHold(data, declared)) return []
  return pathsAt(data, declared)
    .map((path) => [...path, ...pattern.slice(depth)])
    .filter((path) => conditions.every((condition) => holds(data, condition, pattern, path)))
}

/** Where the condition's pointer runs along the field's own, it looks at the same items. */
function holds(data: Json, { field, is, isNot, exists }: Condition, pattern: Path, path: Path): boolean {
  const values = [field].flat().flatMap((pointer) => {
    const own = [...(pointer.startsWith('..') ? pattern.slice(0, -1) : []), ...patternOf(pointer)]
    const parting = own.findIndex((step, depth) => step !== pattern[depth])
    const shared = parting < 0 ? own.length : parting
    return pathsAt(data, [...path.slice(0, shared), ...own.slice(shared)]).map((found) => valueAt(data, ...found))
  })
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

/** What the likeliest release's Go types do. A change that another allowed release would not make has an assumption. */
export function roundTripOf(
  resource: Resource,
  { schemas }: Cluster,
  { row, paths }: Selection,
): (RoundTripChange & { assumptions: string[] })[] {
  const { operator: id = '', releases: range = '*', only, erases = [] } = row
  const [operator, releases] = [operatorWithId(id), schemas.releases(id)]
  if (!operator?.hasGoTypes || !releases) return []
  const table = tableOf(goTypesOf(id))
  const typeIn = (release: string) =>
    table.schema(resource.group, resource.kind, resource.version, placeInTable(table, release)?.tabled ?? '')
  const allowed = releases.allowed.filter((release) => satisfies(release, range) && typeIn(release))
  const isErased = (path: Path) => erases.length > 0 && erases.includes(toPointer(path))
  const [likeliest = [], ...others] = unique(allowed.map(typeIn)).map((root) =>
    paths.flatMap((path) => {
      const type = root && schemaAt(root, path)
      return type ? roundTrip(valueAt(resource.data, ...path) ?? null, type, path, isErased) : []
    }),
  )
  const elsewhere = others.map((changes) => new Set(changes.map(({ path }) => toPointer(path))))
  const [own = ''] = allowed
  const assumption = id === 'argo-cd' ? releases.assumption : releaseAssumption(operator, own)
  const isRead = table.catalogue.releases.some((release) => minorOf(release) === minorOf(own))
  const unread = isRead ? [] : [`${operator.name} ${own} does this as the releases do whose Go types driftlint holds`]
  return likeliest
    .filter(({ kind }) => only?.includes(kind) ?? true)
    .map((change) => {
      const isCertain = elsewhere.every((pointers) => pointers.has(toPointer(change.path)))
      return { ...change, assumptions: [...(isCertain || !assumption ? [] : [assumption]), ...unread] }
    })
}

/** The note for a write that is undone. */
export function noteOf(resource: Resource, { fields, message, cause, key, commonCause, remedies }: Write): Problem {
  return {
    target: resource.target,
    resource,
    severity: 'note',
    fields: fields.map(({ path }) => path),
    message,
    details: ['it does so once, when the object is new, and the next sync sets it back'],
    cause,
    key,
    commonCause,
    remedies,
  }
}
