import { RULES } from '../rules/index.js'
import { discover, discoverStream } from './discover/discover.js'
import { type Linted, lint } from './lint.js'
import { OPERATOR_IDS } from './live/schemas/operators.js'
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
  lint: (snapshot: Snapshot, config?: Config, side?: Side) => Promise<Linted>
}

export const VOCABULARY = { rules: RULES.map(({ id }) => id), operators: OPERATOR_IDS }

export async function openSession(options: SessionOptions): Promise<Session> {
  const { cwd, paths = [], stdin, assumeDiff } = options
  if (options.baseline !== undefined) namedPath(cwd, options.baseline)
  const runtime = createRuntime(options)
  const repository = await openRepository({ cwd, paths, baseBranch: options.baseBranch }, runtime.env)
  const configRequest = { ...options, root: repository.root, vocabulary: VOCABULARY, cache: runtime.cache }
  const configFor = (snapshot: Snapshot) => configOf(snapshot, configRequest)
  const inputs = namedInputs(options, repository.root)
  const discoverAll = stdin === undefined ? discover : (workspace: Workspace) => discoverStream(workspace, stdin)

  return {
    runtime,
    repository,
    configOf: configFor,
    async workingTree() {
      const snapshot =
        stdin === undefined || repository.isGit || repository.hasConfig
          ? await repository.workingTree()
          : Snapshot.of([])
      return stdin === undefined ? snapshot : snapshot.with([['-', stdin]])
    },
    async lint(snapshot, config, side = 'head') {
      const shown = { minSeverity: options.minSeverity, rules: options.rules }
      const given = inputs.addedTo(snapshot, config ?? (await configFor(snapshot)), side)
      return lint(
        { runtime, repository, paths: repository.paths, chart: options.chart, shown, ...given },
        { discover: discoverAll, assumeDiff },
      )
    },
  }
}
