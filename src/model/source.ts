import type { Gap } from '../system/gap.js'
import { type Document, type Location, type Place, type Trace, tracePlace } from './document.js'
import type { JsonObject, Path } from './json.js'
import type { Manifest } from './manifest.js'

/** A fault on which Argo CD would fail too. `missing` is a path, value file or ref that does not exist. */
export interface RenderFailure {
  kind: 'render' | 'missing'
  /** Free of Secret values and scratch paths. */
  message: string
  /** What Argo CD would have to be set to for this not to fail, where the repository does not show it. */
  assumption?: string
  trace(): Promise<Trace>
}

export function failureAt(kind: RenderFailure['kind'], place: Place, message: string): RenderFailure {
  return { kind, message, trace: () => tracePlace(place) }
}

/** A chart that a source pulls in, dependencies included. Known even when the chart itself cannot be had. */
export interface ChartUse {
  name: string
  /** Exact where a lock file or download settles it, else as written, which may be a range. */
  version?: string
  appVersion?: string
  repository?: string
  /** The line that pulls the chart in. */
  place: Place
  /** The repository's values for this chart, lowest precedence first, each scoped to the chart itself. */
  values: Document[]
  /** The map to which this deployment would add a value of its own. It may not exist yet. */
  valuesHome?: Place
}

/** Values that turn a varying call off. */
export interface ValueSwitch {
  /** `existing-secret` names a Secret, `toggle` flips a flag, and `literal` is the value itself. */
  kind: 'existing-secret' | 'toggle' | 'literal'
  /**
   * From the top chart's values, each with the field in which this deployment would set it. The value of a `literal`
   * is only a probe and is never written.
   */
  values: { path: Path; value: string | boolean | number; place?: Place }[]
}

/** Values that end a vetted chart's drift. `--format json` prints it as it is. */
export interface ValuesBlock {
  /** YAML; empty if no value helps, or none is needed. */
  values: string
  /** The Secrets that it names, which something else must create. */
  secrets: { name: string; keys: string[] }[]
  /** The values that hold an example, to be replaced. */
  examples: string[]
  /** Fingerprints of the drift that is left with it. */
  remaining: string[]
}

/** The fields of one object that change with a call. An empty path means that the object comes and goes. */
export interface Reach {
  manifest: Manifest
  paths: Path[]
}

/** A template call that these values execute, and whose result differs between renders or needs a cluster. */
export interface VaryingCall {
  family: 'random' | 'clock' | 'map-order' | 'lookup'
  /** Empty where renders differ by a call that could not be found. */
  function: string
  /** Chart name and file inside it, such as `common/templates/_secrets.tpl`. It survives moved lines. */
  template: string
  reaches: Reach[]
  /** The `lookup` calls that this one is the fallback of. */
  guards: VaryingCall[]
  /** The call's line; with an object, also the way from there to that object. */
  trace(reached?: Manifest): Promise<Trace>
  /** For map order in a file of the repository, the edit that sorts the result. */
  sorting?: { location: Location; text: string }
  /** Renders with each candidate, and gives those that do make fields stable, with the fields and the keys that an existing Secret needs. */
  confirmSwitches(): Promise<(ValueSwitch & { settles: Reach[]; keys?: string[] })[]>
}

export interface Notice {
  message: string
  place?: Place
}

/** What one source of an Application yields. */
export interface RenderedSource {
  type: 'helm' | 'kustomize' | 'directory' | 'plugin' | 'ref'
  /** The source block. */
  place: Place
  /** The block's content once `.argocd-source.yaml` files are merged in. */
  spec: JsonObject
  /** Set when the source is a folder of the snapshot under test; `.` is the root. */
  directory?: string
  /** The file or folder that `--rendered` gives in place of its render. */
  rendered?: string
  manifests: Manifest[]
  /** Kustomize patches and merging generators whose target lies in a base that could not be had. */
  fragments: Manifest[]
  calls: VaryingCall[]
  charts: ChartUse[]
  /** Remote bases, manifest URLs and other repositories, whether or not they could be had. */
  remotes: { url: string; revision?: string; place: Place }[]
  /** Files of the snapshot under test that the render depends on. */
  inputs: string[]
  gaps: Gap[]
  failures: RenderFailure[]
  notices: Notice[]
  /** What a null in its manifests rests on, where a release of Helm that Argo CD may run could leave it out. */
  nullAssumptions: string[]
}

/** The part of a `RenderedSource` that a renderer produces. */
export type Rendering = Omit<RenderedSource, 'type' | 'place' | 'spec' | 'directory' | 'rendered'>

export function emptyRendering(): Rendering {
  return {
    manifests: [],
    fragments: [],
    calls: [],
    charts: [],
    remotes: [],
    inputs: [],
    gaps: [],
    failures: [],
    notices: [],
    nullAssumptions: [],
  }
}
