import { tokenSettings } from '../repository/git-token.js'
import { type Entry, LINK_MODE, SUBMODULE_MODE, Snapshot } from '../repository/snapshot.js'
import { GapError } from '../system/gap.js'
import { LIMITS, mebibytes } from '../system/limits.js'
import type { RunOptions } from '../system/process.js'
import type { Runtime } from '../system/runtime.js'
import { withScratch } from '../system/scratch.js'
import { programsOnPath, withTrustedPath } from '../system/search-path.js'
import { splitLines } from '../system/text.js'
import { isSafePath } from './archive.js'
import { contact, isTransient, runClient } from './contact.js'
import { type GitAddress, parseGitAddress } from './git.js'
import { allowedHosts, requireAllowed } from './hosts.js'
import type { Located } from './store.js'
import { bestVersion } from './versions.js'

const LIST_SECONDS = 45
/** A commit hook runs with these set, and they would point git at the user's own repository. */
const LOCAL_VARIABLE =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|(ALTERNATE_)?OBJECT_DIRECTOR(Y|IES)|NAMESPACE|SHALLOW_FILE|TRACE.*|CURL_VERBOSE)$/

/** Resolves a revision as Argo CD does: a commit, a branch or tag, a range of tags, and last a shortened commit. */
export async function locateRevision(
  runtime: Runtime,
  address: GitAddress,
  revision: string,
  label: string,
): Promise<Located> {
  const at = (id: string, isPinned: boolean): Located => ({
    version: id,
    isPinned,
    load: () => fetchTree(runtime, address, id, label),
  })
  if (/^[\da-f]{40}$/i.test(revision)) return at(revision.toLowerCase(), true)

  const refs = await listRefs(runtime, address)
  const tags = [...refs.keys()].flatMap((ref) => /^refs\/tags\/(.*)/.exec(ref)?.[1] ?? [])
  const id =
    ['', 'refs/heads/', 'refs/tags/'].map((prefix) => refs.get(prefix + revision)).find(Boolean) ??
    refs.get(`refs/tags/${bestVersion(tags, revision) ?? ''}`)
  if (id) return at(id, false)
  if (/^[\da-f]{7,}$/i.test(revision)) return at(revision.toLowerCase(), true)
  throw new GapError('download-failed', 'it has no such branch, tag or commit')
}

function listRefs(runtime: Runtime, address: GitAddress): Promise<Map<string, string>> {
  return runtime.cache.share(`refs ${address.remote}`, () =>
    withClone(runtime, address, async (git, server) => {
      const list = () => git(['ls-remote', '--', address.remote], { seconds: LIST_SECONDS })
      const lines = splitLines((await contact(runtime, server, list)).toString())
      return new Map(
        lines.flatMap((line) => {
          const [, id, ref] = /^([\da-f]{40})\t([^\s^]+)$/.exec(line) ?? []
          return id && ref ? [[ref, id] as const] : []
        }),
      )
    }),
  )
}

function fetchTree(runtime: Runtime, address: GitAddress, id: string, label: string): Promise<Snapshot> {
  return withClone(runtime, address, async (git, server) => {
    runtime.progress.announce(`Downloading ${label}`)
    const fetch = (options: string[], refspecs: string[]) =>
      git(['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', ...options, '--', address.remote, ...refspecs])
    await contact(runtime, server, () =>
      fetch(['--depth=1'], [id]).catch((error: unknown) => {
        if (isTransient(error) || !(error instanceof GapError && error.gap.code === 'download-failed')) throw error
        // No server takes a shortened commit, and some take neither a whole one nor a depth.
        return fetch([], ['+refs/heads/*:refs/remotes/origin/*', '+refs/tags/*:refs/tags/*'])
      }),
    )
    await git(['cat-file', '-e', `${id}^{tree}`]).catch(() => {
      throw new GapError('download-failed', 'it has no such branch, tag or commit')
    })
    return readTree(git, id)
  })
}

