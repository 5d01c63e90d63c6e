import { createHash } from 'node:crypto'
import path from 'node:path'
import { expect } from 'vitest'
import { temporaryFolder } from '../support/repository.js'
import { STRATEGIES, caseFolders, measuredCases, readCase } from '../support/truth.js'
import { generate } from './generator/generate.js'
import { compare } from './lab/compare.js'
import { test } from './lab/fixture.js'
import { Unmeasurable, measure, outlineOf, storeVerdict } from './lab/measure.js'

const SEED = Number(process.env.SEED ?? 1)
const OBJECTS = 240
const STORED_CASES = Number(process.env.RUNS ?? 15)

test.for(STRATEGIES)(`the objects of seed ${SEED} are foreseen under %s`, async (strategy, { lab }) => {
  const folder = path.join(temporaryFolder(), `seed-${SEED}`)
  generate(folder, SEED, OBJECTS, await lab.release())
  storeVerdict(folder, strategy, (await measure(lab, folder, strategy)).verdict)

  const { verdicts, wrong } = await compare(measuredCases([folder])[0])
  expect(wrong.map(({ text }) => text)).toEqual([])
  expect(verdicts).toBe(OBJECTS)
})

// Ranked by name, so that a new case changes at most one of the sample.
const rankOf = (folder) =>
  createHash('sha256')
    .update(`${SEED}/${path.basename(folder)}`)
    .digest()
    .readUInt32BE()
const sample = caseFolders()
  .sort((left, right) => rankOf(left) - rankOf(right))
  .slice(0, STORED_CASES)

test.for(sample.map((folder) => [path.basename(folder), folder]))(
  'Argo CD gives the stored verdicts of %s',
  async ([, folder], { lab, skip }) => {
    for (const [strategy, stored] of Object.entries(readCase(folder).verdict)) {
      const { verdict } = await measure(lab, folder, strategy).catch((error) =>
        error instanceof Unmeasurable ? skip(error.message) : Promise.reject(error),
      )
      expect(outlineOf(verdict), strategy).toEqual(outlineOf(stored))
    }
  },
)
