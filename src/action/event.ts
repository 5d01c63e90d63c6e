import { context } from '@actions/github'
import { stringAt, valueAt } from '../model/json.js'
import { messageOf } from '../system/errors.js'
import type { Checkout } from './checkout.js'
import type { Warn } from './step.js'

export interface PullRequest {
  number: number
  /** The head that the checkout holds, by itself or merged into the base. */
  head: string
}

/** What the workflow's event and the checkout say about the files under test. */
export interface Subject {
  /** What is checked out; absent outside a git clone. */
  commit?: string
  /** Set only where the checkout holds the pull request. */
  pullRequest?: PullRequest
  /** The commit to compare with. Without one, every finding counts. */
  base?: string
  baseBranch?: string
}

/** Git's name for no commit, which a push gives as `before` on a new branch. */
const NO_COMMIT = /^0+$/

/** Without git, actions/checkout downloads the files alone. */
const NO_CLONE = 'the workspace is no git clone; a container job needs git in its image'

const field = (...path: string[]) => stringAt(context.payload, ...path)

export async function findSubject(checkout: Checkout | undefined, since: string, warn: Warn): Promise<Subject> {
  const commit = await checkout?.git.commitOf('HEAD')
  const parents = (commit && (await checkout?.git.parentsOf(commit))) || []
  const pullRequest = heldPullRequest(commit, parents, warn)
  const baseRef = field('pull_request', 'base', 'ref') ?? field('merge_group', 'base_ref')

  const findBase = async () => {
    if (since === 'none' || NO_COMMIT.test(since)) return undefined
    const eventBase = field('merge_group', 'base_sha') ?? (pullRequest && field('pull_request', 'base', 'sha'))
    const wanted = since === 'auto' ? eventBase : since
    if (!wanted) return undefined
    if (!checkout) throw new Error(NO_CLONE)
    if (since !== 'auto' || !pullRequest) return checkout.obtain(wanted)
    if (commit === pullRequest.head) return checkout.mergeBase(wanted, commit)
    // The event's base can lag behind the test merge's, and would blame the pull request for other people's changes.
    return checkout.obtain(parents[0] ?? wanted)
  }
  const base = await findBase().catch((error: unknown) => {
    warn(`Every finding counts, old ones too, because the commit to compare with could not be had: ${messageOf(error)}`)
    return undefined
  })
  return { commit, pullRequest, base, baseBranch: baseRef?.replace(/^refs\/heads\//, '') }
}

function heldPullRequest(commit: string | undefined, parents: string[], warn: Warn): PullRequest | undefined {
  const number = valueAt(context.payload, 'pull_request', 'number')
  const head = field('pull_request', 'head', 'sha')
  if (typeof number !== 'number' || !head) return undefined
  if (commit === head || parents[1] === head) return { number, head }
  const isTestMerge = commit === context.sha && context.ref === `refs/pull/${number}/merge`
  if (isTestMerge && parents[1]) return { number, head: parents[1] }
  const reason = commit ? 'the checkout holds neither its test merge nor its head' : NO_CLONE
  warn(`Pull request ${number} is not reviewed, and every finding counts, because ${reason}.`)
  return undefined
}
