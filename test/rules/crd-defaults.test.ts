import { expect, test } from 'vitest'
import { TEXT, cart, cartDefinition, list, map } from '../support/definitions.js'
import { findingsOf } from '../support/findings.js'
import { SERVER_SIDE_APPLY, container, object, workload } from '../support/objects.js'
import { application } from '../support/repository.js'

const COUNT = { type: 'integer', default: 1 }
const lint = (objects, files = {}) => findingsOf(objects, { spec: SERVER_SIDE_APPLY, files })

test.each([
  ['an atomic list', { items: list({ count: COUNT }) }, { items: [{}, { count: 2 }] }, 'error /spec/items/0/count'],
  [
    'an atomic map',
    { size: map({ count: COUNT }, { 'x-kubernetes-map-type': 'atomic' }) },
    { size: {} },
    'error /spec/size/count',
  ],
  [
    'an atomic list inside a keyed one',
    { items: list({ sku: TEXT, count: COUNT, parts: list({ count: COUNT }) }, ['sku']) },
    { items: [{ sku: 'tea', parts: [{}] }] },
    'error /spec/items/0/parts/0/count',
  ],
  [
    'a keyed list that the published schema hides',
    { order: map({ items: list({ sku: TEXT, count: COUNT }, ['sku']) }, { nullable: true }) },
    { order: { items: [{ sku: 'tea' }] } },
    'error /spec/order/items/0/count',
  ],
  [
    'the key of a keyed list',
    { items: list({ sku: TEXT, count: COUNT }, ['sku', 'count']) },
    { items: [{ sku: 'tea' }] },
    'error /spec/items/0/count',
  ],
])('a default in %s', async (_, properties, spec, expected) => {
  expect(await lint([cartDefinition(properties), cart(spec)])).toEqual([expected.replace(' ', ' crd-defaults Cart ')])
})

test.each([
  ['a keyed list', { items: list({ sku: TEXT, count: COUNT }, ['sku']) }, { items: [{ sku: 'tea' }] }],
  ['no list', { size: map({ count: COUNT }) }, { size: {} }],
  ['a map that is absent', { items: list({ size: map({ count: COUNT }) }) }, { items: [{}] }],
])('a default in %s is harmless', async (_, properties, spec) => {
  expect(await lint([cartDefinition(properties), cart(spec)])).toEqual([])
})

test('hooks are not compared', async () => {
  const hook = cart({ items: [{}] }, { annotations: { 'argocd.argoproj.io/hook': 'PreSync' } })
  expect(await lint([cartDefinition({ items: list({ count: COUNT }) }), hook])).toEqual([])
})

test.each([
  ['the same cluster', {}, 'error'],
  ['another cluster', { destination: { server: 'https://other.example.com' } }, 'warning'],
])('a CRD that another Application puts on %s', async (_, spec, severity) => {
  const files = {
    'argocd/crds.yaml': application('crds', spec),
    'crds/cart.yaml': cartDefinition({ items: list({ count: COUNT }) }),
  }
  expect(await lint([cart({ items: [{}] })], files)).toEqual([`${severity} crd-defaults Cart /spec/items/0/count`])
})

test('a rendered CRD outranks the table', async () => {
  const route = object('gateway.networking.k8s.io/v1', 'HTTPRoute', 'web', {
    spec: { parentRefs: [{ name: 'public' }] },
  })
  const definition = cartDefinition(
    { parentRefs: list({ name: TEXT }) },
    { group: 'gateway.networking.k8s.io', names: { kind: 'HTTPRoute', plural: 'httproutes' } },
  )
  expect(await lint([route])).toEqual(['error crd-defaults HTTPRoute /spec/parentRefs/0/group /spec/parentRefs/0/kind'])
  definition.metadata = {
    name: 'httproutes.gateway.networking.k8s.io',
    annotations: { 'api-approved.kubernetes.io': 'unapproved, for a test' },
  }
  expect(await lint([definition, route])).toEqual([])
})

test('what only some recent releases default is a warning of its own, until an image names the release', async () => {
  const policy = object('kyverno.io/v1', 'ClusterPolicy', 'web', {
    spec: { rules: [{ name: 'a', validate: { message: 'b' } }] },
  })
  const always = 'error crd-defaults ClusterPolicy /spec/rules/0/skipBackgroundRequests'
  const kyverno = workload({ containers: [container({ image: 'reg.kyverno.io/kyverno/kyverno:v1.12.5' })] })
  expect(await lint([policy])).toEqual([
    always,
    'warning crd-defaults ClusterPolicy /spec/rules/0/validate/allowExistingViolations',
  ])
  expect(await lint([policy, kyverno])).toEqual([always])
})
