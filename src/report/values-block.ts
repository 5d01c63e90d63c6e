import { STRATEGIES } from '../model/application.js'
import type { Report } from '../model/report.js'
import type { ValuesBlock } from '../model/source.js'
import { countOf, listOf } from '../system/prose.js'
import { countCauses } from './causes.js'
import { isComplete, targetsOf } from './coverage.js'

/** The verdict on a vetted chart: a sentence or two, and the values with their caveats as comments. */
export function vettedInWords(report: Report, block: ValuesBlock): { sentences: string[]; yaml: string[] } {
  const { findings } = report
  const isRendered = targetsOf(report).some(({ objects }) => objects > 0)
  if (!isRendered) return { sentences: ['Drift: not known, as the chart gave no objects.'], yaml: [] }
  const { values, secrets, examples, remaining } = block
  const counts = STRATEGIES.map((strategy) => {
    const count = countCauses(findings.filter(({ visibleUnder }) => visibleUnder?.includes(strategy)))
    return `${count > 0 ? countOf(count, 'finding') : 'none'} under ${strategy}`
  })
  const drift = `Drift${isComplete(report) ? '' : ' in what was checked'}: ${counts.join(', ')}.`
  if (values === '')
    return {
      sentences: [drift, ...(remaining.length > 0 ? ['No value of the chart was found that ends it.'] : [])],
      yaml: [],
    }
  const left = countCauses(findings.filter(({ fingerprint }) => remaining.includes(fingerprint)))
  const ends = remaining.length > 0 ? `end all but ${countOf(left, 'finding')} of it` : 'end it'
  const caveats = [
    ...secrets.map(
      ({ name, keys }) =>
        `Something must create the Secret ${name}${keys.length > 0 ? `, with ${listOf(keys, 20)}` : ''}.`,
    ),
    ...examples.map((path) => `${path} is an example: choose your own, and keep it out of Git.`),
  ]
  return {
    sentences: [drift, `These values ${ends}, as rendering with them shows:`],
    yaml: [...caveats.map((caveat) => `# ${caveat.replace(/\s+/g, ' ')}`), ...values.trimEnd().split('\n')],
  }
}
