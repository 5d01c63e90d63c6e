import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { LIMITS } from '../../src/system/limits.js'
import { printYaml } from '../../src/yaml/print.js'
import { lintFiles } from '../support/lint.js'
import { ORIGIN, application } from '../support/repository.js'
import {
  applicationSet,
  autoscaler,
  chart,
  configMap,
  deployment,
  gitDirectories,
  listing,
  loud,
  messages,
  parent,
  rootChart,
} from './fixtures.js'

const shop = { 'shop/all.yaml': configMap('shop') }
const scaledShop = { 'shop/all.yaml': [deployment, autoscaler] }
const originOf = (report, name) => report.applications.find((each) => each.name === name).origin

describe('Applications that deploy Applications', () => {
  it('follows directories, Kustomize and Helm in turn', async () => {
    const report = await lintFiles({
      'root.yaml': parent('root', 'first'),
      'first/second.yaml': parent('second', 'second'),
      'second/kustomization.yaml': { resources: ['third.yaml'] },
      'second/third.yaml': parent('third', 'third'),
      ...rootChart('third', { applications: ['shop'] }),
      ...scaledShop,
    })
    expect(listing(report)).toEqual({
      applications: ['root', 'second', 'shop', 'third'].map((name) => `default/argocd/${name}`),
      standalone: [],
    })
    expect(originOf(report, 'shop')).toEqual({ kind: 'application', from: 'third' })
    expect(loud(report)).toEqual(['error hpa-replicas default/argocd/shop'])
  })

  it('lists each member of a cycle once', async () => {
    const report = await lintFiles({
      'a/b.yaml': parent('b', 'b'),
      'b/a.yaml': parent('a', 'a'),
      'b/shop.yaml': application(),
      ...shop,
    })
    expect(listing(report).applications).toEqual(['default/argocd/a', 'default/argocd/b', 'default/argocd/shop'])
  })

  it('takes a root that manages itself in its patched form', async () => {
    const patch = '- { op: add, path: /spec/syncPolicy/syncOptions, value: [ServerSideApply=true] }'
    const report = await lintFiles({
      'apps/kustomization.yaml': {
        resources: ['root.yaml', 'shop.yaml'],
        patches: [{ target: { kind: 'Application' }, patch }],
      },
      'apps/root.yaml': parent('root', 'apps'),
      'apps/shop.yaml': application(),
      ...shop,
    })
    expect(report.applications.map(({ id, strategy }) => `${id} ${strategy}`)).toEqual([
      'default/argocd/root server-side-apply',
      'default/argocd/shop server-side-apply',
    ])
    expect(report.standalone).toEqual([])
  })

  it('takes no patch file for an Application', async () => {
    const { apiVersion, kind, metadata } = application()
    const report = await lintFiles({
      'argocd/shop.yaml': application(),
      'unused/kustomization.yaml': {
        apiVersion: 'kustomize.config.k8s.io/v1alpha1',
        kind: 'Component',
        patches: [{ path: 'patch.yaml' }],
      },
      'unused/patch.yaml': { apiVersion, kind, metadata, spec: { project: 'other' } },
      ...shop,
    })
    expect(listing(report)).toEqual({ applications: ['default/argocd/shop'], standalone: [] })
  })

  it('still checks the files of an overlay that does not build', async () => {
    const report = await lintFiles({
      'root.yaml': parent('root', 'apps'),
      'apps/kustomization.yaml': {
        resources: ['shop.yaml'],
        patches: [{ target: { name: 'shop' }, patch: '- { op: remove, path: /no/such }' }],
      },
      'apps/shop.yaml': application(),
      ...shop,
    })
    expect(listing(report).applications).toEqual([
      'default/argocd/root not-checked render-failed',
      'default/argocd/shop',
    ])
  })

  it.each(['apps', 'apps/media'])(
    'only warns about an Application in %s that the kustomization leaves out',
    async (folder) => {
      const report = await lintFiles({
        'apps/root.yaml': parent('root', 'apps'),
        'apps/kustomization.yaml': { resources: ['shop.yaml'] },
        'apps/shop.yaml': application(),
        [`${folder}/retired.yaml`]: application('retired'),
        ...scaledShop,
      })
      expect(loud(report)).toEqual([
        'error hpa-replicas default/argocd/shop',
        'warning application-invalid default/argocd/retired',
      ])
    },
  )

  it('keeps an Application that shares its file with a loose object', async () => {
    const report = await lintFiles({ 'argocd/all.yaml': [configMap('note'), application()], ...shop })
    expect(listing(report)).toEqual({
      applications: ['default/argocd/shop'],
      standalone: ['argocd not-checked leftover'],
    })
  })

  it('finds an Application that is kept inside the chart which it deploys', async () => {
    const report = await lintFiles({
      'shop/Chart.yaml': chart('shop'),
      'shop/templates/all.yaml': configMap('shop'),
      'shop/argocd/application.yaml': application(),
    })
    expect(listing(report)).toEqual({ applications: ['default/argocd/shop'], standalone: [] })
  })

  it('stops a chart that emits itself under ever new names', async () => {
    const next = printYaml(parent('NAME', 'loop')).replace('NAME', 'n{{ trimPrefix "n" .Release.Name | add1 }}')
    const report = await lintFiles({
      'root.yaml': parent('n0', 'loop'),
      'loop/Chart.yaml': chart('loop'),
      'loop/templates/next.yaml': next,
    })
    expect(report.applications).toHaveLength(LIMITS.applicationDepth)
    expect(report.applications.flatMap(({ reasonCode }) => reasonCode ?? [])).toEqual(['limit'])
  })

  it('refuses what goes past the limit on Applications, and checks the rest', async () => {
    vi.spyOn(LIMITS, 'applications', 'get').mockReturnValue(3)
    onTestFinished(() => void vi.restoreAllMocks())
    const report = await lintFiles({
      'argocd/all.yaml': [parent('root', 'root'), application()],
      ...rootChart('root', { applications: ['a', 'b'] }),
      ...shop,
    })
    expect(listing(report).applications).toEqual(['default/argocd/root partly-checked limit', 'default/argocd/shop'])
  })

  it('follows nested ApplicationSets, and lists one that yields nothing', async () => {
    const byFolder = (name, glob) =>
      applicationSet(name, [gitDirectories(glob)], parent('{{path.basename}}', '{{path}}'))
    const report = await lintFiles({
      'sets/teams.yaml': [byFolder('teams', 'teams/*'), byFolder('empty', 'nowhere/*')],
      'teams/sales/set.yaml': byFolder('sales', 'teams/sales/*'),
      'teams/sales/shop/all.yaml': configMap('shop'),
    })
    expect(listing(report).applications).toEqual([
      expect.stringMatching(/^default\/argocd\/ApplicationSet\/empty not-checked/),
      'default/argocd/sales',
      'default/argocd/shop',
    ])
    expect(originOf(report, 'shop')).toEqual({ kind: 'application-set', from: 'sales' })
  })
})

