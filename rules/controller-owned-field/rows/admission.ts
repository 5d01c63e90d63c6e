import type { ControllerRow } from '../../../src/api.js'

const WEBHOOKS = { group: 'admissionregistration.k8s.io', kind: '*WebhookConfiguration' }

export const ADMISSION: ControllerRow[] = [
  {
    controller: 'istiod',
    ...WEBHOOKS,
    when: [{ field: '/webhooks/*/name', is: ['validation.istio.io', 'rev.validation.istio.io'] }],
    fields: ['/webhooks/*/failurePolicy'],
    value: 'Fail',
    managers: ['pilot-discovery'],
    consequence: 'on a new cluster, Istio objects are refused until istiod is ready',
    advice: "in Istio's charts, set base.validationFailurePolicy: Fail (from 1.30)",
    link: 'https://github.com/istio/istio/issues/52785',
  },
  {
    controller: "Knative's webhook",
    ...WEBHOOKS,
    when: [{ field: '/webhooks/*/name', is: ['*webhook.*.knative.dev', '*webhook.*.tekton.dev'] }],
    fields: ['/webhooks/*/rules'],
    consequence: 'the webhook matches nothing until its own process has written the rules again',
    link: 'https://github.com/knative/serving/pull/13061',
  },
  {
    controller: "AKS's admissions enforcer",
    ...WEBHOOKS,
    platform: 'aks',
    when: [
      { field: '/webhooks/*/namespaceSelector/matchExpressions/*/key', isNot: ['kubernetes.azure.com/managedby'] },
      { field: '/metadata/labels/admissions.enforcer~1disabled', isNot: ['true'] },
    ],
    fields: ['/webhooks/*/namespaceSelector/matchExpressions'],
    action: 'appends',
    required: true,
    offSwitch: { field: '/metadata/annotations/admissions.enforcer~1disabled', value: 'true' },
    managers: ['admissionsenforcer'],
    consequence: "the webhook is then also called for AKS's own namespaces",
    link: 'https://github.com/Azure/AKS/issues/1771',
  },
]
