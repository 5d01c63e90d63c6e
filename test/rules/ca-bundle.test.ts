import { expect, test } from 'vitest'
import { placeholder } from '../../src/model/placeholder.js'
import { verdicts } from '../support/findings.js'
import { lintFiles, lintObjects } from '../support/lint.js'
import { SERVER_SIDE_APPLY, object } from '../support/objects.js'
import { application } from '../support/repository.js'

const INJECT = { annotations: { 'cert-manager.io/inject-ca-from': 'shop/serving' } }
const CERTIFICATE = btoa('-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n')
const service = { name: 'shop', namespace: 'shop' }

const webhooks = (clientConfig, metadata = {}) => ({
  ...object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'shop', { metadata }),
  webhooks: [{ name: 'check.example.com', admissionReviewVersions: ['v1'], sideEffects: 'None', clientConfig }],
})
const apiService = (caBundle, metadata = {}) =>
  object('apiregistration.k8s.io/v1', 'APIService', 'v1.example.com', { metadata, spec: { service, caBundle } })
const onWebhook = (severity, name = 'shop') => [
  `${severity} ca-bundle ValidatingWebhookConfiguration/${name} /webhooks/0/clientConfig/caBundle`,
]
const ON_API_SERVICE = ['error ca-bundle APIService/v1.example.com /spec/caBundle']

test.for([
  ['an empty bundle', webhooks({ service, caBundle: '' }, INJECT), onWebhook('error'), onWebhook('note')],
  ['a value that a plugin fills in', webhooks({ service, caBundle: placeholder('CA') }), [], []],
  ['a null bundle', webhooks({ service, caBundle: null }, INJECT), onWebhook('error'), onWebhook('note')],
  [
    'a placeholder with no known injector',
    webhooks({ service, caBundle: 'Cg==' }),
    onWebhook('warning'),
    onWebhook('warning'),
  ],
  [
    'a certificate with an injector',
    webhooks({ service, caBundle: CERTIFICATE }, INJECT),
    onWebhook('warning'),
    onWebhook('warning'),
  ],
  ['a certificate alone', webhooks({ service, caBundle: CERTIFICATE }), [], []],
  ['an empty bundle for a public URL', webhooks({ url: 'https://hooks.example.com', caBundle: '' }), [], []],
  [
    'an operator that finds its webhook by name',
    webhooks({ service, caBundle: 'Cg==' }, { name: 'vault-agent-injector-cfg' }),
    onWebhook('error', 'vault-agent-injector-cfg'),
    onWebhook('error', 'vault-agent-injector-cfg'),
  ],
  ['an APIService with a placeholder', apiService('Cg==', INJECT), ON_API_SERVICE, ON_API_SERVICE],
  ['an APIService with an empty bundle, which is dropped', apiService(''), ON_API_SERVICE, ON_API_SERVICE],
  [
    'an APIService with a null bundle, which only server-side apply sends',
    { ...apiService('', INJECT), spec: { service, caBundle: null } },
    ['note ca-bundle APIService/v1.example.com /spec/caBundle'],
    ON_API_SERVICE,
  ],
])('%s', async ([, manifest, clientSide, serverSide]) => {
  expect(verdicts(await lintObjects([manifest]))).toEqual(clientSide)
  expect(verdicts(await lintObjects([manifest], { spec: SERVER_SIDE_APPLY }))).toEqual(serverSide)
})

test("a CRD's conversion webhook", async () => {
  const conversion = { strategy: 'Webhook', webhook: { clientConfig: { service, caBundle: 'Cg==' } } }
  const definition = object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'carts.example.com', {
    metadata: INJECT,
    spec: { conversion },
  })
  expect(verdicts(await lintObjects([definition]))).toEqual([
    'error ca-bundle CustomResourceDefinition/carts.example.com /spec/conversion/webhook/clientConfig/caBundle',
  ])
})

test('a bundle that the chart generates is left to helm-random', async () => {
  const report = await lintFiles({
    'argocd/shop.yaml': application(),
    'shop/Chart.yaml': { apiVersion: 'v2', name: 'shop', version: '1.0.0' },
    'shop/templates/hook.yaml': webhooks({ service, caBundle: '{{ randAlphaNum 8 | b64enc }}' }),
  })
  expect(report.findings.map(({ rule }) => rule)).toEqual(['helm-random'])
})
