import fs from 'node:fs'
import path from 'node:path'
import { GapError } from '../system/gap.js'
import { LIMITS, mebibytes } from '../system/limits.js'
import type { Runtime } from '../system/runtime.js'
import { withScratch } from '../system/scratch.js'
import { withTrustedPath } from '../system/search-path.js'
import { unpackChart } from './archive.js'
import { PINNED_VERSION } from './chart.js'
import { contact, isTransient, runClient } from './contact.js'
import { isLoopback, requireAllowed } from './hosts.js'
import { resolveTag } from './registry-tags.js'
import type { Located } from './store.js'
import { findTool } from './tools/find.js'

const REPOSITORY_PATH = /^(\/\w[\w.-]*)+$/

/** Pulls a chart from an OCI registry with `helm pull`, which knows the user's logins. */
export async function locateChart(
  runtime: Runtime,
  registry: URL,
  name: string,
  wanted: string,
): Promise<Omit<Located, 'isPinned'>> {
  const folder = registry.pathname.replace(/(?<!\/)\/+$/, '')
  const pullFrom = async (repository: string) => {
    const server = `https://${registry.host}`
    if (!REPOSITORY_PATH.test(repository) || !URL.canParse(server))
      throw new GapError('download-failed', `${registry.host}${repository} is not a valid OCI repository`)
    const url = new URL(repository, server)
    return pull(runtime, url, await exactVersion(runtime, url, wanted))
  }
  const { archive, version } = await pullFrom(name ? `${folder}/${name}` : folder).catch((error: unknown) => {
    // Chart.yaml names the folder above the chart, where an Application's `oci://` address names the chart itself.
    if (isTransient(error) || !folder.endsWith(`/${name}`)) throw error
    return pullFrom(folder)
  })
  return { version, load: () => unpackChart(archive, 'the chart') }
}

async function exactVersion(runtime: Runtime, url: URL, wanted: string): Promise<string> {
  if (PINNED_VERSION.test(wanted)) return wanted
  requireAllowed(runtime, url)
  return resolveTag(runtime, url, wanted).catch((error: unknown) => {
    if (!(error instanceof GapError && ['access-denied', 'host-not-allowed'].includes(error.gap.code))) throw error
    // Helm can ask a credential helper, and is not held to the allowed hosts for its token.
    runtime.progress.announce(`Helm resolves ${wanted}, and passes over tags such as v1.2.3, because ${error.message}`)
    return wanted
  })
}

async function pull(runtime: Runtime, url: URL, wanted: string): Promise<{ archive: Buffer; version: string }> {
  requireAllowed(runtime, url)
  const helm = await findTool(runtime, 'helm')
  const name = path.posix.basename(url.pathname)
  const reference = `oci://${url.host}${url.pathname}`
  const isDigest = /^sha256:[\da-f]{64}$/.test(wanted)
  const args = isDigest ? ['pull', `${reference}@${wanted}`] : ['pull', reference, `--version=${wanted}`]
  runtime.progress.announce(`Downloading chart ${name} ${wanted} from ${url.host}`)

  const attemptIn = async (scratch: string) => {
    const env = { ...withTrustedPath(runtime.env), HELM_CACHE_HOME: path.join(scratch, 'cache'), HELM_DEBUG: '' }
    const options = { cwd: scratch, env, login: 'check the name, or log in with "helm registry login"' }
    await runClient(helm.path, args, url, options).catch((error: unknown) => {
      // As in Docker, only a registry on this machine may do without TLS.
      if (!isLoopback(url) || !String(error).includes('HTTP response to HTTPS client')) throw error
      return runClient(helm.path, [...args, '--plain-http'], url, options)
    })
    const file = fs.readdirSync(scratch).find((entry) => entry.endsWith('.tgz'))
    if (!file) throw new GapError('download-failed', `${reference} holds no chart`)
    if (fs.statSync(path.join(scratch, file)).size > LIMITS.downloadBytes)
      throw new GapError('limit', `it is larger than the limit of ${mebibytes(LIMITS.downloadBytes)}`)
    // Helm names the file after the tag, in which `_` stands for `+`.
    const version = isDigest ? wanted : file.slice(name.length + 1, -'.tgz'.length).replace('_', '+')
    return { archive: fs.readFileSync(path.join(scratch, file)), version }
  }
  return contact(runtime, url, () => withScratch(attemptIn))
}
