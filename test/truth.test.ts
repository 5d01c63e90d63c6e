import { expect, test } from 'vitest'
import { exitCodeFor } from '../src/report/exit-code.js'
import { lintFiles } from './support/lint.js'
import { disagreements, measuredCases } from './support/truth.js'

test.for(measuredCases().map((one) => [one.name, one.strategy, one]))('%s under %s', async ([, , measured]) => {
  const report = await lintFiles(measured.files())

  expect(disagreements(measured, report)).toEqual([])
  const fails = report.findings.some(({ severity }) => severity === 'error')
  expect(exitCodeFor(report, { failOn: 'error', requireComplete: false })).toBe(fails ? 1 : 0)
})
