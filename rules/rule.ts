import type { Judge } from '../src/diff/judge.js'
import type { Verdict } from '../src/diff/verdict.js'
import type { Cluster } from '../src/live/cluster.js'
import type { Change, Problem, Severity } from '../src/model/change.js'
import type { Resource } from '../src/model/resource.js'
import type { Target } from '../src/model/target.js'

/** A target on both sides of a change. Either side may have gaps. */
export interface Revised {
  before: { target: Target; resources: readonly Resource[] }
  after: { target: Target; resources: readonly Resource[]; cluster: Cluster }
}

/** A rule returns data. It prints nothing, finds no line and applies no ignore rule. */
export interface Rule {
  /** Also the name of its folder, which holds its page. Users write it down, so it is never renamed. */
  id: string
  /** One sentence. */
  summary: string
  /** The worst that it reports. */
  severity: Severity
  /** What happens to objects after they leave Git. */
  predict?(cluster: Cluster): Change[] | Promise<Change[]>
  /** Looks at settings, or at the verdicts on all rules' predictions for this cluster. */
  inspect?(cluster: Cluster, verdicts: readonly Verdict[], judge: Judge): Problem[] | Promise<Problem[]>
  /** Looks at the base of a change against its head. */
  compare?(revised: Revised): Problem[]
}
