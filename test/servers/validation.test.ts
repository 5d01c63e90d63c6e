// DRY_RUNS and SEED widen the search. KUBE_APISERVER names the server of another release.
import { setTimeout as sleep } from 'node:timers/promises'
import fc from 'fast-check'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { ApiServer } from '../../scripts/tables/api-server.js'
import { SPECIMENS } from '../../scripts/tables/specimens.js'
import { withDependentDefaults } from '../../src/live/built-in-defaults.js'
import { builtInSchema } from '../../src/live/schemas/built-with.js'
import { readBoundedOpenApi } from '../../src/live/schemas/schema.js'
import { refusalsOf } from '../../src/live/validation.js'
import { differingPaths, valueAt, withValue } from '../../src/model/json.js'
import { splitApiVersion } from '../../src/model/manifest.js'
import { groupBy } from '../../src/system/collections.js'
import { KINDS, METADATA } from '../argocd/generator/kinds.js'
import { pathOf } from '../argocd/lab/writes.js'
import { TEXT, cart, cartDefinition, list, map } from '../support/definitions.js'
import { edited, editsOf } from './mutations.js'

const numRuns = Number(process.env.DRY_RUNS ?? 1500)
const seed = Number(process.env.SEED ?? 1)

let server, release, served
beforeAll(async () => {
  server = await ApiServer.start(process.env.KUBE_APISERVER)
  release = `1.${parseInt((await server.get('/version')).minor)}.0`
  served = []
  for (const specimen of SPECIMENS) if (await server.collection(specimen)) served.push(specimen)
})
afterAll(() => server?.stop())

const schemaOf = ({ apiVersion, kind }) => builtInSchema({ ...splitApiVersion(apiVersion), kind }, release)
const refusals = (object, schema) =>
  refusalsOf(object, schema).filter(
    ({ reason, onlyServerSide, since = release }) => reason !== 'keyless' && !onlyServerSide && since <= release,
  )

/** Objects with one field changed, or two in one map. */
function mutantsOf(specimen, schema, count) {
  const byParent = groupBy(editsOf(specimen, schema), ({ path }) => path.slice(0, -1).join('/'))
  const edits = [...byParent.values()].map((near) => fc.array(fc.constantFrom(...near), { minLength: 1, maxLength: 2 }))
  return fc
    .sample(fc.oneof(...edits), { seed, numRuns: count })
    .map((chosen) => ({ chosen, object: edited(specimen, chosen) }))
}

test('no specimen is refused, and each default that depends on another field is the one that the server gives', async () => {
  for (const specimen of served) {
    expect(refusals(specimen, schemaOf(specimen))).toEqual([])
    const [{ body }, ours] = [await server.dryRun(specimen), withDependentDefaults(specimen)]
    for (const path of differingPaths(specimen, ours))
      expect({ [path.join('.')]: valueAt(body, ...path) }).toMatchObject({ [path.join('.')]: valueAt(ours, ...path) })
  }
})

test("of the values that the lab's generator declares, we refuse exactly those that the server does", async () => {
  const wrong = []
  for (const { base, fields } of KINDS.filter(({ base }) => schemaOf(base))) {
    for (const { pointer, within = {}, required, isUnknown, odd = [], ...field } of [...fields, ...METADATA]) {
      const values = [field.value, field.default, ...odd, required ? undefined : field.zero]
      for (const value of isUnknown ? [] : values.filter((one) => one !== undefined)) {
        const object = [...Object.entries(within), [pointer, value]].reduce(
          (result, [at, one]) => withValue(result, pathOf(at), one),
          { ...base, metadata: { name: 'web' } },
        )
        const isRefused = refusals(object, schemaOf(base)).length > 0
        if ((await server.dryRun(object)).ok === isRefused)
          wrong.push(`${base.kind} ${pointer}: ${JSON.stringify(value)}`)
      }
    }
  }
  expect(wrong).toEqual([])
})

test('the server refuses each built-in object that we say it does', { timeout: 1_800_000 }, async () => {
  const [rich, placed] = SPECIMENS.map(({ spec = {}, ...rest }) => ({
    ...rest,
    kind: 'StatefulSet',
    spec: { selector: spec.selector, template: spec.template },
  }))
  const refused = [...served, rich, placed].flatMap((specimen) => {
    const count = Math.ceil((JSON.stringify(specimen).length * numRuns) / 1000)
    return mutantsOf(specimen, schemaOf(specimen), count).flatMap((mutant) => {
      const [refusal, another] = refusals(mutant.object, schemaOf(specimen))
      return refusal && !another ? { ...mutant, refusal } : []
    })
  })
  // Each kind of fault in turn, so that the rare checks are tried as often as the common.
  const byFault = groupBy(refused, ({ refusal }) =>
    refusal.reason === 'type' ? refusal.expected : refusal.fault.replace(/"[^"]*"|\d+/g, ''),
  )
  const inTurn = [...byFault.values()].flatMap((same) => same.map((mutant, round) => ({ ...mutant, round })))
  const accepted = []
  for (const { object, chosen, refusal } of inTurn.sort((left, right) => left.round - right.round).slice(0, numRuns))
    if ((await server.dryRun(object)).ok) accepted.push(`${object.kind} ${refusal.fault}: ${JSON.stringify(chosen)}`)
  expect(accepted).toEqual([])
  expect(byFault.size).toBeGreaterThan(250)
})

test('a custom resource is refused exactly where its CRD says', async () => {
  const size = { 'x-kubernetes-int-or-string': true, pattern: '^[0-9]+([KMGTPE]i|[kMG])?$' }
  const item = map(
    { sku: TEXT, count: { type: 'integer', minimum: 1, maximum: 100, default: 1 } },
    { required: ['sku', 'count'] },
  )
  const definition = cartDefinition({
    owner: { ...TEXT, pattern: '^[a-z.]+$', minLength: 2, maxLength: 60 },
    mode: { ...TEXT, enum: ['web', 'None'] },
    note: { ...TEXT, nullable: true },
    weight: { type: 'number', maximum: 1.5 },
    gift: { type: 'boolean' },
    tags: { type: 'array', items: TEXT, maxItems: 2, 'x-kubernetes-list-type': 'set' },
    items: { ...list({ sku: TEXT }, ['sku']), items: item, minItems: 1 },
    address: map({ city: TEXT, floor: { ...TEXT, nullable: true } }, { required: ['city', 'floor'] }),
    notes: { type: 'object', additionalProperties: TEXT },
    size,
  })
  const specimen = cart({
    owner: 'ada',
    tags: ['a'],
    items: [{ sku: 'a' }],
    address: { city: 'a', floor: null },
    size: '1Gi',
  })
  await server.request('POST', await server.collection(definition), definition)
  while (!(await server.collection(specimen))) await sleep(50)

  const schema = readBoundedOpenApi(definition.spec.versions[0].schema.openAPIV3Schema)
  const wrong = []
  for (const edit of editsOf(specimen, schema, ['spec'])) {
    const object = edited(specimen, [edit])
    const [{ ok, body }, [refusal]] = [await server.dryRun(object), refusals(object, schema)]
    if (ok === !!refusal) wrong.push([edit, refusal?.fault ?? body.message])
  }
  expect(wrong).toEqual([])
})
