import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { kyvernoMutations } from '../../rules/webhook-mutation/kyverno/policies.js'
import { storedState } from '../../src/live/examine.js'
import { differingPaths, valueAt, withValue } from '../../src/model/json.js'
import { openSession } from '../../src/session.js'
import { parseDocuments } from '../../src/yaml/parse.js'
import { application, createRepository, temporaryFolder, write } from '../support/repository.js'

const SEED = Number(process.env.SEED ?? 1)
const RUNS = Number(process.env.RUNS ?? 120)
const one = fc.constantFrom
const some = (fields, requiredKeys = []) => fc.record(fields, { requiredKeys, noNullPrototype: true })

const container = (name) =>
  some(
    {
      name: one(name),
      image: one('web:1.2', 'docker.io/library/proxy:latest'),
      imagePullPolicy: one('Always', 'Never'),
      args: one(['--serve'], ['-a', '-b']),
      env: fc.subarray(
        [
          { name: 'MODE', value: 'a' },
          { name: 'SIZE', value: '1' },
        ],
        { minLength: 1 },
      ),
      resources: one({ limits: { memory: '256Mi' } }, { requests: { cpu: '2' } }),
    },
    ['name', 'image'],
  )
const podSpec = some(
  {
    containers: fc.oneof(fc.tuple(container('web')), fc.tuple(container('web'), container('proxy'))),
    tolerations: one([{ key: 'spot', operator: 'Exists' }]),
    nodeSelector: one({ disk: 'ssd' }),
    volumes: one([{ name: 'data', emptyDir: {} }]),
  },
  ['containers'],
)

const containerPatch = fc
  .tuple(
    one(
      { name: 'web' },
      { name: 'proxy' },
      { '(name)': '*' },
      { '(name)': '!web' },
      { '(image)': '*:latest | *:2.?' },
      { '<(image)': 'web*' },
      { '(name)': '?*', resources: { limits: { '(memory)': '<1Gi' } } },
    ),
    one(
      {},
      { imagePullPolicy: 'Always' },
      { '+(workingDir)': '/srv' },
      { '+(args)': ['-v'] },
      { args: ['-v'] },
      { args: null },
      { env: [{ name: 'SIZE', value: '2' }] },
      { resources: { requests: { '+(cpu)': '1' } } },
      { securityContext: { runAsUser: 1000 } },
    ),
  )
  .map(([selector, change]) => ({ ...selector, ...change }))
const podPatch = some({
  metadata: one(
    { labels: { tier: 'gold' } },
    { labels: { '+(app)': 'other', '+(team)': 'shop' } },
    { annotations: { owner: '{{ request.namespace }}' } },
    { labels: { '(app)': 'nothing', tier: 'none' } },
  ),
  spec: some({
    containers: fc.array(containerPatch, { minLength: 1, maxLength: 1 }),
    tolerations: one([{ key: 'gpu', operator: 'Exists' }]),
    '+(nodeSelector)': one({ pool: 'web' }),
    volumes: one(
      [{ name: 'cache', emptyDir: {} }],
      [{ name: 'data', $patch: 'delete' }],
      [{ name: 'certs', secret: { secretName: 'certs' } }],
    ),
  }),
})

/** A rule may be written for Pods or for the controller itself, where the pod template lies at `at`. */
function ruleFor(at) {
  const [object, pointer] = [['request.object', ...at].join('.'), at.map((key) => `/${key}`).join('')]
  const inTemplate = (patch) => withValue({}, at, patch)
  const condition = (key, operators, ...values) =>
    some({ key: one(key), operator: one(...operators), value: one(...values) }, ['key', 'operator', 'value'])
  const ownCondition = fc.oneof(
    condition(`{{ ${object}.metadata.labels.app }}`, ['Equals', 'NotEquals'], 'web', 'w*', 'db'),
    condition(
      `{{ ${object}.spec.containers[].name }}`,
      ['AnyIn', 'AllIn', 'AnyNotIn', 'AllNotIn'],
      ['web'],
      ['web', 'pro*'],
      ['db'],
    ),
    condition(`{{ length(${object}.spec.containers) }}`, ['GreaterThan', 'LessThanOrEquals', 'Equals'], 1, 2),
    condition(`{{ ${object}.spec.nodeSelector.disk || '' }}`, ['Equals', 'AnyIn'], 'ssd', ''),
    condition('{{ size }}', ['GreaterThanOrEquals', 'LessThan', 'Equals'], '1Gi', '1024Mi', '2Gi'),
  )
  const operation = one(
    { op: 'add', path: '/metadata/labels/tier', value: 'gold' },
    { op: 'add', path: `${pointer}/spec/tolerations/-`, value: { key: 'gpu' } },
    { op: 'add', path: `${pointer}/spec/containers/0`, value: { name: 'first', image: 'first:1' } },
    { op: 'add', path: `${pointer}/spec/securityContext/seccompProfile/type`, value: 'RuntimeDefault' },
    { op: 'remove', path: `${pointer}/spec/nodeSelector/disk` },
    { op: 'replace', path: `${pointer}/spec/containers/-1/image`, value: 'other:{{ size }}' },
    { op: 'copy', from: `${pointer}/metadata/labels/app`, path: '/metadata/annotations/app' },
  )
  const loop = fc
    .tuple(
      some(
        {
          list: one(`${object}.spec.containers`),
          order: one('Ascending', 'Descending'),
          preconditions: condition('{{ element.image }}', ['Equals', 'NotEquals'], '*:latest').map((only) => ({
            all: [only],
          })),
        },
        ['list'],
      ),
      one(
        {
          patchStrategicMerge: inTemplate({
            spec: { containers: [{ name: '{{ element.name }}', image: 'mirror/{{ element.image }}' }] },
          }),
        },
        {
          patchStrategicMerge: inTemplate({
            spec: {
              containers: [{ '(name)': '{{ element.name }}', resources: { limits: { '+(memory)': '{{ size }}' } } }],
            },
          }),
        },
        {
          patchStrategicMerge: inTemplate({
            metadata: { annotations: { 'image-{{ element.name }}': '{{ element.image }}' } },
          }),
        },
        {
          patchesJson6902: `- op: add\n  path: ${pointer}/spec/containers/{{ elementIndex }}/workingDir\n  value: /{{ element.name }}\n`,
        },
      ),
    )
    .map(([over, patch]) => ({ foreach: [{ ...over, ...patch }] }))
  return some(
    {
      context: one([{ name: 'size', variable: { value: '1Gi' } }]),
      preconditions: some({ any: fc.array(ownCondition, { minLength: 1, maxLength: 2 }), all: fc.tuple(ownCondition) }),
      mutate: fc.oneof(
        { weight: 3, arbitrary: podPatch.map((patch) => ({ patchStrategicMerge: inTemplate(patch) })) },
        fc.array(operation, { minLength: 1, maxLength: 2 }).map((all) => ({ patchesJson6902: JSON.stringify(all) })),
        loop,
      ),
    },
    ['context', 'mutate'],
  )
}

