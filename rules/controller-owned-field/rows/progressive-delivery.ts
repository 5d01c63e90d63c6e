import { type ControllerRow, unknownValue } from '../../../src/api.js'
import { under } from './under.js'

const ROLLOUT = { group: 'argoproj.io', kind: 'Rollout' }
const CANARY = { group: 'flagger.app', kind: 'Canary' }
const ROUTING = '/spec/strategy/canary/trafficRouting'

const WEIGHTS = {
  controller: 'Argo Rollouts',
  managers: ['rollouts-controller'],
  required: true,
  advice: 'ignore the weights only: ignoring the manager hides every later edit to the routes',
}

export const PROGRESSIVE_DELIVERY: ControllerRow[] = [
  ...['http', 'tls', 'tcp'].map((protocol) => ({
    ...WEIGHTS,
    group: 'networking.istio.io',
    kind: 'VirtualService',
    namedBy: {
      ...ROLLOUT,
      nameFields: under([`${ROUTING}/istio`], 'virtualService/name virtualServices/*/name'),
      ...(protocol === 'http' && { itemNames: 'routes' }),
    },
    // A route with one destination has no traffic to split.
    when: [{ field: `/spec/${protocol}/*/route/1` }],
    fields: [`/spec/${protocol}/*/route/*/weight`],
    link: 'https://argo-rollouts.readthedocs.io/en/stable/features/traffic-management/istio/#integrating-with-gitops',
  })),
  ...['http', 'grpc', 'tcp', 'tls'].map((protocol) => ({
    ...WEIGHTS,
    // The plugin is a program of its own, under whatever name it was installed.
    managers: undefined,
    group: 'gateway.networking.k8s.io',
    kind: `${protocol.toUpperCase()}Route`,
    namedBy: {
      ...ROLLOUT,
      nameFields: under([`${ROUTING}/plugins/argoproj-labs~1gatewayAPI`], `${protocol}Route ${protocol}Routes/*/name`),
    },
    when: [{ field: '/spec/rules/*/backendRefs/1' }],
    fields: ['/spec/rules/*/backendRefs/*/weight'],
    link: 'https://github.com/argoproj-labs/rollouts-plugin-trafficrouter-gatewayapi/issues/208',
  })),
  {
    controller: 'Argo Rollouts',
    kind: 'Service',
    namedBy: {
      ...ROLLOUT,
      nameFields: under(
        ['/spec/strategy'],
        'blueGreen/activeService blueGreen/previewService canary/stableService canary/canaryService canary/pingPong/*',
      ),
    },
    fields: ['/spec/selector'],
    action: 'appends',
    value: { 'rollouts-pod-template-hash': unknownValue('hash of the pod template') },
    managers: ['rollouts-controller'],
    link: 'https://github.com/argoproj/argo-rollouts/blob/master/rollout/service.go',
  },
  {
    controller: 'Argo Rollouts',
    group: 'apps',
    kind: 'Deployment',
    namedBy: {
      ...ROLLOUT,
      nameFields: ['/spec/workloadRef/name'],
      when: [{ field: '/spec/workloadRef/scaleDown', is: ['onsuccess', 'progressively'] }],
    },
    fields: ['/spec/replicas'],
    value: 0,
    required: true,
    managers: ['rollouts-controller'],
    consequence: "the Deployment's pods stop at the next sync, whether or not the Rollout's are ready",
    link: 'https://argo-rollouts.readthedocs.io/en/stable/migrating/',
  },
  {
    controller: 'Flagger',
    group: 'apps',
    kind: 'Deployment',
    namedBy: {
      ...CANARY,
      nameFields: ['/spec/targetRef/name'],
      when: [
        { field: '/spec/targetRef/kind', is: ['Deployment'] },
        // With an autoscaler, hpa-replicas reports the same line.
        { field: '/spec/autoscalerRef', exists: false },
      ],
    },
    when: [{ field: '/spec/replicas', isNot: [0] }],
    fields: ['/spec/replicas'],
    managers: ['flagger'],
    consequence: 'the canary then starts with one pod, and a new primary copies that count',
    link: 'https://github.com/fluxcd/flagger/issues/1504',
  },
  ...[
    { nameFields: ['/spec/service/name'] },
    { nameFields: ['/spec/targetRef/name'], when: [{ field: '/spec/service/name', exists: false }] },
  ].map((naming) => ({
    controller: 'Flagger',
    kind: 'Service',
    namedBy: {
      ...CANARY,
      ...naming,
      when: [...(naming.when ?? []), { field: '/spec/targetRef/kind', isNot: ['Service'] }],
    },
    when: [{ field: '/spec/selector/*', isNot: ['*-primary'] }],
    fields: ['/spec/selector/*'],
    required: true,
    managers: ['flagger'],
    advice: 'remove the Service from Git, since Flagger creates it',
    link: 'https://github.com/fluxcd/flagger/blob/main/pkg/router/kubernetes_default.go',
  })),
]
