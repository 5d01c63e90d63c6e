import fs from 'node:fs'
import fc from 'fast-check'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { ApiServer } from '../../scripts/tables/api-server.js'
import { ApiServer as SimulatedServer } from '../../src/live/api-server.js'
import { readOpenApi } from '../../src/live/schemas/schema.js'
import { withObjectFields } from '../../src/live/survey.js'
import { differingPaths, mergePatch, valueAt } from '../../src/model/json.js'
import { pointerSteps, toPointer } from '../../src/model/path.js'
import { canonicalQuantity } from '../../src/model/quantity.js'
import { parseDocuments } from '../../src/yaml/parse.js'
import { TEXT, cart, cartDefinition, list, map } from '../support/definitions.js'
import { lintFolder, lintObjects } from '../support/lint.js'
import { SERVER_SIDE_APPLY, claim, container, object, service, workload } from '../support/objects.js'
import { application, commit, createRepository, git } from '../support/repository.js'
import { Applier, definitionFromTable } from './api-server-support.js'

const CASES = 'test/cases'
const RULES = /^(eso-defaults|crd-defaults|server-defaults|unknown-field|empty-value|sync-rejected)$/
// Most cases were measured on this release, and the newest no longer has its defaults.
const RELEASES = { 'external-secrets.io/v1': '0.20.4' }

let applier
beforeAll(async () => {
  applier = new Applier(await ApiServer.start())
})
afterAll(() => applier?.server.stop())

const measured = fs
  .readdirSync(CASES)
  .filter((name) =>
    /^(child-application-mis|configmap|crd|duplicate|eso-(defaults|extract)|field-ref|httproute|kyverno|null|object|quantity|rolebinding|same-port|service|statefulset|unknown|webhook-rule|zero)/.test(
      name,
    ),
  )
  .map((name) => [name, `${CASES}/${name}/repo/shop/manifests.yaml`])
  .filter(([, file]) => fs.existsSync(file))
  .map(([name, file]) => [name, parseDocuments(fs.readFileSync(file, 'utf8')).map(({ value }) => value)])

const withCart = (properties, spec, metadata) => [cartDefinition(properties), cart(spec, metadata)]
const inContainer = (fields) => [workload({ containers: [container(fields)] })]
const twice = (item) => [item, item]
const COUNT = { type: 'integer', default: 1 }

