import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { openSession } from '../../src/session.js'
import { applicationSet } from '../support/application-sets.js'
import { driftlint } from '../support/bundle.js'
import { archiveOf, filesBelow, serve } from '../support/downloads.js'
import { lintFiles, lintFolder } from '../support/lint.js'
import { argocdCm, configMap, scaledDeployment } from '../support/objects.js'
import { BYSTANDER, chartWith, overlayWith, repositoryWithLinks, statuses } from '../support/platform.js'
import { application, git, temporaryFolder } from '../support/repository.js'
import { folderWith } from '../support/sources.js'

const CHART = { apiVersion: 'v2', name: 'web', version: '1.0.0' }
// Whatever reaches this chart's values or files shows in the render.
const REVEALING = `apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  all: {{ list .Values (.Files.Glob "**").AsConfig | toJson | quote }}
`
const RELAXED = {
  'argocd/cm.yaml': argocdCm({ 'kustomize.buildOptions': '--enable-helm --load-restrictor LoadRestrictionsNone' }),
}

/** A folder beside the repository, in which every file would show the word `canary` if it were read. */
function outsideFolder() {
  const absolute = folderWith({
    'object.yaml': configMap('canary'),
    'values.yaml': { name: 'canary' },
    'names.env': 'name=canary\n',
    'schema.json': JSON.stringify({ required: ['canary'] }),
    'application.yaml': application('canary'),
    'config.yaml': { canary: true },
    'kustomization.yaml': { resources: ['object.yaml'] },
    'web/Chart.yaml': CHART,
    'web/values.yaml': '{}\n',
    'web/templates/all.yaml': configMap('canary'),
  })
  const contents = () => filesBelow(absolute).map((file) => [file, fs.readFileSync(file, 'utf8')])
  const before = contents()
  return {
    absolute,
    fromShop: `../../${path.basename(absolute)}`,
    expectUntouched: () => expect(contents()).toEqual(before),
  }
}

const at = (source) => ({ 'argocd/shop.yaml': application('shop', { source }) })
const helm = (settings, files) => chartWith(REVEALING, { 'shop/own.txt': 'own', ...files }, settings)
const depending = (repository) =>
  helm(undefined, {
    'shop/Chart.yaml': { ...CHART, name: 'shop', dependencies: [{ name: 'web', version: '1.0.0', repository }] },
  })
const overlay = (kustomization, kustomize) =>
  overlayWith(
    kustomization,
    {
      ...RELAXED,
      'shop/charts/web/Chart.yaml': CHART,
      'shop/charts/web/values.yaml': '{}\n',
      'shop/charts/web/templates/all.yaml': REVEALING,
    },
    kustomize,
  )
const inflating = (entry, rest) => overlay({ helmCharts: [{ name: 'web', ...entry }], ...rest })

const WAYS_OUT = {
  'a source path': (out) => at({ path: `shop/${out}` }),
  'a repository URL': (out) => at({ repoURL: `file://${out}`, path: '.' }),
  'a chart URL': (out) => at({ repoURL: `file://${out}`, path: null, chart: 'web', targetRevision: '1.0.0' }),
  'a value file': (out) => helm({ valueFiles: [`${out}/values.yaml`] }),
  'a value file URL': (out) => helm({ valueFiles: [`file://${out}/values.yaml`] }),
  'a value file glob': (out) => helm({ valueFiles: [`${out}/v*.yaml`] }),
  'a file parameter': (out) => helm({ fileParameters: [{ name: 'name', path: `${out}/values.yaml` }] }),
  "a file parameter's name": (out) =>
    helm({ fileParameters: [{ name: `name=${out}/values.yaml,other`, path: 'own.txt' }] }),
  'a dependency': (out) => depending(`file://${out}/web`),
  'a values schema': (out) =>
    helm(undefined, { 'shop/values.schema.json': JSON.stringify({ $ref: `file://${out}/schema.json` }) }),
  'a base': (out) => overlay({ resources: [out] }),
  'a base URL': (out) => overlay({ resources: [`file://${out}`] }),
  'a resource': (out) => overlay({ resources: [`${out}/object.yaml`] }),
  'a generator': (out) =>
    overlay({ configMapGenerator: [{ name: 'a', envs: [`${out}/names.env`], files: [`b=${out}/names.env`] }] }),
  "the Application's component": (out) => overlay({ namePrefix: 'a-' }, { components: [out] }),
  'a chart home': (out) => inflating({}, { helmGlobals: { chartHome: out } }),
  'a config home': (out) => inflating({}, { helmGlobals: { configHome: `${out}/helm` } }),
  "an inflated chart's name": (out) => inflating({ name: `../${out}/web` }),
  "an inflated chart's values": (out) => inflating({ valuesFile: `${out}/values.yaml` }),
  "an inflated chart's further values": (out) => inflating({ additionalValuesFiles: [`${out}/values.yaml`] }),
  "an inflated chart's release name": (out) => inflating({ releaseName: `--output-dir=${out}` }),
  'a git generator': (out) => ({
    'argocd/set.yaml': applicationSet(
      { git: { repoURL: application().spec.source.repoURL, files: [{ path: `shop/${out}/values.yaml` }] } },
      '{{name}}',
      {},
      application().spec,
    ),
  }),
}

