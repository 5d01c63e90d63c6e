import { posix } from 'node:path'
import { valueAt } from '../../model/json.js'
import type { Manifest } from '../../model/manifest.js'
import type { Target } from '../../model/target.js'
import type { Workspace } from '../../repository/workspace.js'
import { groupBy, memoized, oncePer, unique } from '../../system/collections.js'
import { CONTROL_PLANE_NAMESPACE } from '../application.js'
import { environmentIn, setAsideFolder } from '../search/environments.js'
import type { FoundObject, Scan } from '../search/scan.js'
import { isOperatorResource } from '../settings/operator.js'
import { type Deployable, Deployed, type Member, type Root, type Tree, isStandalone } from '../walk/tree.js'
import { ControlPlane, type Home, addressOf } from './control-plane.js'
import { type Evidence, evidenceInObjects, evidenceInSource, joinEvidence, showsSettings } from './evidence.js'
import { DEFAULT_SCOPE, type Subtree, scopeWith, subtreesOf } from './scopes.js'
import { companionsAmong, peersAmong } from './peers.js'
import { targetsOf } from './targets.js'

/** Trees sorted into instances. */
export interface Arrangement {
  targets: Map<Target, Member>
  /** The instance of everything that is not set apart. */
  main: ControlPlane
  deployed: Deployed
  homeOf(root: Root, deployable: Deployable): Home
}

/** What a file or a render shows, with the subtree of Applications that deploys it, if one does. */
interface ScopedEvidence {
  scope: string
  subtree?: Subtree
  evidence: Evidence
  /** The file, or that of the root which renders it. */
  file: string
}

export function arrange(trees: readonly Tree[], scan: Scan, workspace: Workspace): Arrangement {
  const deployed = new Deployed(trees)
  const subtrees = subtreesOf(trees)
  const found = findEvidence(subtrees, scan, deployed)
  const apart = scopesApart(subtrees, found)
  const instanceOfScope = (scope: string) => (apart.has(scope) ? scope : DEFAULT_SCOPE)
  const namespaces = new Map(
    [...groupBy(subtrees, ({ scope }) => instanceOfScope(scope)).values()].flatMap(namespacesApart),
  )
  const instanceOf = ({ scope, subtree }: Pick<ScopedEvidence, 'scope' | 'subtree'>) =>
    [instanceOfScope(scope), (subtree && namespaces.get(subtree)) ?? []].flat().join('/')
  const evidenceOf = groupBy(found, instanceOf)
  const subtreesIn = groupBy(subtrees, (subtree) => instanceOf({ scope: subtree.scope, subtree }))
  const controlPlanes = new Map<string, ControlPlane>()
  const controlPlaneFor = (scope: string, subtree?: Subtree) => {
    const id = instanceOf({ scope, subtree })
    return memoized(controlPlanes, id, () => {
      const around = unique([instanceOfScope(scope), DEFAULT_SCOPE]).map((each) => evidenceOf.get(each) ?? [])
      const evidence = withBorrowed(evidenceOf.get(id) ?? [], id === DEFAULT_SCOPE ? [found] : around, {
        names: new Set(subtreesIn.get(id)?.flatMap(namesIn)),
        namespace: subtree && namespaces.get(subtree),
        borrowsClusters: id !== DEFAULT_SCOPE,
      })
      return new ControlPlane(id, evidence, workspace)
    })
  }
  const peersOf = peersAmong(subtrees, workspace.paths)
  const companions = companionsAmong(subtrees)
  const byRoot = groupBy(subtrees, ({ root }) => root.key)
  return {
    targets: targetsOf(
      subtrees.map((subtree) => ({
        ...subtree,
        controlPlane: controlPlaneFor(subtree.scope, subtree),
        peers: peersOf(subtree),
        companions: companions.get(subtree),
      })),
    ),
    main: controlPlaneFor(DEFAULT_SCOPE),
    deployed,
    homeOf(root, deployable) {
      const own = byRoot.get(root.key)
      const subtree = own?.find(({ host }) => host === deployable.host) ?? own?.[0]
      const scope = subtree?.scope ?? root.environment ?? DEFAULT_SCOPE
      return { scope, controlPlane: controlPlaneFor(scope, subtree) }
    },
  }
}

