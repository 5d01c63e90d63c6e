import { describe, expect, it } from 'vitest'
import { lintFiles } from '../support/lint.js'
import { application } from '../support/repository.js'
import {
  IGNORE_REPLICAS,
  applicationSet,
  argocdCm,
  autoscaler,
  chart,
  configMap,
  deployment,
  listing,
  loud,
  parent,
} from './fixtures.js'

const workloads = { 'shop/all.yaml': deployment, 'scaling/all.yaml': autoscaler }
const scaling = (destination = {}) => application('scaling', { destination: { namespace: 'shop', ...destination } })
const errors = (report) => loud(report).filter((line) => line.startsWith('error'))
const clusterSecret = (name, server) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name, namespace: 'argocd', labels: { 'argocd.argoproj.io/secret-type': 'cluster' } },
  data: { name: btoa(name), server: btoa(server) },
})

describe('what shares a cluster', () => {
  it.each([
    ['in-cluster and its address', { server: null, name: 'in-cluster' }, {}],
    ['the long form of that address', { server: 'https://kubernetes.default.svc.cluster.local:443/' }, {}],
    [
      'a cluster Secret',
      { server: null, name: 'hub' },
      { 'argocd/hub.yaml': clusterSecret('hub', 'https://kubernetes.default.svc') },
    ],
    [
      'the configuration',
      { server: null, name: 'hub' },
      { '.driftlint.yaml': { clusters: [{ name: 'hub', server: 'https://kubernetes.default.svc' }] } },
    ],
  ])('joins a name and a server by %s', async (_, destination, files) => {
    const report = await lintFiles({ 'argocd/all.yaml': [application(), scaling(destination)], ...workloads, ...files })
    expect(loud(report)).toEqual(['error hpa-replicas default/argocd/shop'])
  })

  it.each([
    [
      'error',
      'in any folders, where nothing suggests several clusters',
      { 'a/shop.yaml': application(), 'b/scaling.yaml': scaling() },
    ],
    [
      'warning',
      'in the folders of two environments',
      { 'prod/shop.yaml': application(), 'staging/scaling.yaml': scaling() },
    ],
    ['warning', 'of which one is set aside', { 'argocd/shop.yaml': application(), 'archive/scaling.yaml': scaling() }],
    [
      'warning',
      'of which the root leaves one out',
      {
        'root.yaml': parent('root', 'apps'),
        'apps/kustomization.yaml': { resources: ['shop.yaml'] },
        'apps/shop.yaml': application(),
        'apps/scaling.yaml': scaling(),
      },
    ],
  ])('gives the severity %s across Applications %s', async (severity, _, files) => {
    expect(loud(await lintFiles({ ...files, ...workloads }))).toEqual([
      expect.stringMatching(`^${severity} hpa-replicas`),
    ])
  })

  it('takes in-cluster for the cluster to which the parent sends an Application', async () => {
    const spoke = (name) => parent(name, `spokes/${name}`, { destination: { server: null, name, namespace: 'argocd' } })
    const report = await lintFiles({
      'root.yaml': parent('root', 'hub'),
      'hub/spokes.yaml': [spoke('east'), spoke('west')],
      'spokes/east/all.yaml': application(),
      'spokes/west/all.yaml': [application(), scaling()],
      ...workloads,
    })
    expect(loud(report)).toEqual(['error hpa-replicas west/argocd/shop'])
    expect(report.applications.find(({ id }) => id === 'east/argocd/shop').destination).toBe('east')
  })
})

