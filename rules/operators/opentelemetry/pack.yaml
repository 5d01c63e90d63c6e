name: OpenTelemetry Operator
groups: [opentelemetry.io]
charts:
  - name: opentelemetry-operator
    publishers: [open-telemetry]
images: [opentelemetry-operator/opentelemetry-operator]
remotes: [open-telemetry/opentelemetry-operator]
subscriptions: [opentelemetry-operator, opentelemetry-product]
upstream:
  repository: open-telemetry/opentelemetry-operator
  since: 0.99.0
  crds: ['config/crd/bases/*.yaml']
  types:
    opentelemetry.io/v1alpha1: apis/v1alpha1
    opentelemetry.io/v1beta1: apis/v1beta1
writes:
  # controller-runtime's defaulter keeps zeros from 0.20, and from 0.23.2 patches only an object that it has changed.
  - &webhook
    releases: <0.119.0
    group: opentelemetry.io
    kind: '{OpenTelemetryCollector,Instrumentation}'
    action: round-trips
    fields: [/spec]
    onAdmission: true
    assumption: the OpenTelemetry Operator's mutating webhooks are installed
    link: https://github.com/open-telemetry/opentelemetry-operator/blob/v0.118.0/apis/v1beta1/collector_webhook.go#L31
    example:
      release: 0.118.0
      objects:
        [{ apiVersion: opentelemetry.io/v1alpha1, kind: Instrumentation, spec: { env: [{ name: A, value: '' }] } }]
      patch: { /spec/env/0/value: null }
  - <<: *webhook
    releases: '>=0.119.0 <0.149.0'
    only: [structs, spelling]
    link: https://github.com/open-telemetry/opentelemetry-operator/blob/v0.140.0/apis/v1beta1/collector_webhook.go#L36
    example:
      release: 0.140.0
      objects:
        - {
            apiVersion: opentelemetry.io/v1alpha1,
            kind: Instrumentation,
            spec: { java: { resources: { limits: { cpu: 1000m } } } },
          }
      patch: { /spec/java/resources/limits/cpu: '1' }
