import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { seal } from '../../../src/model/manifest.js'
import { parseDocuments } from '../../../src/yaml/parse.js'
import { filesBelow, machine } from '../../support/downloads.js'
import { write } from '../../support/repository.js'
import { configMap, deployment, folderWith, outcome, renderSource } from '../../support/sources.js'

const rendered = async (...args) => outcome(await renderSource(...args))
const objectsOf = (manifests) => manifests.map(({ data, bytes }) => ({ data, bytes }))

/** What the real program prints in the folder itself, after these `kustomize edit` calls. */
function plainBuild(root, edits = []) {
  const run = (args) =>
    execFileSync('kustomize', args, { cwd: path.join(root, 'shop'), encoding: 'utf8', stdio: 'pipe' })
  for (const edit of edits) run(['edit', ...edit.split(' ')])
  return objectsOf(parseDocuments(run(['build'])).map(({ value }) => seal(value)))
}

const builtin = (kind, fields) => ({ apiVersion: 'builtin', kind, metadata: { name: kind.toLowerCase() }, ...fields })

const EVERYTHING = {
  'base/kustomization.yml': 'resources: [web.yaml]\nconfigMapGenerator:\n  - name: env\n    envs: [app.env]\n',
  'base/web.yaml': `\ufeff${deployment().replaceAll('\n', '\r\n')}`,
  'base/app.env': 'A=1\n',
  'east/kustomization.yaml': { resources: ['../base'], namePrefix: 'east-' },
  'probe/kustomization.yaml': { kind: 'Component', patchesStrategicMerge: ['patch.yaml'] },
  'probe/patch.yaml': {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'east-web' },
    spec: { paused: true },
  },
  'shop/kustomization.yaml': {
    Resources: ['../east', 'déjà vu.json'],
    bases: ['../base'],
    components: ['../probe'],
    secretGenerator: [{ name: 'tls', files: ['certs/tls.key', 'ca=certs/tls.key'] }],
    patchesJSON6902: [{ path: 'operations.yaml', target: { kind: 'ConfigMap', name: 'plain' } }],
    replacements: [{ path: 'replacement.yaml' }],
    configurations: ['fields.yaml'],
    transformers: [
      'transformers',
      JSON.stringify(builtin('ValueAddTransformer', { targets: [{ fieldPath: 'metadata/namespace' }] })),
    ],
    buildMetadata: ['managedByLabel'],
  },
  'shop/déjà vu.json': JSON.stringify(configMap('plain', { tag: 'v2' })),
  'shop/certs/tls.key': 'private',
  'shop/operations.yaml': '- {op: add, path: /metadata/annotations, value: {a: b}}\n',
  'shop/replacement.yaml': {
    source: { name: 'plain', fieldPath: 'data.tag' },
    targets: [{ select: { kind: 'Deployment' }, fieldPaths: ['spec.template.spec.containers.0.env.0.value'] }],
  },
  'shop/fields.yaml': 'namePrefix: []\n',
  'shop/transformers/kustomization.yaml': { resources: ['patch.yaml'] },
  'shop/transformers/patch.yaml': builtin('PatchTransformer', { path: 'surge.yaml', target: { kind: 'Deployment' } }),
  'shop/surge.yaml': '- {op: add, path: /spec/minReadySeconds, value: 5}\n',
}

test('the objects equal those of a plain build, and every file is an input', async () => {
  const root = folderWith(EVERYTHING)
  const source = await renderSource(root)
  expect(objectsOf(source.manifests)).toEqual(plainBuild(root))
  expect(await outcome(source)).toEqual([
    'ConfigMap/east-env',
    'ConfigMap/env',
    'ConfigMap/plain',
    'Secret/tls',
    'Deployment/east-web',
    'Deployment/web',
  ])
  expect(source.inputs.toSorted()).toEqual(Object.keys(EVERYTHING).sort())
})

test('origins that the kustomization asks for name the real files', async () => {
  const root = folderWith({
    ...EVERYTHING,
    'shop/kustomization.yaml': {
      resources: ['../east'],
      buildMetadata: ['originAnnotations'],
      configMapGenerator: [{ name: 'own' }],
    },
    'base/kustomization.yml': { resources: ['web.yaml'] },
  })
  expect(objectsOf((await renderSource(root)).manifests)).toEqual(plainBuild(root))
})

test('a warm run starts nothing, an edit to any input builds again, and no Secret value is stored', async () => {
  const root = folderWith(EVERYTHING)
  const { start, cache } = machine()
  const builds = async () => {
    const runtime = start()
    const slot = vi.spyOn(runtime, 'renderSlot')
    return { objects: objectsOf((await renderSource(root, {}, { runtime })).manifests), count: slot.mock.calls.length }
  }
  const cold = await builds()
  expect(cold.count).toBe(1)
  expect(await builds()).toEqual({ ...cold, count: 0 })
  for (const file of ['base/web.yaml', 'base/app.env', 'probe/patch.yaml', 'shop/certs/tls.key', 'shop/surge.yaml']) {
    fs.appendFileSync(path.join(root, file), '# edited\n')
    expect((await builds()).count, file).toBe(1)
  }
  write(root, {
    'east/kustomization.yaml': { resources: ['../base'], namePrefix: 'east-', commonAnnotations: { a: 'b' } },
  })
  expect((await builds()).count).toBe(1)
  for (const file of filesBelow(cache)) expect(fs.readFileSync(file, 'utf8')).not.toContain(btoa('private'))
})

