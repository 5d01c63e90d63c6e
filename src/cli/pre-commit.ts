import { Git } from '../repository/git.js'
import { run } from '../system/process.js'
import { withTrustedPath } from '../system/search-path.js'

/** `--all-files` and `--files`, as Python's argparse lets them be shortened and joined. */
const CHOOSES_FILES = /\s(?:--a[a-z-]*|--fil\w*|-v*av*)(?:[\s=]|$)/

/**
 * What `--staged` should compare. The pre-commit program runs one command line for commits, pushes and `--all-files`,
 * and for the last two, comparing the index would pass without having looked at what was asked for.
 */
export async function stagedScope(cwd: string, env: NodeJS.ProcessEnv): Promise<{ since?: string; staged?: boolean }> {
  // git sets GIT_INDEX_FILE for the hooks of a commit.
  if (!env.PRE_COMMIT || env.GIT_INDEX_FILE) return { staged: true }
  if (env.PRE_COMMIT_FROM_REF) return { since: env.PRE_COMMIT_FROM_REF }
  const isIndexClean = (await new Git(cwd, env).ask('diff', '--cached', '--quiet')) !== undefined
  if (isIndexClean) return {}
  // Only pre-commit's command line tells `run` from `run --all-files`. Where it cannot be read, everything is linted.
  const asked = await run('ps', ['-ww', '-o', 'args=', '-p', String(process.ppid)], { env: withTrustedPath(env) }).then(
    ({ stdout }) => /(?:pre[-_]commit|prek)\S*(.*)/.exec(stdout.toString())?.[1],
    () => undefined,
  )
  return asked === undefined || CHOOSES_FILES.test(asked) ? {} : { staged: true }
}