const further = Object.entries({
  'a default inside a default': withCart(
    { items: list({ size: map({ count: COUNT }, { default: {} }) }) },
    { items: [{}] },
  ),
  'a default in an atomic map': withCart(
    { size: map({ count: COUNT }, { 'x-kubernetes-map-type': 'atomic' }) },
    { size: {} },
  ),
  'a null with a default': withCart({ items: list({ count: COUNT }) }, { items: [{ count: null }] }),
  'a null map': withCart({ size: map({ unit: TEXT }) }, { size: null }),
  'a null list': withCart({ items: list({ sku: TEXT }) }, { items: null }),
  'a null in a list item': withCart({ items: list({ sku: TEXT, count: COUNT }) }, { items: [{ sku: null }] }),
  'a null list item': withCart({ tags: { type: 'array', items: TEXT } }, { tags: [null] }),
  'a null under a free key': withCart(
    { notes: { type: 'object', additionalProperties: TEXT } },
    { notes: { a: null } },
  ),
  'a null number or text': withCart({ port: { 'x-kubernetes-int-or-string': true } }, { port: null }),
  'a null that is allowed': withCart({ note: { ...TEXT, nullable: true } }, { note: null }),
  'a null open map': withCart({ raw: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } }, { raw: null }),
  'a null of any type': withCart({ raw: { 'x-kubernetes-preserve-unknown-fields': true } }, { raw: null }),
  'an unknown null': withCart({ note: TEXT }, { nose: null }),
  'a key in a map without properties': withCart({ metadata: { type: 'object' } }, { metadata: { name: 'a' } }),
  'an unknown field below an open map': withCart(
    { raw: map({ size: map({ unit: TEXT }) }, { 'x-kubernetes-preserve-unknown-fields': true }) },
    { raw: { free: 1, size: { units: 'kg' } } },
  ),
  'an embedded object': withCart(
    { made: map({ data: TEXT }, { 'x-kubernetes-embedded-resource': true }) },
    { made: { apiVersion: 'v1', kind: 'Thing', metadata: { name: 'a', labels: null }, data: 'b' } },
  ),
  'a repeated finalizer': withCart({}, {}, { finalizers: twice('example.com/keep') }),
  'a repeated named port': inContainer({ ports: twice({ name: 'http', containerPort: 80 }) }),
  'a repeated spread constraint': [
    workload({
      topologySpreadConstraints: twice({ maxSkew: 1, topologyKey: 'zone', whenUnsatisfiable: 'DoNotSchedule' }),
    }),
  ],
  'a repeated scheduling gate': [workload({ schedulingGates: twice({ name: 'quota' }) })],
  'a repeated host alias': [workload({ hostAliases: twice({ ip: '127.0.0.1', hostnames: ['shop'] }) })],
  'an unknown field in metadata': withCart({}, {}, { label: { a: 'b' } }),
  'empty labels': withCart({}, {}, { labels: {} }),
  'a repeated key in a custom resource': withCart(
    { items: list({ sku: TEXT }, ['sku']) },
    { items: [{ sku: 'a' }, { sku: 'a' }] },
  ),
  'a number for text in a custom resource': withCart({ note: TEXT }, { note: 1 }),
  'a version that the CRD lacks': [cartDefinition({}), { ...cart({}), apiVersion: 'shop.example.com/v1beta1' }],
  'zero values in a schema': [
    cartDefinition({
      items: list({ sku: { ...TEXT, nullable: false, description: '' } }),
      size: map({}, { required: [] }),
    }),
  ],
  'an unknown keyword in a schema': [cartDefinition({ sku: { ...TEXT, readOnly: true } })],
  'an unknown keyword below items': [cartDefinition({ items: list({ sku: { ...TEXT, readOnly: true } }) })],
  'a zero value in an APIService': [
    object('apiregistration.k8s.io/v1', 'APIService', 'v1.shop.example.com', {
      spec: {
        group: 'shop.example.com',
        version: 'v1',
        groupPriorityMinimum: 1,
        versionPriority: 1,
        insecureSkipTLSVerify: false,
      },
    }),
  ],
  'a key in the wrong case': inContainer({ imagepullpolicy: 'Always' }),
  'an unknown null in a container': inContainer({ replicas: null }),
  'a number for a variable': inContainer({ env: [{ name: 'PORT', value: 80 }] }),
  'a map for a list': inContainer({ env: {} }),
  'a list for a map': inContainer({ resources: [] }),
  'a repeated port': inContainer({ ports: [{ containerPort: 80 }, { containerPort: 80, protocol: 'TCP' }] }),
  'a repeated pull secret': [workload({ imagePullSecrets: [{ name: 'a' }, { name: 'a' }] })],
  'a repeated volume': [workload({ volumes: [{ name: 'a' }, { name: 'a' }] })],
  'a repeated mount': [
    workload({
      volumes: [{ name: 'a' }],
      containers: [
        container({
          volumeMounts: [
            { name: 'a', mountPath: '/a' },
            { name: 'a', mountPath: '/a' },
          ],
        }),
      ],
    }),
  ],
  'a repeated Service port': [
    service({
      ports: [
        { name: 'a', port: 80 },
        { name: 'b', port: 80 },
      ],
    }),
  ],
  'empty addresses and families': [service({ clusterIPs: [], ipFamilies: null, ipFamilyPolicy: null })],
  'zero node ports': [
    service({
      type: 'LoadBalancer',
      externalTrafficPolicy: 'Local',
      healthCheckNodePort: 0,
      ports: [{ port: 80, nodePort: 0 }],
    }),
  ],
  'empty finalizers': [
    object('v1', 'Namespace', 'web', { spec: { finalizers: [] } }),
    object('v1', 'PersistentVolumeClaim', 'web', { metadata: { finalizers: [] }, spec: claim() }),
  ],
  'a retired version': [object('policy/v1beta1', 'PodDisruptionBudget', 'web', { spec: { minAvailable: 1 } })],
  'a field behind a gate': [
    workload({
      kind: 'StatefulSet',
      spec: { updateStrategy: { type: 'RollingUpdate', rollingUpdate: { maxUnavailable: 2 } } },
    }),
  ],
})

function pathOf(data, pointer) {
  const path = []
  for (const step of pointerSteps(pointer)) path.push(Array.isArray(valueAt(data, ...path)) ? Number(step) : step)
  return path
}

