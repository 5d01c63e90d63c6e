import fs from 'node:fs'
import path from 'node:path'
import { unescape } from 'node:querystring'
import { type SecureContextOptions, rootCertificates } from 'node:tls'
import { promisify } from 'node:util'
import { gunzip } from 'node:zlib'
import { Agent, type Dispatcher, ProxyAgent, request } from 'undici'
import { attempt } from '../system/cache-files.js'
import { oncePer } from '../system/collections.js'
import { errorCode, messageOf } from '../system/errors.js'
import { GapError } from '../system/gap.js'
import { LIMITS, mebibytes } from '../system/limits.js'
import type { Runtime } from '../system/runtime.js'
import { UnreachableError, contact } from './contact.js'
import { isLoopback, parseUrl, withoutCredentials } from './hosts.js'

/** What to present to one origin, and to no other. */
export interface Access {
  origin: string
  authorization?: string
  accept?: string
  tls?: SecureContextOptions & { rejectUnauthorized: boolean }
}

export interface Answer {
  body: Buffer
  /** The header that leads to the next page. */
  link?: string
}

export class DeniedError extends GapError {
  constructor(
    reason: string,
    /** The header that says how to log in. */
    readonly challenge: string,
  ) {
    super('access-denied', reason)
  }
}

const MAX_REDIRECTS = 10
const SILENCE_MS = 30_000
const NO_ANSWER = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|ETIMEDOUT|UND_ERR_(CONNECT|HEADERS)_TIMEOUT)$/

export function basicAuthorization(username: string, password: string): string {
  return `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`
}

/** `access`, with the user and password that a URL itself carries, if it has any. */
export function accessFor(url: URL, access: Access = { origin: url.origin }): Access {
  if (!url.username && !url.password) return access
  const authorization = basicAuthorization(unescape(url.username), unescape(url.password))
  return { ...(access.origin === url.origin && access), origin: url.origin, authorization }
}

export async function httpGet(runtime: Runtime, url: URL, access?: Access): Promise<Buffer> {
  return (await httpRequest(runtime, url, access)).body
}

/** Follows redirects itself, so that each host is checked and credentials stay with their origin. */
export async function httpRequest(runtime: Runtime, start: URL, given?: Access): Promise<Answer> {
  const access = accessFor(start, given)
  let next = start
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const url = next
    if (!/^https?:$/.test(url.protocol))
      throw new GapError('unsupported', `${withoutCredentials(url.href)} is not an HTTP or HTTPS address`)
    const answer = await contact(runtime, url, () =>
      get(runtime, url, url.origin === access.origin ? access : undefined),
    )
    if (!(answer instanceof URL)) return answer
    next = answer
  }
  throw new GapError('download-failed', `${start.host} redirects more than ${MAX_REDIRECTS} times`)
}

/** The answer, or where a redirect leads. */
async function get(runtime: Runtime, url: URL, access: Access | undefined): Promise<Answer | URL> {
  let dispatcher: Dispatcher | undefined
  try {
    const proxy = proxyFor(runtime.env, url)
    const tls = { ...access?.tls, ca: access?.tls?.ca ?? authoritiesOf(runtime) }
    dispatcher = proxy ? new ProxyAgent({ uri: proxy, requestTls: tls }) : new Agent({ connect: tls })
    // An index shrinks tenfold. An archive must arrive as it is, and some servers label it as gzip-encoded.
    const encoding = /\.(tgz|gz)$/.test(url.pathname) ? 'identity' : 'gzip'
    const { statusCode, headers, body } = await request(url.origin + url.pathname + url.search, {
      dispatcher,
      headers: {
        'user-agent': 'driftlint',
        'accept-encoding': encoding,
        authorization: access?.authorization,
        accept: access?.accept,
      },
      headersTimeout: SILENCE_MS,
      bodyTimeout: SILENCE_MS,
      signal: AbortSignal.timeout(LIMITS.downloadSeconds * 1000),
    })
    body.on('error', () => undefined)
    if (statusCode >= 300 && statusCode < 400 && typeof headers.location === 'string')
      return parseUrl(headers.location, url)
    if (statusCode !== 200) throw refusal(url, statusCode, String(headers['www-authenticate'] ?? ''))
    if (Number(headers['content-length']) > LIMITS.downloadBytes) throw tooLarge()
    const content = await readBody(body)
    const link = headers.link?.toString()
    if (encoding !== 'gzip' || headers['content-encoding'] !== 'gzip') return { body: content, link }
    return { body: await promisify(gunzip)(content, { maxOutputLength: LIMITS.downloadBytes }), link }
  } catch (error) {
    throw error instanceof GapError ? error : networkFault(url, error)
  } finally {
    await dispatcher?.destroy()
  }
}

