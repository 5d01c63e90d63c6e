import { expect, test } from 'vitest'
import { exitCodeFor } from '../../src/report/exit-code.js'
import { finding, report, target, unchecked } from './findings.js'

const warning = finding({ severity: 'warning' })
const comparison = { base: 'abc', fixed: [], unchanged: 0, unaffected: 3 }
const withGap = (fields) => ({ applications: [target('shop'), unchecked('vault', fields)] })

test.each([
  ['a clean run', report(), {}, 0],
  ['an error', report([finding()]), {}, 1],
  ['an error that may not fail', report([finding()]), { failOn: 'never' }, 0],
  ['a warning', report([warning]), {}, 0],
  ['a warning that fails', report([warning]), { failOn: 'warning' }, 1],
  ['a warning where notes fail', report([warning]), { failOn: 'note' }, 1],
  ['a gap', report([], withGap()), {}, 0],
  ['a gap that fails', report([], withGap({ status: 'partly-checked' })), { requireComplete: true }, 1],
  [
    'a guess where gaps fail',
    report([], { applications: [target('shop', { guess: 'g' })] }),
    { requireComplete: true },
    1,
  ],
  ['an unread file where gaps fail', report([], { uncheckedFiles: [{ file: 'a' }] }), { requireComplete: true }, 1],
  [
    'a leftover where gaps fail',
    report([], { standalone: [unchecked('a', { reasonCode: 'leftover' })] }),
    { requireComplete: true },
    0,
  ],
  ['a hidden warning that fails', report([], { hidden: { warning: 1 } }), { failOn: 'warning' }, 1],
  ['nothing to check', report([], { applications: [] }), {}, 2],
  ['nothing checked', report([], { applications: [unchecked('vault')] }), {}, 2],
  ['nothing checked where gaps fail', report([], { applications: [unchecked('vault')] }), { requireComplete: true }, 1],
  ['a failed render alone', report([finding()], { applications: [unchecked('shop')] }), {}, 1],
  ['a change that affects nothing', report([], { applications: [], comparison }), {}, 0],
  ['a change that could not be checked', report([], { applications: [unchecked('vault')], comparison }), {}, 0],
  [
    'the same where gaps fail',
    report([], { applications: [unchecked('a')], comparison }),
    { requireComplete: true },
    1,
  ],
  ['a fault of ours', report([finding()], withGap({ reasonCode: 'internal' })), {}, 2],
  ['a killed renderer', report([], withGap({ reasonCode: 'interrupted' })), { failOn: 'never' }, 2],
])('%s', (_, result, policy, code) => {
  expect(exitCodeFor(result, { failOn: 'error', requireComplete: false, ...policy })).toBe(code)
})
