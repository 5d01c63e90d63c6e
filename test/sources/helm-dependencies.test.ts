import { expect, test } from 'vitest'
import { tracePlace } from '../../src/model/document.js'
import { directorySnapshot } from '../../src/repository/disk.js'
import { chart, dataTemplate, secretTemplate } from '../support/charts.js'
import { chartRepository, machine, packedChart, serve } from '../support/downloads.js'
import { write } from '../support/repository.js'
import { folderWith, lineOf, outcome, renderSource } from '../support/sources.js'

const NAMED = { 'templates/name.yaml': dataTemplate({ a: 'b' }, { name: '{{ .Chart.Name }}-{{ .Chart.Version }}' }) }
const REMOTE = 'https://charts.example.com'
const umbrella = (dependencies, files = {}) => chart(files, { dependencies })
const db = (fields) => ({ name: 'db', version: '1.0.0', ...fields })

test('folders, archives and file:// charts are rendered under their aliases and conditions', async () => {
  const source = await renderSource({
    ...umbrella(
      [
        db({ alias: 'main' }),
        db({ alias: 'spare', condition: 'spare.enabled' }),
        { name: 'cache', version: '2.x', repository: REMOTE },
        { name: 'web', version: '>=1.0.0, <2.0.0', repository: 'file://../lib/web' },
      ],
      { 'values.yaml': { spare: { enabled: false } }, 'charts/cache-2.1.0.tgz': packedChart('cache', '2.1.0', NAMED) },
    ),
    ...chart(NAMED, { folder: 'shop/charts/db' }),
    ...chart(NAMED, { folder: 'lib/web' }),
  })
  expect(await outcome(source)).toEqual(['ConfigMap/cache-2.1.0', 'ConfigMap/main-1.0.0', 'ConfigMap/web-1.0.0'])
  expect(source.charts.map(({ name, version }) => `${name} ${version}`)).toEqual([
    'shop 1.0.0',
    'db 1.0.0',
    'cache 2.1.0',
    'web 1.0.0',
  ])
  expect(source.inputs).toEqual(expect.arrayContaining(['lib/web/templates/name.yaml', 'shop/charts/cache-2.1.0.tgz']))
})

test('a remote dependency comes in its locked version, and one that is off is not fetched', async () => {
  const { url, paths } = await serve(chartRepository({ db: ['1.1.0', '1.2.0'], cache: ['1.0.0'] }, { files: NAMED }))
  const cache = { name: 'cache', version: '1.0.0', repository: url, tags: ['extras'] }
  const files = umbrella([db({ version: '^1.0.0', repository: url }), cache], {
    'Chart.lock': { dependencies: [db({ version: '1.1.0', repository: url }), cache] },
    'values.yaml': { tags: { extras: false } },
  })
  expect(await outcome(await renderSource(files, {}, { runtime: machine().start() }))).toEqual(['ConfigMap/db-1.1.0'])
  expect(paths()).toEqual(['/index.yaml', '/db_1.1.0.tgz'])
})

test('an archive that git ignores is used if its version fits', async () => {
  const root = folderWith(umbrella([db({ repository: REMOTE })]))
  const snapshot = directorySnapshot(root)
  write(root, { 'shop/charts/db-0.9.0.tgz': packedChart('db', '0.9.0', NAMED) })
  expect(await outcome(await renderSource(root, {}, { snapshot }))).toEqual(['gap offline'])
  write(root, { 'shop/charts/db-1.0.0.tgz': packedChart('db', '1.0.0', NAMED) })
  expect(await outcome(await renderSource(root, {}, { snapshot }))).toEqual(['ConfigMap/db-1.0.0'])
})

test("without a dependency, the umbrella's own templates are still rendered", async () => {
  const own = (name, text) => ({ [`templates/${name}.yaml`]: dataTemplate({ a: `"${text}"` }, { name }) })
  const source = await renderSource(
    umbrella([db({ repository: REMOTE })], {
      'values.yaml': { db: { user: 'shop' } },
      ...own('own', '{{ .Values.db.user }}'),
      ...own('defaults', '{{ .Values.db.port }}'),
      ...own('library', '{{ include "db.name" . }}'),
    }),
  )
  expect(await outcome(source)).toEqual(['ConfigMap/defaults?', 'ConfigMap/own', 'gap offline', 'gap offline'])
  expect(source.gaps[1].reason).toBe('templates/library.yaml could not be rendered without the missing dependencies')
})

