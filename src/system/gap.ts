/** These appear in JSON reports as `reasonCode`, so they are never renamed. */
export type ReasonCode =
  | 'offline'
  | 'download-failed'
  | 'access-denied'
  | 'host-not-allowed'
  | 'tool-missing'
  | 'plugin'
  | 'jsonnet'
  | 'encrypted'
  | 'no-source'
  | 'scaffold'
  | 'leftover'
  | 'other-repository'
  | 'unresolved-parameters'
  | 'render-failed'
  | 'outside-repository'
  | 'limit'
  | 'interrupted'
  | 'unsupported'
  | 'internal'

/** Something that was not checked, and why. */
export interface Gap {
  code: ReasonCode
  reason: string
  /** The same run could succeed a minute later: a time-out, a 5xx answer, a killed renderer. */
  transient?: boolean
}

/** Thrown where a part cannot be had. It costs that part, never the run. */
export class GapError extends Error {
  readonly gap: Gap

  constructor(code: ReasonCode, reason: string, transient = false) {
    super(reason)
    this.gap = { code, reason, ...(transient && { transient }) }
  }
}

/** The next run may fare otherwise. */
const PASSING: readonly ReasonCode[] = [
  'download-failed',
  'access-denied',
  'host-not-allowed',
  'tool-missing',
  'other-repository',
  'interrupted',
  'internal',
]

export function mayPass({ code, transient }: { code?: ReasonCode; transient?: boolean }): boolean {
  return transient === true || (code !== undefined && PASSING.includes(code))
}
