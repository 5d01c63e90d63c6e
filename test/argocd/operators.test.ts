// Replays each pack's writes on a whole Argo CD. MEASURE=new stores the verdicts of new and changed examples.
import fs from 'node:fs'
import { expect } from 'vitest'
import { operatorOf } from '../../src/live/schemas/operators.js'
import { tableOf } from '../../src/live/schemas/table.js'
import { mergePatch } from '../../src/model/json.js'
import { splitApiVersion } from '../../src/model/manifest.js'
import { uniqueBy } from '../../src/system/collections.js'
import {
  EXAMPLES,
  TRACKING_LABEL,
  VERDICTS,
  batchesOf,
  looseDefinition,
  releasesIn,
  settingsOf,
  shopUnder,
  storedVerdicts,
} from '../operators/examples.js'
import { STRATEGIES } from '../support/truth.js'
import { definitionsOf } from './lab/definitions.js'
import { test } from './lab/fixture.js'

const isMeasuring = process.env.MEASURE === 'new'
const stored = storedVerdicts()
const chosen = EXAMPLES.filter(({ name, digest }) => !isMeasuring || stored[name]?.digest !== digest)

function definitionsFor(batch) {
  const objects = batch.flatMap(({ objects, child }) => [...objects, child ?? []].flat())
  return uniqueBy(objects, ({ apiVersion, kind }) => `${splitApiVersion(apiVersion).group}/${kind}`).flatMap(
    ({ apiVersion, kind }) => {
      const { group, version } = splitApiVersion(apiVersion)
      const id = operatorOf(group, kind)?.id
      if (id === 'argo-cd' || tableOf('kubernetes').kind(group, kind)) return []
      if (!id || !tableOf(id).kind(group, kind)) return looseDefinition({ group, version, kind })
      return definitionsOf(`${id}@${releasesIn(batch)[id] ?? tableOf(id).newest}`, [kind]).filter(
        ({ spec }) => spec.group === group,
      )
    },
  )
}

const editsOf = ({ patch = {} }) =>
  Object.entries(patch).map(([pointer, value]) => (value === null ? { remove: pointer } : { set: pointer, value }))

async function measure(lab, batch, definitions, strategy) {
  const pluralOf = ({ kind }) =>
    definitions.find(({ spec }) => spec.names.kind === kind)?.spec.names.plural ?? `${kind.toLowerCase()}s`
  await lab.configure(settingsOf(batch))
  await lab.admit(
    batch
      .filter(({ write }) => write.onAdmission)
      .flatMap(({ objects: [written], ...example }) =>
        editsOf(example).map((edit) => ({ resource: pluralOf(written), name: written.metadata.name, ...edit })),
      ),
  )
  lab.serve({ 'shop/manifests.yaml': batch.flatMap(({ objects }) => objects) })
  await lab.apply(shopUnder(strategy))
  expect(await lab.sync('shop')).toEqual([])

  for (const example of batch.filter(({ write }) => !write.onAdmission)) {
    const { objects, child, write } = example
    const to = `${objects[0].kind}/${objects[0].metadata.name}`
    if (child) await lab.apply(mergePatch(child, { metadata: { labels: { [TRACKING_LABEL]: 'shop' } } }))
    for (const edit of editsOf(example)) await lab.write({ to, by: write.managers?.[0] ?? 'manager', ...edit })
  }
  const { drift, comparisonErrors } = await lab.verdict('shop')
  expect(comparisonErrors).toEqual([])
  await lab.clear()
  return batch.map(({ objects, child }) => {
    const { kind, metadata } = child ?? objects[0]
    const found = drift.find((object) => object.kind === kind && object.name === metadata.name)
    return found?.extra ? ['extra'] : (found?.fields.toSorted() ?? [])
  })
}

test.for(batchesOf(chosen).map((batch, index) => [index + 1, batch]))(
  "the packs' writes, part %i",
  async ([, batch], { lab }) => {
    const definitions = definitionsFor(batch)
    await lab.install(definitions)
    const verdicts = Object.fromEntries(batch.map(({ name, digest }) => [name, { digest }]))
    for (const strategy of STRATEGIES) {
      const measured = await measure(lab, batch, definitions, strategy)
      for (const [index, { name }] of batch.entries()) verdicts[name][strategy] = measured[index]
    }
    if (isMeasuring) {
      const all = { ...storedVerdicts(), ...verdicts }
      const kept = EXAMPLES.filter(({ name }) => all[name]).map(({ name }) => [name, all[name]])
      fs.writeFileSync(VERDICTS, `${JSON.stringify(Object.fromEntries(kept))}\n`)
    }
    expect(storedVerdicts()).toMatchObject(verdicts)
  },
)