describe("the Application's overrides equal kustomize edit", () => {
  const app = 'registry.example.com:5000/app'
  const files = {
    'shop/kustomization.yaml': {
      resources: ['web.yaml'],
      namePrefix: 'own-',
      labels: [{ pairs: { team: 'a' } }],
      images: [{ name: app, newName: 'mirror/app', newTag: '2' }],
      replicas: [{ name: 'web', count: 5 }],
    },
    'shop/web.yaml': deployment(),
    'extra/kustomization.yaml': { kind: 'Component', commonAnnotations: { extra: 'on' } },
  }
  test.each([
    [
      { namePrefix: 'a-', nameSuffix: '-z', namespace: 'north' },
      ['set nameprefix a-', 'set namesuffix -- -z', 'set namespace north'],
    ],
    [{ images: [`${app}:$ARGOCD_APP_NAME`] }, [`set image ${app}:shop`]],
    [{ images: [`${app}=*:3`] }, [`set image ${app}=*:3`]],
    [{ images: [`${app}=other/app:*@sha256:abc`] }, [`set image ${app}=other/app:*@sha256:abc`]],
    [{ replicas: [{ name: 'web', count: '0' }] }, ['set replicas web=0']],
    [{ commonLabels: { app: '${ARGOCD_APP_NAME}' } }, ['add label app:shop']],
    [
      { commonLabels: { team: 'b' }, labelWithoutSelector: true, forceCommonLabels: true },
      ['add label --force --without-selector team:b'],
    ],
    [
      { commonLabels: { tier: 'b' }, labelWithoutSelector: true, labelIncludeTemplates: true },
      ['add label --without-selector --include-templates tier:b'],
    ],
    [{ commonAnnotations: { note: '"$ARGOCD_APP_NAME"' } }, ['add annotation note:"$ARGOCD_APP_NAME"']],
    [{ components: ['../extra', '../absent'], ignoreMissingComponents: true }, ['add component ../extra']],
  ])('%j', async (kustomize, edits) => {
    const root = folderWith(files)
    const { manifests } = await renderSource(root, { kustomize })
    expect(objectsOf(manifests)).toEqual(plainBuild(root, edits))
  })

  test.each([
    [{ images: ['app'] }, 'source.yaml:4 invalid format of image: it needs a new name, a tag or a digest'],
    [{ replicas: [{ name: 'web', count: 'two' }] }, 'source.yaml:5 expected an integer value for count'],
    [
      { commonLabels: { team: 'b' }, labelWithoutSelector: true },
      'source.yaml:4 team is already in the kustomization file, and the Application does not force it',
    ],
  ])('and %j fails', async (kustomize, failure) => {
    expect(await rendered(files, { kustomize })).toEqual([failure])
  })
})

