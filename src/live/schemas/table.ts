import { brotliDecompressSync } from 'node:zlib'
import { readPackaged } from '../../package.js'
import { memoized, once } from '../../system/collections.js'
import type { Schema } from './schema.js'

export const TABLES_FOLDER = 'src/live/schemas/tables'
export const KUBERNETES = 'kubernetes'

/** `ID.releases.json.br`: what each release of Kubernetes or of an operator serves. */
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

/** An item of `ID.schemas.json.br`. Children are indexes into that list, so releases share all that is equal. */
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
    this.catalogue = readCompressed(`${id}.releases`) as Catalogue
    this.#stored = once(() => readCompressed(`${id}.schemas`) as StoredSchema[])
  }

  get newest(): string {
    return this.catalogue.releases.at(-1) ?? ''
  }

  kind(group: string, kind: string): Catalogue['kinds'][string] | undefined {
    return this.catalogue.kinds[`${group}/${kind}`]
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

function readCompressed(name: string): unknown {
  return JSON.parse(brotliDecompressSync(readPackaged(`${TABLES_FOLDER}/${name}.json.br`)).toString())
}
