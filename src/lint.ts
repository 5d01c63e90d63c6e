import { RULES } from '../rules/index.js'
import { Judge } from './diff/judge.js'
import type { Verdict } from './diff/verdict.js'
import { type Findings, reportResults } from './findings/report-results.js'
import { type Result, resultOf } from './findings/result.js'
import { type Cluster, assembleClusters } from './live/cluster.js'
import type { Strategy } from './model/application.js'
import type { Discovery, Target } from './model/target.js'
import type { Snapshot } from './repository/snapshot.js'
import type { Workspace } from './repository/workspace.js'

export interface LintOptions {
  /** Finds and renders what the snapshot deploys. */
  discover: (workspace: Workspace) => Promise<Discovery>
  assumeDiff?: Strategy
}

export interface Linted extends Discovery, Findings {
  workspace: Workspace
  clusters: Cluster[]
  verdicts: Verdict[]
}

/** Lints another state of the same repository, under the same options and configuration. */
export type Relint = (snapshot: Snapshot) => Promise<Linted>

/** The pipeline: files → targets → clusters → predicted changes → verdicts → findings with their lines. */
export async function lint(workspace: Workspace, options: LintOptions): Promise<Linted> {
  const discovery = await options.discover(workspace)
  const clusters = assembleClusters(discovery.targets, workspace.config, options.assumeDiff)
  const judge = new Judge(workspace.runtime.cache)
  const examined: { verdicts: Verdict[]; results: Result[] }[] = []
  for (const cluster of clusters) examined.push(await examine(cluster, judge))
  const findings = await findingsFrom(
    examined.flatMap(({ results }) => results),
    workspace,
    discovery.targets,
  )
  return { ...discovery, ...findings, workspace, clusters, verdicts: examined.flatMap(({ verdicts }) => verdicts) }
}

async function examine(cluster: Cluster, judge: Judge): Promise<{ verdicts: Verdict[]; results: Result[] }> {
  const predictions = await Promise.all(
    RULES.map(async (rule) => ((await rule.predict?.(cluster)) ?? []).map((change) => ({ rule: rule.id, change }))),
  )
  const verdicts = await judge.judge(predictions.flat())
  for (const { change, unjudged } of verdicts) if (unjudged) change.resource.target.gaps.push(unjudged)
  const problems = await Promise.all(
    RULES.map(async (rule) =>
      ((await rule.inspect?.(cluster, verdicts, judge)) ?? []).map((problem) => ({ ...problem, rule: rule.id })),
    ),
  )
  return { verdicts, results: [...verdicts.flatMap(resultOf), ...problems.flat()] }
}

export function findingsFrom(results: Result[], workspace: Workspace, targets: Target[]): Promise<Findings> {
  return reportResults(results, {
    workspace,
    targets,
    worstByRule: new Map(RULES.map(({ id, severity }) => [id, severity])),
  })
}
