import { describe, expect, test } from 'vitest'
import { kubernetesRelease } from '../../src/discover/settings/releases.js'
import { tracePlace } from '../../src/model/document.js'
import { fileDocument } from '../../src/repository/trace-file.js'
import { printYaml } from '../../src/yaml/print.js'
import { manifestsOf, settingsOf } from '../support/application-sets.js'

const IGNORE = 'resource.customizations.ignoreDifferences'
const configMap = (data, name = 'argocd-cm') => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data })
const fromObjects = (...objects) => settingsOf({ manifests: manifestsOf(objects) })
const chart = (fields, ...layers) => {
  const values = layers.map((layer, index) => fileDocument(`values-${index}.yaml`, printYaml(layer)))
  return { name: 'argo-cd', values, valuesHome: { document: values.at(-1), path: [] }, ...fields }
}
const controller = (container) => ({
  apiVersion: 'apps/v1',
  kind: 'StatefulSet',
  metadata: { name: 'argocd-application-controller' },
  spec: { template: { spec: { containers: [{ name: 'argocd-application-controller', ...container }] } } },
})
const operator = (spec) => ({ apiVersion: 'argoproj.io/v1beta1', kind: 'ArgoCD', metadata: { name: 'argocd' }, spec })
const lineOf = async (place, ...path) => {
  const { location } = await tracePlace({ ...place, path: [...place.path, ...path] })
  return `${location.file}:${location.line}`
}
const excludesEndpoints = ({ excluded }) => excluded.value.some(({ kinds }) => kinds.includes('Endpoints'))
const rulesOf = ({ ignoreRules }) =>
  ignoreRules.map(
    ({ group, kind, jsonPointers, managersUnread }) =>
      `${group}/${kind} ${jsonPointers}${managersUnread ? ' unread' : ''}`,
  )

describe('defaults', () => {
  test('follow the release', () => {
    const [assumed, old] = [settingsOf(), settingsOf({}, {}, { assume: { argoCdVersion: 'v2.14' } })]
    expect(assumed).toMatchObject({
      version: '3.5.0',
      versionIsAssumed: true,
      trackingMethod: 'annotation',
      ignoredStatus: { allowed: ['all'] },
    })
    expect(old).toMatchObject({
      version: '2.14.0',
      versionIsAssumed: false,
      trackingMethod: 'label',
      ignoredStatus: { allowed: ['crd'] },
    })
    expect([assumed, old].map(excludesEndpoints)).toEqual([true, false])
  })

  test.each([
    [undefined, ['3.5.0', '3.4.1', '3.3.0'], ['annotation'], ['1.34.0', '1.36.0', '1.32.0']],
    ['<8.2', ['3.0.0', '2.14.1', '2.13.0'], ['annotation', 'label'], ['1.34.0', '1.36.0', '1.27.0']],
    ['3.30.0', ['2.2.0'], ['label'], ['1.23.0', '1.36.0', '1.17.0']],
  ])('of the chart %s are facts that allow what it does', (version, releases, methods, [likeliest, newest, oldest]) => {
    const { release, tracking } = settingsOf({ charts: [chart({ version })] })
    const kubernetes = kubernetesRelease(undefined, release).allowed
    expect([release.allowed, tracking.allowed]).toEqual([releases, methods])
    expect([kubernetes[0], kubernetes[1], kubernetes.at(-1)]).toEqual([likeliest, newest, oldest])
  })

  test('own exclusions replace the shipped ones, but not the built-in ones', () => {
    const { excluded } = fromObjects(configMap({ 'resource.exclusions': '- kinds: [Backup]' }))
    expect(excluded.value.flatMap(({ kinds }) => kinds)).toEqual(['Event', 'Lease', 'Backup'])
  })

  test('a known type for Rollouts replaces the built-in one, unless its type is unknown', () => {
    const fields = (type) =>
      fromObjects(
        configMap({
          'resource.customizations.knownTypeFields.argoproj.io_Rollout': `- {field: spec.x, type: ${type}}`,
        }),
      ).knownTypeFields.map(({ field }) => field)
    expect([fields('core/Quantity'), fields('Quantity')]).toEqual([['spec.x'], ['spec.template.spec']])
  })

  test('compare options are YAML 1.1', () => {
    const data = { 'resource.compareoptions': 'ignoreAggregatedRoles: yes\nignoreResourceStatusField: off' }
    expect(fromObjects(configMap(data))).toMatchObject({
      ignoreAggregatedRoles: true,
      ignoredStatus: { allowed: ['none'] },
      faults: [],
    })
  })
})

