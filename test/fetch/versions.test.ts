import { spawnSync } from 'node:child_process'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { findTool } from '../../src/fetch/tools/find.js'
import { bestVersion } from '../../src/fetch/versions.js'
import { createRuntime } from '../../src/system/runtime.js'
import { temporaryFolder, write } from '../support/repository.js'

const VERSIONS = [
  '0.0.3',
  '0.1.0',
  '0.1.5',
  '1.0.0',
  'v1.2.0',
  '1.2.3',
  '1.10.0+build.1',
  '2.0.0-rc.1',
  '2.1',
  '3.0.0-a',
]

test.each([
  ['*', '2.1'],
  ['1.2.0', 'v1.2.0'],
  ['1.10.0', '1.10.0+build.1'],
  ['1.2', '1.2.3'],
  ['>= 1.0, < 1.3, != 1.2.3', 'v1.2.0'],
  ['1.0 - 1.2', '1.2.3'],
  ['0.0.x || ~0.1', '0.1.5'],
  ['>=1.0.0-0', '3.0.0-a'],
  ['nightly', 'nightly'],
  ['latest', undefined],
  ['^4', undefined],
])('%s picks %s', (wanted, picked) => {
  expect(bestVersion([...VERSIONS, 'nightly'], wanted)).toBe(picked)
})

test("agrees with Helm's own constraints", async () => {
  const term = fc
    .tuple(
      fc.constantFrom('', '=', '!=', '>', '>=', '=>', '<', '<=', '~', '~>', '^', '>= '),
      fc.constantFrom(
        '1',
        '1.x',
        '1.2',
        '1.2.*',
        'v1.2.3',
        '0.1.0',
        '0.0.3',
        '2.0.0',
        '1.0.0-0',
        '1.2-0',
        '2.0.0-rc.1',
      ),
    )
    .map((parts) => parts.join(''))
  const joined = fc.tuple(term, fc.constantFrom(', ', ' ', ' || '), term).map((parts) => parts.join(''))
  const constraints = fc.sample(fc.oneof(term, joined), { seed: 1, numRuns: 400 })
  const chart = temporaryFolder()
  write(chart, {
    'Chart.yaml': { apiVersion: 'v2', name: 'probe', version: '1.0.0' },
    'values.yaml': { constraints, versions: VERSIONS },
    'templates/all.yaml':
      'met: "{{ range $c := .Values.constraints }}{{ range $.Values.versions }}{{ semverCompare $c . }} {{ end }};{{ end }}"',
  })
  const helm = await findTool(createRuntime(), 'helm')
  const { stdout } = spawnSync(helm.path, ['template', chart], { encoding: 'utf8' })
  const rows = /met: "(.*);"/.exec(stdout)[1].split(';')
  const meeting = (accepts) => constraints.map((text, row) => `${text}: ${VERSIONS.filter(accepts(text, row))}`)
  expect(meeting((text) => (version) => bestVersion([version], text))).toEqual(
    meeting((_, row) => (_, column) => rows[row].split(' ')[column] === 'true'),
  )
})

test('any text picks a candidate or nothing', () => {
  const text = fc.string({ unit: fc.constantFrom(...'01.x*v-+<>=!~^|, a') })
  fc.assert(
    fc.property(text, (wanted) => void expect([...VERSIONS, undefined]).toContain(bestVersion(VERSIONS, wanted))),
    { seed: 1, numRuns: 500 },
  )
})
