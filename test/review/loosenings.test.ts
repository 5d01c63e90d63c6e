import { expect, test } from 'vitest'
import { printYaml } from '../../src/yaml/print.js'
import { lintFolder } from '../support/lint.js'
import { scaledDeployment } from '../support/objects.js'
import { application, commit, createRepository, write } from '../support/repository.js'

const SHOP = { 'argocd/shop.yaml': application(), 'shop/all.yaml': scaledDeployment() }
const ROW = { controller: 'ours', group: 'apps', kind: 'Deployment', fields: ['/spec/paused'] }

async function loosenedIn(root, options = {}) {
  const { comparison } = await lintFolder(root, { offline: true, since: 'HEAD', ...options })
  return (comparison.loosened ?? []).map(({ location, message }) => `${location.file}:${location.line}: ${message}`)
}

test.for([
  [{}, { exclude: ['shop'] }, ['2: shop is now excluded']],
  [{}, { rules: { 'hpa-replicas': 'warning' } }, ['2: the rule hpa-replicas goes from error to warning']],
  [{ failOn: 'warning' }, { version: 1 }, ['1: failOn goes from warning to error']],
  [{ controllers: [ROW] }, { version: 1 }, ['1: 1 entry under controllers is changed or removed']],
  [
    { suppress: [{ rule: 'hpa-replicas', name: 'web', reason: 'soon' }] },
    { suppress: [{ rule: 'hpa-replicas', reason: 'all' }] },
    ['2: findings with rule hpa-replicas are now suppressed: all'],
  ],
  [{ suppress: [{ name: 'web', reason: 'soon' }] }, { suppress: [{ reason: 'later', name: 'web' }] }, []],
  [{ exclude: ['a'], rules: { 'hpa-replicas': 'off' } }, { failOn: 'note', controllers: [ROW] }, []],
])('from %j to %j', async ([before, after, expected]) => {
  const root = createRepository({ ...SHOP, '.driftlint.yaml': before })
  write(root, { '.driftlint.yaml': after })
  expect(await loosenedIn(root)).toEqual(expected.map((line) => `.driftlint.yaml:${line}`))
})

test.for([{}, { config: 'ci/team.yaml' }])(
  'a change to another file of the configuration counts, with %j',
  async (options) => {
    const root = createRepository({ ...SHOP, '.driftlint.yaml': { extends: 'ci/team.yaml' }, 'ci/team.yaml': {} })
    write(root, { 'ci/team.yaml': { failOn: 'never' } })
    expect(await loosenedIn(root, options)).toEqual(['ci/team.yaml:1: failOn goes from error to never'])
  },
)

test('so does a new comment', async () => {
  const root = createRepository(SHOP)
  const text = scaledDeployment().map(printYaml).join('---\n')
  write(root, { 'shop/all.yaml': text.replace('replicas: 2', 'replicas: 2 # driftlint-ignore hpa-replicas') })
  expect(await loosenedIn(root)).toEqual([
    expect.stringMatching(/^shop\/all.yaml:\d+: a driftlint-ignore comment now hides/),
  ])
})

test('a baseline that grows counts, and one that follows a move does not', async () => {
  const root = createRepository({ ...SHOP, '.driftlint.yaml': { baseline: 'known.json' } })
  const record = () => lintFolder(root, { offline: true, updateBaseline: true })
  await record()
  commit(root)
  write(root, { 'argocd/shop.yaml': null, 'clusters/prod/shop.yaml': application() })
  await record()
  expect(await loosenedIn(root)).toEqual([])
  write(root, { 'shop/api.yaml': scaledDeployment('api') })
  await record()
  expect(await loosenedIn(root)).toEqual([
    'known.json:1: the baseline gains 1 finding: hpa-replicas on Deployment/shop/api',
  ])
})
