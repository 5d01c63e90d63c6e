import { spawn } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import { expect, onTestFinished, vi } from 'vitest'
import { unpackChart } from '../../src/fetch/archive.js'
import { placeIn } from '../../src/model/document.js'
import { fileDocument } from '../../src/repository/trace-file.js'
import { createRuntime } from '../../src/system/runtime.js'
import { printYaml } from '../../src/yaml/print.js'
import { packedChart } from '../support/downloads.js'
import { lintFolder } from '../support/lint.js'
import { ORIGIN, application, temporaryFolder, write } from '../support/repository.js'
import { configMap, renderPlaces } from '../support/sources.js'
import { readByGo, spelledMap } from '../yaml/spellings.js'
import { test } from './lab/fixture.js'

const sampling = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 30) }
const FAILS = 'fails'

const inFolder = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]))
const contentOf = (objects) =>
  Object.fromEntries(
    objects.map(({ apiVersion, kind, metadata, data }) => [metadata?.name, { apiVersion, kind, data }]),
  )

async function byRepoServer(lab, name) {
  const { status } = await lab.refresh(name)
  if (status.conditions?.some(({ type }) => type.endsWith('Error'))) return FAILS
  const { manifests = [] } = await (await fetch(`http://127.0.0.1:8080/api/v1/applications/${name}/manifests`)).json()
  return contentOf((manifests ?? []).map((text) => JSON.parse(text)))
}

async function byUs(folder, { metadata: { name }, spec }, options) {
  const document = fileDocument('application.yaml', printYaml(spec))
  const places = spec.sources?.map((_, index) => placeIn(document, 'sources', index)) ?? [placeIn(document, 'source')]
  const own = { name, qualifiedName: name, project: 'default', destinationNamespace: spec.destination.namespace }
  const sources = await renderPlaces(folder, places, { ...options, application: own })
  if (sources.some(({ failures }) => failures.length > 0)) return FAILS
  const gaps = sources.flatMap((source) => source.gaps)
  return gaps.length > 0 ? gaps : contentOf(sources.flatMap(({ manifests }) => manifests.map(({ data }) => data)))
}

/** Each case has the files of its own folder, and `spec` gives its sources from a block that names that folder. */
async function expectAgreement(lab, cases, shared = {}) {
  const folders = cases.map(({ files }, index) => inFolder(`case-${index}`, files))
  const { folder } = lab.serve(Object.assign({}, shared, ...folders))
  const applications = cases.map(({ spec = (source) => ({ source }) }, index) => {
    const name = `case-${index}`
    const plain = application(name, { source: null, syncPolicy: null })
    return { ...plain, spec: { ...plain.spec, ...spec({ repoURL: ORIGIN, targetRevision: 'HEAD', path: name }) } }
  })
  await lab.apply(applications)
  const options = { argoCd: await lab.release(), runtime: createRuntime({ offline: true }) }
  const disagreements = []
  for (const [index, each] of applications.entries()) {
    const [real, ours] = await Promise.all([byRepoServer(lab, each.metadata.name), byUs(folder, each, options)])
    const { source, sources } = each.spec
    try {
      expect(ours).toEqual(real)
    } catch {
      disagreements.push(
        JSON.stringify({ real, ours, source, sources, files: Object.entries(cases[index].files).toReversed() }),
      )
    }
  }
  expect(disagreements).toEqual([])
}

const CHART = {
  'Chart.yaml': 'apiVersion: v2\nname: chart\nversion: 1.0.0\n',
  'values.yaml': 'from: default\n',
  'templates/a.yaml':
    'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: helm-{{ .Release.Name }}\ndata:\n  from: {{ .Values.from }}\n',
}
const OVERLAY = { 'kustomization.yaml': 'resources: [in/b.yaml]\nnamePrefix: kustomize-\n' }

