import {
  type Cluster,
  type Path,
  type Problem,
  type Reach,
  type Remedy,
  type Resource,
  type Rule,
  type Statement,
  type Target,
  type Trace,
  type VaryingCall,
  type Write,
  type WrittenField,
  groupBy,
  isSecret,
  listOf,
  memoized,
  nameOf,
  placeIn,
  stablePointer,
  toPointer,
  unique,
  unknownValue,
  valueAt,
} from '../../src/api.js'
import { confirmedRemedies } from './value-switches.js'

/** What sets one family of calls apart. */
interface Family {
  family: VaryingCall['family']
  /** `fields` is a list in words. */
  message(object: string, fields: string, call: VaryingCall): string
  /** What to do where no value turns the call off. */
  atSource(call: VaryingCall): Remedy
  /** The remedy at the source is harmless, so it comes before any switch. */
  prefersSource?: boolean
}

interface Hit {
  call: VaryingCall
  resource: Resource
  reach: VaryingCall['reaches'][number]
  /** The other compared objects that the call reaches. */
  others: { resource: Resource; paths: Path[] }[]
  key: string
}

/** The part of a rule that reports a family of calls. */
export function varyingCalls(family: Family): Pick<Rule, 'predict' | 'inspect'> {
  const hitsIn = (target: Target, cluster: Cluster) =>
    target.sources.some(({ calls }) => calls.length > 0) ? hitsOf(cluster.resourcesOf(target), family.family) : []
  const byTarget = new WeakMap<readonly Resource[], Map<Resource, Hit[]>>()
  return {
    predict(resource, cluster) {
      const { target, source } = resource
      if (source.calls.length === 0 || isHydrated(target)) return []
      const hits = memoized(byTarget, cluster.resourcesOf(target), () =>
        groupBy(hitsIn(target, cluster), (hit) => hit.resource),
      )
      return Promise.all((hits.get(resource) ?? []).map((hit) => writeOf(family, hit)))
    },
    inspect: (cluster) =>
      Promise.all(
        cluster.targets
          .filter(isHydrated)
          .flatMap((target) => hitsIn(target, cluster).map((hit) => hydratedProblem(family, hit))),
      ),
  }
}

function isHydrated({ application }: Target): boolean {
  return application?.sources[0]?.path.includes('sourceHydrator') ?? false
}

function hitsOf(resources: readonly Resource[], family: VaryingCall['family']): Hit[] {
  const withCalls = resources.filter(({ role, source }) => role === 'compared' && source.calls.length > 0)
  return [...groupBy(withCalls, ({ source }) => source)].flatMap(([source, rendered]) => {
    const byData = new Map(rendered.map((resource) => [resource.manifest.data, resource]))
    return source.calls
      .filter((call) => call.family === family)
      .flatMap((call) => {
        const reached = call.reaches.flatMap((reach) => {
          const resource = byData.get(reach.manifest.data)
          return resource ? [{ resource, reach, paths: reach.paths }] : []
        })
        return reached.map(({ resource, reach }) => {
          const others = reached.filter((other) => other.resource !== resource)
          return { call, resource, reach, others, key: keyOf(resource, reached) }
        })
      })
  })
}