const TEMPLATES = { Deployment: ['spec', 'template'], CronJob: ['spec', 'jobTemplate', 'spec', 'template'] }

const pair = fc.tuple(one(...Object.keys(TEMPLATES)), fc.boolean()).chain(([kind, isForPods]) =>
  fc.record({
    kind: one(kind),
    matched: one(isForPods ? 'Pod' : kind),
    spec: podSpec,
    rules: fc.array(ruleFor(isForPods ? [] : TEMPLATES[kind]), { minLength: 1, maxLength: 2 }),
  }),
)

function objectsOf({ kind, matched, spec, rules }, index) {
  const metadata = { name: `case-${index}`, namespace: `case-${index}` }
  const base = { apiVersion: kind === 'CronJob' ? 'batch/v1' : 'apps/v1', kind, metadata }
  const match = { any: [{ resources: { kinds: [matched] } }] }
  const named = rules.map((rule, turn) => ({ name: `rule-${turn}`, match, ...rule }))
  return {
    workload: withValue(base, TEMPLATES[kind], { metadata: { labels: { app: 'web' } }, spec }),
    policy: { apiVersion: 'kyverno.io/v1', kind: 'Policy', metadata, spec: { background: false, rules: named } },
  }
}

test(`mutations of seed ${SEED} are those of kyverno apply`, async () => {
  const pairs = fc.sample(pair, { seed: SEED, numRuns: RUNS, unbiased: true }).map(objectsOf)
  const policies = pairs.map(({ policy }) => policy)
  const cwd = createRepository({
    'argocd/shop.yaml': application('shop'),
    'shop/all.yaml': [...policies, ...pairs.map(({ workload }) => workload)],
  })
  const session = await openSession({ cwd, offline: true })
  const [cluster] = (await session.lint(await session.workingTree())).clusters
  const workloads = cluster.resourcesOf(cluster.targets[0]).filter(({ kind }) => kind in TEMPLATES)
  const incoming = workloads.map((workload) => storedState(workload, cluster))

  const folder = temporaryFolder()
  write(folder, { 'policies.yaml': policies, 'objects.yaml': incoming })
  const args = ['apply', 'policies.yaml', '--resource', 'objects.yaml', '--output', 'out']
  const { error, stdout, stderr } = spawnSync('kyverno', args, {
    cwd: folder,
    encoding: 'utf8',
    env: { PATH: process.env.PATH, HOME: folder },
    maxBuffer: 1 << 28,
  })
  if (error) throw error
  expect(fs.existsSync(path.join(folder, 'out')), stdout + stderr).toBe(true)

  const compared = workloads.flatMap((workload, index) => {
    const mutations = kyvernoMutations(workload, cluster)
    if (mutations.some(({ unevaluated, assumptions }) => unevaluated || assumptions.length > 0)) return []
    const ours = mutations
      .flatMap(({ writes }) => writes)
      .reduce((object, { path: at, live }) => withValue(object, at, live), incoming[index])
    const file = path.join(folder, 'out', `${workload.name}-mutated.yaml`)
    const theirs = fs.existsSync(file) ? parseDocuments(fs.readFileSync(file, 'utf8')).at(-1).value : incoming[index]
    const [at] = differingPaths(ours, theirs)
    const [rules, field] = [
      policies[index].spec.rules.map(({ mutate, preconditions }) => ({ mutate, preconditions })),
      at?.join('.'),
    ]
    const wrong =
      at &&
      JSON.stringify({
        field,
        was: valueAt(incoming[index], ...at),
        ours: valueAt(ours, ...at),
        theirs: valueAt(theirs, ...at),
        rules,
      })
    return { wrong, isMutated: ours !== incoming[index] }
  })
  expect(compared.flatMap(({ wrong }) => wrong ?? [])).toEqual([])
  expect(compared.length).toBeGreaterThan(0.95 * RUNS)
  expect(compared.filter(({ isMutated }) => isMutated).length).toBeGreaterThan(0.25 * RUNS)
})
