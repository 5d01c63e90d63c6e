import type { ReasonCode } from '../system/gap.js'
import type { Strategy } from './application.js'
import type { Remedy, Severity } from './change.js'
import type { Location, RelatedLocation, UpstreamLine } from './document.js'
import type { ValuesBlock } from './source.js'
import type { Status, Target } from './target.js'

// `--format json` prints a Report as it is, so a field here is never renamed or removed.

/** Replaces whole lines. `endLine` is inclusive, and one less than `line` for an insertion. */
export interface LineEdit {
  file: string
  line: number
  endLine: number
  /** Each line with its line end. Empty deletes. */
  text: string
  /** Unchanged lines nearby that may hold a Secret's value, counted from `line`. A suggestion must not take them in. */
  unquotable?: number[]
}

export interface Fix extends Pick<Remedy, 'description' | 'kind' | 'consequence' | 'snippet'> {
  /** `--fix` has an edit to try for it. */
  automatic?: boolean
  /** It was applied to a scratch copy, and a second lint found it good. */
  proven: boolean
  /** Only for a proven fix, and only where the lines show no Secret value. */
  edits?: LineEdit[]
  /** Why driftlint cannot make this edit itself, where it has tried. */
  obstacle?: string
}

export interface Finding {
  rule: string
  severity: Severity
  message: string
  details: string[]
  application: string | null
  applicationId: string | null
  /** Id of the Application, or of the entry in `standalone`. */
  targetId: string
  resource: { group: string; kind: string; namespace: string; name: string } | null
  fields: string[]
  location: Location
  /** The text of the location's first line, with Secret values masked, and what to say under it. */
  excerpt?: { text: string; column: number; endColumn: number; label?: string }
  upstream?: UpstreamLine
  related: RelatedLocation[]
  assumptions: string[]
  /** The keys of the configuration that settle the assumptions; `suppress` for one that has no key of its own. */
  settledBy?: string[]
  /** For drift: the diff strategies that show it, whichever the Application is under. */
  visibleUnder?: Strategy[]
  /** Git against live: lines that start with `< ` are live and `> ` are Git, as in `argocd app diff`. */
  diff?: string
  fixes: Fix[]
  /** In a comparison: the changed line that brought the finding about, if that is not its own location. */
  trigger?: Location
  causeId: string
  fingerprint: string
}

export interface AppliedFix extends Pick<Remedy, 'description' | 'kind' | 'consequence'> {
  rule: string
  files: string[]
  /** The findings that it ends. */
  fingerprints: string[]
}

export interface TargetSummary {
  id: string
  name: string
  /** Absent where it is unknown. */
  strategy?: Strategy
  status: Status
  reasonCode?: ReasonCode
  reason?: string
  /** What left it unchecked may pass by itself. */
  transient?: boolean
  guess?: string
  destination: string
  origin: { kind: Target['origin']['kind']; from: string }
  objects: number
  /** As `Kind.group`. Such an object is not held against defaults, unknown fields or what the API server refuses. */
  kindsWithoutSchema?: string[]
}

/** A file that may be deployed, was not read, and is no Application's gap. */
export interface UncheckedFile {
  file: string
  reasonCode: ReasonCode
  reason: string
}

export interface Diagnostic {
  level: 'warning' | 'info'
  message: string
  location?: Location
}

export interface BaselineEntry {
  fingerprint: string
  rule: string
  severity: Severity
  target: string
  resource?: string
  file: string
}

export interface Report {
  version: 1
  applications: TargetSummary[]
  /** Charts, overlays and folders that no Application deploys. */
  standalone: TargetSummary[]
  /** In a comparison, only the new ones; never the suppressed ones or those in the baseline. Worst first. */
  findings: Finding[]
  diagnostics: Diagnostic[]
  suppressed: number
  uncheckedFiles?: UncheckedFile[]
  /** Set by `why`: the findings were observed on live objects. */
  live?: boolean
  /** Set by `--rule`. */
  onlyRules?: string[]
  /** Set by `--min-severity`: the causes that it hides. They still count for `--fail-on`. */
  hidden?: Partial<Record<Severity, number>>
  /** Set by `--since` and `--staged`. The two lists above then hold only what the change affects. */
  comparison?: {
    base: string
    fixed: Finding[]
    unchanged: number
    unaffected: number
    /** How the change loosens the configuration or the baseline, or hides a finding with a comment. */
    loosened?: Diagnostic[]
  }
  /** Set by `--fix`: what was changed, or with `--dry-run` would be. */
  applied?: AppliedFix[]
  /** Set by `--fix`: what `--fix=unsafe` would change beyond that. */
  unsafe?: AppliedFix[]
  /** Set by `--fix --dry-run`. */
  patch?: string
  /** Set for a vetted chart. */
  valuesBlock?: ValuesBlock
  baseline?: { file: string; matched: number; stale: BaselineEntry[] }
}