/** Each field that a finding names must be one that the server really adds, drops or changes. */
function expectFieldsToDiffer(findings, written, live) {
  for (const { rule, fields } of findings)
    for (const path of fields.map((pointer) => pathOf(written, pointer))) {
      const [before, after] = [valueAt(written, ...path), valueAt(live, ...path)]
      if (rule.endsWith('-defaults'))
        expect([before ?? undefined, after === undefined], toPointer(path)).toEqual([undefined, false])
      else expect(after, toPointer(path)).not.toEqual(before)
    }
}

/** The simulated storage must drop from a custom resource, and add to it, all that the server does. */
function expectSameStorage(definition, written, live, mode) {
  const schema = withObjectFields(readOpenApi(definition.spec.versions[0].schema.openAPIV3Schema))
  const simulated = new SimulatedServer({ schema, isBuiltIn: false, hasStatusEndpoint: false })
  // Unlike kubectl, the applier sends nulls as they are.
  expect(simulated.sync(written, mode === 'server-side' ? mode : 'replace').object.spec).toEqual(live.spec)
}

describe.each(['client-side', 'server-side'])('applied %s', (mode) => {
  test.each([...measured, ...further])('%s', async (_, given) => {
    const objects = applier.inFreshGroup(given)
    const files = { '.driftlint.yaml': { assume: { operators: { 'external-secrets': '0.20.4' } } } }
    const { findings } = await lintObjects(objects, { files, spec: mode === 'server-side' ? SERVER_SIDE_APPLY : {} })
    let definition
    for (const written of objects) {
      const own = findings.filter(
        ({ rule, resource }) =>
          RULES.test(rule) && resource.kind === written.kind && resource.name === written.metadata.name,
      )
      const tabled = definitionFromTable(written, RELEASES[written.apiVersion])
      if (tabled) await applier.define((definition = JSON.parse(JSON.stringify(tabled))))

      const { ok, body } = await applier.apply(written, mode)
      const isRejected = own.some(({ severity, message }) => severity === 'error' && message.endsWith('the sync fails'))
      expect(isRejected, body.message ?? 'the server accepts it').toBe(!ok)
      if (!ok) continue
      expectFieldsToDiffer(
        own.filter(({ rule }) => rule !== 'sync-rejected'),
        written,
        body,
      )
      if (written.kind === 'CustomResourceDefinition' && objects.length > 1)
        await applier.define((definition = written))
      else if (definition) expectSameStorage(definition, written, body, mode)
    }
  })
})

test('every field that the server drops from a CRD is found', async () => {
  const [, [written]] = further.find(([name]) => name === 'zero values in a schema')
  const { body } = await applier.apply(written, 'client-side')
  const dropped = differingPaths(written, body).filter((path) => valueAt(body, ...path) === undefined)
  const { findings } = await lintObjects([written])
  expect(findings.flatMap(({ fields }) => fields).sort()).toEqual(dropped.map(toPointer).sort())
})

test('quantities are respelt as the server does', async () => {
  const suffix = fc.constantFrom('', 'n', 'u', 'm', 'k', 'M', 'G', 'T', 'Ki', 'Mi', 'Gi', 'Ti', 'e3', 'e2', 'e-3', 'E6')
  const number = fc.oneof(fc.nat(5000), fc.constantFrom(1000, 1024, 2048, 0.5, 1.5, 0.25, 1.25, 0.001))
  const sizes = fc.sample(fc.tuple(number, suffix), { seed: 4, numRuns: 300 }).map((parts) => parts.join(''))
  const volumes = sizes.map((sizeLimit, index) => ({ name: `v${index}`, emptyDir: { sizeLimit } }))
  const { body } = await applier.apply(workload({ volumes }), 'server-side')
  expect(body.spec.template.spec.volumes.map(({ emptyDir }) => emptyDir.sizeLimit)).toEqual(
    sizes.map(canonicalQuantity),
  )
})

