import type { Linted, Relint } from '../lint.js'
import type { Candidate } from './candidates.js'
import { Uneditable } from './edit/splice.js'
import { applyPlan, planSteps } from './plan.js'
import { objectionsTo } from './proof.js'

/** Tries many fixes with one lint, within a budget of lints, and remembers those that fail. */
export class Trials {
  /** The `attempts` of the candidates that failed. */
  readonly refuted = new Set<string>()

  constructor(
    private readonly relint: Relint,
    private lintsLeft: number,
  ) {}

  get isSpent(): boolean {
    return this.lintsLeft <= 0
  }

  /**
   * Narrows the candidates down until a lint proves them together. One that alone explains an objection is refuted.
   * Where several could, half of them are left for a later call.
   */
  async prove(candidates: Candidate[], before: Linted): Promise<{ proven: Candidate[]; after: Linted }> {
    const { snapshot } = before.workspace
    for (let batch = candidates; batch.length > 0 && !this.isSpent;) {
      const steps = batch.flatMap((candidate) => candidate.steps)
      const plan = await planSteps(steps, snapshot)
      const after = plan instanceof Uneditable ? undefined : await this.relint(applyPlan(plan, snapshot))
      if (after) this.lintsLeft--
      const objections = after ? objectionsTo(batch, before, after) : [batch]
      if (after && objections.length === 0) return { proven: batch, after }
      batch = this.without(objections, batch)
    }
    return { proven: [], after: before }
  }

  private without(objections: Candidate[][], batch: Candidate[]): Candidate[] {
    const dropped = new Set<Candidate>()
    for (const suspects of objections.toSorted((left, right) => left.length - right.length)) {
      if (suspects.length === 1) for (const attempt of suspects[0]?.attempts ?? []) this.refuted.add(attempt)
      if (suspects.some((suspect) => dropped.has(suspect))) continue
      for (const suspect of suspects.slice(suspects.length >> 1)) dropped.add(suspect)
    }
    return batch.filter((candidate) => !dropped.has(candidate))
  }
}
