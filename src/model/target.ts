import type { Gap } from '../system/gap.js'
import type { Application, ArgoSettings } from './application.js'
import type { Place } from './document.js'
import { Fact } from './fact.js'
import type { JsonObject } from './json.js'
import type { Manifest } from './manifest.js'
import type { Notice, RenderedSource } from './source.js'

/** One Argo CD installation, with the Applications that it runs. */
export interface Instance {
  id: string
  settings: ArgoSettings
  /** The AppProjects and ApplicationSets of this instance. */
  projects: Manifest[]
  applicationSets: Manifest[]
  /** Those that the repository, the configuration or a cluster list shows. */
  clusters: RegisteredCluster[]
}

/** A cluster as Argo CD has it registered. */
export interface RegisteredCluster {
  name: string
  server: string
  project?: string
  labels: JsonObject
  annotations: JsonObject
  /** Argo CD's own cluster needs no Secret, and no selector matches it without one. */
  hasSecret: boolean
}

/** What is linted as one: an Application, or a chart, overlay or folder that no Application deploys. */
export interface Target {
  /** Unique in a run, and the same at the base and the head of a change: `instance/namespace/name`, or a path. */
  id: string
  name: string
  /** Absent where no Application deploys the files. The diff strategy is then unknown. */
  application?: Application
  instance: Instance
  /** The destination within the instance: a cluster's name where it is known, else its address. */
  destination: string
  /** Full versions such as `1.34.0`. */
  kubernetes: Fact<string>
  /** Whether Argo CD deploys it as it is rendered here. */
  deployed: Fact<boolean>
  /** Targets with one value here certainly share their instance. For others it is a guess. */
  peerGroup: string
  /** Its own folder, where others are its peers only because no two of those folders deploy one workload. */
  peerFolder?: string
  /** Files that no Application deploys are taken to share a cluster if they have one value here. */
  companions?: string
  origin: {
    kind: 'file' | 'application' | 'application-set' | 'root' | 'standalone' | 'stdin'
    /** The file, the parent Application, the ApplicationSet, or the root chart with its value file. */
    from: string
    /** Id of the target whose render holds this Application or its ApplicationSet. */
    parent?: string
    /** Files of the snapshot that decide how it is defined, such as a generator's files. */
    inputs: string[]
  }
  /** Where to point for the target as a whole. */
  place: Place
  /** Set where its values or parameters are guessed. Nothing found in it is then an error. */
  guess?: string
  sources: RenderedSource[]
  /** Beside those of its sources. */
  gaps: Gap[]
}

/** Everything that a snapshot deploys. */
export interface Discovery {
  targets: Target[]
  /** `file` is set where a file could not be read. */
  notices: (Notice & { file?: string })[]
  /** Files that it drew on other than by the scan or a target's render. An edit to one may change any target. */
  restsOn?: ReadonlySet<string>
}

export type Status = 'checked' | 'partly-checked' | 'not-checked'

/** Whether two targets of one `Cluster` do share their Argo CD and destination. `what` is what `other` deploys there. */
export function sharesCluster(target: Target, other: Target, what?: string): Fact<boolean> {
  if (target.peerGroup === other.peerGroup) return new Fact([true], { kind: 'repository', place: other.place })
  const assumption = `${target.name} shares a cluster with ${other.name}${what ? `, which deploys ${what}` : ''}`
  return new Fact([true, false], { kind: 'guess' }, assumption)
}

/** If Applications deploy some of the repository's files, the others may well be drafts or test data. */
export function deploysOwnFiles(targets: readonly Pick<Target, 'application' | 'sources'>[]): boolean {
  return targets.some(({ application, sources }) => application && sources.some(({ inputs }) => inputs.length > 0))
}

/** A scaffold or a leftover is listed and not linted. What it installs is still a hint about the clusters. */
export function isSetAside({ gaps }: Target): boolean {
  return gaps.some(({ code }) => code === 'scaffold' || code === 'leftover')
}

export function gapsOf(target: Target): Gap[] {
  const failures = target.sources.flatMap((source) => source.failures)
  return [
    ...failures.map(({ message }): Gap => ({ code: 'render-failed', reason: message })),
    ...target.gaps,
    ...target.sources.flatMap((source) => source.gaps),
  ]
}

export function statusOf(target: Target): Status {
  if (gapsOf(target).length === 0) return 'checked'
  return !isSetAside(target) && target.sources.some((source) => source.manifests.length > 0)
    ? 'partly-checked'
    : 'not-checked'
}
