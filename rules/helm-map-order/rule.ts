import type { Rule } from '../../src/api.js'
import { varyingCalls } from '../helm-random/varying-calls.js'

export const helmMapOrder: Rule = {
  id: 'helm-map-order',
  summary: 'A chart lists the keys or values of a map, which come in no fixed order.',
  severity: 'error',
  ...varyingCalls({
    family: 'map-order',
    prefersSource: true,
    message: (object, fields, call) =>
      `${object} gets its ${fields} from ${call.function}, whose order changes between renders`,
    atSource: ({ sorting, function: name }) => ({
      kind: 'source',
      description:
        sorting || name === 'keys'
          ? `pipe the result of ${name} through sortAlpha`
          : 'range over the map itself, which goes in the order of its keys',
      steps: sorting && [{ action: 'rewrite', ...sorting }],
    }),
  }),
}
