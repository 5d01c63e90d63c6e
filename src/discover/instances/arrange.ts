import { posix } from 'node:path'
import type { Target } from '../../model/target.js'
import type { Workspace } from '../../repository/workspace.js'
import { groupBy, unique } from '../../system/collections.js'
import { environmentIn, setAsideFolder } from '../search/environments.js'
import type { FoundObject, Scan } from '../search/scan.js'
import { Deployed } from '../walk/deployed.js'
import { type Item, type Seed, type Tree, isUnit } from '../walk/tree.js'
import { addressOf } from './destinations.js'
import { type Evidence, evidenceInObjects, evidenceInSource, joinEvidence, showsSettings } from './evidence.js'
import { type Branch, DEFAULT_SCOPE, branchesOf, scopeWith } from './scopes.js'
import { Site } from './site.js'
import { targetsOf } from './targets.js'

/** Trees sorted into instances. */
export interface Arrangement {
  targets: Target[]
  sites: Site[]
  deployed: Deployed
  siteOf(seed: Seed, item: Item): Site
}

interface ScopedEvidence {
  scope: string
  evidence: Evidence
}

export function arrange(trees: readonly Tree[], scan: Scan, workspace: Workspace): Arrangement {
  const deployed = new Deployed(trees)
  const branches = branchesOf(trees)
  const found = findEvidence(branches, scan, deployed)
  const apart = scopesApart(branches, found)
  const shared = joinEvidence(found.filter(({ scope }) => !apart.has(scope)).map(({ evidence }) => evidence))
  const everything = joinEvidence(found.map(({ evidence }) => evidence))
  const main = new Site(DEFAULT_SCOPE, withSettingsOf(everything, shared), workspace)
  const byScope = groupBy(found, ({ scope }) => scope)
  const sites = new Map(
    [...apart].map((scope) => {
      const own = joinEvidence(byScope.get(scope)?.map(({ evidence }) => evidence) ?? [])
      const clusterSecrets = own.clusterSecrets.length > 0 ? own.clusterSecrets : shared.clusterSecrets
      return [scope, new Site(scope, { ...withSettingsOf(shared, own), clusterSecrets }, workspace)]
    }),
  )
  const siteFor = (scope: string) => sites.get(scope) ?? main
  const familyOf = familyNames(branches, workspace.paths)
  const companions = companionsAmong(branches)
  const bySeed = groupBy(branches, ({ seed }) => seed.key)
  return {
    targets: targetsOf(
      branches.map((branch) => ({
        ...branch,
        site: siteFor(branch.scope),
        family: familyOf(branch),
        companions: companions.get(branch),
      })),
    ),
    sites: [main, ...sites.values()],
    deployed,
    siteOf(seed, item) {
      const own = bySeed.get(seed.key)
      const branch = own?.find(({ host }) => host === item.host) ?? own?.[0]
      return siteFor(branch?.scope ?? seed.environment ?? DEFAULT_SCOPE)
    },
  }
}

/** Plain files first, then what nothing deploys, then what Applications deploy: the surer evidence wins. */
function findEvidence(branches: readonly Branch[], scan: Scan, deployed: Deployed): ScopedEvidence[] {
  const scopes = unique(branches.map(({ scope }) => scope))
  const inUse = new Set(
    branches.filter(({ identities }) => identities.length > 0).map(({ seed }) => setAsideFolder(seed.file)),
  )
  // Settings in a folder such as `examples` count only where Applications lie there too, or nowhere at all.
  const counts = (file: string, scope: string) => {
    const folder = setAsideFolder(file)
    return folder === undefined || scope !== DEFAULT_SCOPE || inUse.size === 0 || inUse.has(folder)
  }
  const inRenders = (standalone: boolean) =>
    branches
      .filter(({ seed, scope }) => counts(seed.file, scope))
      .flatMap(({ scope, nodes }) =>
        nodes
          .filter(({ item }) => isUnit(item.subject) === standalone)
          .flatMap(({ sources }) => sources.map((source) => ({ scope, evidence: evidenceInSource(source) }))),
      )
  const inFiles = scan.instanceObjects
    .filter((found) => !deployed.rendersFile(found.file) && !isSuperseded(found, scan))
    .flatMap(({ file, manifest }) => {
      const scope = scopeWith(environmentIn(file) ?? DEFAULT_SCOPE, file, scopes)
      return counts(file, scope) ? { scope, evidence: evidenceInObjects([manifest]) } : []
    })
  return [...inFiles, ...inRenders(true), ...inRenders(false)]
}

/** Whether the kustomization beside an object lists another file with that object, and not this one. */
function isSuperseded({ file, manifest: { kind, name } }: FoundObject, { layout, instanceObjects }: Scan): boolean {
  const listed = layout.packages.get(posix.dirname(file))?.references ?? []
  if (listed.length === 0 || layout.isReferenced(file)) return false
  return instanceObjects.some(
    (other) => other.manifest.kind === kind && other.manifest.name === name && listed.includes(other.file),
  )
}

/** The scopes that are instances of their own: they reuse another's names, or are one of several with settings. */
function scopesApart(branches: readonly Branch[], found: readonly ScopedEvidence[]): Set<string> {
  const claims = branches.flatMap(({ scope, identities }) => identities.map((identity) => ({ scope, identity })))
  const rivals = [...groupBy(claims, ({ identity }) => identity).values()].map((group) =>
    unique(group.map(({ scope }) => scope)),
  )
  const installed = unique(found.filter(({ evidence }) => showsSettings(evidence)).map(({ scope }) => scope))
  const apart = new Set([
    ...branches.filter(({ seed, identities }) => seed.isApart && identities.length > 0).map(({ scope }) => scope),
    ...[...rivals, installed].filter((scopes) => scopes.length > 1).flat(),
  ])
  apart.delete(DEFAULT_SCOPE)
  return apart
}

