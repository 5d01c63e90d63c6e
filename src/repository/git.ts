import { spawnSync } from 'node:child_process'
import { UsageError } from '../system/errors.js'
import { GapError } from '../system/gap.js'
import { LIMITS } from '../system/limits.js'
import { type RunResult, run } from '../system/process.js'
import { programsOnPath, withTrustedPath } from '../system/search-path.js'

const OUTPUT_BYTES = 1 << 30
// A commit can hold a folder that is laid out as a bare repository, whose configuration names programs to run.
const GUARDS = ['-c', 'safe.bareRepository=explicit', '-c', 'core.fsmonitor=']

/** A commit hook runs with these set, and they would point git at the user's own repository. */
const LOCAL_VARIABLE = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY)$/

/** git in the user's checkout. It never takes the index lock or asks for a password. */
export class Git {
  /** Set once a file was wanted that this partial clone lacks. A later run may find it there. */
  hasLackedFiles = false
  private readonly env: NodeJS.ProcessEnv
  /** Absolute, since Windows would look for a bare name in the working directory first. */
  private readonly program: string | undefined

  /** Without `mayFetch`, a partial clone is not allowed to fetch what it lacks. */
  constructor(
    readonly cwd: string,
    private readonly userEnv: NodeJS.ProcessEnv,
    readonly mayFetch = true,
  ) {
    this.program = programsOnPath(userEnv, 'git')[0]
    this.env = {
      ...withTrustedPath(userEnv),
      GIT_OPTIONAL_LOCKS: '0',
      GIT_TERMINAL_PROMPT: '0',
      LC_ALL: 'C',
      ...(!mayFetch && { GIT_ALLOW_PROTOCOL: 'none' }),
    }
  }

  get isInstalled(): boolean {
    return this.program !== undefined
  }

  /** git in a submodule. It is trusted as its parent is, and fetches nothing, since a pull request chooses its remote. */
  within(folder: string): Git {
    const env = Object.fromEntries(Object.entries(this.userEnv).filter(([name]) => !LOCAL_VARIABLE.test(name)))
    const taken = Number(env.GIT_CONFIG_COUNT ?? 0)
    const trust = {
      GIT_CONFIG_COUNT: String(taken + 1),
      [`GIT_CONFIG_KEY_${taken}`]: 'safe.directory',
      [`GIT_CONFIG_VALUE_${taken}`]: folder,
    }
    return new Git(folder, { ...env, ...trust }, false)
  }

  /** What the command prints. If it fails, this rejects with a UsageError in git's own words. */
  async output(...args: string[]): Promise<string> {
    return textOf(await this.bytes(...args))
  }

  async bytes(...args: string[]): Promise<Buffer> {
    return succeeded(args, await this.run(args))
  }

  /** As `output`, for a command that says no by exit code 1: that gives `undefined`. */
  async ask(...args: string[]): Promise<string | undefined> {
    const result = await this.run(args)
    return result.code === 1 ? undefined : textOf(succeeded(args, result))
  }

  /** The records of a command that is run with `-z`. */
  async records(...args: string[]): Promise<string[]> {
    return (await this.output(...args)).split('\0').filter(Boolean)
  }

  commitOf(revision: string): Promise<string | undefined> {
    return this.ask('rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`)
  }

  /** Read from the commit's own text, since a shallow clone says that it has none. */
  async parentsOf(commit: string): Promise<string[]> {
    const [header = ''] = (await this.output('cat-file', 'commit', commit)).split('\n\n', 1)
    return header.match(/(?<=^parent )\w+$/gm) ?? []
  }

  /** Fetches one revision from origin, and gives its commit. A depth would cut the history of a full clone. */
  async fetch(revision: string): Promise<string> {
    const depth = (await this.output('rev-parse', '--is-shallow-repository')) === 'true' ? ['--depth=1'] : []
    await this.output('fetch', '--quiet', '--no-tags', '--no-recurse-submodules', ...depth, 'origin', revision)
    return this.output('rev-parse', '--verify', 'FETCH_HEAD^{commit}')
  }

  /** For the reading of a file, which cannot wait, and for a short command, where this costs half as much as `run`. */
  runNow(args: readonly string[], lines: readonly string[] = []): RunResult {
    const { status, signal, stdout, stderr, error } = spawnSync(this.installed(), [...GUARDS, ...args], {
      cwd: this.cwd,
      env: this.env,
      input: lines.map((line) => `${line}\n`).join(''),
      maxBuffer: OUTPUT_BYTES,
      timeout: LIMITS.downloadSeconds * 1000,
      windowsHide: true,
    })
    if (status !== null) return { code: status, stdout, stderr: stderr.toString() }
    throw new GapError(
      'interrupted',
      error ? `git did not finish: ${error.message}` : `git was killed by ${signal}`,
      true,
    )
  }

  /** Only a fetch takes long enough to need a process group, which ends with this process. */
  private async run(args: readonly string[]): Promise<RunResult> {
    if (args[0] !== 'fetch') return this.runNow(args)
    const options = { cwd: this.cwd, env: this.env, outputBytes: OUTPUT_BYTES, seconds: LIMITS.downloadSeconds }
    return run(this.installed(), [...GUARDS, ...args], options)
  }

  private installed(): string {
    if (this.program === undefined) throw new UsageError('git was not found on PATH')
    return this.program
  }
}

/** What git said of its failure, on one line, and without the credentials that an address may hold. */
export function complaintOf({ code, stderr }: RunResult): string {
  const said = stderr.replace(/^(?:fatal|error): /gm, '').replace(/(?<=:\/\/)[^/\s]*@/g, '')
  return said.trim().replace(/\s+/g, ' ').slice(0, 600) || `exit code ${code}`
}

function succeeded([command]: readonly string[], result: RunResult): Buffer {
  if (result.code !== 0) throw new UsageError(`git ${command} failed: ${complaintOf(result)}`)
  return result.stdout
}

function textOf(output: Buffer): string {
  return output.toString().replace(/\n$/, '')
}
