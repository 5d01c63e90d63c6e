import path from 'node:path'
import { describe, expect, it } from 'vitest'
import { printYaml } from '../../src/yaml/print.js'
import { lintFiles, lintFolder, lintObjects, outline } from '../support/lint.js'
import { ORIGIN, application, temporaryFolder, write } from '../support/repository.js'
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
  messages,
} from './fixtures.js'

function lintWithoutGit(files, options = {}) {
  const root = temporaryFolder()
  write(root, files)
  return lintFolder(root, { offline: true, ...options })
}

const inShop = (name, folder = name, namespace = 'shop') =>
  application(name, { source: { path: folder }, destination: { namespace } })
const scaled = { 'argocd/shop.yaml': application(), 'shop/all.yaml': [deployment, autoscaler] }
const reloaded = { ...deployment, metadata: { name: 'web', annotations: { 'reloader.stakater.com/auto': 'true' } } }

describe('snippets side by side', () => {
  it('lints the files beside a kustomization, and a Secret that is generated for a SealedSecret', async () => {
    const report = await lintWithoutGit({
      'deployment.yaml': reloaded,
      'hpa.yaml': autoscaler,
      'sealed.yaml': {
        apiVersion: 'bitnami.com/v1alpha1',
        kind: 'SealedSecret',
        metadata: { name: 'db' },
        spec: { encryptedData: { password: 'AgB=' } },
      },
      'kustomization.yaml': {
        resources: ['sealed.yaml'],
        secretGenerator: [{ name: 'db', options: { disableNameSuffixHash: true } }],
      },
      'values.yaml': { reloader: { reloadStrategy: 'env-vars' } },
    })
    expect(listing(report).standalone).toEqual(['.', '.:unlisted', 'values.yaml'])
    expect(loud(report)).toEqual([
      'error hpa-replicas .:unlisted',
      'warning secret-overwritten .',
      'warning reloader-strategy .:unlisted',
    ])
  })

  it('gives the ignore rule for a workload that opts in to Reloader and uses nothing yet', async () => {
    const files = { 'web/all.yaml': reloaded, 'values.yaml': { reloader: { reloadStrategy: 'annotations' } } }
    expect(outline(await lintWithoutGit(files))).toEqual(['note reloader-strategy values.yaml:2'])
  })

  it.each(['reloadStrategy', 'reloader.reloadStrategy'])('warns of %s as a top key of loose values', async (key) => {
    expect(loud(await lintWithoutGit({ 'values.yaml': { [key]: 'annotations' } }))).toEqual([
      'warning reloader-strategy values.yaml',
    ])
  })

  it('says that a generator in a file of another name is not checked', async () => {
    const report = await lintWithoutGit({ 'secret.yaml': { secretGenerator: [{ name: 'db' }] } })
    expect(messages(report)).toContain('secret.yaml has a secretGenerator, which is not checked')
  })

  it('puts objects without a namespace in the only one that the others name', async () => {
    const named = (namespace) => ({ ...deployment, metadata: { name: 'web', namespace } })
    const lintStream = (...objects) => lintWithoutGit({}, { stdin: objects.map(printYaml).join('---\n') })
    expect(loud(await lintStream(named('shop'), autoscaler))).toEqual(['error hpa-replicas -'])
    expect(loud(await lintStream(named('shop'), named('blog'), autoscaler))).toEqual([])
  })

  it('holds no missing path against an Application in a folder of examples', async () => {
    const report = await lintFiles({ 'docs/examples/shop.yaml': application() })
    expect([listing(report).applications, report.findings]).toEqual([
      ['default/argocd/shop not-checked unresolved-parameters'],
      [],
    ])
  })

  it('doubts that an Application among examples is deployed, unless it is alone or a root', async () => {
    const example = {
      'docs/demo.yaml': application('demo', { source: { path: 'docs/demo' } }),
      'docs/demo/all.yaml': [deployment, autoscaler],
    }
    const real = { 'shop.yaml': application(), 'shop/all.yaml': configMap('a') }
    const named = { '.driftlint.yaml': { version: 1, roots: [{ path: 'docs' }] } }
    const found = async (files) => loud(await lintFiles({ ...example, ...files }))
    expect(await found({})).toEqual(['error hpa-replicas default/argocd/demo'])
    expect(await found(real)).toEqual(['warning hpa-replicas default/argocd/demo'])
    expect(await found({ ...real, ...named })).toEqual(['error hpa-replicas default/argocd/demo'])
  })

  it('checks an argocd-cm that is all there is', async () => {
    const files = { 'cm.yaml': argocdCm({ 'resource.customizations.ignoreDiferences.all': 'jsonPointers: [/a]' }) }
    expect(loud(await lintWithoutGit(files))).toEqual(['error ignore-ineffective .'])
  })

  it('says that an object has no name, which is an error only where an Application deploys it', async () => {
    const job = (metadata) => ({ apiVersion: 'batch/v1', kind: 'Job', metadata })
    const loose = await lintWithoutGit({ 'job.yaml': job({}) })
    expect([loud(loose), messages(loose)]).toEqual([[], expect.stringContaining('this Job has no metadata.name')])
    const hook = job({ generateName: 'a-', annotations: { 'argocd.argoproj.io/hook': 'PreSync' } })
    expect(outline(await lintObjects([job({ generateName: 'b-' }), hook]))).toEqual([
      'error sync-rejected Job/ shop/manifests.yaml:4',
    ])
  })
})

