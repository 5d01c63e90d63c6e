import fs from 'node:fs'
import path from 'node:path'
import { GapError } from '../../system/gap.js'
import { LIMITS } from '../../system/limits.js'
import { run } from '../../system/process.js'
import type { Runtime } from '../../system/runtime.js'
import { withScratch } from '../../system/scratch.js'
import { executableName, isExecutable, programsOnPath, withTrustedPath } from '../../system/search-path.js'
import { readArchive } from '../archive.js'
import { allowedHosts, parseUrl, requireAllowed } from '../hosts.js'
import { httpGet } from '../http.js'
import { PLATFORM, type Release, type Tool, addToCache, officialArchive, sha256 } from './installed.js'

/** Installs into the cache: from conda-forge where a client for it is on PATH, else from the official archive. */
export async function installRelease(runtime: Runtime, release: Release): Promise<Tool> {
  const [conda] = ['micromamba', 'mamba', 'conda'].flatMap((name) => programsOnPath(runtime.env, name))
  // A conda client picks its own mirrors, so it cannot be held to a list of hosts.
  if (!conda || runtime.env.DRIFTLINT_TOOLS_MIRROR || allowedHosts(runtime)) return installArchive(runtime, release)
  try {
    return await installWithConda(runtime, release, conda)
  } catch (condaError) {
    // conda-forge does not build every release for every platform.
    return installArchive(runtime, release).catch((error: unknown) => {
      const causes = [condaError, error].filter((cause) => cause instanceof Error).map((cause) => cause.message)
      throw new GapError('tool-missing', causes.join('; '), error instanceof GapError && error.gap.transient)
    })
  }
}

function installWithConda(runtime: Runtime, { name, condaPackage }: Release, conda: string): Promise<Tool> {
  runtime.progress.announce(`Installing ${condaPackage.replace(/.*=/, `${name} `)} from conda-forge into the cache`)
  return withScratch(async (scratch) => {
    const prefix = path.join(scratch, 'environment')
    const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge']
    const env = withTrustedPath(runtime.env)
    const { code } = await run(conda, [...args, condaPackage], { cwd: scratch, env, seconds: LIMITS.downloadSeconds })
    // Both tools are single Go programs, so the rest of the environment is not kept.
    const program = ['bin', 'Library/bin'].map((bin) => path.join(prefix, bin, executableName(name))).find(isExecutable)
    if (code !== 0 || !program)
      throw new GapError('tool-missing', `${path.basename(conda)} could not install ${condaPackage}`)
    return addToCache(runtime, name, fs.readFileSync(program))
  })
}

async function installArchive(runtime: Runtime, release: Release): Promise<Tool> {
  const checksum = release.checksums[PLATFORM]
  if (!checksum) throw new GapError('tool-missing', `no archive is pinned for ${PLATFORM}`)
  const { url: address, member } = officialArchive(release, runtime.env.DRIFTLINT_TOOLS_MIRROR)
  const url = parseUrl(address)
  const label = path.posix.basename(url.pathname)
  requireAllowed(runtime, url)
  runtime.progress.announce(`Installing ${release.name} ${release.version} from ${url.host} into the cache`)
  const archive = await httpGet(runtime, url)
  if (sha256(archive) !== checksum) throw new GapError('tool-missing', `${label} does not match its pinned SHA-256`)
  const program = (await readArchive(archive, label)).get(member)
  if (!program) throw new GapError('tool-missing', `${label} holds no ${member}`)
  return addToCache(runtime, release.name, program)
}
