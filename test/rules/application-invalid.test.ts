import { expect, test } from 'vitest'
import { applicationSet } from '../support/application-sets.js'
import { lintFiles, lintObjects, outline } from '../support/lint.js'
import { ORIGIN, application } from '../support/repository.js'

const OWN = 'https://kubernetes.default.svc'
const ANYWHERE = [{ server: '*', namespace: '*' }]
const configMap = (name = 'settings', data = {}) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data })
const project = (spec, name = 'team') => ({
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'AppProject',
  metadata: { name, namespace: 'argocd' },
  spec: { sourceRepos: ['*'], destinations: ANYWHERE, ...spec },
})
const inProject = async (objects, spec = {}) =>
  outline(
    await lintObjects(configMap(), { spec: { project: 'team', ...spec }, files: { 'argocd/project.yaml': objects } }),
  )
const FORBIDDEN_REPOSITORY = ['error application-invalid argocd/shop.yaml:9']
const FORBIDDEN_DESTINATION = ['error application-invalid argocd/shop.yaml:12']

test('a path that does not exist', async () => {
  expect(outline(await lintFiles({ 'argocd/shop.yaml': application() }))).toEqual([
    'error application-invalid argocd/shop.yaml:11',
  ])
})

test('a destination with a name and a server', async () => {
  const report = await lintObjects(configMap(), { spec: { destination: { name: 'in-cluster' } } })
  expect(outline(report)).toEqual(['error application-invalid argocd/shop.yaml:15'])
})

test("Argo CD's own cluster where it is turned off", async () => {
  const files = { 'argocd/cm.yaml': configMap('argocd-cm', { 'cluster.inClusterEnabled': 'false' }) }
  expect(outline(await lintObjects(configMap(), { files }))).toEqual(FORBIDDEN_DESTINATION)
})

test('a project that another root deploys is only assumed to apply', async () => {
  const root = (name) => application(name, { destination: { namespace: 'argocd' } })
  const report = await lintFiles({
    'roots/one/root.yaml': root('one'),
    'roots/two/root.yaml': root('two'),
    'one/all.yaml': [project({ sourceRepos: ['https://other.example.com/*'] }), application('cart')],
    'two/all.yaml': application('shop', { project: 'team' }),
    'cart/all.yaml': configMap(),
    'shop/all.yaml': configMap(),
  })
  expect(outline(report)).toEqual(['warning application-invalid two/all.yaml:9'])
})

test('a repeated generated name', async () => {
  const set = applicationSet({ list: { elements: [{ a: 'x' }, { a: 'y' }] } }, 'shop', {}, application().spec)
  expect(outline(await lintFiles({ 'set.yaml': set, 'shop/a.yaml': configMap() }))).toEqual([
    'error application-invalid set.yaml:14',
  ])
})

test.each([
  [['https://GIT.example.com/platform/gitops'], []],
  [['https://git.example.com/platform/*'], []],
  [['https://git.example.com/**'], []],
  [['!https://other.example.com/**'], []],
  [['${REPOSITORY}'], []],
  [['https://git.example.com/*'], FORBIDDEN_REPOSITORY],
  [['git@git.example.com:platform/gitops.git'], FORBIDDEN_REPOSITORY],
  [['*', `!${ORIGIN}`], FORBIDDEN_REPOSITORY],
  [[], FORBIDDEN_REPOSITORY],
])('sourceRepos %j', async (sourceRepos, expected) => {
  expect(await inProject(project({ sourceRepos }))).toEqual(expected)
})

test.each([
  [[{ server: OWN, namespace: 'sh*' }], []],
  [[{ name: 'hub', namespace: 'shop' }], []],
  [[{ server: '*', namespace: '!kube-system' }], []],
  [[{ server: OWN, namespace: 'other' }], FORBIDDEN_DESTINATION],
  [[{ name: 'hub', namespace: 'other' }], FORBIDDEN_DESTINATION],
  [[{ server: 'https://far.example.com', namespace: '*' }], FORBIDDEN_DESTINATION],
  [[...ANYWHERE, { server: '*', namespace: '!shop' }], FORBIDDEN_DESTINATION],
  [[...ANYWHERE, { server: `!${OWN}`, namespace: '*' }], FORBIDDEN_DESTINATION],
])('destinations %j', async (destinations, expected) => {
  expect(await inProject(project({ destinations }))).toEqual(expected)
})

test("a cluster's Secret settles its server, and may permit it for one project", async () => {
  const narrow = project({ destinations: [{ server: OWN, namespace: '*' }] })
  const secret = (fields) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'far', labels: { 'argocd.argoproj.io/secret-type': 'cluster' } },
    stringData: { name: 'far', server: 'https://far.example.com', ...fields },
  })
  const spec = { destination: { server: null, name: 'far' } }
  expect(await inProject(narrow, spec)).toEqual([])
  expect(await inProject([narrow, secret()], spec)).toEqual(FORBIDDEN_DESTINATION)
  expect(await inProject([narrow, secret({ project: 'team' })], spec)).toEqual([])
})

test('a project that is absent, or inherits from a global one, gives no error', async () => {
  const closed = project({ sourceRepos: [] })
  const settings = configMap('argocd-cm', { globalProjects: '- {projectName: global, labelSelector: {}}' })
  expect(await inProject(project({ sourceRepos: [] }, 'other'))).toEqual([])
  expect(await inProject([closed, settings])).toEqual([])
  expect(await inProject([closed, settings, project({}, 'global')])).toEqual([])
  expect(await inProject([closed, settings, project({ sourceRepos: [] }, 'global')])).toEqual(FORBIDDEN_REPOSITORY)
})
