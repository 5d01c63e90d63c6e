import { memoized } from './collections.js'

/** Enough of a git id that no other content can be made to match it, and too little to open a cache entry with. */
const ID_LENGTH = 24
const NOTHING = 0

interface Store {
  read(): { value: unknown } | undefined
  write(value: unknown): void
}

/** By search, then by file. */
type Notes = Map<string, Map<string, unknown>>
type Stored = [search: string, ids: string[], found: unknown[]][]

/** Remembers what searches found in each file, so that the next run need not read it. In most they find nothing. */
export class Sieve {
  private store: Store | undefined
  private earlier: Notes = new Map()
  private readonly notes: Notes = new Map()
  private hasLearnt = false

  open(store: Store): void {
    const stored = (store.read()?.value ?? []) as Stored
    this.store = store
    this.earlier = new Map(
      stored.map(([search, ids, found]) => [search, new Map(ids.map((id, index) => [id, found[index]]))]),
    )
  }

  /** What `find` gives for the file with this content id. It is not called where it once gave `undefined`. */
  search<Found>(name: string, id: string, find: () => Found | undefined): Found | undefined {
    let found: Found | undefined
    const isThere = this.note(name, id, () => ((found = find()) === undefined ? undefined : true))
    return isThere && (found ?? find())
  }

  /** As `search`, and keeps what is found too. Whoever has the cache can read that, so it holds names and no values. */
  note<Found>(name: string, id: string, find: () => Found | undefined): Found | undefined {
    const key = id.slice(0, ID_LENGTH)
    const notes = memoized(this.notes, name, () => new Map<string, unknown>())
    let found = notes.get(key) ?? this.earlier.get(name)?.get(key)
    if (found === undefined) {
      found = find() ?? NOTHING
      this.hasLearnt = true
    }
    notes.set(key, found)
    return found === NOTHING ? undefined : (found as Found)
  }

  /** Keeps only the files of this run. */
  save(): void {
    if (!this.hasLearnt) return
    this.store?.write(
      [...this.notes].map(([name, notes]) => [name, [...notes.keys()], [...notes.values()]]) satisfies Stored,
    )
  }
}
