import { expect, test } from 'vitest'
import { lintFolder } from '../support/lint.js'
import { createRepository, git } from '../support/repository.js'
import { measuredCases } from '../support/truth.js'

const drifts = ({ verdict }) => verdict.drift.length + verdict.rejected.length + verdict.comparisonErrors.length > 0

/** Each drifting case once, under the first strategy that shows it. */
function driftingCases() {
  return measuredCases()
    .filter(drifts)
    .filter(({ name }, index, all) => all[index - 1]?.name !== name)
}

async function outcomeOf({ name, files }) {
  const root = createRepository(files())
  const { applied, findings } = await lintFolder(root, { offline: true, fix: 'unsafe' })
  const errors = (await lintFolder(root, { offline: true })).findings.filter(({ severity }) => severity === 'error')
  expect(findings.filter(({ severity }) => severity === 'error').length, name).toBe(errors.length)

  const patch = git(root, 'diff')
  expect((await lintFolder(root, { offline: true, fix: 'unsafe' })).applied, `${name}: a second run`).toEqual([])
  expect(git(root, 'diff')).toBe(patch)
  if (errors.length > 0 || applied.length === 0) {
    for (const { fixes } of findings) expect(fixes, `${name}: advice`).not.toEqual([])
    return 'by hand'
  }
  return 'fixed'
}

test(
  '--fix=unsafe ends the drift of at least 90% of the measured cases, as the manual states',
  { timeout: 600_000 },
  async () => {
    const outcomes = []
    for (const one of driftingCases()) outcomes.push(await outcomeOf(one))
    const count = (outcome) => outcomes.filter((other) => other === outcome).length

    expect(count('by hand') / outcomes.length).toBeLessThanOrEqual(0.1)
  },
)