describe('an update', () => {
  const statefulSet = (spec) =>
    workload({
      kind: 'StatefulSet',
      spec: { volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim() }], ...spec },
    })
  const job = (fields) => workload({ kind: 'Job', containers: [container(fields)] })
  const storageClass = object('storage.k8s.io/v1', 'StorageClass', 'web', { provisioner: 'example.com/disk' })
  const volumeClaim = object('v1', 'PersistentVolumeClaim', 'web', { spec: claim({ storageClassName: 'fast' }) })
  const volume = object('v1', 'PersistentVolume', 'web', {
    spec: { accessModes: ['ReadWriteOnce'], capacity: { storage: '1Gi' }, nfs: { server: 'a', path: '/a' } },
  })
  const frozen = object('v1', 'ConfigMap', 'web', { immutable: true, data: { a: 'b' } })
  const binding = object('rbac.authorization.k8s.io/v1', 'RoleBinding', 'web', { roleRef: { kind: 'Role', name: 'a' } })
  const labels = { app: 'web', tier: 'front' }
  const typedClaim = { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name: 'data' } }

  test.each([
    ['selector', workload(), { spec: { selector: { matchLabels: labels }, template: { metadata: { labels } } } }],
    ['pod-labels', workload({ kind: 'DaemonSet' }), { spec: { template: { metadata: { labels } } } }],
    ['service-name', statefulSet(), { spec: { serviceName: 'other' } }],
    ['pod-management', statefulSet(), { spec: { podManagementPolicy: 'Parallel' } }],
    ['pod-management-default', statefulSet(), { spec: { podManagementPolicy: 'OrderedReady' } }],
    [
      'claim-size',
      statefulSet(),
      {
        spec: {
          volumeClaimTemplates: [{ ...typedClaim, spec: claim({ resources: { requests: { storage: '2Gi' } } }) }],
        },
      },
    ],
    [
      'claim-respelt',
      statefulSet(),
      {
        spec: {
          volumeClaimTemplates: [
            {
              ...typedClaim,
              spec: claim({ volumeMode: 'Filesystem', resources: { requests: { storage: '1024Mi' } } }),
            },
          ],
        },
      },
    ],
    ['job-image', job(), job({ image: 'registry.example.com/web:1.5.0' })],
    [
      'job-defaults',
      job(),
      job({ imagePullPolicy: 'IfNotPresent', terminationMessagePolicy: 'File', resources: {}, args: [], tty: false }),
    ],
    ['job-parallelism', workload({ kind: 'Job', spec: { completions: 2 } }), { spec: { parallelism: 2 } }],
    ['job-completions', job(), { spec: { completions: 2 } }],
    ['headless', service(), { spec: { clusterIP: 'None' } }],
    ['no-longer-headless', service({ clusterIP: 'None' }), { spec: { clusterIP: null } }],
    ['class', volumeClaim, { spec: { storageClassName: 'slow' } }],
    ['access', volumeClaim, { spec: { accessModes: ['ReadWriteMany'] } }],
    ['shrink', volumeClaim, { spec: { resources: { requests: { storage: '500Mi' } } } }],
    ['share', volume, { spec: { nfs: { path: '/b' } } }],
    ['capacity', volume, { spec: { capacity: { storage: '2Gi' } } }],
    ['secret-type', object('v1', 'Secret', 'web'), { type: 'example.com/own' }],
    ['secret-type-default', object('v1', 'Secret', 'web'), { type: 'Opaque' }],
    ['frozen-data', frozen, { data: { a: 'c' } }],
    ['frozen-secret', object('v1', 'Secret', 'web', { immutable: true, data: { a: 'Yg==' } }), { data: { a: 'Yw==' } }],
    ['frozen-labels', frozen, { metadata: { labels } }],
    ['parameters', storageClass, { parameters: { type: 'ssd' } }],
    ['expansion', storageClass, { allowVolumeExpansion: true }],
    ['priority', object('scheduling.k8s.io/v1', 'PriorityClass', 'web', { value: 1 }), { value: 2 }],
    [
      'controller',
      object('networking.k8s.io/v1', 'IngressClass', 'web', { spec: { controller: 'example.com/a' } }),
      { spec: { controller: 'example.com/b' } },
    ],
    ['handler', object('node.k8s.io/v1', 'RuntimeClass', 'web', { handler: 'a' }), { handler: 'b' }],
    ['role', binding, { roleRef: { name: 'b' } }],
  ])('is refused exactly where immutable-change says: %s', async (name, given, patch) => {
    const [before, after] = [given, mergePatch(given, patch)].map((data) => mergePatch(data, { metadata: { name } }))
    const root = createRepository({
      'argocd/shop.yaml': application('shop', SERVER_SIDE_APPLY),
      'shop/all.yaml': before,
    })
    const since = git(root, 'rev-parse', 'HEAD')
    commit(root, { 'shop/all.yaml': after })
    const { findings } = await lintFolder(root, { offline: true, since })

    expect((await applier.apply(before, 'server-side', true)).body.message).toBeUndefined()
    const { ok, body } = await applier.apply(after, 'server-side')
    expect(
      findings.some(({ rule }) => rule === 'immutable-change'),
      body.message ?? 'the server accepts it',
    ).toBe(!ok)
  })
})
