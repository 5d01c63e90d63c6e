import { expect, test } from 'vitest'
import { verdicts } from '../support/findings.js'
import { lintObjects } from '../support/lint.js'
import { object } from '../support/objects.js'

const settings = (data) =>
  object('v1', 'ConfigMap', 'argocd-cm', {
    data: {
      'application.resourceTrackingMethod': 'label',
      'application.instanceLabelKey': 'argocd.argoproj.io/instance',
      ...data,
    },
  })
const schedule = (spec = {}) =>
  object('velero.io/v1', 'Schedule', 'daily', { spec: { schedule: '@daily', template: {}, ...spec } })
const pool = (spec = {}) =>
  object('kafka.strimzi.io/v1', 'KafkaNodePool', 'brokers', {
    spec: { storage: { type: 'jbod', volumes: [{ id: 0, type: 'persistent-claim' }] }, ...spec },
  })
const external = (target) => object('external-secrets.io/v1', 'ExternalSecret', 'db', { spec: { target } })
const PASSED_OVER = { metadata: { annotations: { 'argocd.argoproj.io/compare-options': 'IgnoreExtraneous' } } }
const found = (name) => [`warning tracking-label-copied ${name}`]

test.for([
  ['a Velero schedule', [settings(), schedule()], found('Schedule/daily')],
  ['annotation tracking', [settings({ 'application.resourceTrackingMethod': 'annotation+label' }), schedule()], []],
  [
    'a schedule with labels of its own for Backups',
    [settings(), schedule({ template: { metadata: { labels: { a: 'b' } } } })],
    [],
  ],
  ['a schedule that owns its Backups', [settings(), schedule({ useOwnerReferencesInBackup: true })], []],
  ['excluded Backups', [settings({ 'resource.exclusions': '- kinds: [Backup]' }), schedule()], []],
  ['Kafka volumes', [settings(), pool()], found('KafkaNodePool/brokers')],
  [
    'a label that Strimzi leaves out',
    [settings({ 'application.instanceLabelKey': 'app.kubernetes.io/instance' }), pool()],
    [],
  ],
  ['claims that Argo CD passes over', [settings(), pool({ template: { persistentVolumeClaim: PASSED_OVER } })], []],
  ['an orphaned Secret', [settings(), external({ creationPolicy: 'Orphan' })], found('ExternalSecret/db')],
  ['an owned Secret', [settings(), external({ creationPolicy: 'Owner' })], []],
  [
    'a Crossplane claim',
    [
      settings(),
      object('apiextensions.crossplane.io/v1', 'CompositeResourceDefinition', 'xbuckets.example.com', {
        spec: { group: 'example.com', claimNames: { kind: 'Bucket' } },
      }),
      object('example.com/v1', 'Bucket', 'photos'),
    ],
    found('Bucket/photos'),
  ],
])('%s', async ([, objects, expected]) => {
  expect(verdicts(await lintObjects(objects))).toEqual(expected)
})
