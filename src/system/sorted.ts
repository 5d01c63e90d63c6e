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
