import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { context } from '@actions/github'
import { stringAt } from '../model/json.js'
import { tokenSettings } from '../repository/git-token.js'
import { Git } from '../repository/git.js'
import { workTreeAround } from '../repository/work-tree.js'
import { messageOf } from '../system/errors.js'
import type { Runtime } from '../system/runtime.js'
import { temporaryFile } from './outputs.js'

const DIFF = ['diff', '--no-color', '--no-ext-diff', '--no-textconv', '--no-renames', '--no-relative']

/** The clone that an earlier step made, which by default holds one commit and no history. */
export class Checkout {
  readonly git: Git

  private constructor(
    folder: string,
    /** For git. */
    readonly env: NodeJS.ProcessEnv,
    private readonly gitWithToken: Git,
  ) {
    this.git = new Git(folder, env)
  }

  static async open(folder: string, token: Runtime['gitToken']): Promise<Checkout | undefined> {
    const top = workTreeAround(fs.realpathSync(folder))
    if (top === undefined) return undefined
    const env = {
      ...process.env,
      GIT_CONFIG_GLOBAL: configTrusting(top),
      // A shallow clone does not record it.
      CI_DEFAULT_BRANCH: stringAt(context.payload, 'repository', 'default_branch'),
    }
    const envWithToken = { ...env, ...(token && tokenSettings(token, env)) }
    const gitWithToken = new Git(folder, envWithToken)
    // A sparse or filtered checkout fetches whenever git reads a file that it lacks.
    const isPartial = (await gitWithToken.ask('config', 'remote.origin.promisor')) === 'true'
    return new Checkout(folder, isPartial ? envWithToken : env, gitWithToken)
  }

  /** The commit that a SHA, branch or tag names, fetched if the clone lacks it. */
  async obtain(revision: string): Promise<string> {
    const known = await this.git.commitOf(revision)
    if (known) return known
    await this.fetch('--depth=1', [revision.replace(/^origin\//, '')])
    return this.git.output('rev-parse', '--verify', 'FETCH_HEAD^{commit}')
  }

  /** Fetches the history of both commits where the clone lacks it. */
  async mergeBase(base: string, head: string): Promise<string> {
    if ((await this.isShallow()) || !(await this.git.commitOf(base))) await this.fetch('--unshallow', [base, head])
    return this.git.output('merge-base', '--end-of-options', base, head)
  }

  /** The files on disk that differ from a commit, from git's top level. */
  filesDifferingFrom(commit: string): Promise<string[]> {
    return this.git.records(...DIFF, '--name-only', '-z', commit, '--')
  }

  /** The patch, with no context, that turns a file on disk into its version at a commit. */
  patchTo(commit: string, file: string): Promise<string> {
    return this.git.output(
      ...DIFF,
      '-R',
      '--text',
      '-U0',
      '--inter-hunk-context=0',
      commit,
      '--',
      `:(top,literal)${file}`,
    )
  }

  private async isShallow(): Promise<boolean> {
    return (await this.git.ask('rev-parse', '--is-shallow-repository')) === 'true'
  }

  private async fetch(whenShallow: string, revisions: string[]): Promise<void> {
    // A depth would cut the history of a full clone, which a later step may need.
    const depth = (await this.isShallow()) ? [whenShallow] : []
    const options = ['--quiet', '--no-tags', '--no-recurse-submodules', '--no-auto-gc', ...depth, '--end-of-options']
    await this.gitWithToken.output('fetch', ...options, 'origin', ...revisions).catch((error: unknown) => {
      throw new Error(`${messageOf(error)}; a private repository needs a token with contents: read`)
    })
  }
}

/**
 * In a container job the checkout belongs to the runner's user, and git refuses it. actions/checkout says that it is
 * safe only for its own step. Before 2.38, git takes that from no other place than the global configuration.
 */
function configTrusting(workTree: string): string {
  const { GIT_CONFIG_GLOBAL: named, XDG_CONFIG_HOME: home = path.join(os.homedir(), '.config') } = process.env
  const usual = named ? [named] : [path.join(home, 'git/config'), path.join(os.homedir(), '.gitconfig')]
  const lines = (key: string, values: string[]) => values.map((value) => `${key} = ${JSON.stringify(value)}\n`).join('')
  const file = temporaryFile('gitconfig')
  // The second is for submodules, from git 2.46.
  const trusted = ['', '/*'].map((below) => workTree.replaceAll(path.sep, '/') + below)
  fs.writeFileSync(file, `[include]\n${lines('path', usual)}[safe]\n${lines('directory', trusted)}`)
  return file
}
