import fs from 'node:fs'
import fc from 'fast-check'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { check } from '../../src/check.js'
import { Masker } from '../../src/findings/masking.js'
import { FORMATS, formatReport } from '../../src/report/formats.js'
import { openSession } from '../../src/session.js'
import { Cache } from '../../src/system/cache.js'
import { parseObject } from '../../src/yaml/parse.js'
import { printYaml } from '../../src/yaml/print.js'
import { driftlint } from '../support/bundle.js'
import { filesBelow } from '../support/downloads.js'
import { liveForm, why } from '../support/live.js'
import { argocdCm, autoscaler, deployment, scaledDeployment } from '../support/objects.js'
import { chartWith, overlayWith } from '../support/platform.js'
import { application, createRepository, temporaryFolder } from '../support/repository.js'

const VALUE = 'Canary9x7Value'
const ENCODED = btoa(VALUE)
// Parsers quote only the start of a value.
const LEAK = new RegExp(`Canary9|${ENCODED.slice(0, 8)}`, 'i')

const HEAD = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n'
const secret = (rest) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' }, ...rest })
const stamped = { name: 'db', resourceVersion: '7' }
const plain = (content, file = 'all.yaml') => ({ 'argocd/shop.yaml': application(), [`shop/${file}`]: content })
const oneLine = (value) => `${JSON.stringify(value)}\n`
const RANDOM = `${HEAD}stringData:\n  dsn: {{ tpl .Values.dsn . }}{{ randAlpha 3 }}\n`
const THROUGH_TPL = `${HEAD}stringData:\n  dsn: {{ tpl .Values.dsn . }}\n`
const VARYING = `${VALUE}{{ randAlpha 3 }}`
const WITH_HELM = { 'argocd/cm.yaml': argocdCm({ 'kustomize.buildOptions': '--enable-helm' }) }
const inflated = (template, valuesInline) =>
  overlayWith(
    { helmCharts: [{ name: 'web', releaseName: 'web', valuesInline }] },
    {
      ...WITH_HELM,
      'shop/charts/web/Chart.yaml': { apiVersion: 'v2', name: 'web', version: '1.0.0' },
      'shop/charts/web/values.yaml': '{}\n',
      'shop/charts/web/templates/all.yaml': template,
    },
  )
const overwritten = {
  apiVersion: 'external-secrets.io/v1',
  kind: 'ExternalSecret',
  metadata: { name: 'db' },
  spec: { target: { name: 'db', creationPolicy: 'Merge' }, data: [{ secretKey: 'dsn', remoteRef: { key: 'db' } }] },
}
const generating = (generator, files) =>
  overlayWith(
    {
      secretGenerator: [{ name: 'db', options: { disableNameSuffixHash: true }, ...generator }],
      resources: ['all.yaml'],
    },
    { 'shop/all.yaml': overwritten, ...files },
  )

