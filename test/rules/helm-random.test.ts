import fs from 'node:fs'
import { expect, test } from 'vitest'
import { chart, secretTemplate, lintChart } from '../support/charts.js'
import { lintFiles, lintFolder, outline } from '../support/lint.js'
import { ORIGIN, application, createRepository } from '../support/repository.js'

const WEB = `{{- if not .Values.statefulSet }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    metadata:
      annotations:
        checksum: {{ include (print $.Template.BasePath "/secret.yaml") . | sha256sum }}
{{- end }}
`
const PASSWORD = `{{- define "password" }}
{{- $live := lookup "v1" "Secret" "shop" "db" }}
{{- if $live }}{{ $live.data.password }}{{ else }}{{ .password | default (randAlphaNum 16) }}{{ end }}
{{- end }}
`
const SHOP = {
  'templates/_helpers.tpl': PASSWORD,
  'templates/secret.yaml': `{{- if and .Values.auth.enabled (not .Values.auth.existingSecret) }}\n${secretTemplate({ password: '{{ include "password" .Values.auth }}' })}{{- end }}`,
  'templates/web.yaml': WEB,
  'values.yaml': { statefulSet: false, auth: { enabled: true, existingSecret: '', password: '' } },
}
const atSource = ({ fixes }) => fixes.filter(({ kind }) => kind === 'source').map(({ description }) => description)
const BY_HAND = (name) => `change the chart to take this from a value or an existing Secret, not from ${name}`

test('a Secret and its checksum share one cause, one way out, and the lookup that hides it', async () => {
  const report = await lintChart({ ...SHOP, 'prod.yaml': {} }, { helm: { valueFiles: ['prod.yaml'] } })
  expect(outline(report).sort()).toEqual([
    'error helm-random Deployment/web /spec/template/metadata/annotations/checksum shop/templates/_helpers.tpl:3',
    'error helm-random Secret/db /data/password shop/templates/_helpers.tpl:3',
  ])
  const [secret, web] = ['Secret', 'Deployment'].map((kind) =>
    report.findings.find(({ resource }) => resource.kind === kind),
  )
  expect(secret).toMatchObject({
    message: 'Secret db gets a new /data/password from randAlphaNum on every render',
    causeId: web.causeId,
    excerpt: { label: 'through "password", included at templates/secret.yaml:7' },
    related: [{ location: { line: 7 } }, { message: 'this lookup finds nothing under Argo CD', location: { line: 2 } }],
    details: [
      'the chart tries lookup first, which finds nothing under Argo CD',
      'also changes the checksum annotation of Deployment web, so its pods restart',
      'self-heal is on, so each new render is synced: after any commit, and about daily without one',
    ],
  })
  expect(atSource(secret)).toEqual([
    'set auth.existingSecret to db-existing in shop/prod.yaml, and create the Secret db-existing with the key password outside the chart',
    'give auth.password a fixed value in shop/prod.yaml, and keep any secret out of Git',
    BY_HAND('randAlphaNum'),
  ])
  expect(atSource(web)).toEqual(atSource(secret))
})

test.for([[{ existingSecret: 'mine' }], [{ password: 'given' }]])(
  'with %j it is clean, lookup and all',
  async ([auth]) => {
    expect(outline(await lintChart(SHOP, { helm: { valuesObject: { auth } } }))).toEqual([])
  },
)

test("an unsafe fix sets a subchart's existing Secret under its alias", async () => {
  const root = createRepository({
    'argocd/shop.yaml': application(),
    ...chart(
      { 'values.yaml': 'main:\n  statefulSet: false\n' },
      { dependencies: [{ name: 'db', version: '1.0.0', alias: 'main' }] },
    ),
    ...chart(SHOP, { folder: 'shop/charts/db' }),
  })
  expect(outline(await lintFolder(root, { offline: true, fix: 'unsafe' }))).toEqual([])
  expect(fs.readFileSync(`${root}/shop/values.yaml`, 'utf8')).toBe(
    'main:\n  statefulSet: false\n  auth:\n    existingSecret: db-existing\n',
  )
})

