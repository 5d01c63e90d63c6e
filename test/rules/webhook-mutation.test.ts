import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseLocation } from '../../rules/webhook-mutation/gatekeeper.js'
import { verdicts } from '../support/findings.js'
import { lintObjects } from '../support/lint.js'
import { object, workload } from '../support/objects.js'

const POD = '/spec/template/spec'
const found = (severity, field = `${POD}/containers/0/imagePullPolicy`) => [
  `${severity} webhook-mutation Deployment/web ${field}`,
]
const own = (report) => verdicts(report).filter((line) => !line.startsWith('note crd-defaults'))
const web = workload({
  metadata: { labels: { team: 'shop' } },
  container: { imagePullPolicy: 'IfNotPresent', args: ['--serve'] },
  tolerations: [{ key: 'spot', operator: 'Exists' }],
})

const matching = (resources) => ({ any: [{ resources }] })
const inPod = (spec) => ({ patchStrategicMerge: { spec: { template: { spec } } } })
const always = (anchors = { '(name)': '*' }) => ({ containers: [{ ...anchors, imagePullPolicy: 'Always' }] })
const policy = (rule = {}, rest = {}) =>
  object('kyverno.io/v1', 'ClusterPolicy', 'house', {
    spec: { rules: [{ name: 'pull', match: matching({ kinds: ['Deployment'] }), mutate: inPod(always()), ...rule }] },
    ...rest,
  })
const forPods = { match: matching({ kinds: ['Pod'] }), mutate: { patchStrategicMerge: { spec: always() } } }
const jsonPatch = (operation) => policy({ mutate: { patchesJson6902: JSON.stringify([operation]) } })

test.for([
  ['a container by name', [policy({ mutate: inPod(always({ name: 'web' })) })], found('error')],
  ['a container that is only added', [policy({ mutate: inPod(always({ name: 'proxy' })) })], []],
  ['an anchor that holds', [policy({ mutate: inPod(always({ '(image)': '*:latest | *:1.4.?' })) })], found('error')],
  ['an anchor that fails', [policy({ mutate: inPod(always({ '(image)': '!registry.example.com/*' })) })], []],
  [
    'a global anchor that fails',
    [policy({ mutate: inPod({ containers: [{ '<(image)': 'other/*' }], tolerations: [{ key: 'gpu' }] }) })],
    [],
  ],
  [
    'a list that is replaced whole',
    [policy({ mutate: inPod({ containers: [{ '<(image)': 'registry.*' }], tolerations: [{ key: 'gpu' }] }) })],
    found('error', `${POD}/tolerations`),
  ],
  [
    'a value added only if absent',
    [policy({ mutate: inPod({ containers: [{ '(name)': '*', '+(imagePullPolicy)': 'Always' }] }) })],
    [],
  ],
  [
    'a variable',
    [policy({ mutate: inPod({ containers: [{ '(name)': '*', imagePullPolicy: '{{ wanted }}' }] }) })],
    ['note webhook-mutation Deployment/web'],
  ],
  [
    'a loop with a variable',
    [
      policy({
        mutate: {
          foreach: [
            {
              list: 'request.object.spec.template.spec.containers',
              ...inPod({ containers: [{ name: '{{ element.name }}', image: 'mirror/{{ element.image }}' }] }),
            },
          ],
        },
      }),
    ],
    found('error', `${POD}/containers/0/image`),
  ],
  [
    'preconditions that fail',
    [
      policy({
        preconditions: {
          all: [{ key: '{{ request.object.metadata.labels.team }}', operator: 'AnyIn', value: ['ops'] }],
        },
      }),
    ],
    [],
  ],
  [
    'creation alone',
    [policy({ preconditions: { all: [{ key: '{{ request.operation }}', operator: 'Equals', value: 'CREATE' }] } })],
    found('warning'),
  ],
  [
    'preconditions',
    [policy({ preconditions: { all: [{ key: '{{ x }}', operator: 'Equals', value: 'y' }] } })],
    found('warning'),
  ],
  [
    'a full kind and a selector',
    [policy({ match: matching({ kinds: ['apps/v1/Deployment'], selector: { matchLabels: { team: 's*' } } }) })],
    found('error'),
  ],
  ['another namespace', [policy({ match: matching({ kinds: ['Deployment'], namespaces: ['prod-*'] }) })], []],
  [
    'a namespace with unknown labels',
    [policy({ match: matching({ kinds: ['Deployment'], namespaceSelector: { matchLabels: { a: 'b' } } }) })],
    found('warning'),
  ],
  ['an exclusion', [policy({ exclude: matching({ names: ['web'] }) })], []],
  ['a Policy of another namespace', [policy({}, { kind: 'Policy', metadata: { namespace: 'billing' } })], []],
  [
    'an exception',
    [
      policy(),
      object('kyverno.io/v2', 'PolicyException', 'web', {
        spec: {
          exceptions: [{ policyName: 'house', ruleNames: ['pull'] }],
          match: matching({ kinds: ['Deployment'] }),
        },
      }),
    ],
    [],
  ],
  ['a rule for Pods, which Kyverno copies to their controllers', [policy(forPods)], found('error')],
  [
    'a rule for Pods alone',
    [policy(forPods, { metadata: { annotations: { 'pod-policies.kyverno.io/autogen-controllers': 'none' } } })],
    [],
  ],
  [
    'a rule for Pods by label, which is not copied',
    [policy({ ...forPods, match: matching({ kinds: ['Pod'], selector: { matchLabels: { team: 'shop' } } }) })],
    [],
  ],
  [
    'a JSON patch that replaces',
    [jsonPatch({ op: 'replace', path: '/metadata/labels/team', value: 'ops' })],
    found('error', '/metadata/labels/team'),
  ],
  [
    'a JSON patch that extends an atomic list',
    [jsonPatch({ op: 'add', path: `${POD}/containers/0/args/-`, value: '-v' })],
    found('error', `${POD}/containers/0/args`),
  ],
  [
    'a JSON patch that extends a keyed list',
    [jsonPatch({ op: 'add', path: `${POD}/containers/-`, value: { name: 'proxy' } })],
    [],
  ],
])('Kyverno: %s', async ([, policies, expected]) => {
  expect(own(await lintObjects([web, ...policies]))).toEqual(expected)
})

