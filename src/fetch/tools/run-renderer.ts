import { LIMITS } from '../../system/limits.js'
import { type RunResult, run } from '../../system/process.js'

/** All that a renderer is told. The benchmark gives its floor the same. */
export function rendererEnvironment(scratch: string): NodeJS.ProcessEnv {
  // No file of a repository can be below this name, so none can pose as a plugin or a kubeconfig.
  const home = `${scratch}/.git/home`
  // Both programs spend half of a short run collecting garbage that their exit frees anyway.
  const shortLived = { GOGC: 'off', GOMEMLIMIT: '256MiB' }
  // Helm spends a third of its start loading kubectl's English help, which it never shows here. This language has next to
  // none, and with this encoding is no locale to any other program (kubernetes/kubectl pkg/util/i18n).
  const LANG = 'fr_FR.none'
  return { ...shortLived, LANG, HOME: home, TMPDIR: scratch, PATH: home, TZ: 'UTC', SystemRoot: process.env.SystemRoot }
}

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
  const env = { ...variables, ...rendererEnvironment(scratch) }
  return run(program, args, { cwd, env, input, memoryBytes: LIMITS.renderMemoryBytes })
}
