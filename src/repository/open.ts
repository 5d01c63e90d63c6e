import fs from 'node:fs'
import path from 'node:path'
import { memoized, unique } from '../system/collections.js'
import { UsageError, messageOf } from '../system/errors.js'
import { GapError } from '../system/gap.js'
import { decodeText } from '../system/text.js'
import { parseObject } from '../yaml/parse.js'
import { CONFIG_FILE } from './config/config.js'
import { directorySnapshot } from './disk.js'
import { commitSnapshot, workingTreeSnapshot } from './git-snapshots.js'
import { Git } from './git.js'
import type { Snapshot } from './snapshot.js'
import { contains, namedPath, workTreeAround } from './work-tree.js'
import type { Repository } from './workspace.js'

export interface OpenRepository extends Repository {
  git: Git
  /** The paths that the user named, from the root. The root itself narrows nothing and is left out. */
  paths: string[]
  hasConfig: boolean
  warnings: string[]
  /** The other revisions that this run rests on. */
  revisionsRead: Set<string>
  /** Where a revision stands for this run. A fetch may move it before the next. */
  commitAt(revision: string): Promise<string | undefined>
  workingTree(): Promise<Snapshot>
}

/** Finds the repository that holds the named paths, or else the working directory. */
export async function openRepository(
  request: { cwd: string; paths: readonly string[]; baseBranch?: string; mayFetch?: boolean },
  env: NodeJS.ProcessEnv,
): Promise<OpenRepository> {
  const cwd = fs.realpathSync(request.cwd)
  const named = request.paths.map((name) => existingPath(cwd, name))
  const start = named[0] === undefined ? cwd : folderOf(named[0])
  const workTree = workTreeAround(start)
  const nearby = new Git(workTree ?? start, env)
  const isCheckout = workTree !== undefined || env.GIT_DIR !== undefined
  const { top, isIgnored, remotes = [], refs = '', refusal } = isCheckout ? await askGit(nearby, start) : {}
  const root =
    declaredRoot(start, top) ?? top ?? (isIgnored ? undefined : workTree) ?? rootWithoutGit(cwd, start, named)
  // With GIT_DIR alone, as a hook has it in a linked worktree, git takes any folder that it runs in for the top.
  const git = new Git(root, top && env.GIT_DIR ? { ...env, GIT_WORK_TREE: top } : env, request.mayFetch)
  const revisions = new Map<string, Promise<Snapshot | undefined>>()
  const revisionsRead = new Set<string>()
  const commits = new Map<string, Promise<string | undefined>>()
  const commitAt = (revision: string) =>
    memoized(commits, revision, async () =>
      top ? ((await git.commitOf(`origin/${revision}`)) ?? git.commitOf(revision)) : undefined,
    )
  return {
    root,
    prefix: top && top !== root ? `${relativeTo(top, root)}/` : '',
    isGit: top !== undefined,
    remotes,
    branches: unique([...deployedBranches(refs, env), request.baseBranch ?? []].flat()),
    git,
    warnings: refusal ? [`${refusal}, so the files are read as they lie on disk, ignored ones too`] : [],
    hasConfig: fs.existsSync(path.join(root, CONFIG_FILE)),
    paths: named.map((absolute) => relativeTo(root, absolute)).filter(Boolean),
    workingTree: () => (top ? workingTreeSnapshot(git) : Promise.resolve(directorySnapshot(root))),
    revisionsRead,
    commitAt,
    snapshotAt: (revision) => {
      revisionsRead.add(revision)
      return memoized(revisions, revision, () => snapshotAt(git, revision, commitAt))
    },
  }
}

/** A failure here costs only the Applications that are pinned to this revision. */
async function snapshotAt(
  git: Git,
  revision: string,
  commitAt: OpenRepository['commitAt'],
): Promise<Snapshot | undefined> {
  try {
    const commit = await commitAt(revision)
    return commit === undefined ? undefined : await commitSnapshot(git, commit)
  } catch (error) {
    if (!(error instanceof UsageError)) throw error
    throw new GapError('download-failed', `revision ${revision} of this repository cannot be read: ${error.message}`)
  }
}

export function existingPath(cwd: string, name: string): string {
  const absolute = namedPath(cwd, name)
  if (!fs.existsSync(absolute)) throw new UsageError(`${name} does not exist`)
  // A shell's `<(…)` has no path but this one.
  return fs.statSync(absolute).isFIFO() ? absolute : fs.realpathSync(absolute)
}

