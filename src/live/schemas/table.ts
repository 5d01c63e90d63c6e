import { brotliDecompressSync } from 'node:zlib'
import { readPackaged } from '../../package.js'
import { memoized, once } from '../../system/collections.js'
import { PACKS_FOLDER } from './operators.js'
import type { Schema } from './schema.js'

export const KUBERNETES = 'kubernetes'

/** The id of the table that holds an operator's Go types, in place of its CRDs. */
export const goTypesOf = (operatorId: string) => `${operatorId}/go-types`

export function tableFile(id: string, part: 'releases' | 'schemas'): string {
  if (id === KUBERNETES) return `src/live/schemas/tables/${id}.${part}.json.br`
  return `${PACKS_FOLDER}/${id}${id.includes('/') ? '.' : '/'}${part}.json.br`
}

/** `releases.json.br`: what each release of Kubernetes or of an operator serves. */
export interface Catalogue {
  /** Oldest first. */
  releases: string[]
  /** Those made within two years of the newest. */
  recent: string[]
  /** By chart name: the release that each version of the chart installs. */
  charts: Record<string, Record<string, string>>
  /** By `group/Kind`. An entry of `history` holds from the release of that index until the next entry. */
  kinds: Record<string, { clusterScoped: boolean; history: { from: number; versions: Record<string, number> }[] }>
  /** By `apiVersion/Kind`: the first release of Kubernetes that no longer serves it. */
  retired?: Record<string, string>
}

/** An item of `schemas.json.br`. Children are indexes into that list, so releases share all that is equal. */
export interface StoredSchema extends Omit<Schema, 'fields' | 'values' | 'items'> {
  fields?: Record<string, number>
  values?: number
  items?: number
}

/** The facts that ship for Kubernetes or for one operator. Schemas are read only when one is asked for. */
export class Table {
  readonly catalogue: Catalogue
  readonly #stored: () => StoredSchema[]
  readonly #schemas = new Map<number, Schema>()

  constructor(id: string) {
    this.catalogue = readCompressed(tableFile(id, 'releases')) as Catalogue
    this.#stored = once(() => readCompressed(tableFile(id, 'schemas')) as StoredSchema[])
  }

  get newest(): string {
    return this.catalogue.releases.at(-1) ?? ''
  }

  kind(group: string, kind: string): Catalogue['kinds'][string] | undefined {
    return this.catalogue.kinds[`${group}/${kind}`]
  }

  /** The recent releases, or those that last had a kind which all of them lack. */
  recentWith(group: string, kind: string): string[] {
    const { recent, releases } = this.catalogue
    const hasKind = (release: string) => this.servedVersions(group, kind, release).length > 0
    return recent.some(hasKind) ? recent : releases.filter(hasKind)
  }

  servedVersions(group: string, kind: string, release: string): string[] {
    return Object.keys(this.#versions(group, kind, release))
  }

  /** The same object for all releases in which the schema is the same. */
  schema(group: string, kind: string, version: string, release: string): Schema | undefined {
    const versions = this.#versions(group, kind, release)
    return Object.hasOwn(versions, version) ? this.#load(versions[version]) : undefined
  }

  #versions(group: string, kind: string, release: string): Record<string, number> {
    const index = this.catalogue.releases.indexOf(release)
    return this.kind(group, kind)?.history.findLast(({ from }) => from <= index)?.versions ?? {}
  }

  #load(index = -1): Schema | undefined {
    const known = this.#schemas.get(index)
    const stored = this.#stored()[index]
    if (known || !stored) return known
    const { fields, values, items, ...facts } = stored
    const schema: Schema = facts
    // Remembered before its children are read, as a schema may hold itself.
    this.#schemas.set(index, schema)
    schema.fields = fields && Object.fromEntries(Object.entries(fields).map(([key, at]) => [key, this.#load(at) ?? {}]))
    schema.values = this.#load(values)
    schema.items = this.#load(items)
    return schema
  }
}

const tables = new Map<string, Table>()

export function tableOf(id: string): Table {
  return memoized(tables, id, () => new Table(id))
}

function readCompressed(file: string): unknown {
  return JSON.parse(brotliDecompressSync(readPackaged(file)).toString())
}