/** `own`, with the settings of `other` where it shows none. */
function withSettingsOf(other: Evidence, own: Evidence): Evidence {
  if (showsSettings(own)) return own
  return {
    ...other,
    remotes: [...other.remotes, ...own.remotes],
    projects: own.projects,
    clusterSecrets: own.clusterSecrets,
  }
}

interface Member {
  branch: Branch
  path: string
  identities: string[]
}

/**
 * Finds the folders of plain manifests that are probably applied together, as `deployments` and `autoscalers` are:
 * the largest trees that define no object twice and name one environment at most. Gives each the top of its tree.
 */
function companionsAmong(branches: readonly Branch[]): Map<Branch, string> {
  const units = branches.flatMap((branch) => (isUnit(branch.seed.subject) ? { branch, ...branch.seed.subject } : []))
  const loosePaths = new Set(units.filter(({ isLoose }) => isLoose).map(({ path }) => path))
  const members = units
    .filter(({ path }) => loosePaths.has(path))
    .map(({ branch, path }) => ({ branch, path, identities: identitiesIn(branch) }))
  return new Map(gather(members, 0))
}

function gather(members: Member[], depth: number): [Branch, string][] {
  const topOf = ({ path }: Member, length: number) => path.split('/').slice(0, length).join('/')
  if (members.length < 2) return []
  if (canCoexist(members)) return members.map((member) => [member.branch, topOf(member, depth) || '.'])
  if (members.every(({ path }) => path.split('/').length <= depth)) return []
  return [...groupBy(members, (member) => topOf(member, depth + 1)).values()].flatMap((part) => gather(part, depth + 1))
}

function canCoexist(members: Member[]): boolean {
  const identities = members.flatMap((member) => member.identities)
  const environments = unique(members.flatMap(({ branch }) => branch.seed.environment ?? []))
  return environments.length < 2 && unique(identities).length === identities.length
}

function identitiesIn({ nodes: [root] }: Branch): string[] {
  const manifests = root?.sources.flatMap((source) => source.manifests) ?? []
  return unique(
    manifests
      .filter(({ kind, name }) => name !== '' && kind !== 'Namespace')
      .map(({ group, kind, namespace, name }) => `${group}/${kind} ${namespace || 'default'}/${name}`),
  )
}

const folderOf = ({ seed }: Branch) => posix.dirname(seed.file)

/** Names what each branch certainly shares its instance with. `named` are the paths on the command line. */
function familyNames(branches: readonly Branch[], named: readonly string[]): (branch: Branch) => string {
  const defining = branches.filter(({ identities }) => identities.length > 0)
  const hasEnvironments =
    unique(defining.map(({ scope }) => scope).filter((scope) => scope !== DEFAULT_SCOPE)).length > 1
  // Where a root deploys the Applications, one that no root deploys may be meant for elsewhere, or not be in use.
  const hasRoots = defining.some(({ nodes }) =>
    nodes.some(({ children, application, item }) => children.length > 0 && (application ?? isUnit(item.subject))),
  )
  const keysWhere = (keyOf: (branch: Branch) => string, test: (group: Branch[]) => boolean) =>
    new Set([...groupBy(hasEnvironments ? defining : [], keyOf)].flatMap(([key, group]) => (test(group) ? key : [])))
  const mixedFolders = keysWhere(folderOf, deployApart)
  const wholeScopes = keysWhere(
    ({ scope }) => scope,
    (group) => !hasRoots && group[0]?.scope !== DEFAULT_SCOPE && !repeatWorkloads(group),
  )
  return (branch) => {
    const { seed, scope } = branch
    const folder = folderOf(branch)
    const isSetAside = setAsideFolder(seed.file) !== undefined
    if (isUnit(seed.subject)) {
      const isPlain = seed.subject.isLoose === true && !isSetAside
      return (isPlain && named.find((path) => seed.file.startsWith(`${path}/`))) || `${scope} ${seed.key}`
    }
    if (!hasEnvironments) return hasRoots || isSetAside ? folder : DEFAULT_SCOPE
    if (mixedFolders.has(folder)) return folder
    return wholeScopes.has(scope) && !isSetAside ? `${scope} ` : `${scope} ${folder}`
  }
}

/** Whether these are of several environments, no two of which deploy to one namespace: one instance can run them all. */
function deployApart(branches: readonly Branch[]): boolean {
  const scopes = groupBy(branches, ({ scope }) => scope)
  const places = [...scopes].flatMap(([scope, group]) =>
    scope === DEFAULT_SCOPE ? [] : unique(group.flatMap(destinationsOf)),
  )
  return scopes.size > 1 && unique(places).length === places.length
}

function destinationsOf({ nodes }: Branch): string[] {
  return nodes.flatMap(({ application, item }) =>
    application ? `${addressOf(application, item.host) ?? ''} ${application.destination.namespace}` : [],
  )
}

/** Whether two folders deploy one workload, as those of two regions would that each have a cluster. */
function repeatWorkloads(branches: readonly Branch[]): boolean {
  const workloads = [...groupBy(branches, folderOf).values()].flatMap((group) => unique(group.flatMap(workloadsOf)))
  return unique(workloads).length < workloads.length
}

function workloadsOf({ nodes }: Branch): string[] {
  return nodes.flatMap(({ application, sources }) =>
    sources
      .flatMap(({ manifests }) => manifests.filter(({ group }) => group === 'apps'))
      .map(({ kind, namespace, name }) => `${kind} ${namespace || (application?.destination.namespace ?? '')}/${name}`),
  )
}
