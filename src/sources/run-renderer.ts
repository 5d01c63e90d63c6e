import { LIMITS } from '../system/limits.js'
import { type RunResult, run } from '../system/process.js'

// Both programs spend half of a short run collecting garbage that their exit frees anyway.
const SHORT_LIVED = { GOGC: 'off', GOMEMLIMIT: '256MiB' }

/**
 * Runs helm or kustomize on a scratch folder. It gets no credentials, no plugins, no cluster and no PATH, so there is
 * no git to fetch with. Callers see to it that the folder's files name nothing remote and nothing outside it.
 */
export function runRenderer(
  program: string,
  args: readonly string[],
  options: { scratch: string; cwd?: string; input?: string; variables?: Readonly<Record<string, string>> },
): Promise<RunResult> {
  const { scratch, cwd = scratch, input, variables } = options
  // No file of a repository can be below this name, so none can pose as a plugin or a kubeconfig.
  const home = `${scratch}/.git/home`
  const env = {
    ...variables,
    ...SHORT_LIVED,
    HOME: home,
    TMPDIR: scratch,
    PATH: home,
    TZ: 'UTC',
    SystemRoot: process.env.SystemRoot,
  }
  return run(program, args, { cwd, env, input, memoryBytes: LIMITS.renderMemoryBytes })
}
