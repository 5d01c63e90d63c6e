import type { Cluster, IgnoreRule, Place, Resource, Step } from '../../src/api.js'

/** One reason why an ignore rule, or a part of it, does nothing. */
export interface Flaw {
  /** Tells it from the rule's other flaws. */
  key: string
  message: string
  place: Place
  /** The whole comparison fails over it. */
  isFatal?: boolean
  /** What the author probably meant: as advice, as edits, and as a change to the rule. */
  advice: string
  steps?: Step[]
  correct?: (rule: IgnoreRule) => IgnoreRule
}

export function replacing(list: readonly string[], old: string, ...replacements: string[]): string[] {
  return list.flatMap((item) => (item === old ? replacements : item))
}

export interface Scope {
  cluster: Cluster
  /** The objects that the rule could apply to. */
  resources: readonly Resource[]
  /** Whether these are all there is: nothing went unrendered, and no other Application has a use for the same rule. */
  isComplete: () => boolean
}
