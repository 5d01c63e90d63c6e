import { withListedClusters } from './discover/instances/clusters.js'
import type { Linted } from './lint.js'
import type { Strategy } from './model/application.js'
import type { Severity } from './model/change.js'
import type { Config } from './repository/config/config.js'
import { configOf } from './repository/config/load.js'
import { type NamedInputOptions, type Side, namedInputs } from './repository/named-inputs.js'
import { type OpenRepository, openRepository } from './repository/open.js'
import { Snapshot } from './repository/snapshot.js'
import { namedPath } from './repository/work-tree.js'
import type { ChartRequest, Workspace } from './repository/workspace.js'
import { type Runtime, type RuntimeOptions, createRuntime } from './system/runtime.js'

export interface SessionOptions extends RuntimeOptions, NamedInputOptions {
  /** Paths on the command line are relative to `cwd`. */
  paths?: string[]
  /** Rendered YAML to lint in place of the repository. */
  stdin?: string
  config?: string
  /** A configuration that the repository's own adds to. */
  extends?: string
  chart?: ChartRequest
  minSeverity?: Severity
  rules?: string[]
  /** `KEY=VALUE`, for keys under `assume`. */
  assume?: string[]
  baseline?: string
  assumeDiff?: Strategy
  /** The branch that a pull request goes into. */
  baseBranch?: string
}

/** One repository and one set of options, under which any number of snapshots can be linted alike. */
export interface Session {
  runtime: Runtime
  repository: OpenRepository
  workingTree: () => Promise<Snapshot>
  configOf: (snapshot: Snapshot) => Promise<Config>
  workspaceOf: (snapshot: Snapshot, config?: Config, side?: Side) => Promise<Workspace>
  lint: (snapshot: Snapshot, config?: Config, side?: Side, assumeDiff?: Strategy) => Promise<Linted>
}

export const vocabulary = async () => (await import('./lint.js')).VOCABULARY

/** Loads the pipeline only to lint, since the cache may have the answer. */
export async function openSession(options: SessionOptions): Promise<Session> {
  const { cwd, paths = [], stdin, chart, assumeDiff } = options
  if (options.baseline !== undefined) namedPath(cwd, options.baseline)
  const runtime = createRuntime(options)
  const request = { cwd, paths, baseBranch: options.baseBranch, mayFetch: !runtime.offline }
  const repository = await openRepository(request, runtime.env)
  const configRequest = { ...options, root: repository.root, vocabulary, cache: runtime.cache }
  const configFor = (snapshot: Snapshot) => configOf(snapshot, configRequest)
  const inputs = namedInputs(options, repository.root)
  const discoverAll = async (workspace: Workspace) => {
    if (chart) return (await import('./discover/chart.js')).discoverChart(workspace)
    const { discover, discoverStream } = await import('./discover/discover.js')
    return stdin === undefined ? discover(workspace) : discoverStream(workspace, stdin)
  }
  const workspaceOf: Session['workspaceOf'] = async (snapshot, config, side = 'head') => {
    const given = inputs.addedTo(snapshot, config ?? (await configFor(snapshot)), side)
    return withListedClusters({ runtime, repository, paths: repository.paths, chart, ...given })
  }

  return {
    runtime,
    repository,
    configOf: configFor,
    async workingTree() {
      if (chart) return (await import('./discover/chart.js')).chartSnapshot(runtime, chart, cwd)
      const snapshot =
        stdin === undefined || repository.isGit || repository.hasConfig
          ? await repository.workingTree()
          : Snapshot.of([])
      return stdin === undefined ? snapshot : snapshot.with([['-', stdin]])
    },
    workspaceOf,
    async lint(snapshot, config, side, forced = assumeDiff) {
      const [{ lint }, { requireRendered }] = await Promise.all([import('./lint.js'), import('./sources/rendered.js')])
      const linted = await lint(await workspaceOf(snapshot, config, side), {
        discover: discoverAll,
        assumeDiff: forced,
      })
      if (side !== 'base') requireRendered(linted.workspace, linted.targets)
      return linted
    },
  }
}
