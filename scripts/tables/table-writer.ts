import fs from 'node:fs'
import { brotliCompressSync, constants } from 'node:zlib'
import type { Schema } from '../../src/live/schemas/schema.js'
import { type Catalogue, type StoredSchema, tableFile } from '../../src/live/schemas/table.js'

export interface ServedKind {
  group: string
  kind: string
  clusterScoped: boolean
  /** What `store` gave for each served version. */
  versions: Record<string, number>
}

function writeCompressed(file: string, content: unknown): void {
  const params = { [constants.BROTLI_PARAM_QUALITY]: 9 }
  fs.writeFileSync(file, brotliCompressSync(JSON.stringify(content), { params }))
}

/** Collects releases, oldest first, and writes them in the form that src/live/schemas/table.ts reads. */
export class TableWriter {
  readonly #releases: string[] = []
  readonly #kinds: Catalogue['kinds'] = {}
  readonly #stored: StoredSchema[] = []
  readonly #byContent = new Map<string, number>()
  readonly #byIdentity = new WeakMap<Schema, number>()
  readonly #unfinished = new Set<Schema>()

  store(schema: Schema): number {
    // A schema that holds itself needs its index before its content is known.
    if (this.#unfinished.has(schema) && !this.#byIdentity.has(schema))
      this.#byIdentity.set(schema, this.#stored.push({}) - 1)
    const known = this.#byIdentity.get(schema)
    if (known !== undefined) return known

    this.#unfinished.add(schema)
    const { fields, values, items } = schema
    const stored = {
      ...schema,
      fields: fields && Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, this.store(field)])),
      values: values && this.store(values),
      items: items && this.store(items),
    }
    this.#unfinished.delete(schema)

    const content = JSON.stringify(stored)
    const index = this.#byIdentity.get(schema) ?? this.#byContent.get(content) ?? this.#stored.length
    this.#stored[index] = stored
    this.#byContent.set(content, index)
    this.#byIdentity.set(schema, index)
    return index
  }

  addRelease(release: string, kinds: ServedKind[]): void {
    const from = this.#releases.push(release) - 1
    const served = new Map(kinds.map((kind) => [`${kind.group}/${kind.kind}`, kind]))
    for (const [key, { clusterScoped }] of served)
      this.#kinds[key] = { clusterScoped, history: this.#kinds[key]?.history ?? [] }
    for (const [key, { history }] of Object.entries(this.#kinds)) {
      const versions = served.get(key)?.versions ?? {}
      if (JSON.stringify(versions) !== JSON.stringify(history.at(-1)?.versions)) history.push({ from, versions })
    }
  }

  write(id: string, rest: Omit<Catalogue, 'releases' | 'kinds'>): void {
    const catalogue: Catalogue = { releases: this.#releases, kinds: this.#kinds, ...rest }
    writeCompressed(tableFile(id, 'releases'), catalogue)
    writeCompressed(tableFile(id, 'schemas'), this.#stored)
    console.log(`${id}: ${this.#releases.length} releases, ${this.#releases[0]} to ${this.#releases.at(-1)}`)
  }
}
