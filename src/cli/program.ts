import { Command, CommanderError, Option } from 'commander'
import { packageVersion } from '../package.js'
import { printable } from '../report/printable.js'
import { UsageError, errorCode, messageOf } from '../system/errors.js'
import { GapError } from '../system/gap.js'
import { type LintFlags, withAppFlag, withLintFlags, withRenderFlags, withReportFlags } from './flags.js'
import { lintCommand } from './lint-command.js'
import { tell } from './terminal.js'

const EXIT_CODES = `
Exit codes:
  0  nothing at or above --fail-on
  1  findings
  2  wrong usage, a fault of driftlint's, or nothing could be checked`

/** Arguments in, exit code out. */
export async function runProgram(args: string[]): Promise<number> {
  let exitCode = 2
  try {
    await defineProgram((code) => (exitCode = code)).parseAsync(withFixMode(args), { from: 'user' })
    return exitCode
  } catch (error) {
    return explainFailure(error)
  }
}

/** A bare `--fix` would take the path after it for its mode. */
function withFixMode(args: string[]): string[] {
  return args.map((arg, index) =>
    arg === '--fix' && !['safe', 'unsafe'].includes(args[index + 1] ?? '') ? '--fix=safe' : arg,
  )
}

export function defineProgram(finish: (exitCode: number) => unknown): Command {
  const shows = () => import('./show-commands.js')
  const program = new Command('driftlint')
    .description('Predicts which fields Argo CD will report as OutOfSync, points at the line, and offers the fix.')
    .version(packageVersion())
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(printable(text)) })
    .argument('[path...]', 'files or folders to report on, or - for rendered YAML on standard input')
    .addHelpText('after', EXIT_CODES)
  withRenderFlags(withLintFlags(program)).action(async (paths: string[], flags: LintFlags) => {
    finish(await lintCommand(paths, flags))
  })

  withRenderFlags(withReportFlags(program.command('why')))
    .description('explain why an Application is OutOfSync, from its live objects')
    .argument('<app>', "the Application's name or id")
    .option('--live <file>', 'the output of argocd app manifests --source live; by default standard input')
    .action(async (name: string, _: unknown, command: Command) => {
      finish(await (await import('./why-command.js')).whyCommand(name, withEarlierFlags(command)))
    })
  withRenderFlags(withAppFlag(program.command('list')))
    .description('list each Application, where it came from, and whether it was checked')
    .argument('[path...]', 'files or folders to list the Applications of')
    .addOption(new Option('--format <format>', 'what to print').choices(['text', 'json']).default('text'))
    .action(async (paths: string[], _: unknown, command: Command) => {
      const flags = withEarlierFlags(command)
      finish(await (await shows()).listCommand(paths, { ...flags, format: flags.format === 'json' ? 'json' : 'text' }))
    })
  withRenderFlags(program.command('render'))
    .description("print an Application's objects as they were linted, with Secret values masked")
    .argument('<app>', "the Application's name or id")
    .argument('[path]', 'a path in the repository, if that is not the working directory')
    .action(async (name: string, root: string | undefined, _: unknown, command: Command) => {
      finish(await (await shows()).renderCommand(name, root, withEarlierFlags(command)))
    })
  withRenderFlags(program.command('init'))
    .description('write a first .driftlint.yaml, from what was found and what had to be assumed')
    .option('--baseline <file>', "also record today's findings in this file")
    .action(async (_: unknown, command: Command) => {
      finish(await (await import('./init-command.js')).initCommand(withEarlierFlags(command)))
    })
  program
    .command('explain')
    .description("show a rule's page, or list the rules")
    .argument('[rule]', "the rule's id")
    .action(async (id: string | undefined) => {
      finish(await (await shows()).explainCommand(id))
    })
  return program
}

/** `driftlint --offline list` must be as offline as `driftlint list --offline`. A default gives way to such a flag. */
function withEarlierFlags(command: Command): LintFlags {
  const given = Object.entries(command.opts()).filter(([key]) => command.getOptionValueSource(key) !== 'default')
  return { ...command.optsWithGlobals<LintFlags>(), ...Object.fromEntries(given) }
}

function explainFailure(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2
  // Whoever closed the pipe wants no more output.
  if (errorCode(error) === 'EPIPE') return 2
  const isSystemError = error instanceof Error && 'syscall' in error
  if (error instanceof UsageError || error instanceof GapError || isSystemError) tell(messageOf(error))
  else tell(`a fault of ours; please report it\n${error instanceof Error ? (error.stack ?? '') : messageOf(error)}`)
  return 2
}