test('the type of a source, and several sources, are as the repo server has them', async ({ lab }) => {
  const block = fc.constantFrom(
    ...[
      {},
      {},
      {},
      { helm: {} },
      { helm: { valueFiles: [] } },
      { helm: { valuesObject: {} } },
      { helm: { values: '' } },
    ],
    ...[
      { helm: { releaseName: 'own' } },
      { helm: { skipCrds: false } },
      { helm: { valueFiles: ['$values/shared.yaml'] } },
    ],
    ...[{ helm: { valueFiles: ['$other/shared.yaml'], ignoreMissingValueFiles: true } }, { helm: { version: 'v3' } }],
    ...[{ kustomize: {} }, { kustomize: { forceCommonLabels: true } }, { kustomize: { nameSuffix: '-x' } }],
    ...[{ directory: {} }, { directory: { recurse: false, jsonnet: {} } }, { directory: { include: 'a.yaml' } }],
    ...[{ directory: { recurse: true, exclude: '{templates/*,kustomization.yaml}' } }, { helm: {}, directory: {} }],
  )
  const override = fc.constantFrom(
    null,
    null,
    null,
    null,
    'helm: {}\n',
    'kustomize: {nameSuffix: -o}\n',
    'helm: null\n',
    '',
  )
  const layout = fc.constantFrom('source', 'source', 'alone', 'with ref', 'with ref', 'twice', 'own ref', 'both')
  const cases = fc
    .sample(fc.tuple(fc.subarray([CHART, OVERLAY]), block, override, layout), sampling)
    .map(([parts, own, text, shape]) => ({
      files: Object.assign(
        { 'a.yaml': configMap('plain'), 'in/b.yaml': configMap('deep') },
        ...parts,
        text !== null && { '.argocd-source.yaml': text },
      ),
      spec(base) {
        const [source, ref] = [
          { ...base, ...own },
          { repoURL: ORIGIN, targetRevision: 'HEAD', ref: 'values' },
        ]
        return {
          source: { source },
          alone: { sources: [source] },
          'with ref': { sources: [source, ref] },
          twice: { sources: [base, source] },
          'own ref': {
            sources: [
              { ...source, ref: 'values' },
              { ...base, path: `${base.path}/in` },
            ],
          },
          both: { source: { ...base, path: 'nowhere' }, sources: [source] },
        }[shape]
      },
    }))
  await expectAgreement(lab, cases, { 'shared.yaml': 'from: shared\n' })
})

