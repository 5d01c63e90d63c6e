import type { Cause } from '../../report/causes.js'
import { causeInMarkdown } from '../../report/markdown-cause.js'
import { COMMENT_BYTES } from '../../report/markdown.js'
import { NO_RETRY, createOnce, httpStatus } from '../client.js'
import { type Hunk, parseHunks } from '../hunks.js'
import { log } from '../step.js'
import { type Anchor, type Diff, anchorFor, bestProvenFixes, candidatesOf } from './anchor.js'
import { type ReviewJob, pullOf } from './job.js'
import { findingHash, inlineMarker, lookedFor } from './marker.js'
import { type Thread, clearThread, readThreads, rewriteThread } from './threads.js'

/** No one reads more on one pull request, and the summary lists them all. */
const MOST_COMMENTS = 30

/** Brings the inline comments in line with the causes. Resolves to the causes that have a current one. */
export async function syncInlineComments(job: ReviewJob, causes: readonly Cause[]): Promise<Cause[]> {
  const drafts = new Map((await draftComments(job, causes)).map((draft) => [draft.cause, draft]))
  const causeOf = new Map(causes.flatMap((cause) => cause.findings.map((finding) => [findingHash(finding), cause])))
  const wasLookedFor = lookedFor(job.report, job.whole)
  const threaded = new Set<Cause>()
  const current: Cause[] = []

  for (const thread of await readThreads(job)) {
    const cause = thread.records.map(({ finding }) => causeOf.get(finding)).find(Boolean)
    const draft = cause && drafts.get(cause)
    if (!cause) {
      if (thread.records.every(wasLookedFor)) await clearThread(job, thread)
    } else if (draft && !threaded.has(cause) && standsAt(thread, draft.anchor)) {
      await rewriteThread(job, thread, draft.body)
      threaded.add(cause)
      current.push(cause)
    } else if (draft && !thread.hasReplies) {
      // It is outdated or on the wrong line, and a new one takes its place.
      await clearThread(job, thread)
    } else threaded.add(cause)
  }

  const fresh = [...drafts.values()].filter(({ cause }) => !threaded.has(cause))
  const posted = await postReview(job, fresh.slice(0, Math.max(0, MOST_COMMENTS - threaded.size)))
  return [...current, ...posted.map(({ cause }) => cause)]
}

function standsAt({ anchor }: Thread, { path, firstLine, line }: Anchor): boolean {
  return anchor?.path === path && anchor.firstLine === firstLine && anchor.line === line
}

/** An inline comment as it should be. */
interface Draft {
  cause: Cause
  anchor: Anchor
  body: string
}

/** A draft for each cause that has a line in the diff, worst first. */
async function draftComments(job: ReviewJob, causes: readonly Cause[]): Promise<Draft[]> {
  const diff = await readDiff(job, causes)
  return causes.flatMap((cause) => {
    const anchor = anchorFor(cause, diff, job.isAtHead)
    if (!anchor) return []
    const { file, line } = cause.location
    const inPlace = file === anchor.path && line === anchor.line && job.isAtHead(cause.location)
    const layout = { linkTo: job.linkTo, inPlace, suggestion: anchor.suggestion }
    // The comment stands on the change, so it need not say where that is.
    const text = causeInMarkdown({ ...cause, trigger: undefined }, layout)
    const body = `${inlineMarker(job.scope, cause, job.whole)}\n${text}`
    return Buffer.byteLength(body) <= COMMENT_BYTES ? [{ cause, anchor, body }] : []
  })
}

/** GitHub lists at most 3,000 files, and gives no patch for a very large one. Those take no inline comment. */
async function readDiff(job: ReviewJob, causes: readonly Cause[]): Promise<Diff> {
  const places = causes.flatMap((cause) => [
    ...candidatesOf(cause),
    ...bestProvenFixes(cause).flatMap(({ edits }) => edits ?? []),
  ])
  const wanted = new Set(places.map(({ file }) => file))
  const diff = new Map<string, Hunk[]>()
  if (wanted.size === 0) return diff
  const { client } = job
  for await (const page of client.paginate.iterator(client.rest.pulls.listFiles, { ...pullOf(job), per_page: 100 })) {
    for (const { filename, patch } of page.data) if (wanted.has(filename)) diff.set(filename, parseHunks(patch ?? ''))
    if (diff.size === wanted.size) break
  }
  return diff
}

/** A review's text cannot be deleted, so it says nothing that a later push could make untrue. */
const REVIEW_TEXT = 'driftlint checked this commit for Argo CD drift. Its summary comment has the current result.'

/** Posts the drafts as one review. Resolves to those that GitHub took. */
async function postReview(job: ReviewJob, drafts: Draft[]): Promise<Draft[]> {
  const [first] = drafts
  if (!first) return []
  const { pulls } = job.client.rest
  const target = { ...pullOf(job), commit_id: job.pullRequest.head, ...NO_RETRY }
  const review = { ...target, event: 'COMMENT' as const, body: REVIEW_TEXT, comments: drafts.map(commentOf) }
  if (await accepted(job, first, () => pulls.createReview(review))) return drafts

  // One bad anchor fails a whole review, and the answer does not say which it is.
  const posted: Draft[] = []
  for (const draft of drafts) {
    if (await accepted(job, draft, () => pulls.createReviewComment({ ...target, ...commentOf(draft) })))
      posted.push(draft)
  }
  if (posted.length < drafts.length) log('GitHub refused some inline comments. Their findings are in the summary.')
  return posted
}

function commentOf({ anchor: { path, firstLine, line }, body }: Draft) {
  const side = 'RIGHT' as const
  return { path, body, line, side, ...(firstLine < line && { start_line: firstLine, start_side: side }) }
}

/** False where GitHub refuses the content. After a fault, `witness` shows whether the call took effect. */
async function accepted(job: ReviewJob, witness: Draft, create: () => Promise<unknown>): Promise<boolean> {
  const hash = findingHash(witness.cause)
  const exists = async () => (await readThreads(job)).some(({ records }) => records[0]?.finding === hash)
  try {
    await createOnce(create, exists)
    return true
  } catch (error) {
    if (httpStatus(error) === 422) return false
    throw error
  }
}
