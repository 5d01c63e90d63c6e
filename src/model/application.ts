import type { Place } from './document.js'
import { Fact } from './fact.js'
import type { Manifest } from './manifest.js'

export const STRATEGIES = ['client-side', 'server-side-apply', 'server-side-diff'] as const
export type Strategy = (typeof STRATEGIES)[number]

export const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options'
export const RESPECT_IGNORE = 'RespectIgnoreDifferences=true'
export const COMPARE_OPTIONS = 'argocd.argoproj.io/compare-options'

/** An Argo CD Application as the cluster will hold it: rendered, patched or generated. */
export interface Application {
  /** For a generated Application, `trace` leads to the template that made it. */
  manifest: Manifest
  name: string
  namespace: string
  project: string
  /** The source blocks in effect: the hydrator's dry source, else `sources`, else `source`. */
  sources: Place[]
  destination: { server?: string; name?: string; namespace: string }
  syncOptions: string[]
  /** Set when automated sync is on. */
  automated?: { prune: boolean; selfHeal: boolean }
}

/** An `ignoreDifferences` entry of an Application or of argocd-cm, as written. */
export interface IgnoreRule {
  group: string
  kind: string
  name: string
  namespace: string
  jsonPointers: string[]
  jqPathExpressions: string[]
  managedFieldsManagers: string[]
  /** The map that holds the three lists. For argocd-cm that is the key, and paths run on into its YAML. */
  place: Place
  /** Set for argocd-cm: the key that it stands under. */
  settingsKey?: string
  /** The argocd-cm key is spelt in a way that serves pointers and jq, but not field managers. */
  managersUnread?: boolean
}

/** An entry of `resource.exclusions` or `resource.inclusions`. An empty list matches all. */
export interface ResourceFilter {
  apiGroups: string[]
  kinds: string[]
  clusters: string[]
}

/** The kinds whose `status` is not compared. */
export type IgnoredStatus = 'all' | 'crd' | 'none'

/** The settings of one Argo CD instance, with its release's defaults filled in. */
export interface ArgoSettings {
  /** Full versions such as `3.5.0`. */
  release: Fact<string>
  /** The likeliest release, for choosing how to render. A verdict asks `release`. */
  version: string
  versionIsAssumed: boolean
  /** argocd-cm as flat keys, each with the place that sets it. */
  config: ReadonlyMap<string, { value: string; place: Place }>
  /** The map to which a new argocd-cm key would be added, if the repository keeps one. */
  configHome?: Place
  /** argocd-cmd-params-cm, in the same form. */
  parameters?: ArgoSettings['config']
  serverSideDiff: boolean
  /** The git files generator reads its patterns as doublestar globs, not as git pathspecs. */
  newGitFileGlobbing?: boolean
  ignoreRules: IgnoreRule[]
  knownTypeFields: { group: string; kind: string; field: string; type: string }[]
  ignoreAggregatedRoles: boolean
  tracking: Fact<ArgoSettings['trackingMethod']>
  ignoredStatus: Fact<IgnoredStatus>
  excluded: Fact<ResourceFilter[]>
  inclusions: ResourceFilter[]
  trackingMethod: 'label' | 'annotation' | 'annotation+label'
  instanceLabelKey: string
  /** Keys that stop Argo CD from loading its settings at all. */
  faults: { message: string; place: Place }[]
  /** Settings that could not be read, such as an exported file that is not there. */
  notices?: { message: string; place?: Place }[]
}

/** Whether a sync keeps the live values of what is ignored. */
export function respectsIgnoreRules(application: Application | undefined): boolean {
  return application?.syncOptions.includes(RESPECT_IGNORE) ?? false
}
