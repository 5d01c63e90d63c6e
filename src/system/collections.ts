export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, [Item, ...Item[]]> {
  const groups = new Map<Key, [Item, ...Item[]]>()
  for (const item of items) {
    const key = keyOf(item)
    const group = groups.get(key)
    if (group) group.push(item)
    else groups.set(key, [item])
  }
  return groups
}

export function unique<Item>(items: Iterable<Item>): Item[] {
  return [...new Set(items)]
}

/** The first item for each key. */
export function uniqueBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => unknown): Item[] {
  return [...groupBy(items, keyOf).values()].map(([first]) => first)
}

interface Store<Key, Value> {
  has(key: Key): boolean
  get(key: Key): Value | undefined
  set(key: Key, value: Value): unknown
}

export function memoized<Key, Value>(store: Store<Key, Value>, key: Key, compute: () => Value): Value {
  if (!store.has(key)) store.set(key, compute())
  return store.get(key) as Value
}

/** Computes once for each object that it is given, and lets the result go with that object. */
export function oncePer<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const results = new WeakMap<Key, Value>()
  return (key) => memoized(results, key, () => compute(key))
}

export function once<Value>(compute: () => Value): () => Value {
  let result: { value: Value } | undefined
  return () => (result ??= { value: compute() }).value
}

/** An order that does not depend on the locale. */
export function compareText(left: string, right: string): number {
  return left < right ? -1 : Number(left > right)
}

/** The index of the last item whose key is at most the limit, in a list sorted by that key; -1 if there is none. */
export function lastAtMost<Item>(sorted: readonly Item[], limit: number, keyOf: (item: Item) => number): number {
  let [low, high] = [-1, sorted.length - 1]
  while (low < high) {
    const middle = (low + high + 1) >> 1
    if (keyOf(sorted[middle] as Item) <= limit) low = middle
    else high = middle - 1
  }
  return low
}
