import { unique } from '../system/collections.js'
import type { Place } from './document.js'

export type FactSource = { kind: 'repository'; place?: Place } | { kind: 'configuration' } | { kind: 'guess' }

/** Something about Argo CD or a cluster, as far as the evidence settles it. */
export class Fact<Value> {
  /**
   * @param allowed Every value that the evidence allows, the likeliest first.
   * @param assumption What to say of a result that needs the likeliest, with the setting that settles it.
   */
  constructor(
    readonly allowed: readonly [Value, ...Value[]],
    readonly source: FactSource,
    readonly assumption?: string,
  ) {}

  /** The answer for the likeliest value. If another allowed value gives another answer, the assumption is recorded. */
  ask<Answer>(question: (value: Value) => Answer): Answer {
    const [likeliest, ...others] = this.allowed
    const answer = question(likeliest)
    if (this.assumption && others.some((value) => !Object.is(question(value), answer))) assume(this.assumption)
    return answer
  }

  /** The likeliest value, which is an assumption unless it is the only one. */
  get value(): Value {
    return this.ask((value) => value)
  }
}

const open: string[][] = []

/** Makes whatever is being worked out rest on this assumption. */
function assume(assumption: string): void {
  open.at(-1)?.push(assumption)
}

/** Runs synchronous work, and gives the assumptions that it made with its result. */
export function recordingAssumptions<Result>(work: () => Result): { result: Result; assumptions: string[] } {
  const made: string[] = []
  open.push(made)
  try {
    return { result: work(), assumptions: made.length > 1 ? unique(made) : made }
  } finally {
    open.pop()
  }
}

/** For a part of a rule whose assumptions say nothing of the rest: they go to its own results alone. */
export function separately<Result extends { assumptions?: string[] }>(work: () => readonly Result[]): Result[] {
  const { result, assumptions } = recordingAssumptions(work)
  return result.map((one) => ({ ...one, assumptions: [...(one.assumptions ?? []), ...assumptions] }))
}
