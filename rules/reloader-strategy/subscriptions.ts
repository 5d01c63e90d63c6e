import {
  type Cluster,
  type Json,
  type Path,
  type Place,
  type Resource,
  annotationOf,
  expandPattern,
  listAt,
  matchesGlob,
  matchesSelector,
  namespaceAssumption,
  objectAt,
  placeIn,
  selectsNamespace,
  stringAt,
  valueAt,
} from '../../src/api.js'
import { type Flags, annotationName, commaList, isTrue, listOfFlag, selectorOfFlag, valueOfFlag } from './options.js'

// Follows ShouldReload in https://github.com/stakater/Reloader/blob/master/pkg/common/common.go

/** An object whose change makes Reloader touch a workload. */
export interface Trigger {
  kind: 'ConfigMap' | 'Secret'
  name: string
  /** Index of the container that gets the variable. */
  container: number
  assumption?: string
}

/** A workload that is opted in. It may have nothing to be reloaded for yet. */
export interface Subscription {
  workload: Resource
  /** The annotation that opts it in; absent under auto-reload-all. */
  place?: Place
  triggers: Trigger[]
  assumptions: string[]
}

export const POD_SPEC = ['spec', 'template', 'spec']
export const POD_ANNOTATIONS = ['spec', 'template', 'metadata', 'annotations']

const WATCHED = [
  { kind: 'ConfigMap', key: 'configmap', field: 'configMap', volumeName: 'name' },
  { kind: 'Secret', key: 'secret', field: 'secret', volumeName: 'secretName' },
] as const
type Watched = (typeof WATCHED)[number]

export function subscriptionOf(cluster: Cluster, workload: Resource, flags: Flags): Subscription | undefined {
  const ignored = listOfFlag(flags, 'resources-to-ignore').map((type) => type.toLowerCase())
  const parts = WATCHED.filter(({ key }) => !ignored.includes(`${key}s`)).flatMap(
    (watched) => optIn(cluster, workload, flags, watched) ?? [],
  )
  const triggers = parts.flatMap((part) => part.triggers)
  const place = parts.find((part) => part.place)?.place
  const isWatched = (place ?? triggers[0]) ? watchesNamespace(cluster, workload, flags) : false
  if (isWatched === false) return undefined
  return { workload, place, triggers, assumptions: isWatched ? [] : [namespaceAssumption(workload, 'Reloader')] }
}

function watchesNamespace(cluster: Cluster, workload: Resource, flags: Flags): boolean | undefined {
  const namespaces = listOfFlag(flags, 'namespaces')
  if (namespaces.length > 0) return namespaces.includes(workload.namespace)
  if (listOfFlag(flags, 'namespaces-to-ignore').includes(workload.namespace)) return false
  const selector = selectorOfFlag(flags, 'namespace-selector')
  return selector === undefined ? undefined : selectsNamespace(cluster, workload, selector)
}

function optIn(cluster: Cluster, workload: Resource, flags: Flags, watched: Watched) {
  const keys = (['auto', `${watched.key}_auto`, watched.key, 'search'] as const).map((key) =>
    annotationName(flags, key),
  )
  const isOnWorkload = keys.some((key) => annotationOf(workload, key) !== undefined)
  const home = isOnWorkload ? ['metadata', 'annotations'] : POD_ANNOTATIONS
  const [auto = '', typedAuto = '', listed = '', search] = keys.map((key) => stringAt(workload.data, ...home, key))
  const key = keys[[isTrue(auto), isTrue(typedAuto), listed !== '', search === 'true'].indexOf(true)]
  const takesAll =
    isTrue(auto) || isTrue(typedAuto) || (!auto && !typedAuto && isTrue(valueOfFlag(flags, 'auto-reload-all')))
  if (key === undefined && !takesAll) return undefined

  const used = usesOf(valueAt(workload.data, ...POD_SPEC), watched)
  const excluded = commaList(annotationOf(workload, `${watched.key}s.exclude.reloader.stakater.com/reload`) ?? '')
  const named = commaList(listed).flatMap((pattern) => namesFitting(pattern, [...used.keys()]))
  const names = new Set([...named, ...(takesAll || search === 'true' ? used.keys() : [])])
  const triggers = [...names].flatMap((name): Trigger[] => {
    const [object] = cluster.named('', watched.kind, workload.namespace, name)
    const fires = !excluded.includes(name) && firesOnChange(object, flags, !takesAll && !named.includes(name))
    const assumption = fires
      ? undefined
      : `${watched.kind} ${name} has the annotation or labels that Reloader looks for`
    return fires === false ? [] : [{ kind: watched.kind, name, container: used.get(name) ?? 0, assumption }]
  })
  return { place: key === undefined ? undefined : placeIn(workload, ...home, key), triggers }
}

/** The entries are regular expressions. Those of a pull request are never run, so only `.*` and `.+` are understood. */
function namesFitting(pattern: string, names: string[]): string[] {
  const fitting = names.filter((name) => matchesGlob(pattern.replaceAll('.*', '*').replaceAll('.+', '?*'), name))
  return fitting.length > 0 ? fitting : [pattern]
}

/** `undefined` where that depends on an object that the repository does not hold. */
function firesOnChange(object: Resource | undefined, flags: Flags, needsMatch: boolean): boolean | undefined {
  const selector = selectorOfFlag(flags, 'resource-label-selector')
  if (!object) return needsMatch || flags.has('resource-label-selector') ? undefined : true
  // An edit gives an object with a hash suffix a new name, so it never changes in place.
  const isFixed = object.data.immutable === true || (object.stableName ?? object.name) !== object.name
  const isMarked = (key: 'ignore' | 'match') => annotationOf(object, annotationName(flags, key)) === 'true'
  if (isFixed || isMarked('ignore') || (needsMatch && !isMarked('match'))) return false
  return selector === undefined ? undefined : matchesSelector(selector, objectAt(object.data, 'metadata', 'labels'))
}

/** The objects that a pod uses, each with the container that Reloader would pick: a mount outranks a variable. */
function usesOf(pod: Json | undefined, { field, volumeName }: Watched): Map<string, number> {
  const textsAt = (root: Json | undefined, ...patterns: Path[]) =>
    patterns.flatMap((pattern) => expandPattern(root, pattern)).flatMap((path) => stringAt(root, ...path) ?? [])
  const volumes = new Map(listAt(pod, 'volumes').map((volume) => [stringAt(volume, 'name'), volume]))
  const mounted = (container: Json) =>
    textsAt(container, ['volumeMounts', '*', 'name']).flatMap((name) =>
      textsAt(volumes.get(name), [field, volumeName], ['projected', 'sources', '*', field, 'name']),
    )
  const referenced = (container: Json) =>
    textsAt(container, ['env', '*', 'valueFrom', `${field}KeyRef`, 'name'], ['envFrom', '*', `${field}Ref`, 'name'])
  const uses = [mounted, referenced].flatMap((namesIn) => [
    ...listAt(pod, 'containers').flatMap((container, index) =>
      namesIn(container).map((name) => [name, index] as const),
    ),
    ...listAt(pod, 'initContainers').flatMap((container) => namesIn(container).map((name) => [name, 0] as const)),
  ])
  const containers = new Map<string, number>()
  for (const [name, index] of uses) if (!containers.has(name)) containers.set(name, index)
  return containers
}