/** Plain files first, then what nothing deploys, then what Applications deploy: the surer evidence wins. */
function findEvidence(subtrees: readonly Subtree[], scan: Scan, deployed: Deployed): ScopedEvidence[] {
  const scopes = unique(subtrees.map(({ scope }) => scope))
  const inUse = new Set(
    subtrees.filter(({ identities }) => identities.length > 0).map(({ root }) => setAsideFolder(root.file)),
  )
  // Settings in a folder such as `examples` count only where Applications lie there too, or nowhere at all.
  const counts = (file: string, scope: string) => {
    const folder = setAsideFolder(file)
    return folder === undefined || scope !== DEFAULT_SCOPE || inUse.size === 0 || inUse.has(folder)
  }
  const inRenders = (standalone: boolean) =>
    subtrees
      .filter(({ root, scope }) => counts(root.file, scope))
      .flatMap((subtree) => {
        const { scope, identities, root } = subtree
        const deployer = { scope, file: root.file, subtree: identities.length > 0 ? subtree : undefined }
        return subtree.members
          .filter(({ deployable }) => isStandalone(deployable.subject) === standalone)
          .flatMap(({ sources }) =>
            sources.map((source) => ({ ...deployer, evidence: aboutItsOwnArgoCd(evidenceInSource(source), subtree) })),
          )
      })
  const inFiles = scan.instanceObjects
    .filter((found) => !deployed.rendersFile(found.file) && !isSuperseded(found, scan))
    .flatMap(({ file, manifest }) => {
      const scope = scopeWith(environmentIn(file) ?? DEFAULT_SCOPE, file, scopes)
      return counts(file, scope) ? { scope, file, evidence: evidenceInObjects([manifest]) } : []
    })
  return withoutSpareSecrets(withoutExampleSettings([...inFiles, ...inRenders(true), ...inRenders(false)]))
}

/** Beside real settings, those of an example would override them, or pass for a second instance. */
function withoutExampleSettings(found: ScopedEvidence[]): ScopedEvidence[] {
  const isExample = ({ file, scope }: ScopedEvidence) => scope === DEFAULT_SCOPE && setAsideFolder(file) !== undefined
  if (!found.some((entry) => setAsideFolder(entry.file) === undefined && showsSettings(entry.evidence))) return found
  return found.map((entry) => {
    const { projects, clusterSecrets } = entry.evidence
    return isExample(entry) ? { ...entry, evidence: { ...joinEvidence([]), projects, clusterSecrets } } : entry
  })
}

/** A cluster Secret that one tree deploys is no evidence for the others, though a spare overlay renders it too. */
function withoutSpareSecrets(found: ScopedEvidence[]): ScopedEvidence[] {
  const deployed = new Set(
    found.flatMap(({ subtree, evidence }) => (subtree ? evidence.clusterSecrets : [])).map(({ name }) => name),
  )
  return found.map((entry) => {
    const clusterSecrets = entry.evidence.clusterSecrets.filter(({ name }) => entry.subtree ?? !deployed.has(name))
    return { ...entry, evidence: { ...entry.evidence, clusterSecrets } }
  })
}

/** An `ArgoCD` resource describes the Argo CD in its own namespace, and a tree may install one for others. */
function aboutItsOwnArgoCd(evidence: Evidence, { members }: Subtree): Evidence {
  if (!evidence.manifests.some(isOperatorResource)) return evidence
  const namespaces = members.flatMap(({ application }) => application?.manifest.namespace || [])
  const isForOthers = (manifest: Manifest) =>
    isOperatorResource(manifest) &&
    manifest.namespace !== '' &&
    namespaces.length > 0 &&
    !namespaces.includes(manifest.namespace) &&
    valueAt(manifest.data, 'spec', 'sourceNamespaces') === undefined
  return { ...evidence, manifests: evidence.manifests.filter((manifest) => !isForOthers(manifest)) }
}

/** Whether the kustomization beside an object lists another file with that object, and not this one. */
function isSuperseded({ file, manifest: { kind, name } }: FoundObject, { layout, instanceObjects }: Scan): boolean {
  const listed = layout.packages.get(posix.dirname(file))?.references ?? []
  if (listed.length === 0 || layout.isReferenced(file)) return false
  return instanceObjects.some(
    (other) => other.manifest.kind === kind && other.manifest.name === name && listed.includes(other.file),
  )
}

/**
 * The scopes that are instances of their own: they reuse another's names, are one of several with settings, or are
 * one of several environments and register clusters for their own ApplicationSets.
 */
