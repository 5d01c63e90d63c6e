import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { setOutput, summary } from '@actions/core'
import type { Report } from '../model/report.js'
import { SEVERITIES, causesOf } from '../report/causes.js'
import { incompleteTargets } from '../report/coverage.js'
import { formatJson } from '../report/json.js'
import type { Linker } from '../report/markdown-cause.js'
import { reportInMarkdown } from '../report/markdown.js'
import { countBySeverity } from '../report/tally.js'
import { UsageError } from '../system/errors.js'
import { workspace } from './inputs.js'

/** The runner drops a job summary of more than 1 MiB whole. */
const JOB_SUMMARY_BYTES = 1_000_000

export function setOutputs(report: Report): void {
  const causes = causesOf(report)
  for (const severity of SEVERITIES) setOutput(`${severity}s`, countBySeverity(causes, severity))
  setOutput('fixed', causesOf(report, report.comparison?.fixed ?? []).length)
  setOutput('not-checked', incompleteTargets(report).length)
  const file = temporaryFile('driftlint.json')
  writeOutputFile(file, formatJson(report))
  setOutput('json-file', file)
}

export async function writeJobSummary(report: Report, linkTo: Linker | undefined): Promise<void> {
  if (!process.env.GITHUB_STEP_SUMMARY) return
  await summary.addRaw(reportInMarkdown(report, { linkTo, bytes: JOB_SUMMARY_BYTES })).write()
}

/** A new path that lasts until the job ends. */
export function temporaryFile(name: string): string {
  return path.join(fs.mkdtempSync(path.join(process.env.RUNNER_TEMP ?? os.tmpdir(), 'driftlint-')), name)
}

/** A pull request may have put a link where the workflow wants a file, so none in the workspace is followed. */
export function writeOutputFile(file: string, text: string): void {
  for (let part = file; part.startsWith(workspace() + path.sep); part = path.dirname(part)) {
    if (fs.lstatSync(part, { throwIfNoEntry: false })?.isSymbolicLink()) {
      throw new UsageError(`${file} is not written, because ${part} is a symbolic link`)
    }
  }
  fs.mkdirSync(path.dirname(file), { recursive: true })
  fs.writeFileSync(file, text)
}
