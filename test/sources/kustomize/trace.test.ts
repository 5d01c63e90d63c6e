import { expect, test } from 'vitest'
import { configMap, deployment, lineOf, renderSource } from '../../support/sources.js'

const CONTAINER = ['spec', 'template', 'spec', 'containers']
const base = { 'base/kustomization.yaml': 'resources: [web.yaml]\n', 'base/web.yaml': deployment() }
const overlay = (text, files) => ({ ...base, 'shop/kustomization.yaml': `resources: [../base]\n${text}`, ...files })
const patchOfWeb = (text) => `apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\n${text}`

/** `file:line`, then the anchor's syntax and what it lacks. */
async function traced(manifest, ...path) {
  const trace = await manifest.trace(path)
  return [lineOf(trace), trace.anchor?.syntax, ...(trace.anchor?.missing ?? [])].filter(Boolean).join(' ')
}

async function firstOf(...args) {
  return (await renderSource(...args)).manifests[0]
}

test('a field leads to the last of all that set it, with the others beneath', async () => {
  const files = overlay('components: [../large]\nreplicas:\n  - name: a-web\n    count: 9\nnamePrefix: a-\n', {
    'large/kustomization.yaml': 'kind: Component\npatches:\n  - path: patch.yaml\n',
    'large/patch.yaml': patchOfWeb('spec:\n  replicas: 4\n'),
  })
  const web = await firstOf(files)
  const { location, anchor } = await web.trace(['spec', 'replicas'])
  expect(location).toMatchObject({ file: 'shop/kustomization.yaml', line: 5, column: 5 })
  expect(anchor.entry).toMatchObject({ line: 4, column: 5 })
  expect(anchor.beneath.map(lineOf)).toEqual(['large/patch.yaml:6', 'base/web.yaml:6'])
  expect(await traced(web, 'metadata', 'name')).toBe('base/web.yaml:4 yaml')
  expect(await traced(web, 'spec', 'strategy', 'type')).toBe('base/web.yaml:5 yaml strategy type')
})

test('list items are followed by name when a patch reorders them', async () => {
  const patch = patchOfWeb(
    'spec:\n  template:\n    spec:\n      containers:\n        - name: proxy\n          image: proxy:1\n',
  )
  const web = await firstOf(
    overlay('patchesStrategicMerge: [patch.yaml]\nimages:\n  - name: proxy\n    newTag: "2"\n', {
      'shop/patch.yaml': patch,
    }),
  )
  expect(web.data.spec.template.spec.containers.map(({ name }) => name)).toEqual(['proxy', 'app'])
  expect(await traced(web, ...CONTAINER, 0, 'resources')).toBe('shop/patch.yaml:9 yaml resources')
  expect(await traced(web, ...CONTAINER, 0, 'image')).toBe('shop/kustomization.yaml:4')
  expect(await traced(web, ...CONTAINER, 1, 'image')).toBe('base/web.yaml:11 yaml')
})

test('a list of a custom resource belongs to the patch that replaced it', async () => {
  const secret = (key) =>
    `apiVersion: external-secrets.io/v1\nkind: ExternalSecret\nmetadata:\n  name: db\nspec:\n  dataFrom:\n    - extract:\n        key: ${key}\n`
  const files = overlay('patches:\n  - path: patch.yaml\n', {
    'base/web.yaml': secret('dev'),
    'shop/patch.yaml': secret('prod'),
  })
  expect(await traced(await firstOf(files), 'spec', 'dataFrom', 0, 'extract', 'decodingStrategy')).toBe(
    'shop/patch.yaml:7 yaml decodingStrategy',
  )
})

test('JSON patch operations are found inside an inline patch', async () => {
  const web = await firstOf(
    overlay(`patches:
  - target: { kind: Deployment, name: "w.*" }
    patch: |-
      - op: replace
        path: /spec/replicas
        value: 3
      - op: add
        path: /spec/template/spec/containers/0/env/0
        value:
          name: FIRST
          value: ""
  - target: { labelSelector: tier=db }
    patch: '[{"op": "replace", "path": "/spec/replicas", "value": 1}]'
`),
  )
  expect(await web.trace(['spec', 'replicas'])).toMatchObject({
    location: { line: 7, column: 9 },
    anchor: { entry: { line: 5 } },
  })
  expect(await traced(web, ...CONTAINER, 0, 'env', 0, 'value')).toBe('shop/kustomization.yaml:12 yaml')
  expect(await traced(web, ...CONTAINER, 0, 'env', 1, 'value')).toBe('base/web.yaml:14 yaml')
})

test('a patch in quotes has a line but no anchor', async () => {
  const files = overlay(`patches:\n  - patch: ${JSON.stringify(patchOfWeb('spec:\n  replicas: 4\n'))}\n`)
  expect(await traced(await firstOf(files), 'spec', 'replicas')).toBe('shop/kustomization.yaml:3')
})