describe('instances', () => {
  const scaled = { 'shop/all.yaml': [deployment, autoscaler] }

  it.each([
    ['clusters/east', 'clusters/west'],
    ['east', 'west'],
  ])('keeps the settings in %s from %s', async (east, west) => {
    const report = await lintFiles({
      [`${east}/apps/shop.yaml`]: application(),
      [`${east}/install/argocd-cm.yaml`]: argocdCm(IGNORE_REPLICAS),
      [`${west}/apps/shop.yaml`]: application(),
      ...scaled,
    })
    expect(errors(report)).toEqual(['error hpa-replicas west/argocd/shop'])
  })

  it('gives shared settings to each instance that has none', async () => {
    const report = await lintFiles({
      'install/values.yaml': { configs: { cm: IGNORE_REPLICAS } },
      'argocd/shop-east.yaml': application(),
      'argocd/shop-west.yaml': application(),
      ...scaled,
    })
    expect(listing(report)).toEqual({
      applications: ['shop-east/argocd/shop', 'shop-west/argocd/shop'],
      standalone: [],
    })
    expect(errors(report)).toEqual([])
  })

  it('keeps settings in the tree that deploys them from another environment of the same Applications', async () => {
    const report = await lintFiles({
      'roots/laptop/root.yaml': parent('root', 'laptop'),
      'roots/prod/root.yaml': parent('root', 'live'),
      'laptop/all.yaml': [application(), argocdCm(IGNORE_REPLICAS)],
      'live/all.yaml': application(),
      ...scaled,
    })
    expect(errors(report)).toEqual(['error hpa-replicas prod/argocd/shop'])
  })

  it('keeps a cluster Secret from a set of the same name in another namespace', async () => {
    const template = application('shop-{{name}}', { source: { path: 'shop' }, destination: { server: '{{server}}' } })
    const selector = { matchLabels: { 'argocd.argoproj.io/secret-type': 'cluster' } }
    const set = (namespace) => ({
      ...applicationSet('shop', [{ clusters: { selector } }], template),
      metadata: { name: 'shop', namespace },
    })
    const { applications } = await lintFiles({
      'roots/one/root.yaml': parent('one', 'one'),
      'roots/two/root.yaml': parent('two', 'two'),
      'one/all.yaml': [set('laptop'), clusterSecret('local', 'https://kubernetes.default.svc')],
      'two/all.yaml': set('argocd'),
      'shop/all.yaml': configMap('shop'),
    })
    expect(applications.map(({ id }) => id).filter((id) => id.includes('shop'))).toEqual([
      'default/argocd/shop-guessed',
      'default/laptop/shop-local',
    ])
  })

  it('takes no settings from an Argo CD that is installed for others', async () => {
    const { data: extraConfig } = argocdCm(IGNORE_REPLICAS)
    const metadata = { name: 'tenants', namespace: 'tenants' }
    const report = await lintFiles({
      'argocd/all.yaml': [application(), application('tenants')],
      'tenants/all.yaml': { apiVersion: 'argoproj.io/v1beta1', kind: 'ArgoCD', metadata, spec: { extraConfig } },
      ...scaled,
    })
    expect(errors(report)).toEqual(['error hpa-replicas default/argocd/shop'])
  })

  it('counts the rendered argocd-cm, not the unpatched file', async () => {
    const report = await lintFiles({
      'argocd/shop.yaml': application(),
      'install/argocd-cm.yaml': argocdCm(IGNORE_REPLICAS),
      'install/kustomization.yaml': {
        resources: ['argocd-cm.yaml'],
        patches: [{ target: { name: 'argocd-cm' }, patch: '- { op: remove, path: /data }' }],
      },
      ...scaled,
    })
    expect(errors(report)).toEqual(['error hpa-replicas default/argocd/shop'])
  })

  it('finds the override file of an Application in another namespace under its qualified name', async () => {
    const { applications } = await lintFiles({
      'argocd/params.yaml': {
        ...configMap('argocd-cmd-params-cm'),
        data: { 'application.namespaces': 'other, team-*' },
      },
      'argocd/shop.yaml': application('shop', {}, { namespace: 'team-a' }),
      'shop/.argocd-source-team-a_shop.yaml': { directory: { recurse: true } },
      'shop/deep/all.yaml': configMap('shop'),
    })
    expect(applications.map(({ id, objects }) => [id, objects])).toEqual([['default/team-a/shop', 1]])
  })

  it('renders a chart again when another Application turns out to install the API that it asks for', async () => {
    const crd = {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: 'widgets.example.com' },
      spec: {
        group: 'example.com',
        scope: 'Namespaced',
        names: { kind: 'Widget', plural: 'widgets' },
        versions: [{ name: 'v1', served: true, storage: true }],
      },
    }
    const elsewhere = application('far', {
      source: { path: 'shop' },
      destination: { server: 'https://far.example.com' },
    })
    const { applications } = await lintFiles({
      'argocd/all.yaml': [application(), elsewhere, application('widgets')],
      'widgets/crd.yaml': crd,
      'shop/Chart.yaml': chart('shop'),
      'shop/templates/all.yaml': `{{ if .Capabilities.APIVersions.Has "example.com/v1/Widget" }}\n${JSON.stringify(configMap('a'))}\n{{ end }}`,
    })
    expect(Object.fromEntries(applications.map(({ name, objects }) => [name, objects]))).toEqual({
      shop: 1,
      far: 0,
      widgets: 1,
    })
  })
})

describe('ids', () => {
  const names = ['shop', 'cart', 'search']
  const base = Object.fromEntries(
    names.flatMap((name) => [
      [`argocd/${name}.yaml`, application(name)],
      [`${name}/all.yaml`, configMap(name)],
    ]),
  )

  it.each([
    ['a root above them', { 'root.yaml': parent('root', 'argocd') }],
    ['a namesake in an example', { 'examples/shop.yaml': application() }],
    ['a second cluster', { 'clusters/lab/all.yaml': names.map((name) => application(name)) }],
  ])('stay as they are when %s is added', async (_, added) => {
    const ids = (await lintFiles({ ...base, ...added })).applications.map(({ id }) => id)
    expect(ids).toEqual(expect.arrayContaining(names.map((name) => `default/argocd/${name}`)))
    expect(new Set(ids).size).toBe(ids.length)
  })

  it('differ for namesakes in one file, which share no error', async () => {
    const report = await lintFiles({
      ...base,
      'argocd/shop.yaml': [application(), application('shop', { project: 'other' })],
    })
    expect(new Set(report.applications.map(({ id }) => id)).size).toBe(4)
    expect(errors(report)).toEqual([])
  })
})