function scopesApart(subtrees: readonly Subtree[], found: readonly ScopedEvidence[]): Set<string> {
  const claims = subtrees.flatMap(({ scope, identities }) => identities.map((identity) => ({ scope, identity })))
  const rivals = [...groupBy(claims, ({ identity }) => identity).values()].map((group) =>
    unique(group.map(({ scope }) => scope)),
  )
  const installed = unique(found.filter(({ evidence }) => showsSettings(evidence)).map(({ scope }) => scope))
  const withSets = new Set(
    claims.flatMap(({ scope, identity }) =>
      scope !== DEFAULT_SCOPE && identity.startsWith('ApplicationSet ') ? scope : [],
    ),
  )
  const registering = found.filter(
    ({ scope, subtree, evidence }) => subtree && evidence.clusterSecrets.length > 0 && withSets.has(scope),
  )
  const apart = new Set([
    ...subtrees.filter(({ root, identities }) => root.isApart && identities.length > 0).map(({ scope }) => scope),
    ...[...rivals, installed].filter((scopes) => scopes.length > 1).flat(),
    ...(withSets.size > 1 ? registering.map(({ scope }) => scope) : []),
  ])
  apart.delete(DEFAULT_SCOPE)
  return apart
}

/**
 * Two namespaces that give one name to ApplicationSets, or to Applications with one destination, each hold an Argo CD. Tenants of one Argo CD
 * may reuse a name too, but deploy apart. Gives the subtrees in those namespaces, other than the usual one.
 */
function namespacesApart(subtrees: readonly Subtree[]): [Subtree, string][] {
  const applications = subtrees.flatMap((subtree) =>
    subtree.members.flatMap(({ application, deployable }) => {
      const { subject } = deployable
      if (isStandalone(subject)) return []
      if (!application)
        return { subtree, namespace: subject.manifest.namespace || subject.namespace, key: subject.manifest.name }
      const { name, namespace, destination } = application
      return {
        subtree,
        namespace,
        key: `${name} ${addressOf(application, deployable.host) ?? ''} ${destination.namespace}`,
      }
    }),
  )
  const contested = new Set(
    [...groupBy(applications, ({ key }) => key).values()]
      .filter(([first, ...others]) =>
        others.some((other) => other.subtree !== first.subtree && other.namespace !== first.namespace),
      )
      .flatMap((group) => group.map(({ namespace }) => namespace)),
  )
  contested.delete(CONTROL_PLANE_NAMESPACE)
  // A root may be applied elsewhere than what it deploys, so the last of a subtree tells.
  const homes = new Map(applications.map(({ subtree, namespace }) => [subtree, namespace]))
  return [...homes].filter(([, namespace]) => contested.has(namespace))
}

function namesIn({ members }: Subtree): string[] {
  return members.flatMap(({ deployable: { subject } }) =>
    isStandalone(subject) ? [] : `${subject.manifest.kind} ${subject.manifest.name}`,
  )
}

interface Borrower {
  names: ReadonlySet<string>
  /** Set where it is told from its neighbours by its namespace. */
  namespace?: string
  borrowsClusters: boolean
}

/**
 * What an instance shows of itself, completed from what lies `around` it, nearest first. A fact stays in the tree that
 * deploys it: cluster Secrets always, and settings where that tree is another environment of the same Applications.
 */
function withBorrowed(own: ScopedEvidence[], around: ScopedEvidence[][], borrower: Borrower): Evidence {
  const join = (entries: ScopedEvidence[]) => joinEvidence(entries.map(({ evidence }) => evidence))
  const isRival = oncePer((subtree: Subtree) => namesIn(subtree).some((name) => borrower.names.has(name)))
  const evidence = join(own)
  const loose = around.map((entries) => join(entries.filter(({ subtree }) => !subtree)))
  const settings = showsSettings(evidence)
    ? undefined
    : around.map((entries) => join(entries.filter(({ subtree }) => !subtree || !isRival(subtree))))
  const lender = settings?.find(showsSettings) ?? settings?.at(-1)
  const registrar = [evidence, ...(borrower.borrowsClusters ? loose : [])].find(
    ({ clusterSecrets }) => clusterSecrets.length > 0,
  )
  const nearProjects = loose.flatMap(({ projects }) =>
    projects.filter(({ namespace }) => namespace === borrower.namespace),
  )
  return {
    ...(lender ? joinEvidence([lender, evidence]) : evidence),
    projects: [...nearProjects, ...evidence.projects],
    clusterSecrets: registrar?.clusterSecrets ?? [],
  }
}
