import {
  type Application,
  type Cluster,
  IN_CLUSTER,
  type Instance,
  type Json,
  type Manifest,
  type Place,
  type Problem,
  type RegisteredCluster,
  type Target,
  below,
  groupBy,
  isAtLeast,
  isProject,
  listAt,
  matchesGlob,
  matchesSelector,
  memoized,
  objectAt,
  parseDocuments,
  placeIn,
  stringAt,
  stringsAt,
  valueAt,
  valueOf,
  withoutCredentials,
} from '../../src/api.js'

/** What a repository shows of one instance's permissions. */
interface Permissions {
  /** Every form in which each project appears. Which of several is live cannot be told. */
  projects: Map<string, [Manifest, ...Manifest[]]>
  /** For a project that is deployed along with Applications, the target that does so. */
  deployers: Map<Manifest, Target>
  clusters: RegisteredCluster[]
  globalProjects: Json[]
  /** A Secret may register a repository or cluster for one project, which permits it there. Its values are masked. */
  scopesSecrets: boolean
}

const known = new WeakMap<Instance, Permissions>()
const SECRET_KINDS = ['Secret', 'ExternalSecret', 'SealedSecret']
const PLACEHOLDER = /\$|\{\{|</

function permissionsIn({ instance, allTargets }: Cluster): Permissions {
  const manifests = allTargets
    .filter((target) => target.instance === instance)
    .flatMap(({ sources }) => sources.flatMap((source) => source.manifests))
  const parents = new Set(allTargets.map(({ origin }) => origin.parent))
  const [globalProjects] = parseDocuments(instance.settings.config.get('globalProjects')?.value ?? '')
  return {
    projects: groupBy([...instance.projects, ...manifests.filter(isProject)], ({ name }) => name),
    deployers: new Map(
      allTargets
        .filter(({ id }) => parents.has(id))
        .flatMap((target) =>
          target.sources.flatMap((source) => source.manifests.filter(isProject).map((project) => [project, target])),
        ),
    ),
    clusters: instance.clusters,
    globalProjects: listAt(globalProjects?.value),
    scopesSecrets: manifests
      .filter(({ kind }) => SECRET_KINDS.includes(kind))
      .map(({ data }) => JSON.stringify(data))
      .some((text) => text.includes('argocd.argoproj.io/secret-type') && text.includes('"project"')),
  }
}

type Field = 'sourceRepos' | 'destinations'

interface Refusal {
  field: Field
  what: string
  cause: Place
  key: string
}

/** The repositories and the destination of an Application that its AppProject forbids. */
export function projectProblems(target: Target, application: Application, cluster: Cluster): Problem[] {
  if (cluster.instance.projects.length === 0) return []
  const permissions = memoized(known, cluster.instance, () => permissionsIn(cluster))
  const [project] = permissions.projects.get(application.project) ?? []
  if (!project) return []
  const refusals = [
    ...refusedRepositories(application, permissions),
    ...refusedDestination(application, permissions, cluster.instance),
  ]
  const isOfOtherTree = permissions.projects.get(project.name)?.every((form) => {
    const deployer = permissions.deployers.get(form)
    return deployer && deployer.peerGroup !== target.peerGroup
  })
  return refusals.map(({ field, what, cause, key }) => ({
    target,
    severity: 'error',
    message: `AppProject ${project.name} does not permit ${what}, so Argo CD neither compares nor syncs ${target.name}`,
    cause,
    key,
    related: [{ message: `the project's ${field}`, place: placeIn(project, 'spec', field) }],
    assumptions: [
      ...(isOfOtherTree ? [`AppProject ${project.name} of another root is the one that ${target.name} gets`] : []),
      ...(project.provisional ? [project.provisional] : []),
      ...(permissions.scopesSecrets ? [`no Secret registers it for project ${project.name}`] : []),
    ],
    remedies: [{ kind: 'source', description: `permit it under spec.${field} of the project, or use another project` }],
  }))
}

function refusedRepositories({ project, sources }: Application, permissions: Permissions): Refusal[] {
  const lists = listsOf(project, 'sourceRepos', permissions)
  return sources.flatMap((source, index) => {
    const url = stringAt(valueOf(source), 'repoURL') ?? ''
    if (!lists.every((list) => list && forbidsRepository(stringsAt(list), url))) return []
    const what = `the repository ${withoutCredentials(url)}`
    return { field: 'sourceRepos', what, cause: below(source, 'repoURL'), key: `repository ${index}` }
  })
}

function refusedDestination(application: Application, permissions: Permissions, instance: Instance): Refusal[] {
  const destination = destinationOf(application, permissions.clusters, instance)
  const lists = listsOf(application.project, 'destinations', permissions)
  if (!destination || PLACEHOLDER.test(JSON.stringify([destination, lists]))) return []
  const scoped = permissions.clusters
    .filter(({ project }) => project === application.project)
    .map(({ server }) => ({ server, namespace: '*' }))
  if (!lists.every((list) => list && forbidsDestination([...list, ...scoped], destination))) return []
  const { name, server, namespace } = application.destination
  const what = `${namespace ? `namespace ${namespace}` : 'an empty destination namespace'} on ${name ?? server ?? ''}`
  return [
    { field: 'destinations', what, cause: placeIn(application.manifest, 'spec', 'destination'), key: 'destination' },
  ]
}

/**
 * One list for each form of a project, with what it inherits. `undefined` where a global project is not in the
 * repository, or where the field is absent, as it is from a patch.
 */
function listsOf(name: string, field: Field, { globalProjects, projects }: Permissions): (Json[] | undefined)[] {
  return (projects.get(name) ?? []).map(({ data }) => {
    const inherited = globalProjects
      .filter((entry) => matchesSelector(valueAt(entry, 'labelSelector'), objectAt(data, 'metadata', 'labels')))
      .map((entry) => projects.get(stringAt(entry, 'projectName') ?? '')?.[0].data)
    const lists = [data, ...inherited].map((project) => valueAt(project, 'spec', field))
    return inherited.includes(undefined) || !lists.some(Array.isArray)
      ? undefined
      : lists.flatMap((list) => listAt(list))
  })
}

function destinationOf(
  { destination }: Application,
  clusters: RegisteredCluster[],
  { settings }: Instance,
): Destination | undefined {
  const { name, namespace } = destination
  const server = destination.server?.replace(/\/$/, '')
  if ((name === undefined) === (server === undefined)) return undefined
  // A configured cluster may lack its server.
  const registered = clusters.filter((cluster) => cluster.server.includes('://'))
  if (name !== undefined)
    return { name, namespace, server: [...registered, IN_CLUSTER].find((each) => each.name === name)?.server }
  // Before 3.0, Argo CD did not always look up the name of a server.
  const other = isAtLeast(settings.version, 3, 0) ? registered.find((each) => each.server === server)?.name : undefined
  return { server, namespace, name: other }
}

/** A cluster has a name and a server. An Application gives one of them, and the other may be unknown. */
interface Destination {
  name?: string
  server?: string
  namespace: string
}

/**
 * True only if Argo CD refuses the destination whatever its unknown half is. It follows isDestinationMatched in
 * https://github.com/argoproj/argo-cd/blob/v3.5.1/pkg/apis/application/v1alpha1/app_project_types.go
 */
function forbidsDestination(entries: readonly Json[], destination: Destination): boolean {
  const outcomes = entries.map((entry) => {
    const [name, server, namespace] = (['name', 'server', 'namespace'] as const).map((field) =>
      test(stringAt(entry, field) ?? '', destination[field]),
    )
    if (namespace?.passes && (name?.passes || server?.passes)) return 'permits'
    const denies = name?.denies || (server?.denies && namespace?.passes) || (namespace?.denies && server?.surelyPasses)
    return denies ? 'denies' : 'silent'
  })
  return outcomes.includes('denies') || !outcomes.includes('permits')
}

/** An unknown value gets the benefit of the doubt. */
function test(pattern: string, value: string | undefined) {
  const isDenial = pattern.startsWith('!')
  const passes = value === undefined ? pattern !== '' : matchesGlob(pattern.slice(Number(isDenial)), value) !== isDenial
  return { passes, denies: isDenial && !passes, surelyPasses: passes && (value !== undefined || pattern === '*') }
}

// IsSourcePermitted in https://github.com/argoproj/argo-cd/blob/v3.5.1/pkg/apis/application/v1alpha1/app_project_types.go

/** Placeholders, and text that Go's URL parser would escape or refuse. */
const UNPREDICTABLE = /[^\w\-.~:/@*+!]|^!?\d[^/]*:/

/** True only if Argo CD certainly refuses the URL. */
function forbidsRepository(sourceRepos: readonly string[], url: string): boolean {
  if (!/[./]/.test(url) || [url, ...sourceRepos].some((text) => UNPREDICTABLE.test(text.trim()))) return false
  const source = normalize(url)
  const denials = sourceRepos.filter((pattern) => pattern.startsWith('!'))
  // A denial that does not apply counts as a permission, so with one the other entries make no difference.
  if (denials.length > 0) return denials.some((pattern) => matches(normalize(pattern.slice(1)), source) === true)
  return sourceRepos.every((pattern) => pattern !== '*' && matches(normalize(pattern), source) === false)
}

function normalize(url: string): string {
  const lowered = url.trim().toLowerCase()
  const isScpLike = /^[^/:@]*@[^@]+$/.test(lowered)
  return (isScpLike ? lowered.replace(':', '/') : lowered).replace(/\.git$/, '').replace(/^ssh:\/\//, '')
}

/** Here `*` stops at a slash and `**` does not. `undefined` for a pattern with both that may match. */
function matches(pattern: string, url: string): boolean | undefined {
  if (!matchesGlob(pattern, url)) return false
  if (pattern.includes('**')) return pattern.replaceAll('**', '').includes('*') ? undefined : true
  return pattern.split('/').length === url.split('/').length
}
