import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { Snapshot } from '../../src/repository/snapshot.js'
import { GapError } from '../../src/system/gap.js'
import { lintFiles, outline } from '../support/lint.js'
import { ORIGIN, application } from '../support/repository.js'
import { configMap, deployment, folderWith, lineOf, outcome, renderSource } from '../support/sources.js'

const rendered = async (...args) => outcome(await renderSource(...args))

describe('the type of a source', () => {
  const files = {
    'shop/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
    'shop/kustomization.yaml': 'resources: [a.yaml]\n',
    'shop/a.yaml': configMap('a'),
  }
  test.each([
    ['a kustomization beats a chart', {}, {}, 'kustomize'],
    ['a block decides', { directory: { recurse: true } }, {}, 'directory'],
    ['a block of zero values is absent', { directory: { recurse: false, jsonnet: {} }, helm: {} }, {}, 'kustomize'],
    ['a value that is false counts', { helm: { valuesObject: { enabled: false } } }, {}, 'helm'],
    ['an empty plugin block counts', { plugin: {} }, {}, 'plugin'],
    ['a disabled tool is passed over', {}, { 'kustomize.enable': 'false', 'helm.enable': 'false' }, 'directory'],
  ])('%s', async (_, source, argocdCm, type) => {
    expect((await renderSource(files, source, { argocdCm })).type).toBe(type)
  })

  test('two blocks fail', async () => {
    expect(await rendered(files, { helm: { releaseName: 'a' }, directory: { recurse: true } })).toEqual([
      'source.yaml:4 a source can have only one type, but this one sets helm and directory',
    ])
  })

  test('override files beat the Application, but not its path, and are traced to', async () => {
    const source = await renderSource(
      {
        ...files,
        'shop/.argocd-source.yaml': 'path: other\nkustomize:\n  namePrefix: all-\n  namespace: north\n',
        'shop/.argocd-source-shop.yaml': 'kustomize:\n  namePrefix: own-\n',
      },
      { kustomize: { namePrefix: 'app-', nameSuffix: '-x' } },
    )
    expect(await outcome(source)).toEqual(['ConfigMap/own-a-x'])
    expect(lineOf(await source.manifests[0].trace(['metadata', 'namespace']))).toBe('shop/.argocd-source.yaml:4')
    expect(source.inputs).toEqual([
      'shop/.argocd-source.yaml',
      'shop/.argocd-source-shop.yaml',
      'shop/kustomization.yaml',
      'shop/a.yaml',
    ])
  })
})

describe('a path that is no folder', () => {
  test.each([
    ['shpo', 'source.yaml:1 the path shpo does not exist in this repository'],
    ['shops', 'source.yaml:1 the path shops does not exist in this repository (the nearest is shop)'],
    ['shop/a.yaml', 'source.yaml:1 the path shop/a.yaml is a file, not a folder'],
    ['../shop', 'source.yaml:1 the path ../shop leads out of the repository'],
    ['apps/{{name}}', 'gap unresolved-parameters'],
    ['apps/<your-app>', 'gap unresolved-parameters'],
    ['', 'gap no-source'],
  ])('%s', async (path, expected) => {
    expect(await rendered({ 'shop/a.yaml': configMap('a') }, { path })).toEqual([expected])
  })

  test('in a submodule that is not checked out is a gap', async () => {
    const snapshot = new Snapshot(new Map(), ['vendor'])
    expect(await rendered({}, { path: 'vendor/shop' }, { snapshot })).toEqual(['gap other-repository'])
  })
})

test('a repository that cannot be had is a gap, and is still listed', async () => {
  const openRepository = () => Promise.reject(new GapError('offline', 'not cached'))
  const source = await renderSource(
    {},
    { repoURL: 'https://git.example.com/a/b', targetRevision: 'v1' },
    { openRepository },
  )
  expect(await outcome(source)).toEqual(['gap offline'])
  expect(source.remotes).toMatchObject([{ url: 'https://git.example.com/a/b', revision: 'v1' }])
})

test('a fault of ours is a gap', async () => {
  expect(await rendered({}, {}, { openRepository: () => Promise.reject(new TypeError('oops')) })).toEqual([
    'gap internal',
  ])
})

test('a ref must be unique and plain', async () => {
  const sources = ['values', 'values', 'my.values'].map((ref) => ({ repoURL: ORIGIN, ref }))
  const report = await lintFiles({
    'shop.yaml': application('shop', { source: null, sources: [...sources, { repoURL: ORIGIN, path: 'shop' }] }),
    'shop/a.yaml': configMap('a'),
  })
  expect(outline(report)).toEqual(['error render-failed shop.yaml:19', 'error render-failed shop.yaml:21'])
})

