import type { Strategy } from './application.js'
import type { Location, Place, Trace } from './document.js'
import type { Json, Path } from './json.js'
import type { Resource } from './resource.js'
import type { Target } from './target.js'

export type Severity = 'error' | 'warning' | 'note'

/** One edit to the source of a field. The fixer traces the place and edits the text there. */
export type Step =
  | { action: 'remove'; place: Place }
  | { action: 'set'; place: Place; value: Json }
  | { action: 'append'; place: Place; value: Json }
  /** Renames or moves a key within its document. */
  | { action: 'move'; place: Place; to: Path }
  /** Replaces a span of a template. */
  | { action: 'rewrite'; location: Location; text: string }

/** A way to end a finding. Without steps it is advice only. */
export interface Remedy {
  /** An imperative without a full stop: `remove replicas from Deployment web`. */
  description: string
  /** `source` stops declaring a field or makes the render stable, `strategy` changes options, `ignore` hides. */
  kind: 'source' | 'strategy' | 'ignore'
  /** What applying it does on the cluster. With one, the fix is unsafe. */
  consequence?: string
  /** YAML to paste. */
  snippet?: string
  steps?: Step[]
}

/** What every rule result has. Messages are one sentence without a full stop, and never hold a Secret's value. */
export interface Statement {
  message: string
  /** Further lines for people. */
  details?: string[]
  /** The field at fault, or a trace of the rule's own. */
  cause: Place | (() => Promise<Trace>)
  related?: { message: string; place: Place }[]
  /** Tells this from the rule's other results on the object. No index, line, version or random text. Default: the cause's path, with items by name. */
  key?: string
  /** Names what does this to many objects, such as a schema or a policy. A rule's results that share it are one entry. */
  commonCause?: string
  /** What the repository does not show, and the setting that settles it. With one, this is no error. */
  assumptions?: string[]
  /** Other objects that this rests on. If it is a guess that they share the cluster, this is no error. */
  evidence?: Resource[]
  /** Best first. For visible drift, the engine adds server-side diff and an ignore rule after them. */
  remedies?: Remedy[]
  /** Remedies that cost renders to find. They replace `remedies` when fixes are proven. */
  confirmRemedies?: () => Promise<Remedy[]>
}

export interface WrittenField {
  /** In the object as rendered; the simulation folds `stringData` into `data`. */
  path: Path
  /** The value that is written; `undefined` if the field is dropped. Use `unknownValue` where it cannot be known. */
  live: Json | undefined
}

/**
 * When a write happens:
 * - `render`: an earlier render had this value, and was synced.
 * - `admission`: a webhook or the API server changes the object each time that it comes in, dry runs included.
 * - `storage`: the schema has this effect. The simulation derives it, and the write only explains it.
 * - `controller`: something updates the stored object.
 */
export type Stage = 'render' | 'admission' | 'storage' | 'controller'

/** What happens to an object after it leaves Git. The simulation tells whether Argo CD sees it. */
export interface Write extends Statement {
  stage: Stage
  /** Empty where the whole object goes missing, which no ignore rule hides. */
  fields: WrittenField[]
  /** The field managers under which a controller may write it. */
  managers?: string[]
  /** Set only where the user's configuration states which strategies show it. */
  visibleUnder?: readonly Strategy[]
  /** Builds the message from the fields that no ignore rule hides. */
  describe?: (pointers: string[]) => string
  /** What each sync does if the field is ignored but still applied, such as `replaces the password`. */
  harmOnSync?: string
  /** False where an ignore rule would only hide the harm, as with two Applications that fight over one object. */
  ignorable?: boolean
  /** Leave out the note that another strategy would show it. */
  silentWhenHidden?: boolean
  /** Make that note a warning, as the writer may do more than is known. */
  warnsWhenHidden?: boolean
}

/** A result whose severity the rule itself knows. */
export interface Problem extends Statement {
  target: Target
  resource?: Resource
  severity: Severity
  fields?: Path[]
  /**
   * For a problem of something that many targets share, such as argocd-cm or a Reloader installation: a stable name for
   * that thing. It is then reported once, and its fingerprint does not depend on which target it is filed under.
   */
  sharedBy?: string
}

/** Stands for a live value that only the cluster knows. */
export function unknownValue(description: string): string {
  return `<${description}>`
}

export function isUnknownValue(value: Json | undefined): boolean {
  return typeof value === 'string' && value.startsWith('<') && value.endsWith('>')
}
