import type { ControllerRow } from '../../src/api.js'

// What Kubernetes and hosted platforms write. What an operator writes is in its pack.

const ROLLED_OUT = 'its pod template changes at some time, which starts a new revision'
const REVISION_FIELD = '/metadata/annotations/deployment.kubernetes.io~1revision'
const REVISION = {
  controller: 'the Deployment controller',
  group: 'apps',
  kind: 'Deployment',
  fields: [REVISION_FIELD],
  managers: ['kube-controller-manager'],
  link: 'https://github.com/kubernetes/kubernetes/blob/master/pkg/controller/deployment/util/deployment_util.go',
}

export const PLATFORM_ROWS: ControllerRow[] = [
  { ...REVISION, when: [{ field: REVISION_FIELD, isNot: ['1'] }] },
  { ...REVISION, when: [{ field: REVISION_FIELD, is: ['1'] }], assumption: ROLLED_OUT },
  {
    controller: 'the API server',
    group: 'apps',
    kind: 'DaemonSet',
    fields: ['/metadata/annotations/deprecated.daemonset.template.generation'],
    assumption: ROLLED_OUT,
    onAdmission: true,
    link: 'https://github.com/kubernetes/kubernetes/blob/master/pkg/registry/apps/daemonset/strategy.go',
  },
  {
    controller: 'the API server',
    group: '*',
    kind: '*',
    // An object that was made once and is never edited stays at 1.
    when: [{ field: '/metadata/generation', isNot: [0, 1] }],
    fields: ['/metadata/generation'],
    onAdmission: true,
    link: 'https://kubernetes.io/docs/reference/kubernetes-api/common-definitions/object-meta/',
  },
  {
    controller: "AKS's admissions enforcer",
    group: 'admissionregistration.k8s.io',
    kind: '*WebhookConfiguration',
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
