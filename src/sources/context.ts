import type { ArgoSettings } from '../model/application.js'
import type { Place } from '../model/document.js'
import { type JsonObject, stringAt } from '../model/json.js'
import type { Notice } from '../model/source.js'
import type { Config } from '../repository/config/config.js'
import type { Snapshot } from '../repository/snapshot.js'
import type { Workspace } from '../repository/workspace.js'
import type { RunResult } from '../system/process.js'
import type { Runtime } from '../system/runtime.js'
import { decodeText } from '../system/text.js'

/** The files that a source names. */
export interface Checkout {
  snapshot: Snapshot
  /**
   * Absent for the snapshot under test. Otherwise what to call these files, such as `chart redis 20.1.0`: traces
   * then point at the line that pulls them in, and give their own file and line as `upstream`.
   */
  foreign?: string
  notices?: Notice[]
}

/** What Argo CD knows when it renders the sources of one Application. */
export interface RenderContext {
  runtime: Runtime
  /** The snapshot under test, and the folder on disk that it was taken from. */
  snapshot: Snapshot
  root: string
  config?: Config
  rendered?: Workspace['rendered']
  settings: ArgoSettings
  kubernetesVersion: string
  /** Beyond the built-in ones: both `group/version` and `group/version/Kind`, sorted. */
  apiVersions: readonly string[]
  application: {
    /** As in reports. */
    id?: string
    name: string
    /** As in `ARGOCD_APP_NAME`. */
    qualifiedName: string
    project: string
    destinationNamespace: string
  }
  /** No Application deploys these files, so nothing says how strict Argo CD would be about them. */
  standalone: boolean
  /** Opens a git repository, which may be this one. Throws a GapError if it cannot be had. */
  openRepository(url: string, revision: string, path: string | undefined): Promise<Checkout>
  /** Whether a repository and revision certainly mean the snapshot under test. */
  isUnderTest?(url: string, revision: string): boolean
  /** Changes whenever a repository and revision come to mean other files, short of the revision itself moving. */
  meaningOf?: (url: string, revision: string) => string
  /** Called with all that helm or kustomize is about to be given. It may throw a GapError to put the render off. */
  beforeRender?(files: Iterable<{ id: string; read(): Buffer }>): void
}

/** One source, ready for its renderer. */
export interface SourceRequest {
  /** The source block, and its content with override files merged in. */
  place: Place
  spec: JsonObject
  checkout: Checkout
  /** The source's folder within the checkout; `.` is its root. */
  directory: string
  /** Opens the source that has this `ref`; `undefined` if none has. Absent outside `spec.sources`. */
  openRef?(name: string): Promise<Checkout> | undefined
  /** The `ARGOCD_APP_*` variables. */
  variables: Readonly<Record<string, string>>
  /** What a plugin pipes the renderer's output through. */
  filter?: Filter
}

export interface Filter {
  /** Changes whenever `apply` does. */
  key: string
  apply(text: string): string
}

export function filtered(result: RunResult, filter: Filter | undefined): RunResult {
  return filter && result.code === 0
    ? { ...result, stdout: Buffer.from(filter.apply(decodeText(result.stdout))) }
    : result
}

// The real commit would change every cache key on every commit, and the base of a change would never equal its head.
const REVISION = 'abcdef0123456789abcdef0123456789abcdef01'

export function applicationVariables({ application }: RenderContext, spec: JsonObject): Record<string, string> {
  return {
    ARGOCD_APP_NAME: application.qualifiedName,
    ARGOCD_APP_NAMESPACE: application.destinationNamespace,
    ARGOCD_APP_PROJECT_NAME: application.project,
    ARGOCD_APP_REVISION: REVISION,
    ARGOCD_APP_REVISION_SHORT: REVISION.slice(0, 7),
    ARGOCD_APP_REVISION_SHORT_8: REVISION.slice(0, 8),
    ARGOCD_APP_SOURCE_REPO_URL: stringAt(spec, 'repoURL') ?? '',
    ARGOCD_APP_SOURCE_PATH: stringAt(spec, 'path') ?? '',
    ARGOCD_APP_SOURCE_TARGET_REVISION: stringAt(spec, 'targetRevision') ?? '',
  }
}

/** Go's `os.Expand` as Argo CD calls it: `$$` gives `$`, and any unknown name, `$1` included, gives nothing. */
export function substitute(text: string, variables: Readonly<Record<string, string>>): string {
  return text.replace(/\$(?:\{([^}]*)\}|\{|([*#$@!?\d-]|\w+))/g, (_, braced?: string, bare?: string) => {
    const name = braced ?? bare ?? ''
    if (name === '$') return '$'
    return Object.hasOwn(variables, name) ? (variables[name] ?? '') : ''
  })
}