test('a chart that cannot be had still shows its version and its values', async () => {
  const files = umbrella([db({ alias: 'main', version: '^1.0.0', repository: REMOTE })], {
    'Chart.lock': { dependencies: [db({ version: '1.4.0' })] },
    'values.yaml': 'global:\n  tag: v2\nmain:\n  size: 1\n',
    'prod.yaml': 'main:\n  size: 2\n',
  })
  const [, use] = (await renderSource(files, { helm: { valueFiles: ['prod.yaml'] } })).charts
  expect(use).toMatchObject({ name: 'db', version: '1.4.0', repository: REMOTE })
  expect(use.values.map(({ data }) => data)).toEqual([{ size: 1, global: { tag: 'v2' } }, { size: 2 }])
  const traces = [
    tracePlace(use.place),
    use.values[0].trace(['global', 'tag']),
    use.values[1].trace(['size']),
    tracePlace(use.valuesHome),
  ]
  expect((await Promise.all(traces)).map(lineOf)).toEqual([
    'shop/Chart.yaml:5',
    'shop/values.yaml:2',
    'shop/prod.yaml:2',
    'shop/prod.yaml:1',
  ])
})

test('so does a chart source', async () => {
  const source = { path: null, repoURL: REMOTE, chart: 'db', targetRevision: '1.4.0', helm: { values: 'size: 2\n' } }
  const [use] = (await renderSource({}, source)).charts
  expect([use.name, use.version, use.values.map(({ data }) => data)]).toEqual(['db', '1.4.0', [{ size: 2 }]])
})

test.for([
  [db({}), {}, 'the dependency db has no chart at shop/charts/db'],
  [
    db({ version: '2.0.0', repository: 'file://../db' }),
    {},
    'the dependency db asks for version 2.0.0, but db holds 1.0.0',
  ],
  [
    db({ repository: REMOTE }),
    { 'Chart.lock': { dependencies: [db({ version: '0.9.0' })] } },
    'Chart.lock is out of sync with Chart.yaml for db; run helm dependency update',
  ],
  [
    db({ repository: 'file://../db' }),
    { '.helmignore': '*.tgz' },
    '.helmignore hides the archive of the dependency db, so Helm finds it missing after the build',
  ],
])('%j with %j fails as the build would', async ([dependency, files, message]) => {
  const source = await renderSource({ ...umbrella([dependency], files), ...chart({}, { folder: 'db' }) })
  expect(await outcome(source)).toEqual([`shop/Chart.yaml:5 ${message}`])
})

test('file:// does not lead out of the repository', async () => {
  const source = await renderSource(umbrella([db({ repository: 'file://../../db' })]))
  expect(await outcome(source)).toEqual(['gap outside-repository'])
})

test('a call or field in an archive is traced to the dependency, with the line inside it', async () => {
  const packed = packedChart('db', '1.0.0', {
    'templates/secret.yaml': secretTemplate({ password: '{{ randAlphaNum 8 }}' }),
  })
  const { calls, manifests } = await renderSource(umbrella([db({})], { 'charts/db-1.0.0.tgz': packed }))
  const upstream = { package: 'chart db 1.0.0', file: 'templates/secret.yaml', line: 6 }
  const [call, field] = await Promise.all([calls[0].trace(), manifests[0].trace(['stringData', 'password'])])
  expect([lineOf(call), lineOf(field)]).toEqual(['shop/Chart.yaml:5', 'shop/Chart.yaml:5'])
  expect(call.upstream).toEqual({ ...upstream, column: 16, endColumn: 28, text: '  password: {{ randAlphaNum 8 }}' })
  expect(field).toMatchObject({ upstream: { ...upstream, text: undefined } })
  expect(field.anchor).toBeUndefined()
})
