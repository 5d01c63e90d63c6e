import type { Runtime } from '../system/runtime.js'
import type { Config } from './config/config.js'
import type { Snapshot } from './snapshot.js'

/** What one pass of the pipeline works on. */
export interface Workspace {
  runtime: Runtime
  repository: Repository
  snapshot: Snapshot
  config: Config
  /** `--values` (paths in the snapshot) and `--set`, for charts that no Application deploys. */
  chartOverrides: { valueFiles: string[]; set: string[] }
  /** Paths that the user named. Each is linted by itself if no Application deploys it. */
  paths: string[]
  /** `--rendered`: the file or folder of the snapshot that stands for each Application's render. */
  rendered?: { application: string; path: string }[]
  /** The output of `argocd cluster list -o json`. It may hold credentials. */
  clusterList?: { name: string; bytes: Buffer }
  /** A chart to vet in place of the repository. */
  chart?: ChartRequest
}

export interface ChartRequest {
  /** The path of an archive, an `oci://` address, or a name in `repo`. */
  reference: string
  repo?: string
  version?: string
}

/** The checkout that driftlint runs in. */
export interface Repository {
  /** Absolute. */
  root: string
  /** Path from git's top level to `root`, ending in a slash; empty unless a nested configuration says `root: true`. */
  prefix: string
  isGit: boolean
  /** URLs of its git remotes, without credentials. */
  remotes: string[]
  /** Branches whose name as `targetRevision` means the files under test: the default and a pull request's base. */
  branches: string[]
  /** The files at a branch, tag or commit that the local clone has. It never fetches. */
  snapshotAt(revision: string): Promise<Snapshot | undefined>
}
