import { GapError } from '../system/gap.js'
import type { Runtime } from '../system/runtime.js'
import { helmRepositories } from './helm-config.js'
import { parseUrl, withoutCredentials } from './hosts.js'
import { type Download, obtain } from './store.js'

export interface ChartReference {
  /** An HTTP or OCI address, the latter with or without its scheme, or the `@name` of one of the user's repositories. */
  repository: string
  /** Empty where an OCI address names the chart itself. */
  name: string
  /** Exact, a range, an OCI digest, or empty for the latest release. */
  version?: string
}

const PINNED_VERSION = /^(v?\d+\.\d+\.\d+([-+][\w.+-]+)?|sha256:[\da-f]{64})$/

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
