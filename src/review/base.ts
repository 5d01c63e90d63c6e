import { commitSnapshot } from '../repository/git-snapshots.js'
import type { Git } from '../repository/git.js'
import { Snapshot } from '../repository/snapshot.js'
import { UsageError } from '../system/errors.js'
import type { Runtime } from '../system/runtime.js'

interface Base {
  name: string
  snapshot: Snapshot
  warning?: string
}

/** What `--staged` compares with. Before the first commit that is nothing. */
export async function lastCommit(git: Git): Promise<Base> {
  const snapshot = await commitSnapshot(git, 'HEAD').catch(async (error: unknown) => {
    if ((await git.commitOf('HEAD')) === undefined) return Snapshot.of([])
    throw error
  })
  return { name: 'HEAD', snapshot }
}

/** Where HEAD left the ref, so that commits which only the ref has are not blamed on this change. */
export async function forkPoint(git: Git, ref: string, runtime: Runtime): Promise<Base> {
  const commit = (await localCommit(git, ref)) ?? (await fetchedCommit(git, ref, runtime))
  if (!commit) throw new UsageError(`--since ${ref}: no such commit in this clone; fetch it first`)
  const fork = (await git.ask('merge-base', commit, 'HEAD')) ?? (await knownFork(git, ref, commit, runtime))
  const warning = `this clone lacks the history to find where HEAD left ${ref}, so it is compared with the tip of ${ref}`
  return { name: ref, snapshot: await commitSnapshot(git, fork ?? commit), warning: fork ? undefined : warning }
}

/** A shallow clone has no history to find the fork point in, but a pull request's test merge still names its base. */
async function knownFork(git: Git, ref: string, commit: string, runtime: Runtime): Promise<string | undefined> {
  const [first, second] = await git.parentsOf('HEAD')
  if (commit === ref || commit === first) return commit
  return first && second ? fetchedCommit(git, first, runtime) : undefined
}

async function localCommit(git: Git, ref: string): Promise<string | undefined> {
  return (await git.commitOf(ref)) ?? (await git.commitOf(`origin/${ref}`))
}

async function fetchedCommit(git: Git, ref: string, runtime: Runtime): Promise<string | undefined> {
  const wanted = /^HEAD[~^]1?$/.test(ref) ? (await git.parentsOf('HEAD'))[0] : ref.replace(/^origin\//, '')
  if (!wanted || !/^\w[\w./-]*$/.test(wanted)) return undefined
  const present = await git.commitOf(wanted)
  if (present ?? runtime.offline) return present
  runtime.progress.announce(`fetching ${wanted} from origin`)
  return git.fetch(wanted).catch((error: unknown) => {
    if (!(error instanceof UsageError)) throw error
    throw new UsageError(`--since: no such commit as ${wanted} in this clone, and ${error.message}`)
  })
}
