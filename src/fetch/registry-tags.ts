import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { type Json, stringAt, stringsAt } from '../model/json.js'
import { attempt } from '../system/cache-files.js'
import { GapError } from '../system/gap.js'
import type { Runtime } from '../system/runtime.js'
import { helmConfigHome, homeOf } from './chart.js'
import { isLoopback, parseUrl } from './hosts.js'
import { type Answer, DeniedError, httpRequest } from './http.js'
import { bestVersion } from './versions.js'

const MOST_PAGES = 100
const MANIFEST_TYPE = 'application/vnd.oci.image.manifest.v1+json'

/**
 * What to ask `helm pull` for, since Helm passes over tags that are not strict versions and Argo CD does not: the tag
 * that a range means, or the digest of a tag such as `latest`.
 */
export async function resolveTag(runtime: Runtime, repository: URL, wanted: string): Promise<string> {
  const client = new RegistryClient(runtime, repository)
  if (/^[a-z_][\w.-]*$/i.test(wanted) && !/^(?:v\d|x\b)/i.test(wanted)) {
    const { body } = await client.get(`manifests/${wanted}`)
    return `sha256:${createHash('sha256').update(body).digest('hex')}`
  }
  const tags: string[] = []
  for (let page = 0, next: string | undefined = 'tags/list'; next !== undefined; page++) {
    if (page === MOST_PAGES) throw new GapError('limit', `its tags take more than the limit of ${MOST_PAGES} requests`)
    const { body, link } = await client.get(next)
    // A tag cannot hold a plus sign, so Helm writes `_` for it.
    tags.push(...stringsAt(jsonOf(body), 'tags').map((tag) => tag.replace('_', '+')))
    next = /<([^>]+)>; *rel="?next/.exec(link ?? '')?.[1]
  }
  const version = bestVersion(tags, wanted)
  if (version === undefined)
    throw new GapError('download-failed', `${repository.host}${repository.pathname} has no such version`)
  return version
}

const jsonOf = (bytes: Buffer) => attempt(() => JSON.parse(bytes.toString()) as Json)

/** https://distribution.github.io/distribution/spec/auth/token/ */
class RegistryClient {
  private base: URL
  private authorization?: string

  constructor(
    private readonly runtime: Runtime,
    private readonly repository: URL,
  ) {
    const host = repository.host === 'docker.io' ? 'registry-1.docker.io' : repository.host
    this.base = new URL(`https://${host}/v2${repository.pathname}/`)
  }

  async get(reference: string): Promise<Answer> {
    const { base, authorization } = this
    try {
      const access = { origin: base.origin, authorization, accept: `${MANIFEST_TYPE}, application/json` }
      return await httpRequest(this.runtime, parseUrl(reference, base), access)
    } catch (error) {
      // As in Docker, only a registry on this machine may do without TLS.
      if (isLoopback(base) && base.protocol === 'https:' && /WRONG_VERSION|PACKET_LENGTH|EPROTO/.test(String(error)))
        this.base = new URL(base.href.replace('https:', 'http:'))
      else if (error instanceof DeniedError && !authorization) this.authorization = await this.logIn(error)
      else throw error
      return this.get(reference)
    }
  }

  private async logIn(denial: DeniedError): Promise<string> {
    const saved = savedLogin(this.runtime.env, this.repository.host)
    const parameter = (name: string) => new RegExp(`\\b${name}="([^"]*)"`).exec(denial.challenge)?.[1]
    if (!/^bearer /i.test(denial.challenge)) {
      if (saved) return saved
      throw denial
    }
    const realm = parseUrl(parameter('realm') ?? '')
    if (realm.protocol !== 'https:' && !isLoopback(realm)) throw denial
    realm.searchParams.set('service', parameter('service') ?? '')
    realm.searchParams.set('scope', `repository:${this.repository.pathname.slice(1)}:pull`)
    const answer = jsonOf((await httpRequest(this.runtime, realm, { origin: realm.origin, authorization: saved })).body)
    return `Bearer ${stringAt(answer, 'token') ?? stringAt(answer, 'access_token') ?? ''}`
  }
}

/** What `helm registry login` or `docker login` wrote, unless a credential helper keeps it. */
function savedLogin(env: NodeJS.ProcessEnv, host: string): string | undefined {
  const files = [
    env.HELM_REGISTRY_CONFIG || path.join(helmConfigHome(env), 'registry/config.json'),
    path.join(env.DOCKER_CONFIG || path.join(homeOf(env), '.docker'), 'config.json'),
  ]
  const logins = files.map((file) =>
    stringAt(
      attempt(() => jsonOf(fs.readFileSync(file))),
      'auths',
      host,
      'auth',
    ),
  )
  const login = logins.find(Boolean)
  return login && `Basic ${login}`
}
