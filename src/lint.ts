import v8 from 'node:v8'
import { RULES } from '../rules/index.js'
import { JqRunner } from './diff/jq.js'
import type { Verdict } from './diff/verdicts.js'
import { type Findings, reportResults } from './findings/report-results.js'
import type { Result } from './findings/result.js'
import { runRules } from './findings/run-rules.js'
import { type Cluster, assembleClusters } from './live/cluster.js'
import { OPERATOR_IDS } from './live/schemas/operators.js'
import type { Strategy } from './model/application.js'
import type { Diagnostic } from './model/report.js'
import type { Discovery, Target } from './model/target.js'
import type { Snapshot } from './repository/snapshot.js'
import type { Workspace } from './repository/workspace.js'

export const VOCABULARY = { rules: RULES.map(({ id }) => id), operators: OPERATOR_IDS }

export interface LintOptions {
  /** Finds and renders what the snapshot deploys. */
  discover: (workspace: Workspace) => Promise<Discovery>
  assumeDiff?: Strategy
  /** Takes the place of the rules. */
  examine?: (clusters: Cluster[], jq: JqRunner) => Promise<Examined>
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
  const examined = await (options.examine?.(clusters, new JqRunner(workspace.runtime.cache)) ??
    examine(clusters, workspace))
  return withFindings({ ...discovery, workspace, clusters }, examined)
}

export async function withFindings(
  placed: Discovery & Pick<Linted, 'workspace' | 'clusters'>,
  { verdicts, results, diagnostics = [] }: Examined,
): Promise<Linted> {
  const findings = await findingsFrom(results, placed.workspace, placed.targets)
  return { ...placed, ...findings, verdicts, diagnostics: [...diagnostics, ...findings.diagnostics] }
}

export interface Examined {
  verdicts: Verdict[]
  results: Result[]
  diagnostics?: Diagnostic[]
}

const MANY_OBJECTS = 5000

/** Runs the rules on the targets that pass the test. The others are only their neighbours. */
export async function examine(
  clusters: readonly Cluster[],
  { runtime }: Workspace,
  isJudged: (target: Target) => boolean = () => true,
): Promise<Examined> {
  const objects = clusters
    .flatMap(({ targets }) => targets.flatMap(({ sources }) => sources))
    .flatMap(({ manifests }) => manifests)
  // Simulating leaves much garbage, and V8 would let the heap grow to four times what is in use.
  if (objects.length > MANY_OBJECTS) v8.setFlagsFromString('--heap-growing-percent=50')
  const jq = new JqRunner(runtime.cache)
  const all: Examined[] = []
  for (const cluster of clusters) {
    const targets = cluster.targets.filter(isJudged)
    if (targets.length > 0) all.push(await runRules(RULES, cluster, jq, targets))
  }
  return { verdicts: all.flatMap(({ verdicts }) => verdicts), results: all.flatMap(({ results }) => results) }
}

export function findingsFrom(results: Result[], workspace: Workspace, targets: Target[]): Promise<Findings> {
  return reportResults(results, {
    workspace,
    targets,
    worstByRule: new Map(RULES.map(({ id, severity }) => [id, severity])),
  })
}
