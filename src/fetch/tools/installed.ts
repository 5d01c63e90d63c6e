import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { runRenderer } from '../../sources/run-renderer.js'
import { attempt, markUsed } from '../../system/cache-files.js'
import { GapError } from '../../system/gap.js'
import type { Runtime } from '../../system/runtime.js'
import { withScratch } from '../../system/scratch.js'
import { executableName, isExecutable } from '../../system/search-path.js'
import { PLATFORM, type Tool, type ToolName } from './releases.js'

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
