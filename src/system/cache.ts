import { createCipheriv, createDecipheriv, createHash, randomBytes } from 'node:crypto'
import os from 'node:os'
import path from 'node:path'
import { attempt, readUsed, store } from './cache-files.js'
import { memoized, once } from './collections.js'
import { digest } from './digest.js'
import { lastingScratch } from './scratch.js'
import { Sieve } from './sieve.js'

// The bundler puts a hash of the source here. Unbundled code changes without notice, so it shares nothing between runs.
const BUILD = process.env.DRIFTLINT_BUILD ?? `source-${process.pid}-${performance.timeOrigin}`

export function defaultCacheDirectory(env: NodeJS.ProcessEnv): string {
  const base = env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache')
  return path.resolve(env.DRIFTLINT_CACHE_DIR || path.join(base, 'driftlint'))
}

/** Results by content, in memory for this run and on disk for the next. A cache that cannot be used only costs time. */
export class Cache {
  /** Whether this run has added to the cache. */
  hasGrown = false
  /** The files and folders outside the snapshot that this run has looked at, whether or not they exist. */
  readonly outside = new Set<string>()
  /** False once this run has used something that may change unseen, such as a branch or a range of versions. */
  isRepeatable = true
  readonly sieve = new Sieve()
  private readonly results = new Map<string, Promise<unknown>>()
  private readonly overflow = once(lastingScratch)

  constructor(readonly directory: string) {}

  /**
   * `key` must hold everything that the result depends on. The result must survive JSON and hold no Secret value.
   * Equal keys are computed once, and a rejection is never stored.
   */
  remember<Result>(kind: string, key: unknown, compute: () => Promise<Result>): Promise<Result> {
    const entry = this.entry(kind, key)
    return this.share(entry.file, async () => {
      const stored = entry.read()
      if (stored) return stored.value as Result
      const result = await compute()
      entry.write(result)
      return result
    })
  }

  /** A place on disk to read and overwrite. The Action shares the folder `results` between runs, and not `reports`. */
  entry(kind: string, key: unknown, folder: 'results' | 'reports' = 'results'): CacheEntry {
    return new CacheEntry(path.join(this.directory, folder, kind), [BUILD, kind, key], () => (this.hasGrown = true))
  }

  /** Computes once in this run, and stores nothing on disk. */
  share<Result>(key: string, compute: () => Promise<Result>): Promise<Result> {
    return memoized(this.results, key, compute) as Promise<Result>
  }

  /**
   * Writes a file below the cache, or where that is read-only or full, to a folder that lasts for this run.
   * Gives its path, or `undefined` if there is no room in either.
   */
  keep(name: string, chunks: readonly (string | Uint8Array)[], mode?: number): string | undefined {
    const file = path.join(this.directory, name)
    if (store(file, chunks, mode)) {
      this.hasGrown = true
      return file
    }
    const temporary = attempt(() => path.join(this.overflow(), name))
    return temporary && store(temporary, chunks, mode) ? temporary : undefined
  }
}

const CIPHER = 'aes-256-gcm'
const NONCE_BYTES = 12
const TAG_BYTES = 16

/**
 * A result on disk. Secrets are masked before they get here, but an Application's inline values or an env var may hold
 * a password too, and CI services share caches widely. So it is encrypted with a hash of its inputs, and only someone
 * who has those can read it. The cipher's tag also shows damage.
 */
export class CacheEntry {
  readonly file: string
  private readonly key: Buffer

  constructor(
    stem: string,
    inputs: unknown,
    private readonly onGrowth: () => void,
  ) {
    this.key = createHash('sha256').update(JSON.stringify(inputs)).digest()
    this.file = `${stem}-${digest(this.key.toString('hex'))}`
  }

  /** `undefined` for an entry that is absent, unreadable or corrupt. */
  read(): { value: unknown } | undefined {
    const bytes = readUsed(this.file)
    return bytes && attempt(() => this.decrypt(bytes))
  }

  write(value: unknown): void {
    const nonce = randomBytes(NONCE_BYTES)
    const cipher = createCipheriv(CIPHER, this.key, nonce)
    const body = [cipher.update(JSON.stringify({ value }), 'utf8'), cipher.final()]
    if (store(this.file, [Buffer.concat([nonce, ...body, cipher.getAuthTag()])])) this.onGrowth()
  }

  private decrypt(bytes: Buffer): { value: unknown } {
    const decipher = createDecipheriv(CIPHER, this.key, bytes.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES })
    const json = decipher.setAuthTag(bytes.subarray(-TAG_BYTES)).update(bytes.subarray(NONCE_BYTES, -TAG_BYTES))
    decipher.final()
    return JSON.parse(json.toString()) as { value: unknown }
  }
}
