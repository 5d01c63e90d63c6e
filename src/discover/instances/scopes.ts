import { posix } from 'node:path'
import { groupBy, unique } from '../../system/collections.js'
import { environmentIn } from '../search/environments.js'
import { type Member, type Root, type Tree, identityOf, isStandalone } from '../walk/tree.js'

export const DEFAULT_SCOPE = 'default'

/** Members that certainly share an instance: a tree, or the part of it that lives on one cluster. */
export interface Subtree {
  root: Root
  host?: string
  members: Member[]
  identities: string[]
  /** Names the environment. No two definitions of one name share a scope, so ids begin with it. */
  scope: string
}

/**
 * A subtree's scope comes from its own path, so that the rest of the repository has no bearing on its ids. Only where
 * two subtrees in one scope define the same name does either get another.
 */
export function subtreesOf(trees: readonly Tree[]): Subtree[] {
  const subtrees = trees.flatMap(splitByHost)
  const labels = [0.5, 0].flatMap((share) =>
    [...groupBy(subtrees, ({ scope }) => scope).values()].flatMap((peers) => moveRivalsApart(peers, share)),
  )
  for (const subtree of subtrees) subtree.scope = scopeWith(subtree.scope, subtree.root.file, labels)
  return subtrees
}

/** What lies in a folder after which a scope is named belongs to that scope. */
export function scopeWith(scope: string, file: string, scopes: readonly string[]): string {
  if (scope !== DEFAULT_SCOPE || scopes.length === 0) return scope
  return (
    file
      .split('/')
      .slice(0, -1)
      .find((folder) => scopes.includes(folder)) ?? scope
  )
}

function splitByHost({ root, members }: Tree): Subtree[] {
  const subtree = (part: Member[], host?: string): Subtree => ({
    root,
    host,
    members: part,
    identities: unique(part.filter(claimsItsName).map(({ deployable }) => identityOf(deployable))),
    scope: host?.replace(/^https?:\/\//, '') ?? root.environment ?? environmentBehindPlugin(members) ?? DEFAULT_SCOPE,
  })
  const namesakes = groupBy(members, ({ deployable }) => identityOf(deployable))
  const spansInstances = [...namesakes.values()].some((group) =>
    group.some(({ deployable }) => deployable.host !== group[0].deployable.host),
  )
  if (!spansInstances) return [subtree(members)]
  return [...groupBy(members, ({ deployable }) => deployable.host)].map(([host, part]) => subtree(part, host))
}

/** Baselines hold the ids that a folder's Applications have as roots, whether or not the plugin above them can be read. */
function environmentBehindPlugin([top]: readonly Member[]): string | undefined {
  const source = top?.children.length ? top.sources.find(({ type }) => type === 'plugin') : undefined
  return source?.directory && environmentIn(`${source.directory}/.`)
}

/** Two sets may well give one name to a guessed cluster, though no real one would match both. */
function claimsItsName(member: Member): boolean {
  return !isStandalone(member.deployable.subject) && !restsOnGuessedRow(member)
}

function restsOnGuessedRow({ deployable: { origin, guess }, parent }: Member): boolean {
  return (
    guess !== undefined && (origin.kind === 'application-set' || (parent !== undefined && restsOnGuessedRow(parent)))
  )
}

/** Files side by side move together, and only if at least `share` of their names are taken twice. Gives the new scopes. */
function moveRivalsApart(peers: Subtree[], share: number): string[] {
  const owners = groupBy(
    peers.flatMap((subtree) => subtree.identities.map((identity) => ({ identity, subtree }))),
    ({ identity }) => identity,
  )
  const rivalsOf = (identity: string) => (owners.get(identity) ?? []).map(({ subtree }) => subtree)
  const folderOf = ({ root }: Subtree) => posix.dirname(root.file)
  const clashesAtHome = (subtree: Subtree) =>
    subtree.identities.some((identity) =>
      rivalsOf(identity).some((other) => other !== subtree && folderOf(other) === folderOf(subtree)),
    )
  const homes = new Map(
    peers.map((subtree) => [
      subtree,
      clashesAtHome(subtree) ? subtree.root.file.replace(/\.\w+$/, '') : folderOf(subtree),
    ]),
  )

  return [...groupBy(peers, (subtree) => homes.get(subtree) ?? '')].flatMap(([home, group]) => {
    const identities = group.flatMap((subtree) => subtree.identities)
    const contested = identities.filter((identity) => rivalsOf(identity).length > 1)
    if (contested.length === 0 || contested.length < identities.length * share) return []
    const rivalHomes = unique(contested.flatMap(rivalsOf).map((rival) => homes.get(rival) ?? '')).map((each) =>
      each.split('/'),
    )
    const label = home
      .split('/')
      .filter((step) => step !== '.' && !rivalHomes.every((steps) => steps.includes(step)))
      .join('-')
    if (label === '') return []
    for (const subtree of group) subtree.scope = subtree.scope === DEFAULT_SCOPE ? label : `${label}-${subtree.scope}`
    return [label]
  })
}