/** The report, and as text with every object that was rendered. */
async function everything(cwd) {
  const report = await lintFolder(cwd, { offline: true })
  const session = await openSession({ cwd, offline: true })
  const { targets } = await session.lint(await session.workingTree())
  const objects = targets.flatMap(({ sources }) =>
    sources.flatMap(({ manifests }) => manifests.map(({ data }) => data)),
  )
  return { report, text: JSON.stringify([report, objects]) }
}

describe('nothing outside is read or written', () => {
  test.for(Object.entries(WAYS_OUT))('through %s', async ([, filesFor]) => {
    const outside = outsideFolder()
    for (const out of [outside.absolute, outside.fromShop, 'link']) {
      const root = repositoryWithLinks(
        { ...BYSTANDER, ...filesFor(out) },
        out === 'link' ? { 'shop/link': outside.absolute } : {},
      )
      const { report, text } = await everything(root)
      expect(text).not.toContain('canary')
      expect(statuses(report)).toMatchObject({ bystander: 'checked' })
      expect(Object.values(statuses(report))).not.toContain('internal')
    }
    outside.expectUntouched()
  })

  test.for([
    ['shop/object.yaml', 'object.yaml', { ...at({}), 'shop/own.yaml': configMap() }],
    ['shop/templates/object.yaml', 'object.yaml', helm()],
    ['shop/values.yaml', 'values.yaml', helm()],
    ['shop/files/names.env', 'names.env', helm()],
    ['shop/charts/web', 'web', helm()],
    ['shop/.argocd-source.yaml', 'values.yaml', helm()],
    ['shop/kustomization.yaml', 'kustomization.yaml', { ...at({}), 'shop/object.yaml': configMap() }],
    ['argocd/linked.yaml', 'application.yaml', helm()],
  ])('through a link at %s', async ([link, target, files]) => {
    const outside = outsideFolder()
    const root = repositoryWithLinks({ ...BYSTANDER, ...files }, { [link]: path.join(outside.absolute, target) })
    const { report, text } = await everything(root)
    expect(text).not.toContain('canary')
    expect(statuses(report)).toMatchObject({ bystander: 'checked' })
    expect(Object.values(statuses(report))).not.toContain('internal')
  })

  test('through an entry of a packed subchart', async () => {
    const outside = outsideFolder()
    const packed = archiveOf([
      ['web/Chart.yaml', JSON.stringify(CHART)],
      ['web/templates/all.yaml', '', { type: 'SymbolicLink', linkpath: `${outside.absolute}/object.yaml` }],
      [`web/../../../../${path.basename(outside.absolute)}/new`, 'new'],
    ])
    const report = await lintFiles({ ...BYSTANDER, ...helm(undefined, { 'shop/charts/web-1.0.0.tgz': packed }) })
    expect(statuses(report)).toEqual({ bystander: 'checked', shop: 'outside-repository' })
    outside.expectUntouched()
  })

  test.for([
    ['roots', (out) => ({ roots: [{ path: `${out}/web` }] })],
    ["a root's value files", (out) => ({ roots: [{ path: 'shop', valueFiles: [`${out}/values.yaml`] }] })],
    ['argocdCm', (out) => ({ assume: { argocdCm: `${out}/object.yaml` } })],
  ])('through %s in the configuration', ([, configFor]) => {
    const outside = outsideFolder()
    for (const out of [outside.absolute, outside.fromShop.slice(3), 'link']) {
      const root = repositoryWithLinks(
        { ...BYSTANDER, ...helm(), '.driftlint.yaml': configFor(out) },
        { link: outside.absolute },
      )
      const { status, stdout, stderr } = driftlint(root)
      expect(status).not.toBe(0)
      expect(stdout + stderr).toContain(path.basename(out))
      expect(stdout + stderr).not.toMatch(/canary|fault of ours|driftlint failed/)
    }
  })
})

