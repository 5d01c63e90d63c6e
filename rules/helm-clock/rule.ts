import type { Rule } from '../../src/api.js'
import { varyingCalls } from '../helm-random/varying-calls.js'

const READS_CLOCK = new Set(['now', 'ago', 'durationRound'])

export const helmClock: Rule = {
  id: 'helm-clock',
  summary: 'A chart writes the time of the render into an object.',
  severity: 'error',
  ...varyingCalls({
    family: 'clock',
    message: (object, fields, call) =>
      READS_CLOCK.has(call.function)
        ? `${object} gets its ${fields} from the clock, so a later render differs`
        : `${object} gets its ${fields} from the clock, since ${call.function} formats the current time unless it is given a time or an integer`,
    atSource: (call) => ({
      kind: 'source',
      description: READS_CLOCK.has(call.function)
        ? `replace ${call.function} with something that changes only when Git does, such as .Chart.AppVersion or a checksum`
        : `convert the argument of ${call.function} with toDate or int64 first`,
    }),
  }),
}
