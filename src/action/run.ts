import fs from 'node:fs'
import path from 'node:path'
import { context } from '@actions/github'
import { type Checked, check } from '../check.js'
import type { Report } from '../model/report.js'
import { causesOf } from '../report/causes.js'
import { exitCodeFor } from '../report/exit-code.js'
import { type Annotation, annotationCommands, annotationFor, remarks } from '../report/github.js'
import type { Linker } from '../report/markdown-cause.js'
import { uriPath } from '../report/printable.js'
import { tally } from '../report/tally.js'
import { formatText } from '../report/text.js'
import { digest } from '../system/digest.js'
import { UsageError, messageOf } from '../system/errors.js'
import { restoreCache } from './cache.js'
import { Checkout } from './checkout.js'
import { createClient } from './client.js'
import { deliverSarif } from './code-scanning.js'
import { type Subject, findSubject } from './event.js'
import { type Inputs, workspace } from './inputs.js'
import { setOutputs, writeJobSummary } from './outputs.js'
import { reviewPullRequest } from './pull-request/review.js'
import { type HeadReport, atHead } from './relocate.js'
import { type Step, type Warn, log } from './step.js'

/** Lints, and delivers the result by every way that is open. Resolves to the exit code. */
export async function runAction(inputs: Inputs): Promise<number> {
  if (!fs.existsSync(inputs.check.cwd)) throw new UsageError(`the working-directory ${inputs.check.cwd} does not exist`)
  const saveCache = await restoreCache(inputs.cache, scopeOf(inputs))
  try {
    return await lintAndDeliver(inputs)
  } finally {
    await saveCache()
  }
}

async function lintAndDeliver(inputs: Inputs): Promise<number> {
  const { token } = inputs
  const annotations: Annotation[] = []
  const warn: Warn = (message) => annotations.push({ severity: 'warning', title: 'driftlint', message })
  const gitToken = token ? { origin: new URL(context.serverUrl).origin, token } : undefined
  const checkout = await Checkout.open(inputs.check.cwd, gitToken)
  const subject = await findSubject(checkout, inputs.since, warn)
  const client = token ? createClient(token) : undefined
  const step = { inputs, checkout, subject, client, warn }

  const result = await check({
    ...inputs.check,
    since: subject.base,
    baseBranch: subject.baseBranch,
    needsWhole: inputs.sarif,
    prove: inputs.suggest && inputs.comment && Boolean(client && subject.pullRequest),
    env: { ...(checkout?.env ?? process.env), ACTIONS_RUNTIME_TOKEN: undefined },
    gitToken,
    progress: { announce: log, advance: () => undefined },
  })
  const failOn = inputs.failOn ?? result.failOn ?? 'error'
  const { report } = result
  log(formatText(report, { colour: false }))
  setOutputs(report)
  const findings = await publish(result, step, failOn === 'note')
  if (inputs.sarif) await deliverSarif(result.whole, step)

  const code = exitCodeFor(report, { failOn, requireComplete: inputs.requireComplete })
  // A failed step shows its reason at the top of the run, also when no finding is left to annotate.
  if (code !== 0 && !findings.some(({ severity }) => severity === 'error')) {
    annotations.push({ severity: 'error', title: 'driftlint', message: tally(report, causesOf(report)) })
  }
  for (const command of annotationCommands([...annotations, ...findings])) console.log(command)
  return code
}

/** Writes the job summary and reviews the pull request. Resolves to annotations for all that got no inline comment. */
async function publish(result: Checked, step: Step, withNotes: boolean): Promise<Annotation[]> {
  const { inputs, subject, client, warn } = step
  const { pullRequest } = subject
  const { report, isAtHead } = await numberedAsOnGithub(result.report, step)
  const linkTo = linkerFor(subject, isAtHead)
  await writeJobSummary(report, linkTo)

  const scope = scopeOf(inputs)
  const review = { report, whole: result.whole, isAtHead, linkTo, scope, withNotes, warn }
  const commented =
    inputs.comment && client && pullRequest ? await reviewPullRequest({ ...review, client, pullRequest }) : undefined
  const causes = causesOf(report).filter((cause) => !commented?.has(cause.fingerprint))
  return [...causes.map(annotationFor), ...remarks(report)]
}

async function numberedAsOnGithub(report: Report, { checkout, subject, warn }: Step): Promise<HeadReport> {
  if (!checkout || !subject.pullRequest) return { report, isAtHead: () => true }
  return atHead(report, checkout, subject.pullRequest.head).catch((error: unknown) => {
    warn(`Findings get no inline comment, because the pull request's head could not be had: ${messageOf(error)}`)
    return { report, isAtHead: () => false }
  })
}

/** Jobs that lint different things on one pull request each keep to their own comments. */
function scopeOf({ category, check: options }: Inputs): string {
  const { cwd, paths, applications, config, values, set, assumeDiff } = options
  const always = [path.relative(workspace(), cwd), paths, applications, config, values, set, assumeDiff]
  // These count only where they are given, so that a job which gives none keeps the comments that it has posted.
  const { rules, minSeverity, rendered, clusters, applicationFiles } = options
  const given = [rules, minSeverity, rendered, clusters, applicationFiles].flat().filter(Boolean)
  return digest(category ?? [...always, ...given]).slice(0, 8)
}

/** Links each line to the commit in which it has that number. */
function linkerFor({ commit, pullRequest }: Subject, isAtHead: HeadReport['isAtHead']): Linker | undefined {
  const repository = process.env.GITHUB_REPOSITORY
  if (!commit || !repository) return undefined
  return (location) => {
    const revision = pullRequest && isAtHead(location) ? pullRequest.head : commit
    return `${context.serverUrl}/${repository}/blob/${revision}/${uriPath(location.file)}#L${location.line}`
  }
}
