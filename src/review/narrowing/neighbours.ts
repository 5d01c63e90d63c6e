import { isDeepStrictEqual } from 'node:util'
import { mayNeedRule, ownIgnoreRules } from '../../diff/ignore-rules.js'
import { isDefinition } from '../../discover/application.js'
import { type Cluster, destinationKey } from '../../live/cluster.js'
import { CRD_KIND, installedBy } from '../../live/schemas/installed.js'
import { operatorOf, operatorWithId } from '../../live/schemas/operators.js'
import { type Resource, identityOf } from '../../model/resource.js'
import type { RenderedSource } from '../../model/source.js'
import type { Target } from '../../model/target.js'
import { groupBy, memoized } from '../../system/collections.js'
import { digest } from '../../system/digest.js'
import { ANY, type Footprint, RELOADER, bearsOnInstance, installedIn, isDeleteHook, mayHold } from './footprint.js'

const WEBHOOKS = 'MutatingWebhookConfiguration'

/** What some targets of a cluster share with others, or what the rules asked of it while they judged those. */
class Interest {
  readonly namespaces = new Set<string>()
  readonly kinds = new Set<string>()
  readonly groups = new Set<string>()
  readonly charts = new Set<string>()
  /** Kinds that reach beyond a namespace, of which the rules asked for all and found some. */
  readonly policyKinds = new Set<string>()
  /** Only their CRDs. */
  readonly customKinds = new Set<string>()
  /** Any target that installs an operator. */
  isInInstallers = false
  isInAll = false

  matches({ namespaces, kinds, groups, charts, installs }: Footprint): boolean {
    return (
      this.isInAll ||
      (this.isInInstallers && installs.length > 0) ||
      holdsAny(namespaces, this.namespaces) ||
      holdsAny(kinds, this.kinds) ||
      holdsAny(groups, this.groups) ||
      holdsAny(charts, this.charts)
    )
  }
}

function holdsAny(names: readonly string[], wanted: ReadonlySet<string>): boolean {
  return wanted.size > 0 && names.some((name) => name === ANY || wanted.has(name))
}

/** Interests by cluster. The key of a cluster is the same on both sides of a change. */
export class Interests {
  private readonly byCluster = new Map<string, Interest>()
  /** What a cluster does not show of a kind or an operator, another cluster's CRD or installation hints at. */
  readonly hintedKinds = new Set<string>()
  readonly hintedOperators = new Set<string>()
  /** An operator's webhook, wherever it is installed, shows that it completes its resources. */
  hintsByWebhooks = false
  /** An ignore rule that several Applications carry is held against the objects of them all. */
  readonly ignoredKinds = new Set<string>()
  /** Ids of the targets that are of interest themselves, and of those whose children's delete hooks are. */
  readonly targets = new Set<string>()
  readonly parents = new Set<string>()
  /** A judged target holds a policy or a webhook for a whole cluster. */
  hasJudgedPolicy = false

  of(target: Target): Interest {
    const key = target.application ? destinationKey(target) : (target.companions ?? target.id)
    return memoized(this.byCluster, key, () => new Interest())
  }

  hints({ kinds, defines, installs }: Footprint): boolean {
    return (
      holdsAny(defines, this.hintedKinds) ||
      holdsAny(installs, this.hintedOperators) ||
      (this.hintsByWebhooks && mayHold(kinds, WEBHOOKS))
    )
  }

  matches(target: Target, footprint: Footprint): boolean {
    const interest = this.of(target)
    const defines = holdsAny(footprint.defines, interest.customKinds)
    const sharesRule =
      this.ignoredKinds.size > 0 && ownIgnoreRules(target).some(({ kind }) => this.ignoredKinds.has(kind))
    const isKin =
      this.targets.has(target.id) || (footprint.hasDeleteHook && this.parents.has(target.origin.parent ?? ''))
    return isKin || defines || sharesRule || interest.matches(footprint)
  }
}

/** Kubernetes's own namespaced objects, and Namespaces, act on nothing beyond their namespace. */
function isConfined({ schemas }: Cluster, { group, kind }: Pick<Resource, 'group' | 'kind'>): boolean {
  return schemas.isBuiltIn(group, kind) && (kind === 'Namespace' || !schemas.isClusterScoped(group, kind))
}

function namespaceOf({ kind, namespace, name }: Pick<Resource, 'kind' | 'namespace' | 'name'>): string {
  return kind === 'Namespace' ? name : namespace
}

function ignoreRuleUses(target: Target): { kind: string; name?: string; isUsed: boolean }[] {
  return ownIgnoreRules(target).map((rule) => ({
    kind: rule.kind,
    name: rule.name,
    isUsed: mayNeedRule(target, rule),
  }))
}

/** Notes the neighbours that a target is sure to meet, before any rule has asked for them. */
export function noteSurroundings(target: Target, cluster: Cluster, interests: Interests): void {
  const interest = interests.of(target)
  if (target.application) interest.namespaces.add(target.application.destination.namespace)
  // The namespace of a loose object that names none is guessed from all its companions.
  else interest.isInAll = true
  interests.parents.add(target.id)
  for (const { kind, isUsed } of ignoreRuleUses(target)) if (!isUsed) interests.ignoredKinds.add(kind)
  for (const resource of cluster.resourcesOf(target)) {
    const namespace = namespaceOf(resource)
    if (namespace) interest.namespaces.add(namespace)
    else interest.kinds.add(resource.kind)
    if (!cluster.schemas.isBuiltIn(resource.group, resource.kind)) interest.customKinds.add(resource.kind)
  }
  interest.isInInstallers = true
}

