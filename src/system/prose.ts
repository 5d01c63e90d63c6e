import { closest, distance } from 'fastest-levenshtein'

/** `a, b and c`; past `most` items, `a, b and 7 more`. */
export function listOf(items: readonly string[], most = 5): string {
  const shown = items.length > most ? [...items.slice(0, most - 1), `${items.length - most + 1} more`] : items
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1) ?? ''}` : shown.join('')
}

export function countOf(count: number, singular: string, plural = `${singular}s`): string {
  return `${count} ${count === 1 ? singular : plural}`
}

/** The candidate that a word is probably a misspelling of. */
export function nearMiss(word: string, candidates: readonly string[]): string | undefined {
  if (candidates.includes(word)) return word
  const lowered = candidates.map((candidate) => candidate.toLowerCase())
  if (lowered.length === 0) return undefined
  const best = closest(word.toLowerCase(), lowered)
  const tolerance = word.length <= 4 ? 1 : word.length <= 12 ? 2 : 3
  return distance(word.toLowerCase(), best) <= tolerance ? candidates[lowered.indexOf(best)] : undefined
}