describe('roots that nothing points at', () => {
  it('tries a chart with each of its environment files', async () => {
    const report = await lintFiles({
      ...rootChart('root'),
      'root/values-east.yaml': { applications: ['shop'] },
      'root/envs/west.yaml': { applications: ['shop'] },
      'root/values-example.yaml': { applications: ['example'] },
      ...shop,
    })
    expect(listing(report)).toEqual({
      applications: ['east/argocd/shop', 'west/argocd/shop'],
      standalone: ['root:east', 'root:west'],
    })
    expect(originOf(report, 'shop')).toEqual({ kind: 'root', from: 'root with values-east.yaml' })
    expect(loud(report)).toEqual([])
  })

  it('raises no error on a path that comes from incomplete values, and tries the chart below by itself', async () => {
    const inner = parent('inner', 'inner', { source: { path: 'inner', helm: { valueFiles: ['values-STAGE.yaml'] } } })
    const report = await lintFiles({
      'outer/Chart.yaml': chart('outer'),
      'outer/templates/inner.yaml': printYaml(inner).replace('STAGE', '{{ .Values.stage }}'),
      ...rootChart('inner'),
      'inner/values-prod.yaml': { applications: ['shop'] },
      ...shop,
    })
    expect(listing(report).applications).toEqual([
      'default/argocd/inner not-checked unresolved-parameters',
      'prod/argocd/shop',
    ])
    expect(loud(report)).toEqual([])
  })

  it.each([
    ['error', { applications: ['shop'], suffix: '' }],
    ['warning', { applications: ['shop'], environment: null }],
  ])('gives the severity %s below a chart whose only values are %j', async (severity, values) => {
    const report = await lintFiles({ ...rootChart('root', values), ...scaledShop })
    expect(loud(report)).toEqual([`${severity} hpa-replicas default/argocd/shop`])
  })

  it('guesses below a chart that prints a value which its defaults leave blank', async () => {
    const files = rootChart('root', { applications: ['shop'], ingress: { host: null } })
    const report = await lintFiles({
      ...files,
      'root/templates/NOTES.txt': '{{ .Values.ingress.host }}',
      ...scaledShop,
    })
    expect(loud(report)).toEqual(['warning hpa-replicas default/argocd/shop'])
  })

  it('takes the roots of the configuration in place of its own tries', async () => {
    const report = await lintFiles({
      '.driftlint.yaml': { roots: [{ path: 'root', name: 'eu', values: { applications: ['shop', 'gone'] } }] },
      ...rootChart('root'),
      'root/values-prod.yaml': { applications: ['shop'] },
      ...shop,
    })
    expect(listing(report)).toEqual({
      applications: ['eu/argocd/gone not-checked render-failed', 'eu/argocd/shop'],
      standalone: ['root:eu'],
    })
    expect(loud(report)).toEqual(['error application-invalid eu/argocd/gone'])
  })

  it('renders each overlay, and not their base', async () => {
    const report = await lintFiles({
      'apps/base/kustomization.yaml': { resources: ['shop.yaml'] },
      'apps/base/shop.yaml': application(),
      'apps/overlays/east/kustomization.yaml': { resources: ['../../base'] },
      'apps/overlays/west/kustomization.yaml': { resources: ['../../base'] },
      ...shop,
    })
    expect(listing(report)).toEqual({
      applications: ['east/argocd/shop', 'west/argocd/shop'],
      standalone: ['apps/overlays/east', 'apps/overlays/west'],
    })
  })
})