describe('folders that no Application deploys', () => {
  const apart = { 'k8s/workloads/web.yaml': deployment, 'k8s/scalers/web.yaml': autoscaler }

  it('meet on a guess, and for certain under a folder that is named', async () => {
    expect(loud(await lintFiles(apart))).toEqual(['warning hpa-replicas k8s/workloads'])
    expect(loud(await lintFiles(apart, { paths: ['k8s'] }))).toEqual(['error hpa-replicas k8s/workloads'])
  })

  it('meet only on a guess where one is an example', async () => {
    const files = { 'k8s/web.yaml': deployment, 'k8s/examples/web.yaml': autoscaler }
    expect(loud(await lintFiles(files, { paths: ['k8s'] }))).toEqual(['warning hpa-replicas k8s'])
  })

  it.each([
    ['are environments', { 'k8s/dev/web.yaml': deployment, 'k8s/prod/web.yaml': autoscaler }],
    [
      'define one object twice',
      {
        'k8s/eu/web.yaml': deployment,
        'k8s/us/web.yaml': [{ ...deployment, spec: { ...deployment.spec, replicas: undefined } }, autoscaler],
      },
    ],
  ])('stay apart if they %s', async (_, files) => {
    expect(loud(await lintFiles(files, { paths: ['k8s'] }))).toEqual([])
  })

  it('renders a chart with the value file that is named', async () => {
    const files = {
      'web/Chart.yaml': chart('web'),
      'web/values-prod.yaml': { scales: true },
      'web/templates/all.yaml': `${printYaml(deployment)}---\n{{ if .Values.scales }}\n${printYaml(autoscaler)}{{ end }}`,
    }
    expect(loud(await lintFiles(files, { paths: ['web/values-prod.yaml'] }))).toEqual([
      'error hpa-replicas web:values-prod.yaml',
    ])
  })
})

describe('Applications of several environments', () => {
  const sources = { 'web/all.yaml': deployment, 'scalers/all.yaml': autoscaler }

  it('share an instance across the folders of one environment', async () => {
    const report = await lintFiles({
      ...sources,
      'clusters/dev/apps/web.yaml': inShop('web'),
      'clusters/prod/apps/web.yaml': inShop('web'),
      'clusters/prod/infra/scalers.yaml': inShop('scalers'),
    })
    expect(loud(report)).toEqual(['error hpa-replicas prod/argocd/web'])
  })

  it('may not, where two of those folders deploy one workload', async () => {
    const report = await lintFiles({
      'web/all.yaml': deployment,
      'envs/dev/web.yaml': inShop('web-dev', 'web', 'dev'),
      'envs/prod/eu/web.yaml': inShop('web-eu', 'web'),
      'envs/prod/us/web.yaml': inShop('web-us', 'web'),
    })
    expect(loud(report).filter((line) => line.startsWith('error'))).toEqual([])
  })

  it('share one within a folder, if each environment has its own namespace', async () => {
    const report = await lintFiles({
      ...sources,
      'apps/web-dev.yaml': inShop('web-dev', 'web', 'dev'),
      'apps/web-prod.yaml': inShop('web-prod', 'web'),
      'apps/scalers.yaml': inShop('scalers'),
    })
    expect(loud(report)).toEqual(['error hpa-replicas prod/argocd/web-prod'])
  })
})

