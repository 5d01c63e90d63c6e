// Turns the example of each write in each pack into repositories, for the lab to measure and the linter to predict.
import fs from 'node:fs'
import { readPacks } from '../../scripts/packs/pack.js'
import { tableOf } from '../../src/live/schemas/table.js'
import { mergePatch } from '../../src/model/json.js'
import { digest } from '../../src/system/digest.js'
import { application } from '../support/repository.js'

export const TRACKING_LABEL = 'argocd.argoproj.io/instance'
export const VERDICTS = new URL('verdicts.json', import.meta.url)

const labels = { app: 'web' }
const pod = { metadata: { labels }, spec: { containers: [{ name: 'web', image: 'web' }] } }
const workload = { apiVersion: 'apps/v1', spec: { selector: { matchLabels: labels }, template: pod } }
const clientConfig = { service: { name: 'webhook', namespace: 'shop' } }
const core = { apiVersion: 'v1' }

/** What an example may leave out of a built-in kind. */
const SKELETONS = {
  ConfigMap: () => core,
  Namespace: () => core,
  Secret: () => core,
  ServiceAccount: () => core,
  Service: () => ({ ...core, spec: { ports: [{ port: 80 }] } }),
  PersistentVolumeClaim: () => ({
    ...core,
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
  }),
  Deployment: () => workload,
  DaemonSet: () => workload,
  StatefulSet: () => workload,
  CronJob: () => ({
    apiVersion: 'batch/v1',
    spec: {
      schedule: '@yearly',
      jobTemplate: { spec: { template: { spec: { ...pod.spec, restartPolicy: 'Never' } } } },
    },
  }),
  ValidatingWebhookConfiguration: () => ({ apiVersion: 'admissionregistration.k8s.io/v1' }),
  CustomResourceDefinition({ metadata }) {
    const [, plural, group] = /^(\w+)\.(.*)/.exec(metadata.name)
    const conversion = { strategy: 'Webhook', webhook: { conversionReviewVersions: ['v1'], clientConfig } }
    return mergePatch(looseDefinition({ group, version: 'v1', kind: `X${plural}`, plural }), { spec: { conversion } })
  },
}

export function looseDefinition({ group, version, kind, plural = `${kind.toLowerCase()}s` }) {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } }
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      names: { kind, plural },
      scope: 'Namespaced',
      versions: [{ name: version, served: true, storage: true, schema }],
    },
  }
}

/** Each example has a name and a namespace of its own, for which it writes NAME. */
function completed(written, name) {
  const object = JSON.parse(JSON.stringify(written).replaceAll('NAME', name))
  const skeleton = object.apiVersion ? {} : SKELETONS[object.kind](object)
  const isClusterWide = /^(Namespace|CustomResourceDefinition|.*WebhookConfiguration)$/.test(object.kind)
  const whole = mergePatch({ ...skeleton, metadata: { name, ...(!isClusterWide && { namespace: name }) } }, object)
  const hook = { name: 'web.example.com', admissionReviewVersions: ['v1'], sideEffects: 'None', clientConfig }
  return whole.webhooks ? { ...whole, webhooks: whole.webhooks.map((own) => mergePatch(hook, own)) } : whole
}

export const EXAMPLES = readPacks().flatMap(({ id, upstream, writes = [] }) =>
  writes.map(({ example, ...write }, index) => {
    const name = `${id}-${index + 1}`
    return {
      name,
      write,
      operator: id,
      release: example.release ?? (upstream ? tableOf(id).newest : '1.0.0'),
      objects: example.objects.map((object) => completed(object, name)),
      patch: example.patch,
      child: example.child && completed(example.child, `${name}-child`),
      /** Of all that a measurement rests on. */
      digest: digest(example, write.onAdmission, write.managers?.[0]).slice(0, 12),
    }
  }),
)

/** As few groups as can be, each of which is one cluster: one release of an operator, and one way of tracking. */
export function batchesOf(examples) {
  const batches = []
  for (const example of examples) {
    const goesWith = (other) =>
      !other.child === !example.child && (other.operator !== example.operator || other.release === example.release)
    const batch = batches.find((others) => others.every(goesWith))
    if (batch) batch.push(example)
    else batches.push([example])
  }
  return batches
}

export const releasesIn = (batch) => Object.fromEntries(batch.map(({ operator, release }) => [operator, release]))

export const settingsOf = ([{ child }]) =>
  child
    ? {
        'application.resourceTrackingMethod': 'label',
        'application.instanceLabelKey': TRACKING_LABEL,
        'resource.exclusions': '[]',
      }
    : {}

export function shopUnder(strategy) {
  return application(
    'shop',
    { syncPolicy: { automated: null, syncOptions: [`ServerSideApply=${strategy !== 'client'}`] } },
    { annotations: { 'argocd.argoproj.io/compare-options': `ServerSideDiff=${strategy === 'ssd'}` } },
  )
}

/** By example: its `digest`, and under each strategy the fields that Argo CD shows, or `extra` for a child. */
export const storedVerdicts = () => JSON.parse(fs.readFileSync(VERDICTS, 'utf8'))