const mutator = (spec = {}, kind = 'Assign') =>
  object(`mutations.gatekeeper.sh/${kind === 'AssignImage' ? 'v1alpha1' : 'v1'}`, kind, 'house', {
    spec: {
      applyTo: [{ groups: ['apps'], versions: ['v1'], kinds: ['Deployment'] }],
      location: 'spec.template.spec.containers[name: *].imagePullPolicy',
      parameters: { assign: { value: 'Always' } },
      ...spec,
    },
  })
const unlessSet = [{ subPath: 'spec.template.spec.containers[name: *].imagePullPolicy', condition: 'MustNotExist' }]

test.for([
  ['an assignment', mutator(), found('error')],
  ['the declared value', mutator({ parameters: { assign: { value: 'IfNotPresent' } } }), []],
  ['another container', mutator({ location: 'spec.template.spec.containers[name: proxy].imagePullPolicy' }), []],
  ['a path test', mutator({ parameters: { assign: { value: 'Always' }, pathTests: unlessSet } }), []],
  ['an excluded namespace', mutator({ match: { excludedNamespaces: ['sho*'] } }), []],
  ['Pods', mutator({ applyTo: [{ groups: [''], versions: ['v1'], kinds: ['Pod'] }] }), []],
  [
    'another registry',
    mutator(
      { location: 'spec.template.spec.containers[name: *].image', parameters: { assignDomain: 'mirror.example.com' } },
      'AssignImage',
    ),
    found('error', `${POD}/containers/0/image`),
  ],
  [
    'the same registry',
    mutator(
      {
        location: 'spec.template.spec.containers[name: *].image',
        parameters: { assignDomain: 'registry.example.com' },
      },
      'AssignImage',
    ),
    [],
  ],
  [
    'a pruned argument',
    mutator(
      {
        location: 'spec.template.spec.containers[name: web].args',
        parameters: { operation: 'prune', values: { fromList: ['--serve'] } },
      },
      'ModifySet',
    ),
    found('error', `${POD}/containers/0/args`),
  ],
])('Gatekeeper: %s', async ([, policy, expected]) => {
  expect(own(await lintObjects([web, policy]))).toEqual(expected)
})

test.for([
  ['deployments', 'apps', ['note webhook-mutation MutatingWebhookConfiguration/house']],
  ['pods', '', []],
])('an opaque webhook for %s', async ([resource, group, expected]) => {
  const rules = [{ apiGroups: [group], apiVersions: ['v1'], operations: ['CREATE', 'UPDATE'], resources: [resource] }]
  const configuration = object('admissionregistration.k8s.io/v1', 'MutatingWebhookConfiguration', 'house', {
    webhooks: ['a', 'b'].map((name) => ({
      name: `${name}.example.com`,
      rules,
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
      clientConfig: { url: 'https://example.com' },
    })),
  })
  expect(own(await lintObjects([web, workload({ name: 'api' }), configuration]))).toEqual(expected)
})

test('a location reads back as it was written, and no text makes the parser throw', () => {
  const quoted = (word) => `"${word.replaceAll(/["\\]/g, '\\$&')}"`
  const part = fc.tuple(
    fc.string(),
    fc.option(fc.record({ field: fc.string(), value: fc.string() }, { requiredKeys: ['field'] })),
  )
  const roundTrip = fc.property(fc.array(part, { minLength: 1 }), (parts) => {
    const selector = ({ field, value }) => `[${quoted(field)}: ${value === undefined ? '*' : quoted(value)}]`
    const text = parts.map(([key, items]) => quoted(key) + (items ? selector(items) : '')).join('.')
    expect(parseLocation(text)).toEqual(parts.flatMap(([key, items]) => (items ? [key, items] : [key])))
  })
  fc.assert(roundTrip, { seed: 1 })
  fc.assert(
    fc.property(fc.string(), (text) => parseLocation(`${text}..`) === undefined),
    { seed: 1 },
  )
})

const annotating = { spec: { template: { metadata: { annotations: { a: 'b', c: 'd' } } } } }
const limiting = inPod({ containers: [{ name: 'web', resources: { limits: { cpu: '1000m' } } }] })

test.for([
  [
    'null pod annotations',
    { podAnnotations: null },
    { patchStrategicMerge: annotating },
    found('error', '/spec/template/metadata/annotations'),
  ],
  [
    'empty tolerations',
    { tolerations: [] },
    inPod({ tolerations: [{ key: 'gpu' }] }),
    found('error', `${POD}/tolerations`),
  ],
  ['empty resources, which Argo CD keeps', { container: { resources: {} } }, limiting, []],
  ['the same quantity spelt differently', { container: { resources: { limits: { cpu: 1 } } } }, limiting, []],
])('a policy that writes over %s', async ([, declared, mutate, expected]) => {
  expect(own(await lintObjects([workload(declared), policy({ mutate })]))).toEqual(expected)
})
