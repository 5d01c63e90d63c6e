import fs from 'node:fs'
import path from 'node:path'
import { type CheckOptions, type Checked, check } from '../check.js'
import { exitCodeFor } from '../report/exit-code.js'
import { type Format, formatReport } from '../report/formats.js'
import { printable } from '../report/printable.js'
import { namedPath } from '../repository/work-tree.js'
import { UsageError } from '../system/errors.js'
import { LIMITS, mebibytes } from '../system/limits.js'
import { listOf } from '../system/prose.js'
import { decodeText } from '../system/text.js'
import { type LintFlags, sessionOptions } from './flags.js'
import { stagedScope } from './pre-commit.js'
import { print, silently, tell, wantsColour, withProgress } from './terminal.js'

export async function lintCommand(
  paths: string[],
  flags: LintFlags,
  own: Pick<CheckOptions, 'examine' | 'prove'> = {},
): Promise<number> {
  const { app: applications, baseline, updateBaseline, fix, dryRun, minSeverity, rule: rules, assume } = flags
  if (dryRun && !fix) throw new UsageError('--dry-run needs --fix')
  const outputs = (flags.output ?? []).map(({ format, file }) => ({ format, file: namedPath(process.cwd(), file) }))
  const input = await inputOf(paths, flags)
  const { since, staged } = flags.staged ? await stagedScope(process.cwd(), process.env) : flags
  const needsWhole = [flags, ...outputs].some(({ format }) => coversAll(format))
  const checked = await (flags.quiet ? silently : withProgress)((progress) =>
    check({
      ...sessionOptions(flags, progress),
      needsWhole,
      ...input,
      applications,
      ...own,
      minSeverity,
      rules,
      assume,
      since,
      staged,
      baseline,
      updateBaseline,
      fix,
      dryRun,
    }),
  )
  for (const { format, file } of outputs) {
    fs.mkdirSync(path.dirname(file), { recursive: true })
    fs.writeFileSync(
      file,
      await formatReport(format, reportFor(format, checked), { colour: false, ...detailOf(flags) }),
    )
  }
  await printReport(checked, flags)
  const failOn = flags.failOn ?? checked.failOn ?? 'error'
  return exitCodeFor(checked.report, { failOn, requireComplete: flags.requireComplete ?? false })
}

async function printReport(checked: Checked, flags: LintFlags): Promise<void> {
  const { format } = flags
  const { applied = [], patch } = checked.report
  const printsPatch = patch !== undefined && format === 'text'
  // The time is for a person watching; a piped report is the same bytes on every run.
  const seconds = process.stdout.isTTY ? process.uptime() : undefined
  const report = await formatReport(format, reportFor(format, checked), {
    colour: wantsColour() && !printsPatch,
    ...detailOf(flags),
    seconds,
  })
  if (printsPatch) process.stderr.write(report)
  for (const { rule, description, consequence, files } of flags.quiet ? [] : applied) {
    tell(
      `${patch === undefined ? 'fixed' : 'would fix'} ${rule} in ${listOf(files)}: ${description}${consequence ? `\n  consequence: ${consequence}` : ''}`,
    )
  }
  // git needs a patch's bytes as they are, CRLF included, but a terminal must not act on them.
  await print(printsPatch ? patch.split('\r\n').map(printable).join('\r\n') : report)
}

const detailOf = ({ verbose, quiet }: LintFlags) => ({ verbose, quiet })

/** Code scanning and Code Quality take whatever a report lacks for fixed, so theirs always cover the whole repository. */
function coversAll(format: Format): boolean {
  return format === 'sarif' || format === 'gitlab'
}

function reportFor(format: Format, { report, whole }: Checked) {
  return coversAll(format) ? whole : report
}

async function inputOf(
  paths: string[],
  { since, staged, fix, repo, chartVersion }: LintFlags,
): Promise<Pick<CheckOptions, 'paths' | 'stdin' | 'chart'>> {
  if (repo !== undefined || paths.some((each) => /^oci:\/\/|\.tgz$/.test(each))) {
    const [reference, ...others] = paths
    if (reference === undefined) throw new UsageError("--repo needs the chart's name: driftlint CHART --repo URL")
    if (others.length > 0 || since !== undefined || staged || fix)
      throw new UsageError('a chart is vetted by itself, without other paths, --since, --staged or --fix')
    return { chart: { reference, repo, version: chartVersion } }
  }
  if (chartVersion !== undefined) throw new UsageError('--chart-version needs --repo or an oci:// address')
  if (!paths.includes('-')) return { paths }
  if (paths.length > 1 || since !== undefined || staged || fix)
    throw new UsageError('- cannot be combined with other paths, --since, --staged or --fix')
  return { stdin: await readStandardInput() }
}

export async function readStandardInput(): Promise<string> {
  const chunks: Buffer[] = []
  let bytes = 0
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    bytes += chunk.length
    if (bytes > LIMITS.renderOutputBytes)
      throw new UsageError(`standard input is larger than the limit of ${mebibytes(LIMITS.renderOutputBytes)}`)
    chunks.push(chunk)
  }
  return decodeText(Buffer.concat(chunks))
}
