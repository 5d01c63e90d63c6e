import { expect, test } from 'vitest'
import { lintFiles, outline } from '../support/lint.js'
import { autoscaler, deployment, scaledDeployment } from '../support/objects.js'
import { application, createRepository } from '../support/repository.js'
import { recipe, shell } from './recipe.js'

const page = recipe('check-everything')
const behindPlugin = {
  'argocd/shop.yaml': application('shop', { source: { plugin: { name: 'vault' } } }),
  'shop/kustomization.yaml': 'resources: [all.yaml]\n',
  'shop/all.yaml': scaledDeployment(),
}
const rulesOf = ({ findings }) => findings.map(({ severity, rule }) => `${severity} ${rule}`)

test.each([
  ['argocd/plugin.yaml', 'kind: ConfigManagementPlugin'],
  ['.driftlint.yaml', 'plugins:'],
])('an Application behind a plugin is checked with %s', async (file, words) => {
  expect(rulesOf(await lintFiles({ ...behindPlugin, [file]: page.block(words) }))).toEqual(['error hpa-replicas'])
})

const inJsonnet = (spec) => ({
  'argocd/all.yaml': [application('shop', spec), application('scaling', { destination: { namespace: 'shop' } })],
  'shop/main.jsonnet': '[]',
  'scaling/scaler.yaml': autoscaler(),
  '.gitignore': 'shop.json\n',
})
const web = deployment('web', { replicas: 2 })

test("rendered output is judged beside the Application's neighbours", async () => {
  const programs = { jsonnet: `echo '${JSON.stringify([web], null, 2)}'` }
  const { status, stdout } = await shell(createRepository(inJsonnet()), page.block('--rendered'), { programs })
  expect([status, stdout]).toEqual([1, expect.stringMatching(/error\[hpa-replicas\][^]*shop\.json:\d+/)])
  expect(stdout).not.toContain('not checked')
})

test('a rendered folder is judged with the ignore rules, and never edited', async () => {
  const output = { 'out/in/web.yaml': web, 'out/README.md': 'generated' }
  const options = { rendered: ['shop=out'], fix: 'unsafe', dryRun: true }
  expect((await lintFiles({ ...inJsonnet(), ...output }, options)).patch ?? '').not.toContain('out/in/web.yaml')
  const ignoring = {
    ignoreDifferences: [{ group: 'apps', kind: 'Deployment', jsonPointers: ['/spec/replicas'] }],
    syncPolicy: { syncOptions: ['RespectIgnoreDifferences=true'] },
  }
  expect(outline(await lintFiles({ ...inJsonnet(ignoring), ...output }, { rendered: ['shop=out'] }))).toEqual([])
})

test.each([
  ['shops=out.yaml', web, 'no Application has this name; did you mean shop?'],
  ['shop=out.yaml', '# nothing\n', 'out.yaml holds no Kubernetes object'],
  ['shop=out.yaml', 'a: [\n', 'out.yaml:2 is neither YAML nor JSON'],
])('--rendered %s is refused with its cause', async (pair, content, message) => {
  await expect(lintFiles({ ...inJsonnet(), 'out.yaml': content }, { rendered: [pair] })).rejects.toThrow(message)
})

test('clusters and Applications are taken from Argo CD', async () => {
  const server = 'https://eu.example.com'
  const { metadata, spec } = application('shop', { destination: { server } })
  const lists = { cluster: [{ name: 'eu', server }], app: [{ metadata, spec, status: {} }] }
  const cases = Object.entries(lists).map(([noun, list]) => `${noun}) echo '${JSON.stringify(list)}';;`)
  const programs = { argocd: `case $1 in ${cases.join(' ')} esac` }
  const root = createRepository({ 'shop/all.yaml': scaledDeployment() })
  const { status, stdout } = await shell(root, page.block('--clusters'), { programs })
  expect([status, stdout]).toEqual([1, expect.stringContaining('1 error in 1 Application')])
})