test("the Application's own patches and replicas lead to the Application", async () => {
  const patches = [{ patch: patchOfWeb('spec:\n  paused: true\n') }]
  const web = await firstOf(overlay(''), { kustomize: { replicas: [{ name: 'web', count: 3 }], patches } })
  expect(await traced(web, 'spec', 'replicas')).toBe('source.yaml:5 yaml')
  expect(await traced(web, 'spec', 'paused')).toBe('source.yaml:13 yaml')
})

test('labels, annotations and replacements lead to their entries', async () => {
  const { manifests } = await renderSource(
    overlay(`commonAnnotations:
  owner: shop
labels:
  - pairs:
      tier: web
    includeSelectors: true
replacements:
  - source: { kind: Deployment, fieldPath: metadata.name }
    targets:
      - select: { kind: Deployment }
        fieldPaths:
          - spec.template.spec.containers.[name=app].env.0.value
`),
  )
  expect(await traced(manifests[0], 'spec', 'template', 'metadata', 'annotations', 'owner')).toBe(
    'shop/kustomization.yaml:3 yaml',
  )
  expect(await traced(manifests[0], 'spec', 'selector', 'matchLabels', 'tier')).toBe('shop/kustomization.yaml:6 yaml')
  expect(await traced(manifests[0], ...CONTAINER, 0, 'env', 0, 'value')).toBe('shop/kustomization.yaml:13')
})

test('a base that is used twice is traced apart, even once a patch has replaced all annotations', async () => {
  const wipe =
    '  - target: { kind: Deployment }\n    patch: "- { op: add, path: /metadata/annotations, value: { a: b } }"\n'
  const { manifests } = await renderSource({
    ...base,
    'east/kustomization.yaml': 'resources: [../base]\nnamespace: east\npatches:\n  - path: patch.yaml\n',
    'east/patch.yaml': patchOfWeb('spec:\n  replicas: 4\n'),
    'shop/kustomization.yaml': `resources: [../east, ../base]\npatches:\n${wipe}`,
  })
  const lines = await Promise.all(manifests.map(async (web) => [web.namespace, await traced(web, 'spec', 'replicas')]))
  expect(Object.fromEntries(lines)).toEqual({ east: 'east/patch.yaml:6 yaml', '': 'base/web.yaml:6 yaml' })
})

test('generated data leads to its literal, file or line, but never into the file of a Secret', async () => {
  const { manifests } = await renderSource({
    'base/kustomization.yaml': 'resources: [settings.yaml]\n',
    'base/settings.yaml': configMap('settings', { kept: 'a', mode: 'a' }),
    'shop/kustomization.yaml': `resources: [../base]
configMapGenerator:
  - name: settings
    behavior: merge
    literals:
      - mode=b
    files: [rules=rules.yaml]
    envs: [app.env]
secretGenerator:
  - name: db
    envs: [app.env]
    options:
      annotations:
        patch: "true"
`,
    'shop/rules.yaml': 'jsonPointers:\n  - /spec\n',
    'shop/app.env': '# comment\nLEVEL=high\n',
  })
  const [settings, db] = manifests
  expect([db.stableName, db.name.length]).toEqual(['db', 13])
  expect(await traced(settings, 'data', 'kept')).toBe('base/settings.yaml:6 yaml')
  expect(await traced(settings, 'data', 'mode')).toBe('shop/kustomization.yaml:6 literal')
  expect(await traced(settings, 'data', 'rules', 'jsonPointers', 0)).toBe('shop/rules.yaml:2 yaml')
  expect(await traced(settings, 'data', 'LEVEL')).toBe('shop/app.env:2')
  expect(await traced(settings, 'metadata', 'name')).toBe('base/settings.yaml:4 yaml')
  expect(await traced(db, 'data', 'LEVEL')).toBe('shop/kustomization.yaml:11')
  expect(await traced(db, 'data')).toBe('shop/kustomization.yaml:10')
  expect(await traced(db, 'metadata', 'annotations', 'patch')).toBe('shop/kustomization.yaml:14 yaml')
})

test('a patch is blamed only for the objects that its regular expression selects', async () => {
  const patch = '- {op: replace, path: /spec/replicas, value: 7}'
  const { manifests } = await renderSource({
    'shop/kustomization.yaml': `resources: [api.yaml, one.yaml]\npatches:\n  - target: {name: "web-[0-9]+"}\n    patch: "${patch}"\n`,
    'shop/api.yaml': deployment('web-api'),
    'shop/one.yaml': deployment('web-1'),
  })
  const lines = manifests.map(async (each) => `${each.name} ${lineOf(await each.trace(['spec', 'replicas']))}`)
  expect(await Promise.all(lines)).toEqual(['web-1 shop/kustomization.yaml:4', 'web-api shop/api.yaml:6'])
})