/** Node's own authorities, and those that Helm would take: https://pkg.go.dev/crypto/x509#SystemCertPool */
const authoritiesOf = oncePer(({ env }: Runtime): string[] | undefined => {
  if (!env.SSL_CERT_FILE && !env.SSL_CERT_DIR) return undefined
  const folders = env.SSL_CERT_DIR?.split(path.delimiter) ?? []
  const inFolders = folders.flatMap(
    (folder) => attempt(() => fs.readdirSync(folder).map((name) => path.join(folder, name))) ?? [],
  )
  const files = [env.SSL_CERT_FILE, env.NODE_EXTRA_CA_CERTS, ...inFolders]
  return [...rootCertificates, ...files.flatMap((file) => (file && attempt(() => fs.readFileSync(file, 'utf8'))) || [])]
})

async function readBody(body: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = []
  let bytes = 0
  for await (const chunk of body) {
    bytes += chunk.length
    if (bytes > LIMITS.downloadBytes) throw tooLarge()
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

function tooLarge(): GapError {
  return new GapError('limit', `it is larger than the limit of ${mebibytes(LIMITS.downloadBytes)}`)
}

function refusal(url: URL, status: number, challenge: string): GapError {
  const reason = `${url.origin}${url.pathname} answered ${status}`
  if (status === 401 || status === 403) return new DeniedError(reason, challenge)
  return new GapError('download-failed', reason, status >= 500 || status === 408 || status === 429)
}

function networkFault(url: URL, error: unknown): GapError {
  const cause = errorCode(error) ?? withoutCredentials(messageOf(error))
  if (cause === 'ERR_BUFFER_TOO_LARGE') return tooLarge()
  if (NO_ANSWER.test(cause)) return new UnreachableError(url, cause)
  const isLasting = /CERT|SSL|TLS|SIGNATURE|INVALID|EPROTO/.test(cause)
  const advice = /SELF_SIGNED|UNABLE_TO_(?:VERIFY|GET_ISSUER)/.test(cause)
    ? '; name its authority in SSL_CERT_FILE'
    : ''
  return new GapError('download-failed', `the connection to ${url.host} failed (${cause})${advice}`, !isLasting)
}

/** The proxy that Helm would use: https://pkg.go.dev/golang.org/x/net/http/httpproxy#Config */
export function proxyFor(env: NodeJS.ProcessEnv, url: URL): string | undefined {
  const setting = (name: string) => env[name.toUpperCase()] || env[name]
  const proxy = setting(url.protocol === 'https:' ? 'https_proxy' : 'http_proxy')
  const exempts = (entry: string) =>
    entry === '*' || [url.hostname, url.host].some((host) => `.${host}`.endsWith(entry.replace(/^\*?\.?/, '.')))
  const exemptions =
    setting('no_proxy')
      ?.toLowerCase()
      .match(/[^\s,]+/g) ?? []
  if (!proxy || isLoopback(url) || exemptions.some(exempts)) return undefined
  return proxy.includes('://') ? proxy : `http://${proxy}`
}
