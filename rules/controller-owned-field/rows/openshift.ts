import type { ControllerRow } from '../../../src/api.js'

export const OPENSHIFT: ControllerRow[] = [
  {
    controller: 'OpenShift',
    kind: 'ServiceAccount',
    platform: 'openshift',
    when: [{ field: '/imagePullSecrets/*/name', isNot: ['*-dockercfg-*'] }],
    fields: ['/imagePullSecrets'],
    action: 'appends',
    required: true,
    advice: 'name the pull secret in the pods instead',
    link: 'https://github.com/stackrox/stackrox/issues/12124',
  },
  {
    controller: 'OpenShift',
    group: 'route.openshift.io',
    kind: 'Route',
    fields: ['/spec/host'],
    action: 'fills',
    onAdmission: true,
    link: 'https://github.com/redhat-appstudio/infra-deployments/pull/4163',
  },
  {
    controller: 'OpenShift',
    group: 'security.openshift.io',
    kind: 'SecurityContextConstraints',
    fields: ['/volumes'],
    action: 'sorts',
    onAdmission: true,
    link: 'https://github.com/Sentinel-One/helm-charts/issues/159',
  },
  {
    controller: "OpenShift's image trigger",
    group: 'apps.openshift.io',
    kind: 'DeploymentConfig',
    when: [
      { field: '/spec/triggers/*/imageChangeParams/automatic', is: [true] },
      // With more containers, the trigger need not be for each.
      { field: '/spec/template/spec/containers/1', exists: false },
    ],
    fields: ['/spec/template/spec/containers/0/image', '/spec/triggers/*/imageChangeParams/lastTriggeredImage'],
    required: true,
    link: 'https://github.com/rht-labs/tech-exercise/issues/296',
  },
  ...[
    { field: '/metadata/labels/config.openshift.io~1inject-trusted-cabundle', key: 'ca-bundle.crt' },
    { field: '/metadata/annotations/service.beta.openshift.io~1inject-cabundle', key: 'service-ca.crt' },
  ].flatMap(({ field, key }): ControllerRow[] => {
    const row = {
      controller: "OpenShift's CA injection",
      kind: 'ConfigMap',
      when: [{ field, is: ['true'] }],
      link: 'https://github.com/openshift/service-ca-operator',
    }
    return [
      { ...row, fields: ['/data'], action: 'fills' },
      { ...row, fields: [`/data/${key}`] },
    ]
  }),
]