describe('Applications that are only values of a chart that cannot be had', () => {
  const repository = 'https://charts.example.com'

  it('reads argocd-apps, and settles on the form in which the chart deploys itself', async () => {
    const { spec } = applicationSet('root', [gitDirectories('system/*')], parent('{{path.basename}}', '{{path}}'))
    const report = await lintFiles({
      'system/argocd/Chart.yaml': chart('argocd', {
        dependencies: [{ name: 'argocd-apps', version: '2.0.0', repository }],
      }),
      'system/argocd/values.yaml': { 'argocd-apps': { applicationsets: { root: spec } } },
      'system/argocd/values-seed.yaml': {
        'argocd-apps': { applicationsets: { root: { template: { spec: { project: 'seed' } } } } },
      },
      'system/shop/all.yaml': [deployment, autoscaler],
    })
    expect(listing(report)).toEqual({
      applications: ['default/argocd/argocd not-checked offline', 'default/argocd/shop'],
      standalone: [],
    })
    expect(loud(report)).toEqual(['error hpa-replicas default/argocd/shop'])
  })

  it('only warns where the chart is a look-alike', async () => {
    const valuesObject = {
      default: {
        app: {
          project: 'default',
          source: { repoURL: ORIGIN },
          destination: { name: 'in-cluster', namespace: 'shop' },
        },
      },
      applications: { shop: { source: { path: 'shop' } }, old: { enabled: false, source: { path: 'old' } } },
    }
    const source = {
      repoURL: repository,
      chart: 'my-apps',
      path: null,
      targetRevision: '1.0.0',
      helm: { valuesObject },
    }
    const report = await lintFiles({ 'root.yaml': parent('root', '', { source }), ...scaledShop })
    expect(listing(report).applications).toEqual(['default/argocd/root not-checked offline', 'default/argocd/shop'])
    expect(loud(report)).toEqual(['warning hpa-replicas default/argocd/shop'])
  })

  it('points at the line in a loose values file', async () => {
    const text = printYaml({ applications: { shop: application('gone').spec } })
    const { findings } = await lintFiles({ 'terraform/apps.yaml': text })
    expect(
      findings.map(({ rule, location }) => [rule, location.file, text.split('\n')[location.line - 1].trim()]),
    ).toEqual([['application-invalid', 'terraform/apps.yaml', 'path: gone']])
  })
})

describe('the scan', () => {
  it('reads JSON, lists, .yml and CRLF, and leaves excluded paths and other kinds of Application alone', async () => {
    const report = await lintFiles({
      '.driftlint.yaml': { exclude: ['old'] },
      'argocd/a.json': JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [application('a')] }),
      'argocd/b ä.yml': `\uFEFF${printYaml(application('b')).replaceAll('\n', '\r\n')}`,
      'old/c.yaml': application('c'),
      'a/all.yaml': configMap('a'),
      'b/all.yaml': { ...application('vela'), apiVersion: 'core.oam.dev/v1beta1' },
    })
    expect(listing(report)).toEqual({ applications: ['default/argocd/a', 'default/argocd/b'], standalone: [] })
  })

  it('says where an Application does not parse, and checks the rest', async () => {
    const report = await lintFiles({
      'argocd/shop.yaml': application(),
      'argocd/broken.yaml': 'kind: Application\nspec: [\n',
      ...shop,
    })
    expect(listing(report).applications).toEqual([
      'argocd/broken.yaml not-checked render-failed',
      'default/argocd/shop',
    ])
    expect(messages(report)).toContain('argocd/broken.yaml seems to define an Application, which is not checked')
  })
})
