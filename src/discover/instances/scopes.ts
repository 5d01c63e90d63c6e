import { posix } from 'node:path'
import { groupBy, unique } from '../../system/collections.js'
import { type Node, type Seed, type Tree, identityOf, isUnit } from '../walk/tree.js'

export const DEFAULT_SCOPE = 'default'

/** Nodes that certainly share an instance: a tree, or the part of it that lives on one cluster. */
export interface Branch {
  seed: Seed
  host?: string
  nodes: Node[]
  identities: string[]
  /** Names the environment. No two definitions of one name share a scope, so ids begin with it. */
  scope: string
}

/**
 * A branch's scope comes from its own path, so that the rest of the repository has no bearing on its ids. Only where
 * two branches in one scope define the same name does either get another.
 */
export function branchesOf(trees: readonly Tree[]): Branch[] {
  const branches = trees.flatMap(splitByHost)
  const labels = [0.5, 0].flatMap((share) =>
    [...groupBy(branches, ({ scope }) => scope).values()].flatMap((peers) => moveRivalsApart(peers, share)),
  )
  for (const branch of branches) branch.scope = scopeWith(branch.scope, branch.seed.file, labels)
  return branches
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

function splitByHost({ seed, nodes }: Tree): Branch[] {
  const branch = (part: Node[], host?: string): Branch => ({
    seed,
    host,
    nodes: part,
    identities: unique(part.filter(claimsItsName).map(({ item }) => identityOf(item))),
    scope: host?.replace(/^https?:\/\//, '') ?? seed.environment ?? DEFAULT_SCOPE,
  })
  const namesakes = groupBy(nodes, ({ item }) => identityOf(item))
  const spansInstances = [...namesakes.values()].some((group) =>
    group.some(({ item }) => item.host !== group[0].item.host),
  )
  if (!spansInstances) return [branch(nodes)]
  return [...groupBy(nodes, ({ item }) => item.host)].map(([host, part]) => branch(part, host))
}

/** Two sets may well give one name to a guessed cluster, though no real one would match both. */
function claimsItsName({ item: { subject, origin, guess } }: Node): boolean {
  return !isUnit(subject) && !(origin.kind === 'application-set' && guess !== undefined)
}

/** Files side by side move together, and only if at least `share` of their names are taken twice. Gives the new scopes. */
function moveRivalsApart(peers: Branch[], share: number): string[] {
  const owners = groupBy(
    peers.flatMap((branch) => branch.identities.map((identity) => ({ identity, branch }))),
    ({ identity }) => identity,
  )
  const rivalsOf = (identity: string) => (owners.get(identity) ?? []).map(({ branch }) => branch)
  const folderOf = ({ seed }: Branch) => posix.dirname(seed.file)
  const clashesAtHome = (branch: Branch) =>
    branch.identities.some((identity) =>
      rivalsOf(identity).some((other) => other !== branch && folderOf(other) === folderOf(branch)),
    )
  const homes = new Map(
    peers.map((branch) => [branch, clashesAtHome(branch) ? branch.seed.file.replace(/\.\w+$/, '') : folderOf(branch)]),
  )

  return [...groupBy(peers, (branch) => homes.get(branch) ?? '')].flatMap(([home, group]) => {
    const identities = group.flatMap((branch) => branch.identities)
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
    for (const branch of group) branch.scope = branch.scope === DEFAULT_SCOPE ? label : `${label}-${branch.scope}`
    return [label]
  })
}