/** By what the call changes, which outlasts a chart's upgrade. Calls that share a checksum differ in what they make. */
function keyOf(resource: Resource, reached: Hit['others']): string {
  const firstField = ({ resource: { data }, paths }: Hit['others'][number]) =>
    paths.map((path) => stablePointer(data, path).replace(/^\/stringData\//, '/data/')).sort()[0]
  const made = isSecret(resource.data) ? [] : reached.filter((other) => isSecret(other.resource.data))
  return [
    ...reached.filter((other) => other.resource === resource).map(firstField),
    ...made.map(firstField).sort().slice(0, 1),
  ].join(' ')
}

const comesAndGoes = (paths: readonly Path[]) => paths.some(({ length }) => length === 0)

async function statementOf(family: Family, { call, resource, reach, others, key }: Hit): Promise<Statement> {
  const removal = family.prefersSource ? undefined : await annotationRemoval(call, resource, reach)
  const arrange = (switches: Remedy[]) =>
    family.prefersSource ? [family.atSource(call), ...switches] : [...switches, removal ?? family.atSource(call)]
  const pointers = reach.paths.map((path) => toPointer(path).replace(/^\/stringData\//, '/data/'))
  return {
    message: comesAndGoes(reach.paths)
      ? lostObject(resource, call)
      : family.message(nameOf(resource), listOf(pointers), call),
    details: [
      ...(call.guards.length > 0 ? ['the chart tries lookup first, which finds nothing under Argo CD'] : []),
      ...(isRolled({ resource, paths: reach.paths }) ? ['each sync of a new render restarts its pods'] : []),
      ...alsoChanged(others),
    ],
    cause: () => traceWithGuards(call, reach),
    key,
    remedies: arrange([]),
    confirmRemedies: async () => arrange(await confirmedRemedies(await call.confirmSwitches(), reach)),
  }
}

/** A call that feeds nothing but annotations, such as `rollme`, can simply go. */
async function annotationRemoval(call: VaryingCall, resource: Resource, reach: Reach): Promise<Remedy | undefined> {
  const isAnnotation = (path: Path) => path.at(-2) === 'annotations' && path.at(-3) === 'metadata'
  if (!call.reaches.every(({ paths }) => paths.every(isAnnotation)) || (await call.trace()).upstream) return undefined
  return {
    kind: 'source',
    description: `remove the annotation ${listOf(reach.paths.map((path) => String(path.at(-1))))} from ${nameOf(resource)}`,
    consequence: isRolled({ resource, paths: reach.paths })
      ? 'a sync then restarts the pods only when their template changes'
      : 'whatever reads the annotation no longer finds it',
    steps: reach.paths.map((path) => ({ action: 'remove', place: placeIn(resource, ...path) })),
  }
}

function lostObject(resource: Resource, call: VaryingCall): string {
  const cause = call.function || 'a template call'
  return resource.stableName && resource.stableName.includes('*')
    ? `${nameOf(resource)} gets its name from ${cause}, so a new render finds it missing and leaves the old one to prune`
    : `${nameOf(resource)} is in some renders and not in others, depending on ${cause}`
}

function isRolled({ resource, paths }: Hit['others'][number]): boolean {
  const isWorkload = /^(?:Deployment|StatefulSet|DaemonSet|Rollout)$/.test(resource.kind)
  return isWorkload && paths.some(([spec, template]) => spec === 'spec' && template === 'template')
}

function alsoChanged(others: Hit['others']): string[] {
  const annotationsOf = ({ paths }: Hit['others'][number]) =>
    paths.every((path) => path.at(-2) === 'annotations') ? paths.map((path) => String(path.at(-1))) : []
  return [...groupBy(others, isRolled)].map(([restarts, alike]) => {
    const objects = unique(alike.map(({ resource }) => nameOf(resource)))
    const keys = alike.every((other) => annotationsOf(other).length > 0) ? unique(alike.flatMap(annotationsOf)) : []
    const part = keys.length > 0 ? `the ${listOf(keys)} annotation${keys.length > 1 ? 's' : ''} of ` : ''
    const effect = restarts ? `, so ${objects.length > 1 ? 'their' : 'its'} pods restart` : ''
    return `also changes ${part}${listOf(objects)}${effect}`
  })
}

async function traceWithGuards(call: VaryingCall, { manifest }: Hit['reach']): Promise<Trace> {
  const [trace, ...guards] = await Promise.all([call.trace(manifest), ...call.guards.map((guard) => guard.trace())])
  const lookups = guards
    .filter(({ upstream }) => !upstream)
    .map(({ location }) => ({ message: 'this lookup finds nothing under Argo CD', location }))
  return { ...trace, related: [...(trace.related ?? []), ...lookups] }
}

async function writeOf(family: Family, hit: Hit): Promise<Write> {
  const { call, resource, reach } = hit
  const statement = await statementOf(family, hit)
  const isLost = comesAndGoes(reach.paths)
  const replacesSecret = isSecret(resource.data) && reach.paths.some(([field]) => field !== 'metadata')
  return {
    ...statement,
    details: [...(statement.details ?? []), ...whenItShows(resource.target)],
    stage: 'render',
    fields: isLost ? [] : reach.paths.map((path) => earlierValue(resource, path)),
    ...(!isLost && { describe: (pointers) => family.message(nameOf(resource), listOf(pointers), call) }),
    ...(replacesSecret && { harmOnSync: 'replaces the secret value that is in use' }),
  }
}

function earlierValue({ data }: Resource, path: Path): WrittenField {
  const value = valueAt(data, ...path)
  const isReordered = Array.isArray(value) && value.length > 1
  return {
    path,
    live: isReordered ? [...value.slice(1), ...value.slice(0, 1)] : unknownValue('from an earlier render'),
  }
}

/** Argo CD keeps a render for 24 hours, or until the next commit or hard refresh. */
function whenItShows({ application }: Target): string[] {
  if (!application) return []
  if (application.automated?.selfHeal) {
    return ['self-heal is on, so each new render is synced: after any commit, and about daily without one']
  }
  return application.automated
    ? ['automated sync applies a new render after any commit; without one, the Application is OutOfSync within a day']
    : ['the Application is Synced after a sync, and OutOfSync after any commit or within a day']
}

/** The hydrator commits its render, so the status stays green while the value changes with each hydration. */
async function hydratedProblem(family: Family, hit: Hit): Promise<Problem> {
  const { resource, reach } = hit
  const statement = await statementOf(family, hit)
  const details = [
    ...(statement.details ?? []),
    'the source hydrator commits each new render, so this is synced as a change in Git',
  ]
  const fields = reach.paths.filter(({ length }) => length > 0)
  return { ...statement, details, target: resource.target, resource, severity: 'warning', fields }
}
