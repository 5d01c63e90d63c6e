import { expect, test } from 'vitest'
import { verdicts } from '../support/findings.js'
import { lintObjects } from '../support/lint.js'
import { container, object, workload } from '../support/objects.js'
import { application } from '../support/repository.js'

const found = async (objects, config = {}) => {
  const report = await lintObjects(objects, { files: { '.driftlint.yaml': config } })
  return verdicts(report).filter((line) => /controller-owned-field|rewritten-value/.test(line))
}
const running = (name, image, fields = {}) => workload({ name, containers: [container({ image, ...fields })] })
const scaled = (name, metadata = {}) => workload({ name, metadata, spec: { replicas: 2 } })
const replicasOf = (name, severity = 'error') => `${severity} controller-owned-field Deployment/${name} /spec/replicas`

const deployment = (name) => ({ apiVersion: 'apps/v1', kind: 'Deployment', name })
test.for([
  [{}, ['api', 'web']],
  [{ suspendDeployments: false }, []],
  [{ excludeRef: [deployment('api')] }, ['web']],
  [{ excludeRef: [{ ...deployment('api'), kind: 'StatefulSet' }] }, ['api', 'web']],
  [{ excludeRef: [{ matchLabels: { tier: 'front' } }] }, ['api']],
  [{ includeRef: [{ matchLabels: { tier: 'front' } }] }, ['web']],
  [{ includeRef: [deployment('api')] }, ['api']],
])('a SleepInfo with %j puts %j to sleep', async ([spec, names]) => {
  const sleep = object('kube-green.com/v1alpha1', 'SleepInfo', 'nights', {
    spec: { weekdays: '*', sleepAt: '21:00', ...spec },
  })
  const objects = [scaled('api'), scaled('web', { labels: { tier: 'front' } }), scaled('far', { namespace: 'other' })]
  expect(await found([...objects, sleep])).toEqual(names.map((name) => replicasOf(name)))
})

const office = scaled('web', { annotations: { 'downscaler/uptime': 'Mon-Fri 08:00-18:00 UTC' } })
test.for([
  ['nothing', [], {}, 'warning'],
  ['its image', [running('scaler', 'ghcr.io/caas-team/py-kube-downscaler:latest')], {}, 'error'],
  ['the configuration', [], { assume: { operators: { 'kube-downscaler': '26.4.0' } } }, 'error'],
])('with %s to show that the downscaler runs', async ([, others, config, severity]) => {
  expect(await found([office, ...others], config)).toEqual([replicasOf('web', severity)])
})

test.for([
  ['0.16.0', {}, ['error']],
  [undefined, {}, ['warning']],
  ['1.1.0', {}, []],
  ['0.16.0', { 'argocd-image-updater.argoproj.io/write-back-method': 'git:secret:argocd/git' }, []],
])('Image Updater %s with the annotations %j', async ([release, annotations, severities]) => {
  const source = { repoURL: 'https://charts.example.com', chart: 'web', targetRevision: '1.0.0', path: null }
  const child = application(
    'web',
    { source: { ...source, helm: { parameters: [{ name: 'a', value: 'b' }] } } },
    { annotations: { 'argocd-image-updater.argoproj.io/image-list': 'web', ...annotations } },
  )
  const updater = release ? [running('updater', `quay.io/argoprojlabs/argocd-image-updater:v${release}`)] : []
  expect((await found([child, ...updater])).map((line) => line.split(' ')[0])).toEqual(severities)
})

test.for([
  ['1.11.2', 'error'],
  ['9.0.0', 'warning'],
])("Kargo %s's Go types give a %s", async ([kargo, severity]) => {
  const warehouse = object('kargo.akuity.io/v1alpha1', 'Warehouse', 'web', {
    spec: { interval: '5m', subscriptions: [{ image: { repoURL: 'web' } }] },
  })
  expect(await found([warehouse], { assume: { operators: { kargo } } })).toEqual([
    `${severity} rewritten-value Warehouse/web /spec/interval`,
  ])
})

test.for([
  [['--queue=orders'], ['error controller-owned-field Queue/orders /spec/size']],
  [['--queue', 'orders'], ['error controller-owned-field Queue/orders /spec/size']],
  [['--queue=returns'], []],
  [['--queue=$(QUEUE)'], []],
  [[], []],
])('a row takes its name from the flags %j', async ([args, expected]) => {
  const row = { controller: 'the sizer', flagsOf: '*/sizer:*', name: '$(--queue)', fields: ['/spec/size'] }
  const queue = object('example.com/v1', 'Queue', 'orders', { spec: { size: 3 } })
  const config = { controllers: [{ ...row, group: 'example.com', kind: 'Queue' }] }
  expect(await found([queue, running('sizer', 'example.com/sizer:1', { args })], config)).toEqual(expected)
})

test.for([
  [{ action: 'respells-duration', fields: ['/spec/expiry'] }, ['error rewritten-value Queue/orders /spec/expiry']],
  [{ action: 'respells-quantity', fields: ['/spec/*'] }, ['error rewritten-value Queue/orders /spec/size']],
  [{ action: 'defaults', fields: ['/spec/expiry', '/spec/absent/key'], value: 'a' }, []],
  [{ fields: ['/spec/size'], once: true }, ['note controller-owned-field Queue/orders /spec/size']],
  [{ fields: ['/spec/size'], when: [{ field: '../expiry', is: ['1h'] }] }, []],
  [{ fields: ['/spec/size'], operator: 'keda' }, ['warning controller-owned-field Queue/orders /spec/size']],
  [{ fields: ['/spec/size'], operator: 'keda', presence: 'required' }, []],
])("a user's row %j", async ([row, expected]) => {
  const queue = object('example.com/v1', 'Queue', 'orders', { spec: { size: '1024Mi', expiry: '2h' } })
  const controllers = [{ controller: 'the sizer', group: 'example.com', kind: 'Queue', ...row }]
  expect(await found([queue], { controllers })).toEqual(expected)
})
