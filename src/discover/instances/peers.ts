import { posix } from 'node:path'
import type { Target } from '../../model/target.js'
import { groupBy, unique } from '../../system/collections.js'
import { setAsideFolder } from '../search/environments.js'
import { isStandalone } from '../walk/tree.js'
import { addressOf } from './control-plane.js'
import { DEFAULT_SCOPE, type Subtree } from './scopes.js'

interface LooseFolder {
  subtree: Subtree
  path: string
  identities: string[]
}

/**
 * Finds the folders of plain manifests that are probably applied together, as `deployments` and `autoscalers` are:
 * the largest trees that define no object twice and name one environment at most. Gives each the top of its tree.
 */
export function companionsAmong(subtrees: readonly Subtree[]): Map<Subtree, string> {
  const standalones = subtrees.flatMap((subtree) =>
    isStandalone(subtree.root.subject) ? { subtree, ...subtree.root.subject } : [],
  )
  const loosePaths = new Set(standalones.filter(({ isLoose }) => isLoose).map(({ path }) => path))
  const folders = standalones
    .filter(({ path }) => loosePaths.has(path))
    .map(({ subtree, path }) => ({ subtree, path, identities: identitiesIn(subtree) }))
  return new Map(gather(folders, 0))
}

function gather(folders: LooseFolder[], depth: number): [Subtree, string][] {
  const topOf = ({ path }: LooseFolder, length: number) => path.split('/').slice(0, length).join('/')
  if (folders.length < 2) return []
  if (canCoexist(folders)) return folders.map((folder) => [folder.subtree, topOf(folder, depth) || '.'])
  if (folders.every(({ path }) => path.split('/').length <= depth)) return []
  return [...groupBy(folders, (folder) => topOf(folder, depth + 1)).values()].flatMap((part) => gather(part, depth + 1))
}

function canCoexist(folders: LooseFolder[]): boolean {
  const identities = folders.flatMap((folder) => folder.identities)
  const environments = unique(folders.flatMap(({ subtree }) => subtree.root.environment ?? []))
  return environments.length < 2 && unique(identities).length === identities.length
}

function identitiesIn({ members: [top] }: Subtree): string[] {
  const manifests = top?.sources.flatMap((source) => source.manifests) ?? []
  return unique(
    manifests
      .filter(({ kind, name }) => name !== '' && kind !== 'Namespace')
      .map(({ group, kind, namespace, name }) => `${group}/${kind} ${namespace || 'default'}/${name}`),
  )
}

const folderOf = ({ root }: Subtree) => posix.dirname(root.file)

export type Peers = Pick<Target, 'peerGroup' | 'peerFolder'>

/** Names what each subtree certainly shares its instance with. `named` are the paths on the command line. */
export function peersAmong(subtrees: readonly Subtree[], named: readonly string[]): (subtree: Subtree) => Peers {
  const defining = subtrees.filter(({ identities }) => identities.length > 0)
  const hasEnvironments =
    unique(defining.map(({ scope }) => scope).filter((scope) => scope !== DEFAULT_SCOPE)).length > 1
  // Where a root deploys the Applications, one that no root deploys may be meant for elsewhere, or not be in use.
  const hasRoots = defining.some(({ members }) =>
    members.some(
      ({ children, application, deployable }) =>
        children.length > 0 && (application ?? isStandalone(deployable.subject)),
    ),
  )
  const keysWhere = (keyOf: (subtree: Subtree) => string, test: (group: Subtree[]) => boolean) =>
    new Set([...groupBy(hasEnvironments ? defining : [], keyOf)].flatMap(([key, group]) => (test(group) ? key : [])))
  const mixedFolders = keysWhere(folderOf, deployApart)
  const wholeScopes = keysWhere(
    ({ scope }) => scope,
    (group) => !hasRoots && group[0]?.scope !== DEFAULT_SCOPE && !repeatWorkloads(group),
  )
  return (subtree) => {
    const { root, scope } = subtree
    const folder = folderOf(subtree)
    const isSetAside = setAsideFolder(root.file) !== undefined
    if (isStandalone(root.subject)) {
      const isPlain = root.subject.isLoose === true && !isSetAside
      return {
        peerGroup: (isPlain && named.find((path) => root.file.startsWith(`${path}/`))) || `${scope} ${root.key}`,
      }
    }
    if (!hasEnvironments) return { peerGroup: hasRoots || isSetAside ? folder : DEFAULT_SCOPE }
    if (mixedFolders.has(folder)) return { peerGroup: folder }
    return wholeScopes.has(scope) && !isSetAside
      ? { peerGroup: `${scope} `, peerFolder: folder }
      : { peerGroup: `${scope} ${folder}` }
  }
}

/** Whether these are of several environments, no two of which deploy to one namespace: one instance can run them all. */
function deployApart(subtrees: readonly Subtree[]): boolean {
  const scopes = groupBy(subtrees, ({ scope }) => scope)
  const places = [...scopes].flatMap(([scope, group]) =>
    scope === DEFAULT_SCOPE ? [] : unique(group.flatMap(destinationsOf)),
  )
  return scopes.size > 1 && unique(places).length === places.length
}

function destinationsOf({ members }: Subtree): string[] {
  return members.flatMap(({ application, deployable }) =>
    application ? `${addressOf(application, deployable.host) ?? ''} ${application.destination.namespace}` : [],
  )
}

/** Whether two folders deploy one workload, as those of two regions would that each have a cluster. */
function repeatWorkloads(subtrees: readonly Subtree[]): boolean {
  const workloads = [...groupBy(subtrees, folderOf).values()].flatMap((group) =>
    unique(group.flatMap(({ members }) => members.flatMap(workloadsOf))),
  )
  return unique(workloads).length < workloads.length
}

export function workloadsOf({ application, sources }: Pick<Target, 'application' | 'sources'>): string[] {
  return sources
    .flatMap(({ manifests }) => manifests.filter(({ group }) => group === 'apps'))
    .map(({ kind, namespace, name }) => `${kind} ${namespace || (application?.destination.namespace ?? '')}/${name}`)
}
