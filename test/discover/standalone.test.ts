import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { standalonePackage } from '../../src/discover/search/standalone.js'
import { printYaml } from '../../src/yaml/print.js'
import { lintFiles, lintFolder, outline } from '../support/lint.js'
import { application, temporaryFolder, write } from '../support/repository.js'
import { autoscaler, chart, configMap, deployment, listing, loud, messages } from './fixtures.js'

function lintLoose(files, options = {}) {
  const root = temporaryFolder()
  write(root, files)
  return lintFolder(root, { offline: true, ...options })
}

const demanding = {
  'shop/Chart.yaml': chart('shop'),
  'shop/templates/all.yaml': printYaml(configMap('NAME')).replace('NAME', '{{ required "name it" .Values.name }}'),
}

describe('what no Application deploys', () => {
  it('lists tops and manifest folders, and none of their parts', async () => {
    const report = await lintFiles({
      'charts/shop/Chart.yaml': chart('shop', {
        dependencies: [{ name: 'db', version: '1.0.0', repository: 'file://../db' }],
      }),
      'charts/shop/templates/all.yaml': configMap('shop'),
      'charts/shop/values-prod.yaml': { replicas: 2 },
      'charts/db/Chart.yaml': chart('db'),
      'charts/db/templates/all.yaml': configMap('db'),
      'charts/common/Chart.yaml': chart('common', { type: 'library' }),
      'web/base/kustomization.yaml': { resources: ['all.yaml'] },
      'web/base/all.yaml': configMap('web'),
      'web/extra/kustomization.yaml': { apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component' },
      'web/prod/kustomization.yaml': { resources: ['../base'], patches: [{ path: 'patches/web.yaml' }] },
      'web/prod/patches/web.yaml': configMap('web'),
      'plain/a{1,2}.yaml': configMap('a'),
      'plain/values.yaml': { image: 'web' },
      '.github/workflows/ci.yaml': { on: 'push', jobs: { test: { with: { kind: 'Cluster' } } } },
      'catalog-info.yaml': { apiVersion: 'backstage.io/v1alpha1', kind: 'Component', metadata: { name: 'shop' } },
      'package.json': '{}',
    })
    expect(report.standalone.map(({ id, status, objects }) => `${id} ${status} ${objects}`)).toEqual([
      'charts/shop checked 2',
      'plain checked 1',
      'web/prod checked 1',
    ])
  })

  it('leaves a chart that lacks values unchecked, until it gets them', async () => {
    const lacking = await lintLoose(demanding)
    expect([listing(lacking).standalone, loud(lacking)]).toEqual([['shop not-checked render-failed'], []])
    expect(listing(await lintLoose(demanding, { set: ['other={a,b},name=$shop'] })).standalone).toEqual(['shop'])
    expect(
      listing(await lintLoose({ ...demanding, 'mine.yaml': { name: 'a' } }, { values: ['mine.yaml'] })).standalone,
    ).toEqual(['shop'])
  })

  it('fails a broken template and a broken kustomization', async () => {
    const report = await lintLoose({
      ...demanding,
      'shop/templates/all.yaml': '{{ if }}',
      'web/kustomization.yaml': { resources: ['gone.yaml'] },
    })
    expect(report.findings.map(({ severity, targetId }) => `${severity} ${targetId}`)).toEqual([
      'error shop',
      'error web',
    ])
  })

  it('lints a named file that would be passed over, and gives a reason for one that holds nothing', async () => {
    const files = {
      'web/kustomization.yaml': { resources: ['all.yaml'] },
      'web/all.yaml': configMap('web'),
      'web/draft.yaml': [deployment, autoscaler],
      'notes.yaml': { text: 'none' },
      'application.yaml': application('web'),
    }
    const report = await lintFiles(files, { paths: ['web/draft.yaml', 'notes.yaml'] })
    expect(listing(report).standalone).toEqual(['notes.yaml not-checked no-source', 'web/draft.yaml'])
    expect(loud(report)).toEqual(['warning hpa-replicas web/draft.yaml'])
  })

  it('parts any --set into the settings that it was joined from', () => {
    const value = fc.oneof(fc.stringMatching(/^[a-z=. ]*$/), fc.constantFrom('{a,b}', 'a\\,b'))
    const settings = fc.array(fc.record({ name: fc.stringMatching(/^[a-z][a-z.]*$/), value }))
    const survives = (parameters) => {
      const set = [parameters.map(({ name, value }) => `${name}=${value}`).join(',')]
      const standalone = standalonePackage(
        { type: 'helm', directory: 'shop', file: 'shop/Chart.yaml' },
        { chartOverrides: { valueFiles: [], set } },
      )
      expect(standalone.source.document.data.helm.parameters).toEqual(parameters)
    }
    fc.assert(fc.property(settings, survives), { seed: 1 })
  })
})

describe('snippets from a guide', () => {
  it('judges a loose values file of Reloader', async () => {
    const withStrategy = async (reloadStrategy) =>
      outline(await lintLoose({ 'values.yaml': { reloader: { reloadStrategy } } }))
    expect(await withStrategy('env-vars')).toEqual(['warning reloader-strategy values.yaml:2'])
    expect(await withStrategy('annotations')).toEqual([])
  })

  it('gives a reason for an Application with no source, no name or a made-up URL', async () => {
    const report = await lintLoose({
      'a.yaml': application('a', { source: null }),
      'b.yaml': 'kind: Application\nspec: { ignoreDifferences: [] }\n',
      'c.yaml': application('c', { source: { repoURL: 'https://github.com/your-org/your-repo.git' } }),
      'd.yaml': application('d', { source: { repoURL: '<your repository>' } }),
      'e.yaml': { ...application('e'), spec: [1] },
    })
    expect(listing(report).applications).toEqual([
      'default/argocd/a not-checked no-source',
      'default/argocd/c not-checked offline',
      'default/argocd/d not-checked unresolved-parameters',
      'default/argocd/e not-checked no-source',
      'default/argocd/unnamed not-checked no-source',
    ])
  })
})

describe('standard input', () => {
  const lintStream = (...documents) => lintLoose({}, { stdin: documents.join('---\n') })

  it('lints the objects, follows no Application, and names the line of a broken document', async () => {
    const report = await lintStream(
      'a: [b: c: d\n',
      ...[deployment, autoscaler, application()].map(printYaml),
      'text: only\n',
    )
    expect(listing(report)).toEqual({ applications: [], standalone: ['- partly-checked render-failed'] })
    expect(outline(report)).toEqual(['error render-failed -:1', 'error hpa-replicas Deployment/web /spec/replicas -:8'])
    expect(messages(report)).toContain('holds no Kubernetes object')
  })

  it('does not call an empty stream clean', async () => {
    expect(listing(await lintStream('')).standalone).toEqual(['- not-checked no-source'])
  })
})
