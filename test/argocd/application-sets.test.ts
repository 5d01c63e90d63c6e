import { expect } from 'vitest'
import { applicationSet, expand } from '../support/application-sets.js'
import { lintFiles } from '../support/lint.js'
import { ORIGIN, application, temporaryFolder, write } from '../support/repository.js'
import { CLUSTERS, FILES, disagreement, generatedByArgoCd, sampleSets } from './generator/application-sets.js'
import { test } from './lab/fixture.js'

const SEED = Number(process.env.SEED ?? 1)
const SETS = Number(process.env.SETS ?? 40)

async function factsOf(lab) {
  const { stdout } = await lab.argocd('cluster', 'list', '-o', 'json')
  const argoCdVersion = await lab.release()
  return { config: { assume: { argoCdVersion } }, clusterList: { name: 'clusters.json', bytes: Buffer.from(stdout) } }
}

test(`${SETS} ApplicationSets of seed ${SEED} expand as in Argo CD`, async ({ lab }) => {
  const { url } = lab.serve(FILES)
  await lab.apply(CLUSTERS)
  const facts = await factsOf(lab)
  const disagreements = []
  let generated = 0
  for (const set of sampleSets(SEED, SETS)) {
    const real = await generatedByArgoCd(set, url)
    generated += real.applications.length
    disagreements.push(await disagreement(set, real, facts))
  }
  expect(disagreements.filter(Boolean)).toEqual([])
  expect(generated).toBeGreaterThan(SETS / 2)
})

test("Argo CD's own lists give the controller's Applications", async ({ lab }) => {
  const files = { 'shop/settings.yaml': { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' } } }
  const { url } = lab.serve(files)
  const { spec } = application('shop', { destination: { namespace: '{{ .nameNormalized }}' } })
  const set = applicationSet(
    [
      { clusters: { values: { kind: 'any' } } },
      {
        clusters: {
          selector: { matchLabels: { env: 'prod' } },
          values: { kind: '{{ .metadata.annotations.region }}' },
        },
      },
    ],
    '{{ .values.kind }}-{{ .nameNormalized }}',
    { goTemplate: true },
    { ...spec, syncPolicy: undefined, unknown: '{{ fail "pruned" }}' },
  )
  await lab.apply(CLUSTERS, set)
  const names = (await lab.applications()).map(({ metadata }) => metadata.name).sort()
  expect(names).toEqual(['any-in-cluster', 'any-k1', 'any-west-2', 'eu-k1'])
  expect((await expand(JSON.parse(JSON.stringify(set)), await factsOf(lab))).names.sort()).toEqual(names)

  const folder = temporaryFolder()
  const { stdout } = await lab.argocd('app', 'list', '-o', 'json')
  write(folder, { 'listed.json': stdout.replaceAll(url, ORIGIN) })
  const report = await lintFiles(files, { applicationFiles: [`${folder}/listed.json`] })
  expect(report.applications.map(({ name, status }) => `${name} ${status}`)).toEqual(
    names.map((name) => `${name} checked`),
  )
})
