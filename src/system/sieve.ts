import { memoized } from './collections.js'

/** Enough of a git id that no other content can be made to match it, and too little to open a cache entry with. */
const ID_LENGTH = 24

interface Store {
  read(): { value: unknown } | undefined
  write(value: unknown): void
}

/** Remembers in which files a search found nothing, as it does in most, so that the next run need not read them. */
export class Sieve {
  private store: Store | undefined
  private earlier = new Map<string, Set<string>>()
  private readonly empty = new Map<string, Set<string>>()
  private hasLearnt = false

  open(store: Store): void {
    const stored = (store.read()?.value ?? []) as [string, string[]][]
    this.store = store
    this.earlier = new Map(stored.map(([search, ids]) => [search, new Set(ids)]))
  }

  /** What `find` gives for the file with this content id. It is not called where it once gave `undefined`. */
  search<Found>(name: string, id: string, find: () => Found | undefined): Found | undefined {
    const key = id.slice(0, ID_LENGTH)
    const empty = memoized(this.empty, name, () => new Set<string>())
    if (!empty.has(key) && !this.earlier.get(name)?.has(key)) {
      const found = find()
      if (found !== undefined) return found
      this.hasLearnt = true
    }
    empty.add(key)
    return undefined
  }

  /** Keeps only the files of this run. */
  save(): void {
    if (this.hasLearnt) this.store?.write([...this.empty].map(([name, ids]) => [name, [...ids]]))
  }
}
