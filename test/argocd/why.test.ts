import fs from 'node:fs'
import path from 'node:path'
import { expect, vi } from 'vitest'
import { parse } from 'yaml'
import { RESPECT_IGNORE } from '../../src/model/application.js'
import { unique } from '../../src/system/collections.js'
import { why } from '../support/live.js'
import { ORIGIN, createRepository, temporaryFolder, write } from '../support/repository.js'
import { STRATEGIES, caseFolders, filesOf, readCase } from '../support/truth.js'
import { generate } from './generator/generate.js'
import { test } from './lab/fixture.js'
import { objectsIn } from './lab/lab.js'
import { Unmeasurable, inLab, isLocalApplication, measure } from './lab/measure.js'
import { managersIn, whyDisagreements } from './lab/why.js'

const SEED = Number(process.env.SEED ?? 2)
const OBJECTS = Number(process.env.OBJECTS ?? 40)
const LIKE = new RegExp(process.env.LIKE ?? '.')
const CASES = new RegExp(process.env.CASES ?? '^(helm-random-secret|hpa-replicas-declared)$')

/** A controller does not append an item that is there, as a patch that is sent again would. */
function reconciling({ patch, ...write }) {
  const [{ path = '', value } = {}, more] = Array.isArray(patch) ? patch : []
  return path.endsWith('/-') && !more ? { ...write, append: path.slice(0, -2), value } : { ...write, patch }
}

/** Measures a case, asks why, commits the fixes, and lets a sync and the writers run again. */
async function explainAndFix(lab, folder, strategy) {
  const serve = vi.spyOn(lab, 'serve')
  const { verdict, states } = await measure(lab, folder, strategy)
  const [{ value: served }] = serve.mock.results.slice(-1)
  const [spec, files] = [readCase(folder), filesOf(folder, strategy)]
  const root = createRepository(files)
  const refused = new Set(verdict.rejected?.map(({ name }) => name))
  const managerOf = managersIn(
    spec,
    states.flatMap(({ live }) => live ?? []),
  )
  // Where its comparison fails, Argo CD shows no field to hold ours to.
  const failing = verdict.comparisonErrors?.map(({ application }) => application) ?? []
  const applications = unique(states.filter(({ live }) => live).map(({ application }) => application)).filter(
    (name) => !failing.includes(name),
  )

  const [wrong, inputs] = [[], new Map()]
  for (const name of applications) {
    const { stdout } = await lab.argocd('app', 'manifests', name, '--source', 'live')
    // The lab puts its own address in place of the repository's.
    inputs.set(name, stdout.replaceAll(served.url, ORIGIN))
    const { findings } = await why(root, name, inputs.get(name))
    const compared = findings.filter(({ resource }) => !refused.has(resource?.name))
    wrong.push(
      ...whyDisagreements(
        compared,
        verdict.drift.filter(({ application }) => application === name),
        managerOf,
      ),
    )
  }
  const unfixed = new Set()
  for (const name of applications)
    for (const { resource, severity } of (await why(root, name, inputs.get(name), { fix: 'unsafe' })).findings)
      if (severity !== 'note') unfixed.add(resource?.name)

  const fixed = Object.fromEntries(Object.keys(files).map((file) => [file, fs.readFileSync(path.join(root, file))]))
  served.commit(fixed)
  const declared = Object.keys(fixed).flatMap((file) =>
    file.startsWith('argocd/') ? objectsIn(String(fixed[file])) : [],
  )
  // A fix may edit the ApplicationSet or the parent that an Application comes from.
  const roots = declared.filter(isLocalApplication)
  await lab.apply(roots.map(inLab))
  if (roots.some(({ kind }) => kind === 'ApplicationSet')) await lab.applications()
  const parents = roots.flatMap(({ kind, metadata }) => (kind === 'Application' ? metadata.name : []))
  for (const name of unique([...parents, ...applications])) await lab.sync(name)
  // A patch no longer applies where the fix has taken its field away.
  for (const write of spec.cluster?.writes ?? [])
    await lab.write(reconciling(write)).catch((error) => write.patch ?? Promise.reject(error))
  for (const name of applications) {
    const { drift, rejected } = await lab.verdict(name)
    // A second sync that respects ignore rules can make drift of its own, in objects that had none to explain.
    const isRespected = String(files[`argocd/${name}.yaml`]).includes(RESPECT_IGNORE)
    const isAnswerable = (object) => !isRespected || verdict.drift.some((before) => before.name === object)
    for (const { kind, name: object, fields = ['refused'] } of [...drift, ...rejected])
      if (!unfixed.has(object) && !refused.has(object) && isAnswerable(object))
        wrong.push(`${kind}/${object} is not Synced after its fix: ${fields.join(' ')}`)
  }
  const drifting = verdict.drift.filter(({ name }) => unfixed.has(name)).map(({ kind, name }) => `${kind}/${name}`)
  console.log(`${path.basename(folder)} ${strategy}: ${verdict.drift.length} drift, no fix for [${drifting.join(' ')}]`)
  return wrong.map((line) => [line, spec.legend?.[line.split(/:| /)[0]] ?? []].flat().join('\n  '))
}

test.for(STRATEGIES)(`why explains and fixes the objects of seed ${SEED} under %s`, async (strategy, { lab }) => {
  const folder = path.join(temporaryFolder(), `seed-${SEED}`)
  generate(folder, SEED, OBJECTS, await lab.release(), LIKE)
  const spec = readCase(folder)
  const config = parse(fs.readFileSync(path.join(folder, 'repo/.driftlint.yaml'), 'utf8'))
  // Controllers are on record in managedFields. Webhooks are not, so it is told of those.
  const controllers = config.controllers.filter(({ onAdmission }) => onAdmission)
  write(folder, {
    'repo/.driftlint.yaml': { ...config, controllers },
    'case.json': JSON.stringify({ ...spec, cluster: { ...spec.cluster, secondRound: undefined } }),
  })
  expect(await explainAndFix(lab, folder, strategy)).toEqual([])
})

const drifting = caseFolders()
  .filter((folder) => CASES.test(path.basename(folder)))
  .flatMap((folder) =>
    Object.entries(readCase(folder).verdict)
      .filter(([, { drift, comparisonErrors }]) => drift.length > 0 && !comparisonErrors)
      .map(([strategy]) => [path.basename(folder), strategy, folder]),
  )

test.for(drifting)('why explains and fixes %s under %s', async ([, strategy, folder], { lab, skip }) => {
  const wrong = await explainAndFix(lab, folder, strategy).catch((error) =>
    error instanceof Unmeasurable ? skip(error.message) : Promise.reject(error),
  )
  expect(wrong).toEqual([])
})
