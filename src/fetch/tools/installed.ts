import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { attempt, markUsed } from '../../system/cache-files.js'
import { GapError } from '../../system/gap.js'
import type { Runtime } from '../../system/runtime.js'
import { withScratch } from '../../system/scratch.js'
import { executableName, isExecutable } from '../../system/search-path.js'
import { runRenderer } from './run-renderer.js'

export type ToolName = 'helm' | 'kustomize'

export interface Tool {
  path: string
  /** Such as `4.2.1`. */
  version: string
}

export interface Release {
  name: ToolName
  version: string
  /** The nearest release that conda-forge builds. */
  condaPackage: string
  /** SHA-256 of the official archive, by platform. */
  checksums: Partial<Record<string, string>>
}

/**
 * What Argo CD bundles, the default of each tool first.
 * https://github.com/argoproj/argo-cd/tree/v3.5.1/hack/installers/checksums
 */
export const RELEASES: readonly Release[] = [
  {
    name: 'helm',
    version: '4.2.1',
    condaPackage: 'kubernetes-helm=4.2.0',
    checksums: {
      'linux-amd64': '479dca836e5b45e8bd222400c5591b0e3a647378f03ff96597180db97c17fdae',
      'linux-arm64': '596b9a73d366c1e72ce67d595c22805480e30914593aafbc9f547694e72814db',
      'darwin-amd64': '2a21c9f368d608bcf6eb794ebc06514eb6b529a846b60fe4a43dea7bcce65228',
      'darwin-arm64': '896472d2ec0740c60f64a9df0fc30d478beee38a1a2a6ed91aa6e6ee177c1575',
    },
  },
  {
    name: 'helm',
    version: '3.19.4',
    condaPackage: 'kubernetes-helm=3.19.0',
    checksums: {
      'linux-amd64': '759c656fbd9c11e6a47784ecbeac6ad1eb16a9e76d202e51163ab78504848862',
      'linux-arm64': '9e1064f5de43745bdedbff2722a1674d0397bc4b4d8d8196d52a2b730909fe62',
      'darwin-amd64': 'd9c9b1fc499c54282c4127c60cdd506da2c6202506b708a2b45fb6dfdb318f43',
      'darwin-arm64': '7e82ca63fe80a298cecefad61d0c10bc47963ff3551e94ab6470be6393a6a74b',
    },
  },
  {
    name: 'kustomize',
    version: '5.8.1',
    condaPackage: 'kustomize=5.8.1',
    checksums: {
      'linux-amd64': '029a7f0f4e1932c52a0476cf02a0fd855c0bb85694b82c338fc648dcb53a819d',
      'linux-arm64': '0953ea3e476f66d6ddfcd911d750f5167b9365aa9491b2326398e289fef2c142',
      'darwin-amd64': 'ee7cf0c1e3592aa7bb66ba82b359933a95e7f2e0b36e5f53ed0a4535b017f2f8',
      'darwin-arm64': '8886f8a78474e608cc81234f729fda188a9767da23e28925802f00ece2bab288',
    },
  },
]

/** As Go names it, such as `linux-amd64`. */
export const PLATFORM = `${process.platform}-${process.arch === 'x64' ? 'amd64' : process.arch}`

export function majorOf({ version }: { version: string }): number {
  return Number.parseInt(version)
}

/** Where the official archive is, and the program's path inside it. A mirror holds the same file names, side by side. */
export function officialArchive({ name, version }: Release, mirror?: string): { url: string; member: string } {
  const [folder, file, member] =
    name === 'helm'
      ? ['https://get.helm.sh', `helm-v${version}-${PLATFORM}.tar.gz`, `${PLATFORM}/helm`]
      : [
          `https://github.com/kubernetes-sigs/kustomize/releases/download/kustomize/v${version}`,
          `kustomize_v${version}_${PLATFORM.replace('-', '_')}.tar.gz`,
          'kustomize',
        ]
  return { url: `${(mirror || folder).replace(/(?<!\/)\/+$/, '')}/${file}`, member }
}

const VERSION_ARGUMENTS = { helm: ['version', '--short'], kustomize: ['version'] }

export const sha256 = (content: Buffer) => createHash('sha256').update(content).digest('hex')

// The checksum in the folder's name shows a damaged program before it is run.
const folderFor = (name: ToolName, program: Buffer) => `${name}-${PLATFORM}-${sha256(program).slice(0, 16)}`

/**
 * The tool at a path, if it works as renderers are run. A version manager's shim does not, as it needs the user's
 * environment. The answer is remembered until the file changes.
 */
export async function inspectTool(runtime: Runtime, name: ToolName, file: string): Promise<Tool | undefined> {
  if (!isExecutable(file)) return undefined
  const stats = fs.statSync(file)
  const folder = path.dirname(file)
  const isOurs = path.dirname(folder) === path.join(runtime.cache.directory, 'tools')
  // Git checks nothing out as private, so a cache folder within the repository cannot supply a program.
  if (isOurs && process.platform !== 'win32' && stats.mode & 0o077) return undefined
  if (isOurs) markUsed(file, stats)
  const version = await runtime.cache.remember(
    'tool',
    [name, file, stats.size, Math.round(stats.mtimeMs)],
    async () => {
      if (isOurs && path.basename(folder) !== folderFor(name, fs.readFileSync(file))) return undefined
      const { code, stdout } = await withScratch((scratch) => runRenderer(file, VERSION_ARGUMENTS[name], { scratch }))
      return code === 0 ? /\d+\.\d+(\.\d+)?/.exec(stdout.toString())?.[0] : undefined
    },
  )
  return version === undefined ? undefined : { path: file, version }
}

export function programsInCache(runtime: Runtime, name: ToolName): string[] {
  const tools = path.join(runtime.cache.directory, 'tools')
  return (attempt(() => fs.readdirSync(tools)) ?? [])
    .filter((folder) => folder.startsWith(`${name}-${PLATFORM}-`))
    .sort()
    .map((folder) => path.join(tools, folder, executableName(name)))
}

export async function addToCache(runtime: Runtime, name: ToolName, program: Buffer): Promise<Tool> {
  const file = runtime.cache.keep(path.join('tools', folderFor(name, program), executableName(name)), [program], 0o700)
  if (!file) throw new GapError('tool-missing', 'there is no room for it on the disk')
  const tool = await inspectTool(runtime, name, file)
  if (!tool) throw new GapError('tool-missing', `it does not run from ${runtime.cache.directory}`)
  return tool
}
