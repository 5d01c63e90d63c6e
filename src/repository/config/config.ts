import type { Strategy } from '../../model/application.js'
import type { Severity } from '../../model/change.js'
import type { Document } from '../../model/document.js'
import type { JsonObject } from '../../model/json.js'
import type { Diagnostic } from '../../model/report.js'
import type { ControllerRow } from './controller-row.js'

export const CONFIG_FILE = '.driftlint.yaml'

/** What to take as true of a cluster. It outranks what the repository suggests. */
export interface ClusterAssumptions {
  kubernetesVersion?: string
  apiVersions?: string[]
  /** Release by operator id, such as `external-secrets`. */
  operators?: Record<string, string>
  reloaderStrategy?: 'env-vars' | 'annotations'
  platform?: 'kubernetes' | 'openshift' | 'aks'
}

export interface Assumptions extends ClusterAssumptions {
  /** For files that no Application deploys, and for Applications that choose none. */
  diffStrategy?: Strategy
  argoCdVersion?: string
  /** Paths of exported ConfigMaps, for an Argo CD that is installed from elsewhere. */
  argocdCm?: string
  argocdCmdParamsCm?: string
  /** The CRDs of the `crds` key. */
  definitions?: JsonObject[]
}

interface ConfiguredCluster {
  name: string
  server?: string
  labels?: Record<string, string>
  annotations?: Record<string, string>
  assume?: ClusterAssumptions
}

/** A chart or overlay that emits Applications, and is itself deployed from outside the repository. */
export interface ConfiguredRoot {
  path: string
  /** Names the Argo CD instance. */
  name?: string
  releaseName?: string
  namespace?: string
  /** Relative to `path`. */
  valueFiles?: string[]
  values?: JsonObject
}

/** Every key that is given must match. All but `reason` are globs. */
export interface Suppression {
  rule?: string
  application?: string
  kind?: string
  name?: string
  namespace?: string
  path?: string
  reason: string
}

/** `.driftlint.yaml`, with defaults filled in. */
export interface Config {
  /** Globs of paths in which nothing is looked for and nothing is reported. */
  exclude: string[]
  rules: Record<string, Severity | 'off'>
  suppress: Suppression[]
  /** Other URLs of this repository, and other branches that mean the working tree. */
  repository: { aliases: string[]; branches: string[] }
  roots: ConfiguredRoot[]
  assume: Assumptions
  clusters: ConfiguredCluster[]
  /** `clusters`, where it is the path of a file and not a list. */
  clustersFile?: string
  /** Files or folders of Applications that live in another repository, those of `--applications` included. */
  applications: string[]
  /** Files or folders of CustomResourceDefinitions. */
  crds: string[]
  /** The CRDs that those hold. */
  definitions?: JsonObject[]
  /** The source type that each plugin is treated as. */
  plugins: Record<string, 'helm' | 'kustomize' | 'directory'>
  baseline?: string
  failOn?: Severity | 'never'
  /** Sample parameters for generators that need an outside service, by the set's name. */
  applicationSets: Record<string, { parameters: JsonObject[] }>
  controllers: ControllerRow[]
  /** The repository's own file, if there is one. */
  file?: string
  /** That file over those that it extends. A field is traced to the file that gives it. */
  document?: Document
  /** Mistakes that do not keep it from being used. */
  warnings: Diagnostic[]
}

export function defaultConfig(): Config {
  return {
    exclude: [],
    rules: {},
    suppress: [],
    repository: { aliases: [], branches: [] },
    roots: [],
    assume: {},
    clusters: [],
    applications: [],
    crds: [],
    plugins: {},
    applicationSets: {},
    controllers: [],
    warnings: [],
  }
}

/** The assumptions for one destination, which is a cluster's name or address. */
export function assumptionsFor(config: Config, destination: string): Assumptions {
  const own = config.clusters.find(({ name, server }) => name === destination || server === destination)?.assume
  const operators = { ...config.assume.operators, ...own?.operators }
  return { ...config.assume, ...own, operators, definitions: config.definitions }
}
