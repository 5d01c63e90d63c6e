// Derives a pack's releases and schemas from its upstream CRDs.
import { Minimatch, braceExpand } from 'minimatch'
import semver from 'semver'
import { definedKind } from '../../src/live/schemas/installed.js'
import { type Schema, readOpenApi, servedVersions } from '../../src/live/schemas/schema.js'
import { type Json, stringAt, valueAt } from '../../src/model/json.js'
import { uniqueBy } from '../../src/system/collections.js'
import { parseDocuments } from '../../src/yaml/parse.js'
import { Clone } from '../tables/clone.js'
import { type ServedKind, TableWriter } from '../tables/table-writer.js'
import type { Pack } from './pack.js'

const TWO_YEARS = 2 * 365 * 24 * 60 * 60 * 1000

interface UpstreamRelease {
  version: string
  ref: string
  date: Date
}

/** Oldest first. */
function taggedReleases(clone: Clone, tagPrefix = ''): UpstreamRelease[] {
  const tagged = clone.tags().flatMap(({ tag, date }) => {
    const version = tag.startsWith(tagPrefix) && /^v?(\d+\.\d+\.\d+)$/.exec(tag.slice(tagPrefix.length))?.[1]
    return version && semver.valid(version) ? [{ ref: `refs/tags/${tag}`, date, version }] : []
  })
  return uniqueBy(tagged, ({ version }) => version).sort((left, right) => semver.compare(left.version, right.version))
}

export function releasesOf({ tagPrefix, since = '0.0.0', refs }: NonNullable<Pack['upstream']>, clone: Clone) {
  if (refs) return Object.entries(refs).map(([version, ref]) => ({ version, ref, date: clone.dateOf(ref) }))
  return taggedReleases(clone, tagPrefix).filter(({ version }) => semver.gte(version, since))
}

function documentsIn(text: string): Json[] {
  // Charts keep Helm actions in the metadata of their CRDs.
  const plain = text.replace(/^[ \t]*\{\{.*\}\}[ \t]*$/gm, '').replace(/: ["']?\{\{.*\}\}.*$/gm, ':')
  return parseDocuments(plain).map(({ value, error }) => {
    if (error) throw new Error(`line ${error.line}: ${error.message}`)
    return value
  })
}

/** The CRDs in a Go map of raw strings, each of which is a whole CRD or only its schema. */
function definitionsInGo(text: string, { upstream }: Pack): Json[] {
  const entries = text.replaceAll('` + "`" + `', "'").matchAll(/^\t"(\w+)": +`([^`]*)`/gm)
  return [...entries].flatMap(([, key, yaml]) => {
    if (!yaml.startsWith('openAPIV3Schema')) return documentsIn(yaml)
    const bare = upstream?.bareSchemas?.find(({ kind }) => kind.toLowerCase() === key)
    if (!bare) return []
    const [schema] = documentsIn(yaml)
    const { group, kind, versions, clusterScoped } = bare
    const scope = clusterScoped ? 'Cluster' : 'Namespaced'
    return {
      spec: { group, names: { kind }, scope, versions: versions.map((name) => ({ name, served: true, schema })) },
    }
  })
}

const readWithoutRequired = (node: Json): Schema => ({ ...readOpenApi(node, readWithoutRequired), required: undefined })

function servedKinds(definitions: Json[], { groups = [], kinds, upstream }: Pack, writer: TableWriter): ServedKind[] {
  const read = upstream?.fillsRequired ? readWithoutRequired : readOpenApi
  return definitions.flatMap((definition) => {
    const { group, kind } = definedKind(definition)
    const served = [...servedVersions(definition)]
    if (!groups.includes(group) || kinds?.includes(kind) === false || served.length === 0) return []
    const keepsAll = valueAt(definition, 'spec', 'preserveUnknownFields') === true
    const versions = served.map(([name, schema]) => [name, writer.store(read(keepsAll ? null : schema))])
    const clusterScoped = stringAt(definition, 'spec', 'scope') === 'Cluster'
    return [{ group, kind, clusterScoped, versions: Object.fromEntries(versions) }]
  })
}

function appVersions(clones: string, { repository, tagPrefix, chartFile }: Record<string, string>) {
  const clone = new Clone(clones, repository)
  const charts = taggedReleases(clone, tagPrefix)
  const texts = clone.readAll(charts.map(({ ref }) => `${ref}:${chartFile}`))
  const appVersionIn = (text = '') => /^appVersion:\s*["']?v?(\d+\.\d+\.\d+)/m.exec(text)?.[1]
  return Object.fromEntries(charts.map(({ version }, index) => [version, appVersionIn(texts[index])]))
}

/** Patch releases are read too, since they do add fields. A file is parsed only when its content is new. */
export function writeSchemas(pack: Pack, clones: string): void {
  const { id, upstream, charts = [] } = pack
  if (!upstream) return
  const clone = new Clone(clones, upstream.repository)
  const globs = upstream.crds.map((glob) => new Minimatch(glob))
  const folders = upstream.crds.flatMap((glob) => braceExpand(glob)).map((glob) => glob.replace(/[^/]*\*.*/, ''))
  const writer = new TableWriter()
  const releases = releasesOf(upstream, clone)
  const byContent = new Map<string, ServedKind[]>()
  for (const { ref, version } of releases) {
    const files = clone.files(ref, /./, folders).filter(({ file }) => globs.some((glob) => glob.match(file)))
    const unseen = files.filter((file) => !byContent.has(file.id))
    for (const [index, text] of clone.readAll(unseen.map((file) => file.id)).entries()) {
      const { file, id: content } = unseen[index]
      try {
        if (text === undefined) console.warn(`${id}: the clone lacks ${file} at ${version}`)
        const definitions = file.endsWith('.go') ? definitionsInGo(text ?? '', pack) : documentsIn(text ?? '')
        byContent.set(content, servedKinds(definitions, pack, writer))
      } catch (cause) {
        throw new Error(`${id}: cannot read ${file} at ${version}`, { cause })
      }
    }
    const kinds = files.flatMap((file) => byContent.get(file.id) ?? [])
    if (kinds.length === 0) throw new Error(`${id}: ${upstream.repository} has no such CRDs at ${version}`)
    writer.addRelease(version, kinds)
  }
  const newest = Math.max(...releases.map(({ date }) => date.getTime()))
  writer.write(id, {
    recent: releases.filter(({ date }) => newest - date.getTime() <= TWO_YEARS).map(({ version }) => version),
    charts: Object.fromEntries(
      charts.flatMap(({ name, tagged }) => (tagged ? [[name, appVersions(clones, tagged)]] : [])),
    ),
  })
}
