import { RULES } from '../rules/index.js'
import { JqRunner } from './diff/jq.js'
import type { Verdict } from './diff/verdicts.js'
import { type Findings, reportResults } from './findings/report-results.js'
import type { Result } from './findings/result.js'
import { runRules } from './findings/run-rules.js'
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

/** The pipeline: files → Applications and their objects → writes → live objects → differences → findings. */
export async function lint(workspace: Workspace, options: LintOptions): Promise<Linted> {
  const discovery = await options.discover(workspace)
  const clusters = assembleClusters(discovery.targets, workspace.config, options.assumeDiff)
  const jq = new JqRunner(workspace.runtime.cache)
  const examined: { verdicts: Verdict[]; results: Result[] }[] = []
  for (const cluster of clusters) examined.push(await runRules(RULES, cluster, jq))
  const findings = await findingsFrom(
    examined.flatMap(({ results }) => results),
    workspace,
    discovery.targets,
  )
  return { ...discovery, ...findings, workspace, clusters, verdicts: examined.flatMap(({ verdicts }) => verdicts) }
}

export function findingsFrom(results: Result[], workspace: Workspace, targets: Target[]): Promise<Findings> {
  return reportResults(results, {
    workspace,
    targets,
    worstByRule: new Map(RULES.map(({ id, severity }) => [id, severity])),
  })
}
