/** Each has the meaning of the flag of that name. Paths start from `cwd`. */
export interface LintOptions {
  /** By default, the process's. */
  cwd?: string
  /** Files or folders to report on. By default, the whole repository. */
  paths?: string[]
  /** Names, ids or globs of the Applications to report on, as `--app`. */
  applications?: string[]
  since?: string
  staged?: boolean
  config?: string
  extends?: string
  baseline?: string
  values?: string[]
  set?: string[]
  assumeDiff?: Strategy
  offline?: boolean
  /** As `--allow-host`. */
  allowedHosts?: string[]
  helm?: string
  kustomize?: string
}

/**
 * Resolves to what `driftlint --format json` prints, findings or not. It rejects where the command would end with
 * nothing to report, as for a mistake in the options or the configuration. It prints nothing and edits no file.
 */
export function lint(options?: LintOptions): Promise<Report>

export type Severity = 'error' | 'warning' | 'note'
export type Strategy = 'client-side' | 'server-side-apply' | 'server-side-diff'

/** Later releases may add fields to these types, and never rename or remove one. */
export interface Report {
  version: 1
  /** Everything was read, and nothing guessed. Only then do no findings mean no drift. */
  complete: boolean
  /** The closing line of the text report. */
  summary: string
  applications: Target[]
  /** Charts, overlays and folders that no Application deploys. */
  standalone: Target[]
  /** Worst first. In a comparison, only the new ones. */
  findings: Finding[]
  /** Files that may be deployed, and were not read. */
  uncheckedFiles?: { file: string; reasonCode: string; reason: string }[]
  diagnostics: { level: 'warning' | 'info'; message: string; location?: Location }[]
  suppressed: number
  comparison?: { base: string; fixed: Finding[]; unchanged: number; unaffected: number }
  baseline?: { file: string; matched: number; stale: BaselineEntry[] }
}

export interface Target {
  id: string
  name: string
  strategy?: Strategy
  status: 'checked' | 'partly-checked' | 'not-checked'
  reasonCode?: string
  reason?: string
  /** What was guessed in order to render it. */
  guess?: string
  destination: string
  objects: number
}

export interface Finding {
  rule: string
  severity: Severity
  message: string
  details: string[]
  application: string | null
  applicationId: string | null
  /** Id of an entry in `applications` or `standalone`. */
  targetId: string
  resource: { group: string; kind: string; namespace: string; name: string } | null
  /** JSON pointers. */
  fields: string[]
  location: Location
  related: { message: string; location: Location }[]
  assumptions: string[]
  /** Git against live, as `argocd app diff` would show it. */
  diff?: string
  fixes: { description: string; kind: string; consequence?: string; snippet?: string }[]
  /** Shared by the findings that one edit ends. */
  causeId: string
  /** The same in later runs and releases. */
  fingerprint: string
}

/** Lines and columns count from 1. The path is from git's top level. */
export interface Location {
  file: string
  line: number
  column: number
  endLine: number
  endColumn: number
}

export interface BaselineEntry {
  fingerprint: string
  rule: string
  severity: Severity
  target: string
  resource?: string
  file: string
}
