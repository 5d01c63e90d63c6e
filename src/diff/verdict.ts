import type { IgnoreRule, Strategy } from '../model/application.js'
import type { Change, FieldChange } from '../model/change.js'
import type { Gap } from '../system/gap.js'

/** Whether Argo CD sees a change. */
export interface Verdict {
  /** Id of the rule that predicted it. */
  rule: string
  change: Change
  /** The strategies that show this effect, whichever the object is under. */
  visibleUnder: readonly Strategy[]
  /** `drift` under every strategy that the object may be under, `possible` under some, `hidden` under none. */
  outcome: 'drift' | 'possible' | 'hidden' | 'ignored'
  /** The fields that no ignore rule hides. */
  remaining: FieldChange[]
  ignored: { field: FieldChange; by: IgnoreRule }[]
  /** An ignore rule that might hide it could not be run. */
  unjudged?: Gap
  /** Managers that an ignore rule trusts, where we do not know which manager writes the field. */
  trustedManagers?: string[]
}
