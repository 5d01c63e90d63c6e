import type { ValuesBlock } from '../model/source.js'
import { countOf, listOf } from '../system/prose.js'

/** What to say of a vetted chart's values: a heading, and the block with its caveats as comments. */
export function valuesBlockInWords(
  valuesBlock: ValuesBlock | undefined,
): { heading: string; lines: string[] } | undefined {
  if (!valuesBlock) return undefined
  const { values, secrets, examples, remaining } = valuesBlock
  const ends = remaining.length > 0 ? `end all but ${countOf(remaining.length, 'finding')} of drift` : 'end the drift'
  const caveats = [
    ...secrets.map(
      ({ name, keys }) =>
        `Something must create the Secret ${name}${keys.length > 0 ? `, with ${listOf(keys, 20)}` : ''}.`,
    ),
    ...examples.map((path) => `${path} is an example: choose your own, and keep it out of Git.`),
  ]
  return {
    heading: `These values ${ends}, as rendering with them shows:`,
    lines: [...caveats.map((caveat) => `# ${caveat.replace(/\s+/g, ' ')}`), ...values.trimEnd().split('\n')],
  }
}
