import path from 'node:path'
import { describe, expect, it } from 'vitest'
import { lintFiles } from '../support/lint.js'
import { application, temporaryFolder, write } from '../support/repository.js'
import { applicationSet, autoscaler, chart, configMap, deployment, listing, loud } from './fixtures.js'

function outside(name, content) {
  const folder = temporaryFolder()
  write(folder, { [name]: typeof content === 'string' ? content : JSON.stringify(content, null, 2) })
  return path.join(folder, name)
}

describe('a cluster list', () => {
  const CREDENTIAL = 'never-printed-token'
  const clusters = [
    {
      server: 'https://east.example.com',
      name: 'east',
      config: { bearerToken: CREDENTIAL },
      labels: { env: 'prod' },
      info: { serverVersion: '1.24+', apiVersions: ['example.com/v1', 'example.com/v1/Widget'] },
    },
    { server: 'https://kubernetes.default.svc', name: 'in-cluster', serverVersion: 'v1.33.2', info: {} },
  ]
  const template = application('{{name}}', {
    source: { path: 'shop' },
    destination: { server: '{{server}}', namespace: 'shop' },
  })
  const files = (generator) => ({
    'set.yaml': applicationSet('all', [{ clusters: generator }], template),
    'shop/Chart.yaml': chart('shop'),
    'shop/templates/all.yaml': `{{ if and (eq .Capabilities.KubeVersion.Minor "24") (.Capabilities.APIVersions.Has "example.com/v1/Widget") }}\n${JSON.stringify(configMap('a'))}\n{{ end }}`,
  })

  it('gives each cluster its own release and APIs, with no guess and no credential', async () => {
    const report = await lintFiles(files({}), { clusters: outside('list', clusters) })
    expect(report.applications.map(({ name, objects, guess }) => [name, objects, guess])).toEqual([
      ['east', 1, undefined],
      ['in-cluster', 0, undefined],
    ])
    expect(JSON.stringify(report)).not.toContain(CREDENTIAL)
  })

  it("keeps Argo CD's own cluster from any selector, and yields to the configuration", async () => {
    const selector = { matchExpressions: [{ key: 'env', operator: 'NotIn', values: ['dev'] }] }
    const { applications } = await lintFiles({
      ...files({ selector }),
      'clusters.json': JSON.stringify(clusters),
      '.driftlint.yaml': { clusters: 'clusters.json', assume: { kubernetesVersion: '1.30' } },
    })
    expect(applications.map(({ name, objects }) => [name, objects])).toEqual([['east', 0]])
  })

  it.each([
    [`[{"config": {"bearerToken": "${CREDENTIAL}" ]`, 'line 1 is not JSON or YAML'],
    [`SERVER  NAME\nhttps://east.example.com  ${CREDENTIAL}\n`, 'entry 1 has no server'],
    ['[]', 'it lists no cluster'],
  ])('is refused without being quoted, case %#', async (text, reason) => {
    const { message } = await lintFiles({}, { clusters: outside('list', text) }).catch((error) => error)
    expect(message.split('list: ')[1]).toBe(`${reason}; write it with argocd cluster list -o json`)
  })
})

describe('Applications that live elsewhere', () => {
  const listed = ({ metadata, spec }) => ({ metadata: { ...metadata, uid: '1' }, spec, status: { sync: {} } })
  const other = application('other', { source: { repoURL: 'https://git.example.com/team/other.git' } })
  const scaling = application('scaling', { destination: { namespace: 'shop' } })
  const files = { 'shop/all.yaml': deployment, 'scaling/all.yaml': autoscaler }

  it.each([
    ['a list', [application(), scaling, other].map(listed)],
    ['a list with kinds', [application(), scaling, other]],
    ['manifests', { apiVersion: 'v1', kind: 'List', items: [application(), scaling, other] }],
  ])('are read from %s, less those that deploy another repository', async (_, content) => {
    const report = await lintFiles(files, { applicationFiles: [outside('apps.json', content)] })
    expect(listing(report)).toEqual({ applications: ['default/argocd/scaling', 'default/argocd/shop'], standalone: [] })
    expect(loud(report)).toEqual(['error hpa-replicas default/argocd/shop'])
  })

  it('give way to the definition in this repository', async () => {
    const report = await lintFiles(
      { 'shop/all.yaml': deployment, 'argocd/shop.yaml': application() },
      { applicationFiles: [outside('apps', [listed(application('shop', { project: 'old' }))])] },
    )
    expect(report.applications.map(({ id, origin }) => [id, origin.from])).toEqual([
      ['default/argocd/shop', 'argocd/shop.yaml'],
    ])
  })

  it('are unchecked work where the file is a deployed manifest', async () => {
    const own = { 'shop/all.yaml': deployment, 'argocd/shop.yaml': application() }
    const { applications } = await lintFiles(own, { applicationFiles: ['shop/all.yaml'] })
    expect(applications.map(({ name, status }) => `${name} ${status}`)).toEqual([
      'shop checked',
      'shop/all.yaml not-checked',
    ])
  })

  it('are unchecked work where the file holds none', async () => {
    const { applications } = await lintFiles(files, { applicationFiles: [outside('apps.txt', 'NAME  CLUSTER\n')] })
    expect(applications).toMatchObject([
      { status: 'not-checked', reason: expect.stringContaining('argocd app list -o json') },
    ])
  })
})