/** Each has a finding or a failure at or beside the value. */
const REPOSITORIES = {
  'data that is indented too far': plain(`${HEAD}  stringData:\n    dsn: ${VALUE}\n`),
  'values beside the one that a fix removes': chartWith(
    `${HEAD}stringData:\n  {{- toYaml .Values | nindent 2 }}\n---\n${printYaml(overwritten)}`,
    { 'shop/values.yaml': `dsn: ${VALUE}\nother: ${VALUE}2\n` },
  ),
  'a file': plain([secret({ stringData: { dsn: VALUE } }), overwritten]),
  'base 64': plain([secret({ data: { dsn: ENCODED } }), overwritten]),
  'a misspelt field': plain(secret({ stringdata: { dsn: VALUE } })),
  'a key named like a field': plain([secret({ stringData: { name: VALUE, type: VALUE }, metadata: stamped })]),
  'a block of text': plain(`${HEAD}  resourceVersion: "7"\nstringData:\n  dsn: |\n    name: ${VALUE}\n    ${VALUE}:\n`),
  'JSON on one line': plain(oneLine(secret({ metadata: stamped, stringData: { dsn: VALUE } })), 'all.json'),
  'a List on one line': plain(
    oneLine({
      apiVersion: 'v1',
      kind: 'List',
      items: [secret({ data: { dsn: ENCODED } }), { ...deployment('a', { replicas: 2, template: null }) }],
    }) + `---\n${printYaml(autoscaler('a'))}`,
  ),
  'flow style beside another object': plain(
    `{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Secret, metadata: {name: db}, data: {dsn: ${ENCODED}}}, {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2}}]}\n---\n${printYaml(autoscaler())}`,
  ),
  'a List, beside a fix': plain({
    apiVersion: 'v1',
    kind: 'List',
    items: [
      secret({ data: { dsn: ENCODED } }),
      { spec: { replicas: 2 }, apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web' } },
      autoscaler(),
    ],
  }),
  'an exported Secret': plain(
    secret({
      metadata: {
        ...stamped,
        annotations: { 'kubectl.kubernetes.io/last-applied-configuration': oneLine({ data: { dsn: ENCODED } }) },
      },
      data: { dsn: ENCODED },
    }),
  ),
  'a Secret without its kind': plain(
    `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n---\ndata: {dsn: ${ENCODED}}\n`,
  ),
  'broken YAML': plain(`${HEAD}stringData:\n  dsn: ${VALUE}: x\n`),
  'broken YAML at a key named like a field': plain(`${HEAD}stringData:\n  name: "${VALUE}"x\n`),
  'a value that reads as an alias': plain(`${HEAD}stringData:\n  dsn: *${VALUE}\n`),
  'a value that reads as a tag': plain(`${HEAD}stringData:\n  dsn: !${VALUE}!x y\n`),
  'broken JSON': plain(`{"apiVersion": "v1", "kind": "Secret", "data": {"dsn": ${ENCODED}}}`, 'all.json'),
  'a template': chartWith(`${HEAD}stringData:\n  dsn: ${VARYING}\n`),
  "a template's literal": chartWith(`${HEAD}data:\n  dsn: {{ print "${VALUE}" (randAlpha 3) | b64enc }}\n`),
  'a helper': chartWith(`${HEAD}stringData:\n  dsn: {{ include "dsn" . }}\n`, {
    'shop/templates/_dsn.tpl': `{{- define "dsn" -}}\n${VARYING}\n{{- end }}\n`,
  }),
  'a checksum over a helper': chartWith(
    `${HEAD}stringData:\n  dsn: {{ include "dsn" . }}\n---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  sum: {{ include "dsn" . | sha256sum }}\n`,
    { 'shop/templates/_dsn.tpl': `{{- define "dsn" -}}\n${VARYING}\n{{- end }}\n` },
  ),
  'a template that renders broken YAML': chartWith(`${HEAD}stringData:\n  dsn: *${VALUE}\n`),
  'a template that renders the wrong type': chartWith(`apiVersion: v1\nkind: Secret\nmetadata: ${VALUE}\n`),
  'a template that fails after a literal': chartWith(`${HEAD}stringData:\n  dsn: {{ index "${VALUE}" "x" }}\n`),
  values: chartWith(RANDOM, { 'shop/values.yaml': { dsn: VALUE } }),
  'values through tpl': chartWith(THROUGH_TPL, { 'shop/values.yaml': { dsn: VARYING } }),
  'broken values': chartWith(RANDOM, { 'shop/values.yaml': `dsn: ${VALUE}: x\n` }),
  'values that are only text': chartWith(RANDOM, { 'shop/prod.yaml': `${VALUE}\n` }, { valueFiles: ['prod.yaml'] }),
  'values that a schema refuses': chartWith(RANDOM, {
    'shop/values.yaml': { dsn: VALUE },
    'shop/values.schema.json': JSON.stringify({ properties: { dsn: { pattern: '^a' } } }),
  }),
  'values in a failure': chartWith('{{ fail (print (.Values.dsn | upper) (.Values.dsn | b64enc)) }}', {
    'shop/values.yaml': { dsn: VALUE },
  }),
  'a file of a chart in a failure': chartWith('{{ fail (.Files.Get "dsn.txt") }}', { 'shop/dsn.txt': VALUE }),
  'inline values': chartWith(THROUGH_TPL, {}, { values: `dsn: ${VARYING}\nother: 1\n` }),
  'broken inline values': chartWith(RANDOM, {}, { values: `dsn: ${VALUE}: x` }),
  'a values object': chartWith(THROUGH_TPL, {}, { valuesObject: { dsn: VARYING } }),
  'a parameter': chartWith(THROUGH_TPL, {}, { parameters: [{ name: 'dsn', value: VARYING }] }),
  'a parameter in a failure': chartWith('{{ fail .Values.dsn }}', {}, { parameters: [{ name: 'dsn', value: VALUE }] }),
  'a parameter beside a fix': chartWith(scaledDeployment(), {
    'argocd/shop.yaml': application('shop', {
      source: { helm: { parameters: [{ name: 'db.password', value: VALUE }] } },
      syncPolicy: { syncOptions: ['serverSideApply=true'] },
      ignoreDifferences: [],
    }),
  }),
  'a literal': generating({ literals: [`dsn=${VALUE}`] }),
  'a literal without a key': generating({ literals: [VALUE] }),
  'an env file': generating({ envs: ['db.env'] }, { 'shop/db.env': `dsn=${VALUE}\n` }),
  'a broken env file': generating({ envs: ['db.env'] }, { 'shop/db.env': Buffer.from(`dsn=${VALUE}\xff\n`, 'latin1') }),
  'a generated file': generating({ files: ['dsn'] }, { 'shop/dsn': VALUE }),
  'a kustomization on one line': overlayWith(
    oneLine({ secretGenerator: [{ name: 'db', literals: [`dsn=${VALUE}`] }], resources: ['gone.yaml'] }),
  ),
  'a patch': overlayWith(
    {
      resources: ['all.yaml'],
      patches: [{ target: { kind: 'Secret' }, patch: `- op: add\n  path: /stringData/dsn\n  value: ${VALUE}\n` }],
    },
    { 'shop/all.yaml': [secret({ stringData: { a: 'b' } }), overwritten] },
  ),
  'a patch that fails': overlayWith(
    {
      resources: ['all.yaml'],
      patches: [{ target: { kind: 'Secret' }, patch: `[{op: replace, path: /gone/dsn, value: ${VALUE}}]` }],
    },
    { 'shop/all.yaml': secret({ stringData: { a: 'b' } }) },
  ),
  'broken YAML under Kustomize': overlayWith(
    { resources: ['all.yaml'] },
    { 'shop/all.yaml': `${HEAD}stringData:\n  dsn: ${VALUE}: x\n` },
  ),
  'an inflated chart': inflated(THROUGH_TPL, { dsn: VARYING }),
  'an inflated chart that fails': inflated('{{ fail .Values.dsn }}', { dsn: VALUE }),
}

/** All that the cache is given to keep, which its files do not show. */
function watchCache() {
  const { remember } = Cache.prototype
  const results = []
  const spy = vi.spyOn(Cache.prototype, 'remember').mockImplementation(async function (...args) {
    const result = await remember.apply(this, args)
    results.push(result)
    return result
  })
  onTestFinished(() => spy.mockRestore())
  return results
}

/** The lines of all formats, the patch, the cache and the objects as `render` prints them that show the value. */
async function leaksOf(files, cached, options = { fix: 'unsafe', dryRun: true }) {
  const place = { cwd: createRepository(files), offline: true }
  const { report } = await check({ ...place, ...options })
  const formatted = await Promise.all(
    FORMATS.map((format) => formatReport(format, report, { colour: false, verbose: true })),
  )
  const session = await openSession(place)
  const { targets } = await session.lint(await session.workingTree())
  const manifests = targets.flatMap(({ sources }) => sources.flatMap((source) => source.manifests))
  const rendered = manifests.map(({ data }) => printYaml(new Masker(targets).object(data)))
  const lines = [...formatted, report.patch, ...rendered, JSON.stringify(cached.splice(0), undefined, 1)].join('\n')
  return {
    report,
    leaks: lines
      .split('\n')
      .filter((line) => LEAK.test(line))
      .slice(0, 2),
  }
}

test.for(Object.entries(REPOSITORIES))('no report, patch or cache entry shows the value in %s', async ([, files]) => {
  const { report, leaks } = await leaksOf(files, watchCache())
  expect(report.findings).not.toEqual([])
  expect(leaks).toEqual([])
})

describe('with seeds', () => {
  const { SECRETS_SEED = 20261229, SECRETS_RUNS = 20 } = process.env
  const seeded = { seed: Number(SECRETS_SEED), numRuns: Number(SECRETS_RUNS), endOnFailure: true }
  const oneOf = fc.constantFrom
  const scalar = oneOf(
    VALUE,
    `"${VALUE}"`,
    `'a ${VALUE} b'`,
    `db://${VALUE}/x?y=1`,
    `|\n    a: ${VALUE}\n    # ${VALUE}`,
  )
  const head = fc
    .tuple(
      oneOf('v1', 'v1', 'core/v1', 'V1'),
      oneOf('Secret', 'Secret', 'secret', '"Secret"', 'Secrets', 'Secert'),
      oneOf('', '  resourceVersion: "7"\n', '  labels:\n    a: 1\n', '  annotations:\n    a: b\n'),
    )
    .map(([apiVersion, kind, more]) => `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata:\n  name: db\n${more}`)
  const indented = (text, by) => text.replace(/^(?=.)/gm, ' '.repeat(by))
  const secretWith = (entries) =>
    fc
      .tuple(head, oneOf('stringData', 'stringData', 'data', 'stringdata'), oneOf(0, 0, 0, 2, 4), entries, fc.boolean())
      .map(([top, field, shift, entry, isFirst]) => {
        const data = `${field}:\n  ${entry}\n`
        return isFirst && shift === 0 ? data + top : top + indented(data, shift)
      })
  const literal = fc.tuple(oneOf('dsn', 'name', 'kind', 'a.b'), scalar).map(([key, value]) => `${key}: ${value}`)
  const packaging = oneOf(
    (text) => text,
    (text) => text.replaceAll('\n', '\r\n'),
    (text) => `apiVersion: v1\nkind: List\nitems:\n-${indented(text, 2).slice(1)}`,
    (text) =>
      `apiVersion: v1\nkind: SecretList\nitems:\n-${indented(text.replace(/^(?:kind|apiVersion).*\n/gm, ''), 2).slice(1)}`,
    (text) => text.replace(/^kind.*\n/m, ''),
    (text) => text.replace('dsn:', 'dsn'),
    (text) => text.replace('  dsn:', '\tdsn:'),
    (text) => text.replace('  dsn:', 'dsn:'),
  )
  const written = fc.tuple(secretWith(literal), packaging).map(([text, pack]) => pack(text))
  const neighbours = `---\n${printYaml(overwritten)}---\nspec:\n  replicas: 2\napiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\n---\n${printYaml(autoscaler())}`
  const use = oneOf(
    ...[
      'quote',
      'b64enc',
      'upper | quote',
      'sha256sum',
      'trunc 9 | quote',
      'indent 1',
      'toJson',
      'fail',
      'len | add',
    ].map((pipe) => `dsn: {{ .Values.dsn | ${pipe} }}`),
    'dsn: {{ printf "%s%s" .Values.dsn (randAlpha 3) | quote }}',
    'dsn: {{ tpl .Values.dsn . | quote }}',
    '{{- toYaml .Values | nindent 2 }}',
  )
  const scaled = `---\napiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  {{- toYaml .Values.web | nindent 2 }}\n---\n${printYaml(autoscaler())}---\n${printYaml(overwritten)}`
  const values = scalar.map((value) => `dsn: ${value}\nweb:\n  replicas: 2\n  paused: false\nother: ${VALUE}x\n`)
  const passing = oneOf(
    (template, text) => chartWith(template, { 'shop/values.yaml': text }),
    (template, text) => chartWith(template, { 'shop/prod.yaml': text }, { valueFiles: ['prod.yaml'] }),
    (template, text) => chartWith(template, {}, { values: text }),
    (template, text) => chartWith(template, {}, { valuesObject: parseObject(text).data }),
    (template, text) => inflated(template, parseObject(text).data),
    (template, text) => ({
      ...chartWith(template, { 'argocd/shop.yaml': application('root') }),
      'root/shop.yaml': application('shop', { source: { helm: { valuesObject: parseObject(text).data } } }),
    }),
  )
  const repository = fc.oneof(
    written.map((text) => plain(text + neighbours)),
    written.map((text) => overlayWith({ resources: ['all.yaml'] }, { 'shop/all.yaml': text + neighbours })),
    written.map((text) => chartWith(text + neighbours)),
    {
      weight: 3,
      arbitrary: fc.tuple(secretWith(use), values, passing).map(([text, given, pass]) => pass(text + scaled, given)),
    },
  )

  test('no door lets a planted value out', { timeout: 3_600_000 }, async () => {
    const cached = watchCache()
    const options = oneOf({ fix: 'unsafe', dryRun: true }, { prove: true })
    const property = fc.asyncProperty(repository, options, async (files, chosen) => {
      // An Application's inline values are cached with the render that holds it, and encrypted like all else.
      const { leaks } = await leaksOf(files, 'root/shop.yaml' in files ? [] : cached, chosen)
      cached.length = 0
      expect(leaks).toEqual([])
    })
    await fc.assert(property, seeded)
  })

  test(
    'nor does why, of a value in Git, in the cluster or in the last applied state',
    { timeout: 3_600_000 },
    async () => {
      const value = oneOf(...['a', 'b'].map((end) => VALUE + end), `db://${VALUE}/x`, `a: ${VALUE}\nb: 1\n`)
      const holding = (text) => secret({ data: { dsn: btoa(text) } })
      const write = oneOf(
        (text) => ({ path: ['data', 'dsn'], value: btoa(text) }),
        (text) => ({ path: ['data', 'other'], value: btoa(text) }),
        () => ({ path: ['data', 'dsn'], value: undefined }),
        () => ({ path: ['type'], value: 'example.com/other' }),
      )
      const mode = oneOf('client-side', 'server-side')
      const property = fc.asyncProperty(
        value,
        value,
        value,
        write,
        mode,
        async (inGit, applied, written, edit, how) => {
          const live = liveForm(holding(applied), { mode: how, writes: [{ by: 'kubectl-edit', ...edit(written) }] })
          const root = createRepository(plain(secret({ stringData: { dsn: inGit } })))
          const report = await why(root, 'shop', printYaml(live), { fix: 'unsafe', dryRun: true })
          const formatted = await Promise.all(FORMATS.map((format) => formatReport(format, report, { verbose: true })))
          const output = formatted.join('\n')
          expect(output).not.toMatch(LEAK)
          for (const text of [inGit, applied, written]) expect(output).not.toContain(btoa(text))
        },
      )
      await fc.assert(property, { ...seeded, numRuns: seeded.numRuns / 2 })
    },
  )
})

describe('the command', () => {
  const child = application('shop', {
    source: {
      helm: {
        values: `auth:\n  password: ${VALUE}\n`,
        valuesObject: { dsn: 'a', apiKey: VALUE, extraObjects: [secret({ stringData: { dsn: VALUE } })] },
        parameters: [{ name: 'db.password', value: VALUE }],
      },
    },
  })
  const files = {
    ...chartWith(`${HEAD}stringData:\n  dsn: {{ .Values.db.password }}{{ randAlpha 3 }}\n`),
    'argocd/shop.yaml': application('root'),
    'root/kustomization.yaml': {
      resources: ['shop.yaml', 'db.yaml'],
      secretGenerator: [{ name: 'made', literals: [`dsn=${VALUE}`] }],
    },
    'root/shop.yaml': child,
    'root/db.yaml': secret({ data: { dsn: ENCODED } }),
  }

  test('prints and caches no value, even one that an Application passes to its chart', () => {
    const env = { DRIFTLINT_CACHE_DIR: temporaryFolder() }
    const root = createRepository(files)
    const runs = [['--verbose'], ['list'], ['render', 'root'], ['render', 'shop']].map((args) =>
      driftlint(root, args, { env }),
    )
    expect(runs.map(({ status }) => status)).toEqual([1, 0, 0, 0])
    const lines = runs.flatMap(({ stdout, stderr }) => (stdout + stderr).split('\n'))
    expect(lines.filter((line) => LEAK.test(line))).toEqual([])
    const entries = filesBelow(env.DRIFTLINT_CACHE_DIR)
    expect(entries).not.toEqual([])
    expect(entries.filter((file) => LEAK.test(fs.readFileSync(file, 'latin1')))).toEqual([])
  })

  test('shows no value from standard input', () => {
    const input = `${oneLine(secret({ metadata: stamped, stringData: { dsn: VALUE } }))}---\n${HEAD}stringData:\n  dsn: ${VALUE}: x\n`
    const { stdout, stderr } = driftlint(temporaryFolder(), ['-', '--verbose'], { input })
    expect(stdout).toContain('Secret')
    expect(stdout + stderr).not.toMatch(LEAK)
  })
})
