name: OpenShift
# The last seven have no CRDs, and only show that a cluster is OpenShift.
groups:
  [
    config.openshift.io,
    console.openshift.io,
    operator.openshift.io,
    machineconfiguration.openshift.io,
    machine.openshift.io,
    route.openshift.io,
    security.openshift.io,
    helm.openshift.io,
    imageregistry.operator.openshift.io,
    samples.operator.openshift.io,
    quota.openshift.io,
    apps.openshift.io,
    authorization.openshift.io,
    build.openshift.io,
    image.openshift.io,
    project.openshift.io,
    template.openshift.io,
    user.openshift.io,
  ]
doubt: the cluster has OpenShift's default feature set, and its server treats the kind as the published CRD says
upstream:
  repository: openshift/api
  refs:
    4.16.0: release-4.16
    4.17.0: release-4.17
    4.18.0: release-4.18
    4.19.0: release-4.19
    4.20.0: release-4.20
    4.21.0: release-4.21
    4.22.0: release-4.22
  crds:
    [
      '{config,console,operator,machineconfiguration,machine,route,security,helm,imageregistry,samples,quota}/v*/zz_generated.crd-manifests/!(*NoUpgrade*|*OKD*|*Hypershift*).crd.yaml',
    ]
writes:
  - presence: implied
    platform: openshift
    kind: ServiceAccount
    when: [{ field: /imagePullSecrets/*/name, isNot: ['*-dockercfg-*'] }]
    action: appends
    fields: [/imagePullSecrets]
    required: true
    advice: name the pull secret in the pods instead
    link: https://github.com/openshift/openshift-controller-manager/blob/26d20feae889/pkg/internalregistry/controllers/service_account_controller.go#L168
    report: https://github.com/stackrox/stackrox/issues/12124
    example:
      objects: [{ kind: ServiceAccount, imagePullSecrets: [{ name: registry }] }]
      patch: { /imagePullSecrets/1: { name: web-dockercfg-x7k2p } }
  - group: route.openshift.io
    kind: Route
    action: fills
    fields: [/spec/host]
    onAdmission: true
    link: https://github.com/openshift/library-go/blob/93ac9206ae34/pkg/route/hostassignment/assignment.go#L97
    report: https://github.com/redhat-appstudio/infra-deployments/pull/4163
    example:
      objects:
        [{ apiVersion: route.openshift.io/v1, kind: Route, spec: { host: '', to: { kind: Service, name: web } } }]
      patch: { /spec/host: web.apps.example.com }
  - group: security.openshift.io
    kind: SecurityContextConstraints
    action: sorts
    fields: [/volumes]
    onAdmission: true
    link: https://github.com/openshift/apiserver-library-go/blob/a8019f39f670/pkg/securitycontextconstraints/sccdefaults/defaults.go#L69
    report: https://github.com/Sentinel-One/helm-charts/issues/159
    example:
      objects:
        - apiVersion: security.openshift.io/v1
          kind: SecurityContextConstraints
          allowHostDirVolumePlugin: false
          allowHostIPC: false
          allowHostNetwork: false
          allowHostPID: false
          allowHostPorts: false
          allowPrivilegedContainer: false
          readOnlyRootFilesystem: true
          volumes: [secret, configMap]
      patch: { /volumes: [configMap, secret] }
  - controller: OpenShift's image trigger
    group: apps.openshift.io
    kind: DeploymentConfig
    when:
      - { field: /spec/triggers/*/imageChangeParams/automatic, is: [true] }
      # With more containers, the trigger need not be for each.
      - { field: /spec/template/spec/containers/1, exists: false }
    fields: [/spec/template/spec/containers/0/image, /spec/triggers/*/imageChangeParams/lastTriggeredImage]
    required: true
    link: https://github.com/openshift/openshift-controller-manager/blob/26d20feae889/pkg/image/trigger/deploymentconfigs/deploymentconfigs.go#L215
    report: https://github.com/rht-labs/tech-exercise/issues/296
    example:
      objects:
        - apiVersion: apps.openshift.io/v1
          kind: DeploymentConfig
          spec:
            triggers: [{ imageChangeParams: { automatic: true } }]
            template: { spec: { containers: [{ name: web, image: web }] } }
      patch: { /spec/template/spec/containers/0/image: 'registry.example.com/web@sha256:0a' }
  - controller: OpenShift's image trigger
    presence: implied
    group: apps
    kind: '{Deployment,StatefulSet,DaemonSet}'
    when:
      - field: /metadata/annotations/image.openshift.io~1triggers
        is: ['*spec.containers*']
        isNot: ['*paused*true*']
      - { field: /spec/template/spec/containers/1, exists: false }
    fields: [/spec/template/spec/containers/0/image]
    required: true
    assumption: the image stream of its trigger exists
    link: https://github.com/openshift/library-go/blob/93ac9206ae34/pkg/image/trigger/annotations.go#L165
    example:
      objects:
        - kind: Deployment
          metadata:
            annotations:
              image.openshift.io/triggers: '[{"from":{"kind":"ImageStreamTag","name":"web:1"},"fieldPath":"spec.template.spec.containers[0].image"}]'
      patch: { /spec/template/spec/containers/0/image: 'registry.example.com/web@sha256:0a' }
  - &trusted
    controller: OpenShift's CA injection
    presence: implied
    kind: ConfigMap
    when: [{ field: /metadata/labels/config.openshift.io~1inject-trusted-cabundle, is: ['true'] }]
    action: fills
    fields: [/data]
    link: https://github.com/openshift/cluster-network-operator/blob/2a6a57fef3ac/pkg/controller/configmap_ca_injector/controller.go#L201
    example:
      objects:
        [
          {
            kind: ConfigMap,
            metadata: &trustedMark { labels: { config.openshift.io/inject-trusted-cabundle: 'true' } },
            data: {},
          },
        ]
      patch: { /data/ca-bundle.crt: injected }
  - <<: *trusted
    action: overwrites
    fields: [/data/ca-bundle.crt]
    example:
      objects: [{ kind: ConfigMap, metadata: *trustedMark, data: { ca-bundle.crt: placeholder } }]
      patch: { /data/ca-bundle.crt: injected }
  - &service
    controller: OpenShift's CA injection
    presence: implied
    kind: ConfigMap
    when: [{ field: /metadata/annotations/service.beta.openshift.io~1inject-cabundle, is: ['true'] }]
    action: fills
    fields: [/data]
    link: https://github.com/openshift/service-ca-operator/blob/6391e070d2ab/pkg/controller/cabundleinjector/configmap.go#L120
    example:
      objects:
        [
          {
            kind: ConfigMap,
            metadata: &serviceMark { annotations: { service.beta.openshift.io/inject-cabundle: 'true' } },
            data: {},
          },
        ]
      patch: { /data/service-ca.crt: injected }
  - <<: *service
    action: overwrites
    fields: [/data/service-ca.crt]
    example:
      objects: [{ kind: ConfigMap, metadata: *serviceMark, data: { service-ca.crt: placeholder } }]
      patch: { /data/service-ca.crt: injected }
  - controller: OpenShift's service CA operator
    presence: implied
    group: '*.k8s.io'
    kind: '{*WebhookConfiguration,APIService,CustomResourceDefinition}'
    when:
      - field: /metadata/annotations/service.{beta,alpha}.openshift.io~1inject-cabundle
        exists: true
        isNot: ['false']
    action: injects-ca
    fields: ['/{webhooks/*/clientConfig,spec,spec/conversion/webhook/clientConfig}/caBundle']
    link: https://github.com/openshift/service-ca-operator/blob/6391e070d2ab/pkg/controller/cabundleinjector/admissionwebhook.go#L127
    example:
      objects:
        - kind: ValidatingWebhookConfiguration
          metadata: { annotations: { service.beta.openshift.io/inject-cabundle: 'true' } }
          webhooks: [{ clientConfig: { caBundle: Cg== } }]
      patch: { /webhooks/0/clientConfig/caBundle: Y2E= }