/** Notes the namespaces of a target's objects, where a neighbour's finding may point at one of them. */
export function noteNamespaces({ target, cluster }: Placed, interests: Interests): void {
  const interest = interests.of(target)
  if (!target.application) interest.isInAll = true
  for (const resource of cluster.resourcesOf(target)) interest.namespaces.add(namespaceOf(resource))
}

/** Notes what a cluster, with all that its judged targets need rendered, leaves to be guessed from other clusters. */
export function noteHints(cluster: Cluster, judged: readonly Target[], interests: Interests): void {
  const defined = new Set(cluster.targets.flatMap((target) => [...installedBy(target).definitions.keys()]))
  for (const { group, kind } of judged.flatMap((target) => cluster.resourcesOf(target))) {
    if (cluster.schemas.isBuiltIn(group, kind)) continue
    interests.hintsByWebhooks = true
    if (!defined.has(`${group}/${kind}`)) interests.hintedKinds.add(kind)
    const id = operatorOf(group, kind)?.id
    if (id !== undefined && !cluster.schemas.release(id)) interests.hintedOperators.add(id)
  }
  interests.hintedOperators.add(RELOADER)
}

/** A cluster that notes each question that the rules ask of it. */
export function watched(cluster: Cluster, interests: Interests, isJudged: (target: Target) => boolean): Cluster {
  const interest = interests.of(cluster.targets[0] as Target)
  const { schemas } = cluster
  // Any one object of an operator shows that it runs, so only a no is in doubt.
  const runs = (id: string) => {
    if (schemas.runs(id)) return true
    for (const group of operatorWithId(id)?.groups ?? []) interest.groups.add(group)
    return false
  }
  const releases = (id: string) => {
    if (id !== 'argo-cd' && !schemas.release(id)) interests.hintedOperators.add(id)
    return schemas.releases(id)
  }
  return {
    ...cluster,
    schemas: new Proxy(schemas, {
      get(_, name) {
        if (name === 'runs' || name === 'releases') return { runs, releases }[name]
        const member: unknown = Reflect.get(schemas, name)
        return typeof member === 'function' ? (member.bind(schemas) as unknown) : member
      },
    }),
    ofKind(group, kind) {
      if (kind === 'Namespace' || !isConfined(cluster, { group, kind })) interest.kinds.add(kind)
      const found = cluster.ofKind(group, kind)
      // What a rule says of a policy or a webhook may rest on any object that it applies to.
      const policies = isConfined(cluster, { group, kind }) ? [] : found
      if (policies.length > 0) interest.policyKinds.add(kind)
      if (policies.some(({ namespace, target }) => !namespace && isJudged(target))) {
        interest.isInAll = true
        interests.hasJudgedPolicy = true
      }
      return found
    },
    named(group, kind, namespace, name) {
      const home = namespaceOf({ kind, namespace, name })
      if (home) interest.namespaces.add(home)
      else interest.kinds.add(kind)
      return cluster.named(group, kind, namespace, name)
    },
    charts(name) {
      interest.charts.add(name)
      return cluster.charts(name)
    },
  }
}

/** If only as a hint, which even a source that nothing deploys gives. */
export function reachesOtherClusters(source: RenderedSource): boolean {
  return source.manifests.some(({ kind }) => kind === CRD_KIND || kind === WEBHOOKS) || bearsOnInstance(source)
}

export interface Placed {
  target: Target
  cluster: Cluster
}

/**
 * Notes whose findings may change with the objects in which the versions of a target differ; one version stands for
 * all its objects. False if that may be anyone's, in any cluster.
 */
export function noteInfluence(versions: readonly Placed[], interests: Interests): boolean {
  const resources = versions.flatMap(({ target, cluster }) =>
    cluster.resourcesOf(target).map((resource) => ({ resource, cluster })),
  )
  const contentOf = ({ resource }: (typeof resources)[number]) =>
    digest(identityOf(resource), resource.data, resource.secretDigest, resource.role, resource.provisional)
  const differing = [...groupBy(resources, contentOf).values()].filter(
    (alike) => versions.length === 1 || alike.every(({ resource }) => resource.target === alike[0].resource.target),
  )
  const uses = versions.map(({ target }) => ignoreRuleUses(target))
  if (versions.length === 1 || !isDeepStrictEqual(uses[0], uses[1]))
    for (const { kind } of uses.flat()) interests.ignoredKinds.add(kind)
  if (versions.some(({ target }) => installedIn(target.sources).length > 0)) return false
  for (const [{ resource, cluster }] of differing) {
    // What a definition brings about shows in the targets that it gives.
    if (isDefinition(resource)) continue
    const alone = { ...resource.source, manifests: [resource], fragments: [], charts: [], remotes: [] }
    if (reachesOtherClusters(alone)) return false
    const interest = interests.of(resource.target)
    const { application, origin } = resource.target
    if (origin.parent !== undefined && isDeleteHook(resource)) interests.targets.add(origin.parent)
    if (application && isConfined(cluster, resource)) interest.namespaces.add(namespaceOf(resource))
    else interest.isInAll = true
  }
  return true
}
