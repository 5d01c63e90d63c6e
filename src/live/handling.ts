import {
  type ArgoSettings,
  COMPARE_OPTIONS,
  type ResourceFilter,
  STRATEGIES,
  SYNC_OPTIONS,
  type Strategy,
} from '../model/application.js'
import { matchesGlob } from '../model/glob.js'
import { type Manifest, annotationOf, annotationOptions } from '../model/manifest.js'
import type { Resource } from '../model/resource.js'
import type { Target } from '../model/target.js'

/** What the user says about the diff strategy. */
export interface StrategyChoice {
  /** `--assume-diff`: outranks the repository. */
  forced?: Strategy
  /** From the configuration: applies where the repository chooses none. */
  fallback?: Strategy
}

export function roleOf(manifest: Manifest, target: Target): Resource['role'] {
  if (isExcluded(manifest, target.instance.settings, target.application?.destination.server ?? target.destination))
    return 'excluded'
  const argoHooks = annotationOptions(manifest, 'argocd.argoproj.io/hook')
  if (argoHooks.some((type) => /^(?:Pre|Post)?Sync$|^SyncFail$|^(?:Pre|Post)Delete$/.test(type))) return 'hook'
  if (argoHooks.includes('Skip')) return 'excluded'
  const helmHook = annotationOf(manifest, 'helm.sh/hook') ?? 'crd-install'
  if (/(?:pre|post)-(?:install|upgrade|delete)/.test(helmHook)) return 'hook'
  // Test and rollback hooks, and hooks of a type that does not exist, are neither applied nor compared.
  return helmHook === 'crd-install' && annotationOf(manifest, 'argocd.argoproj.io/hook') === undefined
    ? 'compared'
    : 'excluded'
}

function isExcluded({ group, kind }: Manifest, { excluded, inclusions }: ArgoSettings, server: string): boolean {
  const anyOf = (patterns: string[], text: string) =>
    patterns.length === 0 || patterns.some((glob) => matchesGlob(glob, text))
  const onThisCluster = (filter: ResourceFilter) => anyOf(filter.clusters, server)
  const covers = (filter: ResourceFilter) =>
    (filter.kinds.length === 0 || filter.kinds.includes('*') || filter.kinds.includes(kind)) &&
    anyOf(filter.apiGroups, group) &&
    onThisCluster(filter)
  if (excluded.allowed[0].some(covers)) return true
  return inclusions.some(onThisCluster) && !inclusions.some(covers)
}

/** The strategy of the target as a whole; `undefined` where nothing tells. */
export function strategyOf(target: Target, { forced, fallback }: StrategyChoice): Strategy | undefined {
  const { application, instance } = target
  if (forced || !application) return forced ?? fallback
  const compareOptions = annotationOptions(application.manifest, COMPARE_OPTIONS)
  const diffsOnServer =
    instance.settings.serverSideDiff ||
    fallback === 'server-side-diff' ||
    compareOptions.includes('ServerSideDiff=true')
  if (diffsOnServer && !compareOptions.includes('ServerSideDiff=false')) return 'server-side-diff'
  return appliesOnServer(target, { fallback }) ? 'server-side-apply' : 'client-side'
}

function appliesOnServer({ application }: Target, { forced, fallback }: StrategyChoice): boolean {
  if (forced || !application) return (forced ?? fallback) !== 'client-side'
  if (application.syncOptions.includes('ServerSideApply=true')) return true
  return fallback === 'server-side-apply' && !application.syncOptions.includes('ServerSideApply=false')
}

/** An object's own annotation can change how it is compared and how it is written, and not in the same way. */
export function handlingOf(
  manifest: Manifest,
  target: Target,
  choice: StrategyChoice,
): Pick<Resource, 'strategies' | 'applyMode'> {
  const own = annotationOptions(manifest, SYNC_OPTIONS)
  const optsIn = own.includes('ServerSideApply=true')
  const strategy = strategyOf(target, choice)
  const strategies: readonly Strategy[] =
    strategy === undefined
      ? STRATEGIES.filter((candidate) => !optsIn || candidate !== 'client-side')
      : [strategy === 'client-side' && optsIn ? 'server-side-apply' : strategy]

  if ([...own, ...(target.application?.syncOptions ?? [])].includes('Replace=true'))
    return { strategies, applyMode: 'replace' }
  if (own.includes('ServerSideApply=false')) return { strategies, applyMode: 'client-side' }
  if (optsIn) return { strategies, applyMode: 'server-side' }
  if (strategy === undefined) return { strategies }
  return { strategies, applyMode: appliesOnServer(target, choice) ? 'server-side' : 'client-side' }
}