describe('a failure has its place', () => {
  const web = { 'shop/web.yaml': deployment() }
  const kustomization = (text, more) => ({
    ...web,
    'shop/kustomization.yaml': `resources:\n  - web.yaml\n${text}`,
    ...more,
  })
  test.each([
    [
      'a missing file',
      kustomization('  - gone.yaml\n'),
      'shop/kustomization.yaml:3',
      'shop/gone.yaml: no such file or directory',
    ],
    [
      'a folder without a kustomization',
      kustomization('  - sub\n', { 'shop/sub/a.yaml': '' }),
      'shop/kustomization.yaml:3',
      'unable to find one of',
    ],
    ['a cycle', kustomization('  - ..\n'), 'shop/kustomization.yaml:3', 'cycle detected'],
    ['a broken kustomization', kustomization('a: [\nb'), 'shop/kustomization.yaml:4', 'is not valid YAML'],
    [
      'an empty kustomization',
      { 'shop/kustomization.yaml': 'kind: Kustomization\n' },
      'shop/kustomization.yaml:1',
      'kustomization.yaml is empty',
    ],
    [
      'an unknown key in a base',
      kustomization('  - ../base\n', { 'base/kustomization.yaml': 'namePrefix: a\npatch: []\n' }),
      'base/kustomization.yaml:2',
      'unknown field "patch"',
    ],
    [
      'a number for a tag',
      kustomization('images:\n  - name: app\n    newTag: 1.5\n'),
      'shop/kustomization.yaml:5',
      'cannot unmarshal number',
    ],
    [
      'text for a list',
      { 'shop/kustomization.yaml': 'namePrefix: a\nresources: web.yaml\n' },
      'shop/kustomization.yaml:2',
      'cannot unmarshal string',
    ],
    [
      'a broken resource',
      kustomization('', { 'shop/web.yaml': `${deployment()}---\nkind: A\n b: c\n` }),
      'shop/web.yaml:17',
      'shop/web.yaml',
    ],
    [
      'an object twice',
      kustomization('  - again.yaml\n', { 'shop/again.yaml': `# again\n---\n${deployment()}` }),
      'shop/again.yaml:2',
      'already registered id',
    ],
    [
      'a patch without its object',
      kustomization('patches:\n  - path: web.yaml\n  - path: api.yaml\n', { 'shop/api.yaml': deployment('api') }),
      'shop/kustomization.yaml:5',
      'no resource matches',
    ],
    [
      'replicas without their object',
      kustomization('replicas:\n  - name: api\n    count: 1\n'),
      'shop/kustomization.yaml:4',
      'resource with name api does not match',
    ],
    [
      'an operation on nothing',
      kustomization(
        'patches:\n  - target: {name: web}\n    patch: \'[{"op": "add", "path": "/spec/a/b", "value": 1}]\'\n',
      ),
      'shop/kustomization.yaml:4',
      'missing path',
    ],
  ])('%s', async (_, files, place, words) => {
    const failure = (await rendered(files)).at(-1)
    expect(failure.split(' ')[0]).toBe(place)
    expect(failure).toContain(words)
    expect(failure).not.toMatch(/driftlint-|accumulating/)
  })

  test.each([
    ['a literal without a key', { secretGenerator: [{ name: 'db', literals: ['hunter2'] }] }, {}],
    ['a key twice', { secretGenerator: [{ name: 'db', literals: ['a=hunter2', 'a=hunter2'] }] }, {}],
    [
      'an env file in another encoding',
      { secretGenerator: [{ name: 'db', envs: ['a'] }] },
      { 'shop/a': Buffer.from('A=hunter2\xff', 'latin1') },
    ],
    [
      'a Secret without a name',
      { resources: ['a'] },
      { 'shop/a': 'apiVersion: v1\nkind: Secret\nstringData:\n  a: hunter2\n' },
    ],
    [
      'a Secret without a kind',
      { resources: ['a'] },
      { 'shop/a': 'metadata: {name: db}\nstringData:\n  a: hunter2\n' },
    ],
    [
      'a password that reads as an alias',
      { resources: ['a'] },
      { 'shop/a': 'kind: Secret\nstringData:\n  a: *hunter2\n' },
    ],
    ['a patch that is none', { patches: [{ patch: 'stringData: {a: hunter2}' }] }, {}],
    ['an old patch that is none', { patchesStrategicMerge: ['stringData:\n  a: hunter2\n'] }, {}],
    [
      'a patch with a path too',
      { patches: [{ path: 'a', patch: '- {op: add, path: /data/a, value: hunter2}' }] },
      { 'shop/a': '' },
    ],
  ])('and quotes no secret: %s', async (_, content, files) => {
    const lines = await rendered({ 'shop/kustomization.yaml': content, ...files })
    expect(lines).toEqual([expect.stringContaining('kustomize build: ')])
    expect(lines[0]).not.toMatch(/hunter2|104 117 110/)
  })
})

describe('build options', () => {
  const files = {
    'shop/kustomization.yaml': 'resources:\n  - ../b.yaml\n  - ../a.yaml\n',
    'a.yaml': configMap('a'),
    'b.yaml': configMap('b'),
  }
  const refusal =
    'shop/kustomization.yaml:2 the file b.yaml is not in or below shop, which Kustomize refuses without the build option --load-restrictor LoadRestrictionsNone'
  const sorted = ['ConfigMap/a', 'ConfigMap/b']
  const set = (text) => ({ argocdCm: { 'kustomize.buildOptions': text } })
  test.each([
    [
      'not shown',
      {},
      [...sorted, `${refusal} (if kustomize.buildOptions is not set in argocd-cm; assume.argocdCm settles it)`],
    ],
    ['shown', set('--enable-helm'), [...sorted, refusal]],
    ['relaxed', set('--load-restrictor=LoadRestrictionsNone'), sorted],
    ['of no Application', { standalone: true }, sorted],
    ['passed on', set('--reorder none\n--load-restrictor LoadRestrictionsNone'), sorted.toReversed()],
    ['not passed on', set('--load-restrictor LoadRestrictionsNone --output out.yaml --help'), sorted],
  ])('%s', async (_, options, expected) => {
    expect(await rendered(files, {}, options)).toEqual(expected)
  })
})

test('a failure reads the same on every run, though Kustomize puts addresses into it', async () => {
  const files = {
    'shop/kustomization.yaml': { configMapGenerator: [{ name: 'a', behavior: 'merge', literals: ['b=c'] }] },
  }
  expect(await rendered(files)).toEqual([expect.stringMatching(/merging from generator: id .* does not exist/)])
})
