import { matchesGlob } from '../model/glob.js'
import { GapError } from '../system/gap.js'
import type { Runtime } from '../system/runtime.js'

const DEFAULT_PORTS: Partial<Record<string, string>> = { 'http:': '80', 'https:': '443', 'ssh:': '22', 'git:': '9418' }

export function parseUrl(address: string, base?: URL): URL {
  if (URL.canParse(address, base?.href)) return new URL(address, base)
  throw new GapError('download-failed', `${withoutCredentials(address)} is not a valid URL`)
}

/** Text with the user, password and query taken out of each URL in it, since any of them can be a token. */
export function withoutCredentials(text: string): string {
  return text.replace(/(?<=:\/\/)\S+/g, (rest) =>
    rest.replace(/^[^/]*@|^[^/:]*:(?!\d+\/)[^?]*@/, '').replace(/\?[^"']*/, ''),
  )
}

export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)
}

/** The list from the command line, else from the environment; `undefined` allows every host. */
export function allowedHosts({ allowedHosts, env }: Runtime): string[] | undefined {
  return allowedHosts ?? (env.DRIFTLINT_ALLOWED_HOSTS?.trim() || undefined)?.split(/[\s,]+/)
}

export function isAllowed(runtime: Runtime, url: URL): boolean {
  const hostname = url.hostname.toLowerCase()
  const names = [hostname, `${hostname}:${url.port || (DEFAULT_PORTS[url.protocol] ?? '')}`]
  const matches = (pattern: string) => names.some((name) => name === pattern || matchesGlob(pattern, name))
  return allowedHosts(runtime)?.some((pattern) => matches(pattern.toLowerCase())) ?? true
}

export function requireAllowed(runtime: Runtime, url: URL): void {
  if (!isAllowed(runtime, url)) throw new GapError('host-not-allowed', `${url.host} is not among the allowed hosts`)
}
