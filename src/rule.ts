import { Judge, type Verdict } from './diff/verdicts.js'
import type { Cluster } from './live/cluster.js'
import type { Writer } from './live/writers.js'
import type { Problem, Severity, Write } from './model/change.js'
import type { Json, JsonObject, Path } from './model/json.js'
import type { Resource } from './model/resource.js'
import type { Target } from './model/target.js'

/** A target on both sides of a change. Either side may have gaps. */
export interface Revised {
  before: { target: Target; resources: readonly Resource[] }
  after: { target: Target; resources: readonly Resource[]; cluster: Cluster }
}

/** A field in which a real object differs from Git. */
export interface Observation {
  resource: Resource
  /** As Git spells it. */
  path: Path
  live: Json | undefined
  /** The real object, with Secret values masked. */
  object: JsonObject
  /** Absent where no manager is on record. */
  writer?: Writer
  /** `behind`: it is as last applied, and Git has moved on. `undecided`: nothing on record tells. */
  state: 'drifted' | 'behind' | 'undecided'
}

/**
 * A rule returns data. It prints nothing, finds no line, and knows nothing of diff strategies or ignore rules.
 * Whatever it asks of a `Fact` before its first `await` is recorded, and lowers the severity of that call's results.
 */
export interface Rule {
  /** Also the name of its folder, which holds its page. Users write it down, so it is never renamed. */
  id: string
  /** One sentence. */
  summary: string
  /** The worst that it reports. */
  severity: Severity
  /** It sets `sharedBy` on some findings, which a run that leaves targets out may not see. */
  spansTargets?: true
  /** What is written to an object after it leaves Git. It is asked of every object that Argo CD compares. */
  predict?(resource: Resource, cluster: Cluster): readonly Write[] | Promise<readonly Write[]>
  /** What is wrong with an object by itself. It is asked of every object that is applied, hooks included. */
  check?(resource: Resource, cluster: Cluster): readonly Problem[]
  /** Looks at settings, or at the verdicts on all rules' writes in this cluster. */
  inspect?(cluster: Cluster, verdicts: readonly Verdict[], judge: Judge): Problem[] | Promise<Problem[]>
  /** For `driftlint why`: puts a real difference that no rule foresaw into words. */
  explain?(observation: Observation): (Write & { severity: Severity })[]
  /** Looks at the base of a change against its head. */
  compare?(revised: Revised): Problem[]
}
