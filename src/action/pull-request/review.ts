import { context } from '@actions/github'
import { type Cause, causesOf } from '../../report/causes.js'
import { targetsOf } from '../../report/coverage.js'
import { COMMENT_BYTES, reportInMarkdown } from '../../report/markdown.js'
import { messageOf } from '../../system/errors.js'
import { NO_RETRY, createOnce, isDenied } from '../client.js'
import { log } from '../step.js'
import { syncInlineComments } from './inline-comments.js'
import { type ReviewJob, ownComments, pullOf } from './job.js'
import { summaryMarker } from './marker.js'

/** Never fails. Resolves to the fingerprints of the causes that have an inline comment. */
export async function reviewPullRequest(job: ReviewJob): Promise<Set<string>> {
  const { report, linkTo } = job
  const commented = new Set<string>()
  if (await isSuperseded(job)) {
    log('The pull request has a newer commit, so its comments are left to the run for that one.')
    return commented
  }

  const causes = causesOf(report).filter(({ severity }) => job.withNotes || severity !== 'note')
  try {
    const inline = await syncInlineComments(job, causes).catch((error: unknown) => {
      if (isDenied(error)) throw error
      job.warn(`The inline comments could not be brought up to date: ${messageOf(error)}`)
      return []
    })
    for (const { fingerprint } of inline) commented.add(fingerprint)
    const isToldElsewhere = ({ fingerprint }: Cause) => commented.has(fingerprint)
    const text = reportInMarkdown(report, { linkTo, bytes: COMMENT_BYTES, isToldElsewhere })
    const hasBlindSpot = targetsOf(report).some(({ status }) => status === 'not-checked')
    const isLoosened = report.comparison?.loosened !== undefined
    await syncSummaryComment(job, text, causes.length > 0 || hasBlindSpot || isLoosened)
  } catch (error) {
    if (!isDenied(error)) job.warn(`The summary comment could not be brought up to date: ${messageOf(error)}`)
    else {
      log('The token may not comment: that takes pull-requests: write, which a fork never gets.')
      log('The findings are in the annotations and the job summary.')
    }
  }
  return commented
}

/** GitHub gives the diff of the newest head only, and a slow run must not undo the comments of a later one. */
async function isSuperseded(job: ReviewJob): Promise<boolean> {
  const pull = await job.client.rest.pulls.get(pullOf(job)).catch(() => undefined)
  return pull !== undefined && pull.data.head.sha !== job.pullRequest.head
}

/** Keeps one comment on the pull request up to date. Unless the text is `worthPosting`, none is started. */
async function syncSummaryComment(job: ReviewJob, text: string, worthPosting: boolean): Promise<void> {
  const { issues } = job.client.rest
  const issue = { ...context.repo, issue_number: job.pullRequest.number }
  const marker = summaryMarker(job.scope)
  const body = `${marker}\n${text.trimEnd()}`
  const find = async () => {
    const all = await job.client.paginate(issues.listComments, { ...issue, per_page: 100 })
    return (await ownComments(job, all, marker)).at(0)
  }

  const existing = await find()
  if (existing) {
    if (existing.body !== body) await issues.updateComment({ ...context.repo, comment_id: existing.id, body })
  } else if (worthPosting) {
    await createOnce(
      () => issues.createComment({ ...issue, body, ...NO_RETRY }),
      async () => (await find()) !== undefined,
    )
  }
}
