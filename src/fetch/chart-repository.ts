import fs from 'node:fs'
import { FAILSAFE_SCHEMA, load } from 'js-yaml'
import { type Json, type JsonObject, isObject } from '../model/json.js'
import { refuseIfTooLarge } from '../repository/disk.js'
import { attempt } from '../system/cache-files.js'
import { memoized, once } from '../system/collections.js'
import { GapError } from '../system/gap.js'
import { nearMiss } from '../system/prose.js'
import type { Runtime } from '../system/runtime.js'
import { decodeText } from '../system/text.js'
import { unpackChart } from './archive.js'
import { helmRepositories } from './chart.js'
import { parseUrl } from './hosts.js'
import { type Access, accessFor, basicAuthorization, httpGet } from './http.js'
import { locateChart as locateInRegistry } from './registry.js'
import type { Located } from './store.js'
import { bestVersion } from './versions.js'

const addressOf = (url: URL) => `${url.origin}${url.pathname.replace(/(?<!\/)\/+$/, '')}/`

/**
 * Finds a chart in an HTTP repository. `helm pull` would fetch and parse the whole index for each chart, and follow
 * it to any host.
 */
export async function locateChart(
  runtime: Runtime,
  repository: URL,
  name: string,
  wanted: string,
): Promise<Omit<Located, 'isPinned'>> {
  const address = addressOf(repository)
  const index = await runtime.cache.share(
    `index ${address}`,
    async () => new IndexFile(decodeText(await get(runtime, repository, 'index.yaml')), address),
  )
  const archives = index.archivesOf(name)
  const version = bestVersion([...archives.keys()], wanted)
  const archive = archives.get(version ?? '')
  if (!version || !archive) throw new GapError('download-failed', `${address} has no such version`)
  return {
    version,
    async load() {
      // Some repositories keep their index and have moved their archives to a registry.
      if (archive.startsWith('oci://'))
        return (await locateInRegistry(runtime, parseUrl(archive.replace(/:[^/:]+$/, '')), '', version)).load()
      runtime.progress.announce(`Downloading chart ${name} ${version} from ${repository.host}`)
      return unpackChart(await get(runtime, repository, archive), `${name}-${version}.tgz`)
    },
  }
}

function get(runtime: Runtime, repository: URL, reference: string): Promise<Buffer> {
  const url = parseUrl(reference, new URL(addressOf(repository)))
  if (!URL.canParse(reference) && url.origin === repository.origin) url.search ||= repository.search
  return httpGet(runtime, url, accessFor(repository, savedAccess(runtime, repository))).catch((error: unknown) => {
    if (!(error instanceof GapError && error.gap.code === 'access-denied')) throw error
    throw new GapError('access-denied', `${error.message}; give Helm its credentials with "helm repo add"`)
  })
}

function savedAccess(runtime: Runtime, repository: URL): Access | undefined {
  const entry = helmRepositories(runtime).find(
    ({ url = '' }) => URL.canParse(url) && addressOf(new URL(url)) === addressOf(repository),
  )
  if (!entry?.url) return undefined
  const read = (file?: string) => (file ? attempt(() => fs.readFileSync(file)) : undefined)
  return accessFor(new URL(entry.url), {
    origin: repository.origin,
    authorization: entry.username && entry.password ? basicAuthorization(entry.username, entry.password) : undefined,
    tls: {
      ca: read(entry.caFile),
      cert: read(entry.certFile),
      key: read(entry.keyFile),
      rejectUnauthorized: entry.insecure_skip_tls_verify !== 'true',
    },
  })
}

/** A chart repository's index.yaml. It can run to tens of megabytes, so only the wanted chart's part is parsed. */
export class IndexFile {
  private readonly archives = new Map<string, Map<string, string>>()
  private readonly entries = once(() => {
    const json = /^\s*\{/.test(this.text) ? attempt(() => JSON.parse(this.text) as Json) : undefined
    const index = json ?? this.parse(this.text)
    return isObject(index) && isObject(index.entries) ? index.entries : undefined
  })
  private readonly sections = once(() => sectionsOf(this.text))

  constructor(
    private readonly text: string,
    private readonly address: string,
  ) {}

  /** The address of each of a chart's archives, by version. */
  archivesOf(name: string): Map<string, string> {
    return memoized(this.archives, name, () => {
      const archives = this.releasesOf(name).flatMap(({ version, urls }) => {
        const url = Array.isArray(urls) ? urls[0] : undefined
        return typeof version === 'string' && typeof url === 'string' ? [[version, url] as const] : []
      })
      // Reversed, so that the first of two equal versions wins.
      return new Map(archives.reverse())
    })
  }

  private releasesOf(name: string): JsonObject[] {
    const sections = this.sections()
    const section = this.parse(sections.get(name) ?? '')
    if (Array.isArray(section)) return section.filter(isObject)
    const entries = sections.size > 0 && !sections.has(name) ? Object.fromEntries(sections) : this.entries()
    if (!entries)
      throw new GapError('download-failed', `${this.address}index.yaml is not the index of a chart repository`)
    const releases = entries[name]
    if (Array.isArray(releases)) return releases.filter(isObject)
    const meant = nearMiss(name, Object.keys(entries))
    throw new GapError('download-failed', `${this.address} has no such chart${meant ? `; did you mean ${meant}?` : ''}`)
  }

  private parse(text: string): Json | undefined {
    refuseIfTooLarge(`${this.address}index.yaml`, text.length)
    // With no type but text, version 1.10 stays 1.10.
    return attempt(() => load(text, { schema: FAILSAFE_SCHEMA, json: true }) as Json)
  }
}

/** The text under each chart's name, if the index is in block style at any indentation. */
function sectionsOf(index: string): Map<string, string> {
  const opening = /^["']?entries["']?:[ \t]*\r?\n(?:[ \t]*(?:#.*)?\r?\n)*(?=( +)\S)/m.exec(index)
  if (!opening) return new Map()
  const rest = index.slice(opening.index + opening[0].length)
  const entries = rest.slice(0, /\n[^\s#]/.exec(rest)?.index)
  const headings = [...entries.matchAll(new RegExp(`^${opening[1] ?? ''}["']?([^\\s#"'-][^"':\\n]*)["']?:`, 'gm'))]
  return new Map(
    headings.map(({ 0: heading, 1: name = '', index: start }, at) => [
      name,
      entries.slice(start + heading.length, headings[at + 1]?.index),
    ]),
  )
}
