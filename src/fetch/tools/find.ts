import path from 'node:path'
import { readRecord, writeRecord } from '../../system/cache-files.js'
import { digest } from '../../system/digest.js'
import { messageOf } from '../../system/errors.js'
import { GapError } from '../../system/gap.js'
import type { Runtime } from '../../system/runtime.js'
import { programsOnPath } from '../../system/search-path.js'
import { RELEASES, type Release, type Tool, type ToolName, inspectTool, majorOf, programsInCache } from './installed.js'

const RETRY_INSTALL_AFTER_MS = 24 * 60 * 60 * 1000

const variableFor = (name: ToolName) => `DRIFTLINT_${name.toUpperCase()}`

/** Argo CD bundles Helm 4 from release 3.5 on. */
export function helmMajorFor(argoCdVersion: string): number {
  const [, major = Infinity, minor = Infinity] = /(\d+)(?:\.(\d+))?/.exec(argoCdVersion) ?? []
  return Number(major) > 3 || (Number(major) === 3 && Number(minor) >= 5) ? 4 : 3
}

/**
 * The tool that the user names; else one from PATH or the cache; else a pinned release, installed now. Another major
 * than the wanted one is used where that cannot be had.
 */
export function findTool(runtime: Runtime, name: ToolName, wantedMajor?: number): Promise<Tool> {
  return runtime.cache.share(`tool ${name} ${wantedMajor ?? ''}`, () => {
    const named = runtime[name] || runtime.env[variableFor(name)]
    return named ? namedTool(runtime, name, named) : bestTool(runtime, name, wantedMajor)
  })
}

async function namedTool(runtime: Runtime, name: ToolName, named: string): Promise<Tool> {
  const file = path.basename(named) === named ? programsOnPath(runtime.env, named)[0] : path.resolve(named)
  const tool = file && (await inspectTool(runtime, name, file))
  if (tool) return tool
  const setting = runtime[name] ? `--${name}` : variableFor(name)
  throw new GapError(
    'tool-missing',
    `${setting} names ${named}, which does not run as ${name}; give the program's path`,
  )
}

async function bestTool(runtime: Runtime, name: ToolName, wantedMajor?: number): Promise<Tool> {
  let atHand: Tool | undefined
  for (const file of [...programsOnPath(runtime.env, name), ...programsInCache(runtime, name)]) {
    const tool = await inspectTool(runtime, name, file).catch((error: unknown) => {
      // Then the machine is at fault, and no other program would fare better.
      if (error instanceof GapError && error.gap.code === 'interrupted') throw error
    })
    // Helm 2 takes other arguments.
    if (!tool || (name === 'helm' && majorOf(tool) < 3)) continue
    if (wantedMajor === undefined || majorOf(tool) === wantedMajor) return tool
    atHand ??= tool
  }
  const releases = RELEASES.filter((release) => release.name === name)
  const wanted = releases.find((release) => majorOf(release) === wantedMajor)
  if (atHand) return (wanted && !runtime.offline && (await installIfPossible(runtime, wanted))) || atHand

  const advice = `put ${name} on PATH, or name it with --${name} or ${variableFor(name)}`
  const release = wanted ?? releases[0]
  if (runtime.offline || !release)
    throw new GapError('tool-missing', `${name} was not found, and an offline run installs nothing; ${advice}`)
  return install(runtime, release).catch((error: unknown) => {
    const reason = `${name} was not found and could not be installed (${messageOf(error)}); ${advice}`
    throw new GapError('tool-missing', reason, error instanceof GapError && error.gap.transient)
  })
}

/** A failure is noted, so that a machine with no way out does not wait for it on every run. */
async function installIfPossible(runtime: Runtime, release: Release): Promise<Tool | undefined> {
  const note = path.join(
    runtime.cache.directory,
    'results',
    `no-install-${digest(release, runtime.env.DRIFTLINT_TOOLS_MIRROR)}`,
  )
  if (Date.now() - Number(readRecord(note)?.value) < RETRY_INSTALL_AFTER_MS) return undefined
  return install(runtime, release).catch((error: unknown) => {
    if (!(error instanceof GapError && error.gap.code === 'host-not-allowed')) writeRecord(note, Date.now())
    return undefined
  })
}

function install(runtime: Runtime, release: Release): Promise<Tool> {
  return runtime.cache.share(`install ${release.name} ${release.version}`, async () => {
    const { installRelease } = await import('./install.js')
    return installRelease(runtime, release)
  })
}
