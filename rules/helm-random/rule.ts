import type { Rule } from '../../src/api.js'
import { varyingCalls } from './varying-calls.js'

export const helmRandom: Rule = {
  id: 'helm-random',
  summary: 'A chart makes a random value, certificate or salted hash that differs on every render.',
  severity: 'error',
  ...varyingCalls({
    family: 'random',
    message: (object, fields, call) =>
      `${object} gets a new ${fields}${call.function && ` from ${call.function}`} on every render`,
    atSource: (call) => ({
      kind: 'source',
      description: `change the chart to take this from a value or an existing Secret${call.function && `, not from ${call.function}`}`,
    }),
  }),
}