describe('customizations', () => {
  test('split keys replace legacy entries, and some spellings do not serve managers', async () => {
    const paths = (pointer) => `jsonPointers: [${pointer}]`
    const settings = fromObjects(
      configMap({
        'resource.customizations': printYaml({
          '*.io/*': { ignoreDifferences: 'JSONPointers:\n  - /a\n' },
          'apps/Deployment': { ignoreDifferences: paths('/old') },
        }),
        [`${IGNORE}.apps_Deployment`]: paths('/new'),
        [`${IGNORE}.all`]: paths('/b'),
        [`${IGNORE}.Secret`]: paths('/c'),
        [`${IGNORE}._Service`]: paths('/d'),
        'resource.customizations.ignoreResourceUpdates.all': paths('/e'),
      }),
    )
    expect(rulesOf(settings)).toEqual([
      '*.io/* /a unread',
      'apps/Deployment /new',
      '*/* /b',
      '/Secret /c unread',
      '/Service /d',
    ])
    expect(await lineOf(settings.ignoreRules[0].place, 'JSONPointers', 0)).toBe('argocd.yaml:10')
  })

  test.each([
    ['resource.customizations.ignoreDifference.all', '', 'did you mean ignoreDifferences?'],
    [`${IGNORE}.apps_v1_Deployment`, '', 'must end in GROUP_KIND or KIND'],
    [`${IGNORE}.all`, 'jsonPointers: [', 'is not valid YAML'],
    [`${IGNORE}.all`, '- jsonPointers: [/a]', 'needs a map'],
    [`${IGNORE}.all`, 'jsonPointers: /a', 'needs a list at jsonPointers'],
    [`${IGNORE}.all`, { jsonPointers: ['/a'] }, 'must be a string of YAML'],
    [
      'resource.customizations',
      'Secret: {ignoreDifferences: {jsonPointers: [/a]}}',
      'needs a string at Secret.ignoreDifferences',
    ],
    ['resource.customizations.useOpenLibs.Pod', 'yes', 'needs true or false'],
    ['resource.inclusions', '- kinds: Pod', 'needs a list at 0.kinds'],
  ])('%s: %j is a fault', (key, value, message) => {
    expect(fromObjects(configMap({ [key]: value }))).toMatchObject({
      faults: [{ message: expect.stringContaining(message) }],
      ignoreRules: [],
      inclusions: [],
    })
  })
})