test('a file of manifests is read as the repo server reads it', async ({ lab }) => {
  // Only spellings that Go reads, since we do not refuse all that it does.
  const spellings = fc
    .sample(spelledMap, sampling)
    .filter((text) => !/\.\.\.|---|^# note/.test(text))
    .map((text) => text.replaceAll(/^(?=[^\t\r\n])/gm, '  '))
  const readings = readByGo(spellings.map((text) => `data:\n${text}`))
  const spelt = fc.constantFrom(...spellings.filter((_, index) => !('Error' in readings[index])))
  const document = fc.oneof(
    fc.constant((name) => printYaml(configMap(name))),
    fc.constant((name) => `${JSON.stringify(configMap(name))}\n`),
    fc.constant((name) => JSON.stringify(configMap(name), null, '\t')),
    spelt.map((data) => (name) => `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\ndata:\n${data}`),
    fc.constantFrom('# nothing\n', 'no: kind\n', '~ # nothing\n').map((text) => () => text),
  )
  const separator = fc.constantFrom(
    '---\n',
    '---\n',
    '\n---\r\n',
    '--- # next\n',
    '---\n\uFEFF',
    '...\n---\n',
    '',
    '\n',
    '--- ',
  )
  const stream = fc.array(fc.tuple(separator, document), { minLength: 1, maxLength: 3 })
  const file = fc.tuple(
    fc.constantFrom('', '', '\uFEFF'),
    stream,
    fc.constantFrom('a.yaml', 'a.yaml', 'a.yaml', 'a.json'),
  )
  const cases = fc.sample(file, sampling).map(([mark, parts, name]) => ({
    files: {
      [name]: mark + parts.map(([before, text], index) => (index > 0 ? before : '') + text(`c${index}`)).join(''),
    },
  }))
  const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')
  await expectAgreement(lab, [
    ...cases,
    { files: { 'a.yaml': utf16(printYaml(configMap('a'))) } },
    { files: { 'a.json': '{"name": "package"}' } },
    { files: { ...CHART, 'templates/a.yaml': utf16(CHART['templates/a.yaml']) } },
    { files: { ...CHART, 'templates/b.yaml': utf16(printYaml(configMap('b'))) } },
    { files: { ...CHART, 'values.yaml': utf16('from: wide\n') } },
  ])
})

async function startSidecar(definition) {
  const [folder, sockets] = [temporaryFolder(), path.join(process.env.LAB, 'tmp')]
  write(folder, { 'plugin.yaml': definition })
  const env = {
    ...process.env,
    ARGOCD_BINARY_NAME: 'argocd-cmp-server',
    ARGOCD_PLUGINSOCKFILEPATH: sockets,
    ARGOCD_CMP_WORKDIR: folder,
  }
  const sidecar = spawn('argocd', ['--config-dir-path', folder], { env, stdio: 'ignore' })
  const socket = path.join(sockets, `${definition.metadata.name}.sock`)
  onTestFinished(() => {
    sidecar.kill('SIGKILL')
    fs.rmSync(socket, { force: true })
  })
  await vi.waitFor(() => fs.statSync(socket), { timeout: 60_000 })
}

test('a plugin is chosen, and given its variables, as by the repo server', async ({ lab }) => {
  const plugin = (name, script, discover) => ({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'ConfigManagementPlugin',
    metadata: { name },
    spec: { discover, generate: { command: ['bash', '-c', script] } },
  })
  const plugins = [
    plugin('a-chart', 'helm template $ARGOCD_APP_NAME . --set from=${ARGOCD_ENV_FROM:-${PARAM_A_B_0:-none}}', {
      fileName: './*.helm',
    }),
    plugin('b-deep', 'cat in/b.yaml', { find: { glob: '**/deep.mark' } }),
    plugin('c-overlay', 'kustomize build .', {
      find: { command: ['sh', '-c', 'find . -name "*.y*ml" | xargs grep -l namePrefix'] },
    }),
  ]
  await Promise.all(plugins.map(startSidecar))
  const base = { ...CHART, 'in/b.yaml': configMap('deep') }
  const withBlock = (block) => (source) => ({ source: { ...source, ...block } })
  const cases = [
    { files: base },
    { files: { ...base, 'x.helm': '', 'in/deep.mark': '' } },
    { files: { ...base, 'in/x.helm': '', 'deep.mark': '' } },
    { files: { ...base, ...OVERLAY }, spec: withBlock({ plugin: {} }) },
    { files: { ...base, 'x.helm': '' }, spec: withBlock({ helm: { releaseName: 'own' } }) },
    {
      files: { ...base, 'x.helm': '' },
      spec: withBlock({ plugin: { env: [{ name: 'FROM', value: 'x-$ARGOCD_APP_NAMESPACE' }] } }),
    },
    {
      files: { ...base, 'x.helm': '' },
      spec: withBlock({ plugin: { name: 'a-chart', parameters: [{ name: 'a-b', array: ['p'] }] } }),
    },
  ]
  await expectAgreement(lab, cases, { 'plugins.yaml': plugins })
})

test('a vetted chart stays Synced under its values block', async ({ lab }) => {
  const secret = (name, value) =>
    `{{ if not .Values.${name}.existingSecret }}\napiVersion: v1\nkind: Secret\nmetadata:\n  name: ${name}\ndata:\n  key: {{ ${value} | b64enc }}\n{{ end }}\n`
  const reader =
    'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  secret: {{ .Values.admin.existingSecret | default "admin" }}\n  id: {{ .Values.instanceKey | default uuidv4 }}\n'
  const files = {
    'values.yaml': 'admin:\n  existingSecret: ""\ninstanceKey: ""\n',
    'templates/admin.yaml': secret('admin', 'randAlphaNum 16'),
    'templates/reader.yaml': reader,
  }
  // CHART names another archive to try, such as a public chart's.
  const archive = process.env.CHART ? fs.readFileSync(process.env.CHART) : packedChart('shop', '1.0.0', files)
  const cwd = temporaryFolder()
  write(cwd, { 'chart.tgz': archive })
  const { valuesBlock } = await lintFolder(cwd, { chart: { reference: 'chart.tgz' }, offline: true })
  const chart = await unpackChart(archive, 'the chart')
  lab.serve(inFolder('shop', Object.fromEntries(chart.files.map((file) => [file, chart.read(file)]))))
  const deployed = (name, helm) => application(name, { source: { path: 'shop', helm }, syncPolicy: null })
  await lab.apply(deployed('plain', {}), deployed('vetted', { values: valuesBlock.values }))
  const driftOf = async (name) => {
    expect(await lab.sync(name)).toEqual([])
    const { drift, comparisonErrors, states } = await lab.verdict(name)
    expect([comparisonErrors, states.length > 0]).toEqual([[], true])
    return drift
  }
  expect(await driftOf('plain')).not.toEqual([])
  expect(await driftOf('vetted')).toEqual([])
})
