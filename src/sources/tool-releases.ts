import type { Tool, ToolName } from '../fetch/tools/installed.js'
import type { ArgoSettings } from '../model/application.js'
import { isAtLeast } from '../model/version.js'

/** From which release on Argo CD bundles which minor, newest first: hack/tool-versions.sh at each tag. */
const BUNDLED: [major: number, minor: number, helm: string, kustomize: string][] = [
  [3, 5, '4.2', '5.8'],
  [3, 3, '3.19', '5.8'],
  [3, 1, '3.18', '5.7'],
  [3, 0, '3.17', '5.6'],
  [2, 14, '3.16', '5.4'],
  [2, 12, '3.15', '5.4'],
  [2, 10, '3.14', '5.2'],
  [2, 9, '3.12', '5.2'],
  [2, 8, '3.12', '5.1'],
  [2, 7, '3.11', '5.0'],
  [2, 5, '3.10', '4.5'],
  [2, 3, '3.8', '4.4'],
  [2, 2, '3.7', '4.2'],
  [2, 1, '3.6', '4.2'],
  [2, 0, '3.5', '3.9'],
  [1, 8, '3.4', '3.8'],
]
const OLDEST = [0, 0, '3.2', '3.6'] as const

export function bundledRelease(tool: ToolName, argoCd: string): string {
  const [, , helm, kustomize] = BUNDLED.find(([major, minor]) => isAtLeast(argoCd, major, minor)) ?? OLDEST
  return tool === 'helm' ? helm : kustomize
}

/** Why a failure of our program need not be one of Argo CD's. */
interface Doubt {
  /** It need not be under the likeliest release, so nothing is known. */
  reason?: string
  /** It is under the likeliest release, and need not be under another that the evidence allows. */
  assumption?: string
}

/** `mayPass` says whether a minor release other than ours, which a release of Argo CD bundles, may not fail alike. */
export function doubtByRelease(
  { release }: ArgoSettings,
  tool: ToolName,
  ours: Tool,
  mayPass: (bundled: string, argoCd: string) => boolean,
): Doubt {
  const argoCd = release.allowed.find((each) => {
    const bundled = bundledRelease(tool, each)
    return !`${ours.version}.`.startsWith(`${bundled}.`) && mayPass(bundled, each)
  })
  if (argoCd === undefined) return {}
  const name = tool === 'helm' ? 'Helm' : 'Kustomize'
  const bundled = `${name} ${bundledRelease(tool, argoCd)}`
  return argoCd === release.allowed[0]
    ? { reason: `this is ${name} ${ours.version}, and Argo CD ${argoCd} runs ${bundled}; name that with --${tool}` }
    : { assumption: `Argo CD does not run ${bundled}, as ${argoCd} does; assume.argoCdVersion settles it` }
}