describe("Argo CD's settings", () => {
  const values = { configs: { cm: IGNORE_REPLICAS } }
  const installer = (apiVersion, kind, spec) => ({ apiVersion, kind, metadata: { name: 'argocd' }, spec })

  it.each([
    [
      'a HelmRelease',
      {
        'a.yaml': installer('helm.toolkit.fluxcd.io/v2', 'HelmRelease', {
          chart: { spec: { chart: 'argo-cd' } },
          values,
        }),
      },
    ],
    [
      'a HelmChart',
      { 'a.yaml': installer('helm.cattle.io/v1', 'HelmChart', { chart: 'argo-cd', valuesContent: printYaml(values) }) },
    ],
    ['loose values of an old chart', { 'values.yaml': { server: { config: IGNORE_REPLICAS } } }],
    [
      "an umbrella chart's environment file",
      {
        'install/Chart.yaml': chart('install', {
          dependencies: [{ name: 'argo-cd', version: '9.0.0', repository: 'https://charts.example.com' }],
        }),
        'install/values-prod.yaml': { 'argo-cd': values },
      },
    ],
  ])('are read from %s', async (_, files) => {
    expect(loud(await lintFiles({ ...scaled, ...files }))).toEqual(['warning ignore-not-respected default/argocd/shop'])
  })

  it.each([
    ['an example', { 'docs/examples/cm.yaml': argocdCm(IGNORE_REPLICAS) }],
    ...['install/cm.yaml', 'install/production/cm.yaml'].map((file) => [
      `an example with Applications, beside ${file}`,
      {
        [file]: argocdCm({}),
        'tests/cm.yaml': argocdCm(IGNORE_REPLICAS),
        'tests/demo.yaml': application('demo', { source: { path: 'tests/demo' } }),
        'tests/demo/all.yaml': configMap('demo'),
      },
    ]),
    [
      'a file that its kustomization passes over for another',
      {
        'install/kustomization.yaml': { resources: ['cm.yaml'] },
        'install/cm.yaml': argocdCm({}),
        'install/cm-before.yaml': argocdCm(IGNORE_REPLICAS),
      },
    ],
  ])('are not read from %s', async (_, files) => {
    expect(loud(await lintFiles({ ...scaled, ...files }))).toEqual(['error hpa-replicas default/argocd/shop'])
  })
})

describe('generated Applications', () => {
  it('fail on a name that Kubernetes refuses', async () => {
    const set = applicationSet('all', [{ list: { elements: [{ name: 'a' }] } }], inShop('{{.name}}', 'shop'))
    const report = await lintFiles({ 'set.yaml': set, 'shop/all.yaml': configMap('a') })
    expect(loud(report)).toEqual(['error application-invalid default/argocd/{{.name}}'])
  })

  it("take a generator's valuesObject in place of the set's", async () => {
    const helm = (valuesObject) => ({ source: { helm: { valuesObject } } })
    const generator = { list: { elements: [{}], template: { spec: helm({ other: 1 }) } } }
    const report = await lintFiles({
      'set.yaml': applicationSet('all', [generator], application('shop', helm({ key: 'fixed' }))),
      'shop/Chart.yaml': chart('shop'),
      'shop/templates/all.yaml': printYaml(configMap('a')).replace(
        'value',
        '{{ .Values.key | default (randAlpha 9) }}',
      ),
    })
    expect(loud(report)).toEqual(['error helm-random default/argocd/shop'])
  })
})

describe('helmCharts', () => {
  it('says that Kustomize needs the values.yaml which a chart lacks', async () => {
    const { findings } = await lintFiles({
      'shop/kustomization.yaml': { helmCharts: [{ name: 'db' }] },
      'shop/charts/db/Chart.yaml': chart('db'),
    })
    expect(findings).toMatchObject([
      { message: expect.stringContaining('the chart db has no values.yaml'), location: { line: 2 } },
    ])
  })
})

describe('where the repository is', () => {
  it('reads a remote base that names this repository from the working tree, even around the overlay', async () => {
    const report = await lintFiles({
      'argocd/shop.yaml': inShop('shop', 'shop/prod'),
      'shop/kustomization.yaml': { resources: ['web.yaml'] },
      'shop/web.yaml': deployment,
      'shop/prod/kustomization.yaml': { resources: [`${ORIGIN}//shop?ref=main`, 'hpa.yaml'] },
      'shop/prod/hpa.yaml': autoscaler,
    })
    expect(listing(report)).toEqual({ applications: ['default/argocd/shop'], standalone: [] })
    expect(outline(report)).toEqual(['error hpa-replicas Deployment/web /spec/replicas shop/web.yaml:6'])
  })

  it('takes a named folder for the root without git, if its Applications name paths from there', async () => {
    const unpacked = Object.fromEntries(Object.entries(scaled).map(([file, content]) => [`gitops/${file}`, content]))
    const expected = ['error hpa-replicas default/argocd/shop']
    expect(loud(await lintWithoutGit(unpacked, { paths: ['gitops'] }))).toEqual(expected)
    expect(loud(await lintWithoutGit(scaled, { paths: ['argocd'] }))).toEqual(expected)
  })

  it('leaves a configured root that does not exist unchecked, and points at no file', async () => {
    const elsewhere = temporaryFolder()
    write(elsewhere, { 'config.yaml': { roots: [{ path: 'gone' }] } })
    const report = await lintFiles({ 'shop/all.yaml': configMap('a') }, { config: path.join(elsewhere, 'config.yaml') })
    expect([listing(report).standalone, report.findings]).toEqual([['gone not-checked no-source', 'shop'], []])
  })
})