test.for([
  [
    'a flag',
    '{{- if not .Values.certManager.enabled }}',
    { certManager: { enabled: false } },
    ['set certManager.enabled to true in shop/values.yaml'],
  ],
  [
    'a mode with its Secret',
    '{{- if eq .Values.tls.source "secret" }}# {{ .Values.tls.secretName }}\n{{- else if eq .Values.tls.source "auto" }}',
    { tls: { source: 'auto', secretName: '' } },
    [
      'set tls.source to secret and tls.secretName to db-existing in shop/values.yaml, and create the Secret db-existing with the key key outside the chart',
    ],
  ],
  ['no switch where it only turns the feature off', '{{- if .Values.tls.enabled }}', { tls: { enabled: true } }, []],
  ['no switch where it does not work', '{{- if or (not .Values.existingSecret) true }}', { existingSecret: '' }, []],
])('rendering confirms %s', async ([, condition, values, expected]) => {
  const template = `${condition}\n${secretTemplate({ key: '{{ (genCA "a" 1).Key | quote }}' })}{{- end }}`
  const { findings } = await lintChart({ 'templates/secret.yaml': template, 'values.yaml': values }, { prove: true })
  expect(findings.map(atSource)).toEqual([[...expected, BY_HAND('genCA')]])
})

test('a random name has no field to ignore', async () => {
  const report = await lintChart({ 'templates/a.yaml': secretTemplate({ a: 'b' }, 'db-{{ randAlpha 5 | lower }}') })
  expect(report.findings).toMatchObject([
    {
      message:
        'Secret db-* gets its name from randAlpha, so a new render finds it missing and leaves the old one to prune',
      fields: [],
      fixes: [{ kind: 'source' }],
    },
  ])
})

test('under the source hydrator it is a warning', async () => {
  const sourceHydrator = {
    drySource: { repoURL: ORIGIN, targetRevision: 'HEAD', path: 'shop' },
    syncSource: { targetBranch: 'hydrated', path: 'shop' },
  }
  const files = chart({ 'templates/a.yaml': secretTemplate({ a: '{{ uuidv4 }}' }) })
  expect(
    outline(await lintFiles({ 'argocd/shop.yaml': application('shop', { source: null, sourceHydrator }), ...files })),
  ).toEqual(['warning helm-random Secret/db /data/a shop/templates/a.yaml:6'])
})

test('under Kustomize, a patch that fits every object does not keep a call from being traced and switched off', async () => {
  const patch = '- {op: replace, path: /metadata/annotations/team, value: shop}'
  const secret = SHOP['templates/secret.yaml'].replace('  name: db', '  name: db\n  annotations: {team: none}')
  const root = createRepository({
    'argocd/shop.yaml': application(),
    'argocd/cm.yaml': {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'argocd-cm', namespace: 'argocd' },
      data: { 'kustomize.buildOptions': '--enable-helm' },
    },
    'shop/kustomization.yaml': {
      helmCharts: [{ name: 'db', releaseName: 'db', valuesInline: { statefulSet: true } }],
      namePrefix: 'prod-',
      patches: [{ target: { name: '.*' }, patch }],
    },
    ...chart({ ...SHOP, 'templates/secret.yaml': secret }, { folder: 'shop/charts/db' }),
  })
  expect(outline(await lintFolder(root, { offline: true }))).toEqual([
    'error helm-random Secret/prod-db /data/password shop/charts/db/templates/_helpers.tpl:3',
  ])
  expect(outline(await lintFolder(root, { offline: true, fix: 'unsafe' }))).toEqual([])
  expect(fs.readFileSync(`${root}/shop/kustomization.yaml`, 'utf8')).toContain('existingSecret: prod-db-existing')
})