describe('installers', () => {
  test('chart values are layered, and keep their line beside the rendered ConfigMap', async () => {
    const use = chart(
      { version: '9.0.0' },
      { configs: { cm: { a: 'low', b: true, c: 'gone' } } },
      {
        configs: {
          cm: { a: 'high', c: null, 'resource.exclusions': '' },
          params: { 'controller.diff.server.side': true },
        },
      },
    )
    const settings = settingsOf({ charts: [use], manifests: manifestsOf(configMap({ a: 'high', b: 'patched' })) })
    const keys = [...settings.config].map(async ([key, { value, place }]) => `${key} ${value} ${await lineOf(place)}`)
    expect(await Promise.all(keys)).toEqual(['a high values-1.yaml:3', 'b patched argocd.yaml:7'])
    expect(settings).toMatchObject({ serverSideDiff: true, instanceLabelKey: 'argocd.argoproj.io/instance' })
    expect(settings.configHome.path).toEqual(['configs', 'cm'])
    expect(excludesEndpoints(settings)).toBe(false)
  })

  test('a map in the values is at fault there, not in what the chart makes of it', async () => {
    const key = `${IGNORE}.all`
    const use = chart({}, { configs: { cm: { [key]: { jsonPointers: ['/a'] } } } })
    const { faults } = settingsOf({
      charts: [use],
      manifests: manifestsOf(configMap({ [key]: 'map[jsonPointers:[/a]]' })),
    })
    expect(await Promise.all(faults.map(({ place }) => lineOf(place)))).toEqual(['values-0.yaml:3'])
  })

  test('server.config counts before chart 6', () => {
    const keys = (version) => [
      ...settingsOf({ charts: [chart({ version }, { server: { config: { a: 'b' } } })] }).config.keys(),
    ]
    expect([keys('5.55.0'), keys('6.0.0')]).toEqual([['a'], []])
  })

  test('a Kustomize fragment sets and deletes keys', () => {
    const [manifests, fragments] = [
      { a: '1', b: '1' },
      { a: null, c: '2' },
    ].map((data) => manifestsOf(configMap(data)))
    expect([...settingsOf({ manifests, fragments }).config.keys()]).toEqual(['b', 'c'])
  })

  test("the operator's typed fields give way to extraConfig", async () => {
    const settings = fromObjects(
      operator({
        resourceIgnoreDifferences: {
          resourceIdentifiers: [{ group: 'apps', kind: 'Deployment', customization: { jsonPointers: ['/a'] } }],
        },
        resourceTrackingMethod: 'label',
        kustomizeBuildOptions: '--enable-helm',
        extraConfig: { 'application.resourceTrackingMethod': 'annotation+label' },
      }),
    )
    expect(rulesOf(settings)).toEqual(['apps/Deployment /a'])
    expect(await lineOf(settings.ignoreRules[0].place, 'jsonPointers', 0)).toBe('argocd.yaml:12')
    expect([settings.trackingMethod, settings.config.get('kustomize.buildOptions').value]).toEqual([
      'annotation+label',
      '--enable-helm',
    ])
  })

  const variable = (value) => [{ name: 'ARGOCD_APPLICATION_CONTROLLER_SERVER_SIDE_DIFF', value }]
  const parameter = configMap({ 'controller.diff.server.side': 'True' }, 'argocd-cmd-params-cm')
  test.each([
    [[parameter], true],
    [[configMap(parameter.data)], false],
    [[parameter, controller({ env: variable('false') })], false],
    [[controller({ args: ['--server-side-diff-enabled'], env: variable('false') })], true],
    [[parameter, controller({ command: ['--server-side-diff-enabled=false'] })], false],
    [[operator({ controller: { env: variable('true') } })], true],
  ])('server-side diff, case %#', (objects, expected) => {
    expect(fromObjects(...objects).serverSideDiff).toBe(expected)
  })

  test.each([
    [{ charts: [chart({ version: '7.9.1' })] }, '2.14.1'],
    [{ charts: [chart({ version: '8.*' })] }, '3.1.0'],
    [{ charts: [chart({ version: '>=7' })] }, undefined],
    [{ charts: [chart({ version: '7.0.0', repository: 'oci://example.com/bitnamicharts' })] }, undefined],
    [{ charts: [chart({ version: '9.0.0', appVersion: 'v3.1.8' })] }, '3.1.8'],
    [{ charts: [chart({ appVersion: 'v3.1.8' }, { global: { image: { tag: 'v3.2.1' } } })] }, '3.2.1'],
    [{ manifests: manifestsOf(controller({ image: 'quay.io/argoproj/argocd:v2.12.3@sha256:0' })) }, '2.12.3'],
    [
      { remotes: [{ url: 'https://raw.githubusercontent.com/argoproj/argo-cd/v2.13.1/manifests/install.yaml' }] },
      '2.13.1',
    ],
    [{ remotes: [{ url: 'https://github.com/argoproj/argo-cd.git', revision: 'release-3.2' }] }, '3.2.0'],
    [
      { remotes: [{ url: 'https://raw.githubusercontent.com/argoproj/argo-cd/stable/manifests/install.yaml' }] },
      undefined,
    ],
    [{ remotes: [{ url: 'https://github.com/argoproj/argo-rollouts', revision: 'v1.8.0' }] }, undefined],
  ])('release, case %#', (evidence, version) => {
    expect(settingsOf(evidence)).toMatchObject({ version: version ?? '3.5.0', versionIsAssumed: !version })
  })
})

describe('exports', () => {
  const assume = { argocdCm: 'live.yaml', argocdCmdParamsCm: 'live.yaml' }

  test('one List may hold both ConfigMaps, and stands for the whole of each', async () => {
    const items = [configMap({ 'controller.diff.server.side': 'true' }, 'argocd-cmd-params-cm'), configMap({ a: 'b' })]
    const settings = settingsOf({}, { 'live.yaml': { apiVersion: 'v1', kind: 'List', items } }, { assume })
    expect(settings).toMatchObject({ serverSideDiff: true, configHome: undefined, notices: [] })
    expect(await lineOf(settings.config.get('a').place)).toBe('live.yaml:15')
    expect(excludesEndpoints(settings)).toBe(false)
  })

  test.each([
    [{}, 'live.yaml is not a file of the repository'],
    [{ 'live.yaml': configMap({}, 'other') }, 'live.yaml holds no ConfigMap argocd-cm'],
  ])('one that cannot be read is named', (files, reason) => {
    expect(settingsOf({}, files, { assume }).notices[0].message).toBe(`assume.argocdCm is not used: ${reason}`)
  })
})
