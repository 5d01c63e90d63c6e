import { expect, test } from 'vitest'
import { chartRegistry, chartRepository, machine, packedChart, serve } from '../support/downloads.js'
import { lintFolder } from '../support/lint.js'
import { autoscaler } from '../support/objects.js'
import { deployment, folderWith } from '../support/sources.js'
import { printYaml } from '../../src/yaml/print.js'
import { recipe, shell } from './recipe.js'

const page = recipe('vet-a-chart')
const files = {
  'values.yaml': 'admin:\n  existingSecret: ""\n',
  'templates/admin.yaml':
    '{{ if not .Values.admin.existingSecret }}\napiVersion: v1\nkind: Secret\nmetadata:\n  name: admin\nstringData:\n  password: {{ randAlphaNum 16 }}\n{{ end }}\n',
  'templates/reader.yaml':
    'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  secret: {{ .Values.admin.existingSecret | default "admin" }}\n',
}
const archive = { 'shop-1.2.3.tgz': packedChart('shop', '1.2.3', files) }

test('an archive, a registry and a chart repository give the block on the page', async () => {
  const registry = await serve(chartRegistry('shop', { '1.2.3': '1.2.3' }, files))
  const repository = await serve(chartRepository({ shop: ['1.2.3'] }, { files }))
  const options = { flags: ['--allow-host', '127.0.0.1'], env: machine().env }
  for (const line of page.block('oci://').trim().split('\n')) {
    const command = line
      .replace('registry.example.com', registry.host)
      .replace('https://charts.example.com', repository.url)
    const { status, stdout } = await shell(folderWith(archive), command, options)
    expect([status, stdout]).toEqual([1, expect.stringContaining(page.block('Drift:'))])
  }
})

test('with the block among its values, the chart is clean', async () => {
  const cwd = folderWith({ ...archive, 'planned.yaml': page.block('Drift:').replace(/^[A-Z].*\n/gm, '') })
  const { status, stdout } = await shell(cwd, page.line('--values'))
  expect([status, stdout]).toEqual([0, expect.stringContaining('Drift: none under client-side')])
})

const vet = (content, chart = {}) =>
  lintFolder(folderWith({ 'a.tgz': content }), { chart: { reference: 'a.tgz', ...chart }, offline: true })

test('a default that drifts is overridden, and what no value ends is counted', async () => {
  const spec =
    '  {{- toYaml .Values.spec | nindent 2 }}\n  selector: {matchLabels: {a: b}}\n  template:\n    metadata: {labels: {a: b}}\n'
  const { valuesBlock, findings } = await vet(
    packedChart('shop', '1.0.0', {
      'values.yaml': 'spec:\n  replicas: 1\n  minReadySeconds: 1\n',
      'templates/web.yaml': deployment().replace('  replicas: 2\n  template:\n', spec),
      'templates/scaler.yaml': printYaml(autoscaler()),
      'templates/id.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: id\ndata:\n  id: {{ uuidv4 }}\n',
    }),
  )
  const remaining = findings.filter(({ rule }) => rule === 'helm-random').map(({ fingerprint }) => fingerprint)
  expect(valuesBlock).toEqual({ values: 'spec:\n  replicas: null\n', secrets: [], examples: [], remaining })
})

test('a chart that cannot be had is an error that says why', async () => {
  await expect(vet('text')).rejects.toThrow('a.tgz is not a usable archive')
  await expect(vet(packedChart('shop', '1.0.0', { '../../a': '' }))).rejects.toThrow(
    'has an entry that leads out of it',
  )
  await expect(vet('', { reference: 'oci://127.0.0.1/charts/shop:1.0.0' })).rejects.toThrow('is not cached')
})
