import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { isObject } from '../model/json.js'
import { attempt } from '../system/cache-files.js'
import { memoized } from '../system/collections.js'
import { GapError } from '../system/gap.js'
import type { Runtime } from '../system/runtime.js'
import { parseDocuments } from '../yaml/parse.js'
import { parseUrl, withoutCredentials } from './hosts.js'
import { type Download, obtain } from './store.js'

interface ChartReference {
  /** An HTTP or OCI address, the latter with or without its scheme, or the `@name` of one of the user's repositories. */
  repository: string
  /** Empty where an OCI address names the chart itself. */
  name: string
  /** Exact, a range, an OCI digest, or empty for the latest release. */
  version?: string
}

export const PINNED_VERSION = /^(v?\d+\.\d+\.\d+([-+][\w.+-]+)?|sha256:[\da-f]{64})$/

/** The snapshot has the chart at its root. */
export async function downloadChart(runtime: Runtime, chart: ChartReference): Promise<Download> {
  const { name } = chart
  const version = chart.version?.trim() || '*'
  const url = repositoryUrl(runtime, chart.repository.trim())
  const address = `${url.protocol}//${url.host}${url.pathname.replace(/(?<!\/)\/+$/, '')}`
  return obtain(runtime, {
    source: ['chart', address, name],
    version,
    label: `chart ${name || address} ${version}`,
    async locate() {
      const { locateChart } = await (url.protocol === 'oci:'
        ? import('./registry.js')
        : import('./chart-repository.js'))
      return { ...(await locateChart(runtime, url, name, version)), isPinned: PINNED_VERSION.test(version) }
    },
  })
}

function repositoryUrl(runtime: Runtime, repository: string): URL {
  const alias = /^(?:@|alias:)(.*)/.exec(repository)?.[1]
  const address = alias === undefined ? repository : helmRepositories(runtime).find(({ name }) => name === alias)?.url
  if (address === undefined)
    throw new GapError('download-failed', `the Helm repository ${repository} is unknown; add it with "helm repo add"`)
  const url = parseUrl(address.includes('://') ? address : `oci://${address}`)
  if (/^(https?|oci):$/.test(url.protocol) && url.host) return url
  throw new GapError('unsupported', `${withoutCredentials(url.href)} is neither an HTTP nor an OCI chart repository`)
}

/** An entry that `helm repo add` wrote, with every value as text. */
type HelmRepository = Partial<
  Record<
    'name' | 'url' | 'username' | 'password' | 'caFile' | 'certFile' | 'keyFile' | 'insecure_skip_tls_verify',
    string
  >
>

const byRun = new WeakMap<Runtime, HelmRepository[]>()

export function helmRepositories(runtime: Runtime): HelmRepository[] {
  return memoized(byRun, runtime, () => {
    const file = runtime.env.HELM_REPOSITORY_CONFIG || path.join(helmConfigHome(runtime.env), 'repositories.yaml')
    const config = parseDocuments(attempt(() => fs.readFileSync(file, 'utf8')) ?? '')[0]?.value
    const entries = isObject(config) && Array.isArray(config.repositories) ? config.repositories.filter(isObject) : []
    return entries.map((entry) =>
      Object.fromEntries(
        Object.entries(entry).flatMap(([key, value]) => (typeof value === 'object' ? [] : [[key, String(value)]])),
      ),
    )
  })
}

export function homeOf(env: NodeJS.ProcessEnv): string {
  return env.HOME || os.homedir()
}

// https://helm.sh/docs/helm/helm/
export function helmConfigHome(env: NodeJS.ProcessEnv): string {
  const home = homeOf(env)
  const usual = process.platform === 'darwin' ? path.join(home, 'Library/Preferences') : path.join(home, '.config')
  return env.HELM_CONFIG_HOME || path.join(env.XDG_CONFIG_HOME || env.APPDATA || usual, 'helm')
}