/** Works in an empty bare repository, so nothing is checked out. `server` is where the user's git would really go. */
function withClone<Result>(
  runtime: Runtime,
  { remote, url }: GitAddress,
  work: (git: Git, server: URL) => Promise<Result>,
): Promise<Result> {
  const [program] = programsOnPath(runtime.env, 'git')
  if (!program) throw new GapError('tool-missing', 'git was not found on PATH')
  return withScratch(async (cwd) => {
    const settings = [
      `core.hooksPath=${cwd}/none`,
      'credential.interactive=false',
      'gc.auto=0',
      'maintenance.auto=false',
      'http.lowSpeedLimit=1',
      'http.lowSpeedTime=60',
      ...(allowedHosts(runtime) ? ['http.followRedirects=false'] : []),
      // Git would save the address's password over the user's own.
      ...(url.password ? ['credential.helper='] : []),
    ].flatMap((setting) => ['-c', setting])
    const env = { ...gitEnvironment(runtime.env), GIT_DIR: cwd }
    const login = 'check the address, or give git credentials for it'
    const run: Git = (args, options) => runClient(program, [...settings, ...args], url, { cwd, env, login, ...options })
    const git: Git = (args, options) =>
      run(args, options).catch((error: unknown) => {
        const { gitToken } = runtime
        const withToken = gitToken?.origin === url.origin && tokenSettings(gitToken, runtime.env)
        if (!withToken || !(error instanceof GapError && error.gap.code === 'access-denied')) throw error
        // Git would go on sending the header to the host that a redirect names.
        return run(['-c', 'http.followRedirects=false', ...args], { ...options, env: { ...env, ...withToken } })
      })

    await git(['init', '--quiet', '--bare', '--template='])
    const server = parseGitAddress((await git(['ls-remote', '--get-url', '--', remote])).toString().trim()).url
    requireAllowed(runtime, server)
    return work(git, server)
  })
}

function gitEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(withTrustedPath(env)).filter(([name]) => !LOCAL_VARIABLE.test(name))),
    GIT_ALLOW_PROTOCOL: 'https:http:ssh:git',
    GIT_TERMINAL_PROMPT: '0',
    // An askpass program either prompts, or answers every host with the same token.
    GIT_ASKPASS: '',
    SSH_ASKPASS_REQUIRE: 'never',
    GCM_INTERACTIVE: 'never',
    LC_ALL: 'C',
  }
}

type Git = (args: string[], options?: Partial<RunOptions>) => Promise<Buffer>

/** Reads a fetched commit from git's objects, so no filter, attribute or hook of the repository comes into play. */
async function readTree(git: Git, commit: string): Promise<Snapshot> {
  const listing = (await git(['ls-tree', '-r', '-l', '-z', commit])).toString()
  const items = [...listing.matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]*)\0/g)]
    .map(([, mode, id = '', size, file = '']) => ({ mode, id, size: Number(size), file }))
    .filter(({ file }) => isSafePath(file))
  const blobs = items.filter(({ mode }) => mode !== SUBMODULE_MODE)
  if (blobs.reduce((bytes, { size }) => bytes + size, 0) > LIMITS.unpackedBytes)
    throw new GapError('limit', `its files are larger than the limit of ${mebibytes(LIMITS.unpackedBytes)}`)

  const input = blobs.map(({ id }) => `${id}\n`).join('')
  const output = await git(['cat-file', '--batch'], { input, outputBytes: LIMITS.unpackedBytes + listing.length })
  const entries = new Map<string, Entry>()
  let offset = 0
  for (const { mode, id, size, file } of blobs) {
    // Each object is a line that describes it, its content and a line break.
    const start = output.indexOf('\n', offset) + 1
    const content = output.subarray(start, start + size)
    entries.set(file, { id: () => id, read: () => content, isLink: mode === LINK_MODE })
    offset = start + size + 1
  }
  const submodules = items.filter(({ mode }) => mode === SUBMODULE_MODE).map(({ file }) => file)
  return new Snapshot(entries, submodules)
}
