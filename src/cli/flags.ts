import { type Command, InvalidArgumentError, Option } from 'commander'
import type { FixMode } from '../fix/repair.js'
import { STRATEGIES, type Strategy } from '../model/application.js'
import type { Severity } from '../model/change.js'
import { FORMATS, type Format } from '../report/formats.js'
import type { SessionOptions } from '../session.js'
import type { Progress } from '../system/runtime.js'

/** Flags of every command that renders. */
export interface RenderFlags {
  config?: string
  extends?: string
  rendered?: string[]
  clusters?: string
  applications?: string[]
  values?: string[]
  set?: string[]
  assumeDiff?: Strategy
  offline?: boolean
  allowHost?: string[]
  helm?: string
  kustomize?: string
  jobs?: number
}

export interface LintFlags extends RenderFlags {
  format: Format
  output?: { format: Format; file: string }[]
  failOn?: Severity | 'never'
  minSeverity?: Severity
  rule?: string[]
  quiet?: boolean
  assume?: string[]
  repo?: string
  chartVersion?: string
  requireComplete?: boolean
  app?: string[]
  since?: string
  staged?: boolean
  baseline?: string
  updateBaseline?: boolean
  fix?: FixMode
  dryRun?: boolean
  verbose?: boolean
}

const collect = (value: string, earlier: string[] = []) => [...earlier, value]

function positiveInteger(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError('It must be a whole number above 0.')
  return Number(value)
}

function collectOutput(value: string, earlier: LintFlags['output'] = []): LintFlags['output'] {
  const format = FORMATS.find((name) => value.startsWith(`${name}=`) && value.length > name.length + 1)
  if (!format) throw new InvalidArgumentError(`Write FORMAT=FILE, where FORMAT is one of ${FORMATS.join(', ')}.`)
  return [...earlier, { format, file: value.slice(format.length + 1) }]
}

export function withRenderFlags(command: Command): Command {
  return command
    .option('--config <file>', 'read this configuration in place of .driftlint.yaml')
    .option('--extends <file>', 'a shared configuration, which that of the repository adds to')
    .option('--rendered <app=file>', "take this file or folder for the Application's render (repeatable)", collect)
    .option('--clusters <file>', 'the output of argocd cluster list -o json')
    .option('--applications <path>', 'Applications that live in another repository (repeatable)', collect)
    .option('-f, --values <file>', 'value file for charts that no Application deploys (repeatable)', collect)
    .option('--set <key=value>', 'value for charts that no Application deploys (repeatable)', collect)
    .addOption(
      new Option('--assume-diff <strategy>', 'judge every Application under this strategy').choices(STRATEGIES),
    )
    .option('--offline', 'make no network call and install nothing')
    .option('--allow-host <host>', 'contact only these hosts; globs are allowed (repeatable)', collect)
    .option('--helm <path>', 'the helm program to use')
    .option('--kustomize <path>', 'the kustomize program to use')
    .option('--jobs <count>', 'renders to run at once; by default, one more than the cores', positiveInteger)
}

export function withAppFlag(command: Command): Command {
  return command.option('--app <name>', 'report only this Application; a name, an id or a glob (repeatable)', collect)
}

export function withLintFlags(command: Command): Command {
  return withReportFlags(withAppFlag(command))
    .option(
      '--assume <key=value>',
      'report only what would change if this key under assume had this value (repeatable)',
      collect,
    )
    .option('--repo <url>', 'vet the chart of the given name from this chart repository')
    .option('--chart-version <version>', 'the version or range of the chart to vet')
    .addOption(new Option('--since <ref>', 'report only what changed since this branch or commit').conflicts('staged'))
    .option('--staged', 'report only what the staged changes cause')
    .option('--baseline <file>', 'leave out the findings recorded in this file')
    .option('--update-baseline', "record today's findings in the baseline")
}

/** What is shown, what fails the run, and what is fixed. */
export function withReportFlags(command: Command): Command {
  return command
    .addOption(new Option('--format <format>', 'what to print').choices(FORMATS).default('text'))
    .option('--output <format=file>', 'also write a report to a file (repeatable)', collectOutput)
    .addOption(
      new Option(
        '--fail-on <severity>',
        "the least severity that fails the run, in place of the configuration's failOn",
      ).choices(['error', 'warning', 'note', 'never']),
    )
    .addOption(
      new Option(
        '--min-severity <severity>',
        'hide findings below this severity; they are still counted, and --fail-on still sees them',
      ).choices(['error', 'warning', 'note']),
    )
    .option('--rule <id>', 'report, fix and fail on only this rule; an id or a glob (repeatable)', collect)
    .option('--quiet', 'print a line for each entry, and nothing if all is clean and checked')
    .option('--require-complete', 'fail if anything was left unchecked')
    .addOption(
      new Option(
        '--fix [mode]',
        'apply proven fixes; --fix=unsafe adds those with a consequence on the cluster',
      ).choices(['safe', 'unsafe']),
    )
    .option('--dry-run', 'with --fix, print a patch and write nothing')
    .option('--verbose', 'fold and cut nothing')
}

export function sessionOptions(flags: RenderFlags, progress: Progress): SessionOptions {
  const { config, values, set, assumeDiff, offline, allowHost, helm, kustomize, jobs } = flags
  return {
    cwd: process.cwd(),
    config,
    extends: flags.extends,
    rendered: flags.rendered,
    clusters: flags.clusters,
    applicationFiles: flags.applications,
    values,
    set,
    assumeDiff,
    offline,
    allowedHosts: allowHost,
    helm,
    kustomize,
    jobs,
    progress,
  }
}