describe('a path that the workflow names is not followed out of the repository', () => {
  test.for([
    [[], '.driftlint.yaml', 'config.yaml'],
    [['--config=ci/lint.yaml'], 'ci/lint.yaml', 'config.yaml'],
    [['--values=ci/values.yaml'], 'ci', '.'],
    [['apps'], 'apps', '.'],
    [['--baseline=ci/baseline.json'], 'ci/baseline.json', 'schema.json'],
    [['--baseline=ci/baseline.json', '--update-baseline'], 'ci', '.'],
    [['--output=sarif=report.sarif'], 'report.sarif', 'object.yaml'],
    [['--output=sarif=report.sarif'], 'report.sarif', 'not-there-yet'],
    [['--output=json=out/new/report.json'], 'out', '.'],
  ])('%j with a link at %s to %s', ([args, link, target]) => {
    const outside = outsideFolder()
    const root = repositoryWithLinks(BYSTANDER, { [link]: path.join(outside.absolute, target) })
    const { status, stdout, stderr } = driftlint(root, args)
    expect({ status, stdout }).toEqual({ status: 2, stdout: '' })
    expect(stderr).toContain('leads out of the repository')
    outside.expectUntouched()
  })

  test('but it may lie outside, or behind a link that stays inside', () => {
    const reports = temporaryFolder()
    const root = repositoryWithLinks(
      { ...BYSTANDER, 'ci/lint.yaml': { rules: { 'hpa-replicas': 'note' } } },
      { tools: 'ci' },
    )
    expect(driftlint(root, ['--config=tools/lint.yaml', `--output=json=${reports}/a.json`]).status).toBe(0)
    expect(fs.readdirSync(reports)).toEqual(['a.json'])
  })
})

test('--fix writes the file behind a link only inside the repository', () => {
  const outside = folderWith({ 'web.yaml': scaledDeployment('outer') })
  const before = fs.readFileSync(path.join(outside, 'web.yaml'), 'utf8')
  const root = repositoryWithLinks(
    { ...at({}), 'common/web.yaml': scaledDeployment(), 'argocd/other.yaml': application('other') },
    { 'shop/web.yaml': '../common/web.yaml', 'other/web.yaml': `${outside}/web.yaml` },
  )
  driftlint(root, ['--fix=unsafe'])
  expect(git(root, 'status', '--porcelain')).toBe('M common/web.yaml')
  expect(fs.readFileSync(path.join(outside, 'web.yaml'), 'utf8')).toBe(before)
})

test('a tracked folder that has become a link is not followed', async () => {
  const outside = outsideFolder()
  const root = repositoryWithLinks({ ...BYSTANDER, ...at({}), 'shop/object.yaml': configMap() })
  fs.rmSync(path.join(root, 'shop'), { recursive: true })
  fs.symlinkSync(outside.absolute, path.join(root, 'shop'))
  expect((await everything(root)).text).not.toContain('canary')
})

test('offline, no renderer calls a server that the repository names', async () => {
  const { url, requests } = await serve(() => '{}')
  const elsewhere = (name, files) => ({
    [`argocd/${name}.yaml`]: application(name),
    ...Object.fromEntries(Object.entries(files).map(([file, content]) => [`${name}/${file}`, content])),
  })
  await lintFiles({
    ...helm({ valueFiles: [`${url}/values.yaml`] }),
    ...elsewhere('schema', {
      'Chart.yaml': CHART,
      'values.schema.json': JSON.stringify({ $ref: `${url}/schema.json` }),
    }),
    ...elsewhere('dependency', {
      'Chart.yaml': { ...CHART, dependencies: [{ name: 'db', version: '1.0.0', repository: url }] },
    }),
    ...elsewhere('inflated', {
      'kustomization.yaml': { helmCharts: [{ name: 'db', repo: url, valuesFile: `${url}/values.yaml` }] },
    }),
    ...RELAXED,
  })
  expect(requests).toEqual([])
})
