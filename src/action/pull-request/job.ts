import { context } from '@actions/github'
import type { Octokit } from '@octokit/rest'
import type { Report } from '../../model/report.js'
import type { Linker } from '../../report/markdown-cause.js'
import { memoized } from '../../system/collections.js'
import type { PullRequest } from '../event.js'
import type { HeadReport } from '../relocate.js'
import type { Warn } from '../step.js'

/** All that one review of a pull request works from. */
export interface ReviewJob extends HeadReport {
  client: Octokit
  pullRequest: PullRequest
  /** Every target and finding, whether or not the change affects it. */
  whole: Report
  linkTo: Linker | undefined
  /** Marks the comments of this job. It touches no others. */
  scope: string
  /** Notes get comments too. */
  withNotes: boolean
  warn: Warn
}

export function pullOf({ pullRequest }: ReviewJob) {
  return { ...context.repo, pull_number: pullRequest.number }
}

interface Posted {
  body?: string
  user: { login: string; type: string } | null
}

const logins = new WeakMap<Octokit, Promise<string | undefined>>()

/** Anyone can paste a marker, so a comment is ours only if an app or the token's own user wrote it. */
export async function ownComments<Comment extends Posted>(
  { client }: ReviewJob,
  comments: Comment[],
  marker: string,
): Promise<Comment[]> {
  const marked = comments.filter(({ body }) => body?.startsWith(marker))
  if (marked.every(({ user }) => user?.type === 'Bot')) return marked
  // The workflow's own token is no user, and is refused this call.
  const login = await memoized(logins, client, () =>
    client.rest.users.getAuthenticated().then(
      ({ data }) => data.login,
      () => undefined,
    ),
  )
  return marked.filter(({ user }) => user !== null && (user.type === 'Bot' || user.login === login))
}
