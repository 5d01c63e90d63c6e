import type { Snapshot } from '../repository/snapshot.js'
import { GapError } from '../system/gap.js'
import type { Runtime } from '../system/runtime.js'
import { withoutCredentials } from './hosts.js'
import { obtain } from './store.js'

/** The files of a git repository at a branch, a tag, a commit or a range of version tags. */
export async function downloadRepository(runtime: Runtime, address: string, revision: string): Promise<Snapshot> {
  const remote = parseGitAddress(address.trim())
  const { protocol, host, pathname } = remote.url
  const name = host + pathname.replace(/(?<!\/)\/+$/, '').replace(/\.git$/, '')
  const version = revision || 'HEAD'
  const label = `repository ${name} at ${version}`
  const { snapshot } = await obtain(runtime, {
    source: ['git', protocol, name],
    version,
    label,
    locate: async () => (await import('./git-remote.js')).locateRevision(runtime, remote, version, label),
  })
  return snapshot
}

export interface GitAddress {
  /** As git is to be given it. It may hold a password. */
  remote: string
  url: URL
}

const SCP_LIKE = /^((?:\w[\w.+-]*@)?\w[\w.-]*):(?![:-]|\/\/)([^@\s]+)$/
const BARE_HOST = /^\w[\w-]*(\.[\w-]+)+\//
const HOST = /^(\w[\w.-]*|\[[\da-f:]+\])$/i

/** Only addresses in which git cannot see another host than we do, a flag, a local path or a helper program. */
export function parseGitAddress(address: string): GitAddress {
  const [, authority, folder] = SCP_LIKE.exec(address) ?? []
  const full = folder ? `ssh://${authority ?? ''}/${folder}` : BARE_HOST.test(address) ? `https://${address}` : address
  const url = URL.canParse(full) ? new URL(full) : undefined
  if (url && HOST.test(url.hostname) && !url.search && !url.hash) {
    if (/^https?:$/.test(url.protocol)) return { remote: url.href, url }
    // Git decodes these before it looks for the host, and takes one in brackets wherever it stands.
    const isPlain = /^(\w[\w.+-]*)?$/.test(url.username) && !url.password && !/\[|%5b/i.test(url.pathname)
    if (/^(ssh|git):$/.test(url.protocol) && isPlain) return { remote: folder ? address : url.href, url }
  }
  const shown = address.includes('://') ? withoutCredentials(address) : address.replace(/^.*@/s, '')
  throw new GapError('unsupported', `${shown} is not the HTTP, SSH or git address of a repository`)
}