describe('a directory', () => {
  const tree = {
    'shop/b.yml': configMap('b'),
    'shop/.a.yaml': configMap('hidden'),
    'shop/c.json': JSON.stringify(configMap('c'), null, '\t'),
    'shop/d.YAML': configMap('upper'),
    'shop/b/e.yaml': configMap('e'),
  }
  test.each([
    [{}, ['hidden', 'b', 'c']],
    [{ include: 'b/*' }, []],
    [{ recurse: true }, ['hidden', 'e', 'b', 'c']],
    [{ recurse: true, include: '*.yaml' }, ['hidden', 'e']],
    [{ recurse: true, include: '**/*.yaml' }, ['e']],
    [{ recurse: true, include: '{b*,c.json}', exclude: 'b/*' }, ['b', 'c']],
  ])('selects files by %j', async (directory, names) => {
    expect((await renderSource(tree, { directory })).manifests.map(({ name }) => name)).toEqual(names)
  })

  const refusal = (place, reason) =>
    `shop/${place} Argo CD cannot read shop/${place.split(':')[0]} as manifests: ${reason}`
  const secret = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n'
  test.each([
    ['values are passed over', 'a.yaml', 'replicas: 2\n', []],
    ['so is all that follows them', 'a.yaml', 'replicas: 2\n---\nkind: Thing\n', []],
    [
      'unless it looks like a manifest',
      'a.yaml',
      `replicas: 2\n---\n${secret}`,
      ['Secret/db', refusal('a.yaml:1', 'this document has no kind')],
    ],
    [
      'a later document needs a kind',
      'a.yaml',
      `${secret}---\n# values\nreplicas: 2\n`,
      ['Secret/db', refusal('a.yaml:7', 'this document has no kind')],
    ],
    ['empty documents are skipped', 'a.yaml', `---\n# none\n---\n${secret}---\n`, ['Secret/db']],
    ['broken YAML fails', 'a.yaml', `${secret}data:\n  a: *hunter2\n`, [refusal('a.yaml:6', 'unidentified alias')]],
    ['JSON needs a kind', 'package.json', '{"name": "shop"}', [refusal('package.json:1', 'this document has no kind')]],
    [
      'JSON holds one object',
      'a.json',
      '{"kind": "A"}\n---\n{}',
      [refusal('a.json:1', 'it is not exactly one JSON object')],
    ],
    [
      'lists are unwrapped',
      'a.yaml',
      { kind: 'List', items: [configMap('a'), configMap('b')] },
      ['ConfigMap/a', 'ConfigMap/b'],
    ],
    ['the skip marker counts', 'a.yaml', `# +argocd:skip-file-rendering\n${secret}`, []],
    ['Jsonnet is a gap', 'a.jsonnet', '{}', ['gap jsonnet']],
    ['SOPS is a gap', 'a.yaml', `${secret}sops:\n  mac: ENC[x]\n`, ['gap encrypted']],
    [
      'a SopsSecret is an object',
      'a.yaml',
      `${secret.replace('Secret', 'SopsSecret')}sops:\n  mac: ENC[x]\n`,
      ['SopsSecret/db'],
    ],
    ['UTF-16 is read', 'a.yaml', Buffer.from(`\ufeff${secret.replaceAll('\n', '\r\n')}`, 'utf16le'), ['Secret/db']],
    [
      'an annotation must be a string',
      'a.yaml',
      `${secret}  annotations:\n    scrape: yes\n`,
      [
        'Secret/db',
        'shop/a.yaml:6 the annotation scrape of Secret db is not a string, so Argo CD cannot add its tracking annotation; put the value in quotes',
      ],
    ],
  ])('%s', async (_, file, content, expected) => {
    expect(await rendered({ [`shop/${file}`]: content })).toEqual(expected)
  })

  test('the skip marker means nothing before Argo CD 3.1', async () => {
    const files = { 'shop/a.yaml': `# +argocd:skip-file-rendering\n${secret}` }
    expect(await rendered(files, {}, { argoCd: '3.0.6' })).toEqual(['Secret/db'])
  })

  test('that nothing deploys may hold other files', async () => {
    const files = {
      'shop/a.yaml': `replicas: 2\n---\n${secret}`,
      'shop/package.json': '{}',
      'shop/template.yaml': `${secret}{{ if .Values.on }}\ndata: {}\n{{ end }}\n`,
    }
    expect(await rendered(files, {}, { standalone: true })).toEqual(['Secret/db', 'gap unresolved-parameters'])
  })

  test('follows links to files inside the repository only', async () => {
    const root = folderWith({ 'shop/a.yaml': configMap('a'), 'shared/b.yaml': configMap('b') })
    const outside = folderWith({ 'c.yaml': configMap('c') })
    fs.symlinkSync('../shared/b.yaml', path.join(root, 'shop/b.yaml'))
    fs.symlinkSync('../shared', path.join(root, 'shop/folder'))
    fs.symlinkSync(path.join(outside, 'c.yaml'), path.join(root, 'shop/c.yaml'))
    const source = await renderSource(root, { directory: { recurse: true } })
    expect(await outcome(source)).toEqual([
      'ConfigMap/a',
      'ConfigMap/b',
      'source.yaml:1 shop/c.yaml is a link that leads out of the repository, which Argo CD refuses',
    ])
    expect(lineOf(await source.manifests[1].trace(['kind']))).toBe('shared/b.yaml:2')
  })

  test('traces into a large file that comes from the cache', async () => {
    const files = { 'shop/a.yaml': `${secret}stringData:\n  pad: ${'x'.repeat(40_000)}\n---\n${deployment()}` }
    for (const run of ['cold', 'warm']) {
      const { manifests } = await renderSource(files)
      expect(lineOf(await manifests[1].trace(['spec', 'replicas'])), run).toBe('shop/a.yaml:13')
    }
  })

  test('of another repository is traced to the line that pulls it in, and no Secret is quoted', async () => {
    const files = { 'shop/a.yaml': `${deployment()}---\n${secret}stringData:\n  password: hunter2\n` }
    const { manifests, inputs, directory } = await renderSource(files, {}, { foreign: 'repository a/b' })
    expect({ inputs, directory }).toEqual({ inputs: [], directory: undefined })
    expect(await manifests[0].trace(['spec', 'replicas'])).toMatchObject({
      location: { file: 'source.yaml', line: 1 },
      upstream: { package: 'repository a/b', file: 'shop/a.yaml', line: 6, text: '  replicas: 2' },
    })
    expect(JSON.stringify(await manifests[1].trace(['stringData', 'password']))).not.toContain('hunter2')
  })
})
