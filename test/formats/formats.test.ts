import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { lintFolder } from '../support/lint.js'
import { createRepository, temporaryFolder, write } from '../support/repository.js'

const BASELINE = '.driftlint-baseline.json'

function stored(version) {
  const root = temporaryFolder()
  fs.cpSync(path.join(import.meta.dirname, version), root, { recursive: true })
  return root
}

const described = ({ severity, rule, resource }) => [severity, rule, resource?.name].filter(Boolean).join(' ')

test('a version 1 configuration and its suppression comments still act', async () => {
  const { findings, suppressed, ...report } = await lintFolder(stored('v1'), { offline: true })
  // Whether the Helm on PATH is the one of Argo CD 3.4 says nothing of the format.
  const diagnostics = report.diagnostics.filter(({ message }) => !message.startsWith('charts are rendered with Helm'))
  expect({ findings: findings.map(described), suppressed, diagnostics }).toMatchInlineSnapshot(`
    {
      "diagnostics": [],
      "findings": [
        "error helm-random db",
        "error eso-defaults mail",
        "error hpa-replicas web",
        "error unknown-field web",
        "error empty-value web",
        "warning ignore-ineffective",
        "warning helm-map-order settings",
      ],
      "suppressed": 4,
    }
  `)
})

test('every entry of a version 1 baseline still matches its finding', async () => {
  const root = stored('v1')
  const { findings: entries } = JSON.parse(fs.readFileSync(path.join(root, BASELINE), 'utf8'))
  expect(await lintFolder(root, { offline: true, baseline: BASELINE })).toMatchObject({
    findings: [],
    baseline: { matched: entries.length, stale: [] },
  })
})

const pinned = JSON.parse(fs.readFileSync(path.join(import.meta.dirname, 'v1/fingerprints.json'), 'utf8'))

test.for(Object.keys(pinned))('%s keeps the fingerprints that version 1 baselines hold', async (id) => {
  const { committed, edited, fingerprints } = pinned[id]
  const root = createRepository(committed)
  write(root, edited ?? {})
  const { findings } = await lintFolder(root, { offline: true, since: edited && 'HEAD' })
  expect(fingerprints).not.toEqual([])
  expect(findings.filter(({ rule }) => rule === id).map(({ fingerprint }) => fingerprint)).toEqual(fingerprints)
})
