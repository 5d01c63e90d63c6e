name: Istio
groups: [networking.istio.io, security.istio.io, telemetry.istio.io, extensions.istio.io]
charts:
  - name: base
    publishers: [istio]
    sameVersion: true
images: [istio/pilot, istio-release/pilot]
remotes: [istio/istio, istio/api]
subscriptions: [sailoperator, servicemeshoperator3]
upstream:
  repository: istio/api
  since: 1.16.0
  crds: [kubernetes/customresourcedefinitions.gen.yaml]
writes:
  - controller: istiod
    presence: implied
    group: admissionregistration.k8s.io
    kind: '*WebhookConfiguration'
    when: [{ field: /webhooks/*/name, is: [validation.istio.io, rev.validation.istio.io] }]
    fields: [/webhooks/*/failurePolicy]
    value: Fail
    managers: [pilot-discovery]
    consequence: on a new cluster, Istio objects are refused until istiod is ready
    advice: "in Istio's charts, set base.validationFailurePolicy: Fail (from 1.30)"
    link: https://github.com/istio/istio/blob/1.30.3/pkg/webhooks/validation/controller/controller.go#L276
    report: https://github.com/istio/istio/issues/52785
    example:
      objects:
        [{ kind: ValidatingWebhookConfiguration, webhooks: [{ name: validation.istio.io, failurePolicy: Ignore }] }]
      patch: { /webhooks/0/failurePolicy: Fail }
  - controller: istiod
    presence: implied
    group: '*.k8s.io'
    kind: '{*WebhookConfiguration,APIService,CustomResourceDefinition}'
    name: '{istiod-default-validator,istio-validator-*,istio-sidecar-injector*,istio-revision-tag-*}'
    action: injects-ca
    fields: ['/{webhooks/*/clientConfig,spec,spec/conversion/webhook/clientConfig}/caBundle']
    managers: [pilot-discovery]
    link: https://github.com/istio/istio/blob/1.30.3/pkg/webhooks/validation/controller/controller.go#L274
    example:
      objects:
        - kind: ValidatingWebhookConfiguration
          metadata: { name: istiod-default-validator }
          webhooks: [{ clientConfig: { caBundle: Cg== } }]
      patch: { /webhooks/0/clientConfig/caBundle: Y2E= }