export function relativeTo(root: string, absolute: string): string {
  if (!contains(root, absolute)) throw new UsageError(`${absolute} is outside the repository at ${root}`)
  return path.relative(root, absolute).replaceAll(path.sep, '/')
}

function folderOf(absolute: string): string {
  return fs.statSync(absolute).isDirectory() ? absolute : path.dirname(absolute)
}

/** A folder that git ignores, such as an unpacked download, is no part of the repository around it. */
async function askGit(
  git: Git,
  start: string,
): Promise<{ top?: string; isIgnored?: boolean; remotes?: string[]; refs?: string; refusal?: string }> {
  if (!git.isInstalled) return { refusal: 'git was not found on PATH' }
  const topLevel = await git.output('rev-parse', '--show-toplevel').catch((error: unknown) => {
    // As in the copy of a linked worktree, whose `.git` names a folder that is not there.
    if (messageOf(error).includes('not a git repository')) return undefined
    throw error
  })
  if (topLevel === undefined) return { refusal: 'git does not take this folder for a repository' }
  const top = fs.realpathSync(topLevel)
  const format = '--format=%(HEAD)%(refname) %(symref)'
  const refs = await git.output('for-each-ref', format, 'refs/heads', 'refs/remotes/origin/HEAD')
  const isIgnored = start !== git.cwd && start !== top && (await git.ask('check-ignore', '--', start)) !== undefined
  return isIgnored ? { isIgnored, refs } : { top, remotes: await remoteUrls(git), refs }
}

/** The nearest folder whose configuration says `root: true`. Without git, any configuration marks the root. */
function declaredRoot(start: string, top: string | undefined): string | undefined {
  for (let folder = start; folder !== top && folder !== path.dirname(folder); folder = path.dirname(folder)) {
    const file = path.join(folder, CONFIG_FILE)
    if (!fs.lstatSync(file, { throwIfNoEntry: false })?.isFile()) continue
    if (!top || parseObject(decodeText(fs.readFileSync(file))).data.root === true) return folder
  }
  return undefined
}

async function remoteUrls(git: Git): Promise<string[]> {
  const listing = (await git.ask('config', '--get-regexp', '^remote\\..*\\.url$')) ?? ''
  return listing.split('\n').flatMap((line) => line.replace(/^\S+ /, '').replace(/(?<=:\/\/)[^/]*@/, '') || [])
}

function deployedBranches(refs: string, env: NodeJS.ProcessEnv): string[] {
  const current = /^\*refs\/heads\/(\S+)/m.exec(refs)?.[1]
  const defaultBranch = /origin\/HEAD refs\/remotes\/origin\/(\S+)/.exec(refs)?.[1] ?? env.CI_DEFAULT_BRANCH
  const candidates = [current, env.GITHUB_BASE_REF, env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME]
  // A shallow checkout does not record the default branch.
  return [...(defaultBranch ? [defaultBranch] : ['main', 'master']), ...candidates].flatMap((name) => name || [])
}

const SOURCE_PATH = /^[ -]*path: *["']?(?:\.\/)?([\w-][\w./-]*)/gm

/** The working directory, unless the named paths lie outside it, or `start` is evidently a repository by itself. */
function rootWithoutGit(cwd: string, start: string, named: readonly string[]): string {
  let root = contains(cwd, start) && !isRepositoryBelow(cwd, start) ? cwd : start
  while (!named.every((absolute) => contains(root, absolute)) && root !== path.dirname(root)) root = path.dirname(root)
  return root
}

/** Whether the Applications in a folder, such as an unpacked download, name paths from there and not from `cwd`. */
function isRepositoryBelow(cwd: string, folder: string): boolean {
  if (folder === cwd) return false
  const snapshot = directorySnapshot(folder)
  const paths = snapshot.files.filter((file) => /\.ya?ml$/.test(file)).flatMap((file) => sourcePathsIn(snapshot, file))
  return paths.some((each) => snapshot.isDirectory(each)) && !paths.some((each) => fs.existsSync(path.join(cwd, each)))
}

function sourcePathsIn(snapshot: Snapshot, file: string): string[] {
  try {
    const text = snapshot.isFile(file) ? snapshot.text(file) : ''
    if (!text.includes('repoURL')) return []
    return [...text.matchAll(SOURCE_PATH)].map(([, found = '']) => found.replace(/\/$/, ''))
  } catch (error) {
    // Discovery meets the same refusal, and reports it.
    if (error instanceof GapError) return []
    throw error
  }
}
