name: Knative Serving
groups: [serving.knative.dev]
images: [knative.dev/serving/cmd/webhook]
remotes: [knative/serving]
subscriptions: [serverless-operator, knative-operator]
upstream:
  repository: knative/serving
  tagPrefix: knative-
  since: 1.12.0
  crds: ['config/core/300-resources/*.yaml']
  types:
    serving.knative.dev/v1: pkg/apis/serving/v1
writes:
  - controller: Knative's webhook
    presence: implied
    group: admissionregistration.k8s.io
    kind: '*WebhookConfiguration'
    when: [{ field: /webhooks/*/name, is: ['*webhook.*.knative.dev', '*webhook.*.tekton.dev'] }]
    fields: [/webhooks/*/rules]
    consequence: the webhook matches nothing until its own process has written the rules again
    link: https://github.com/knative/serving/blob/knative-v1.23.0/vendor/knative.dev/pkg/webhook/resourcesemantics/defaulting/defaulting.go#L245
    report: https://github.com/knative/serving/pull/13061
    example:
      objects:
        - kind: ValidatingWebhookConfiguration
          webhooks:
            - name: validation.webhook.serving.knative.dev
              rules:
                [{ apiGroups: [serving.knative.dev], apiVersions: ['*'], operations: [CREATE], resources: [routes] }]
      patch: { /webhooks/0/rules/0/apiVersions/0: v1 }
  - &defaults
    controller: Knative's webhook
    group: serving.knative.dev
    kind: '{Service,Configuration}'
    action: defaults
    fields: [/spec/template/spec/containers/*/name]
    onAdmission: true
    advice: give the container a name
    link: https://github.com/knative/serving/blob/knative-v1.23.0/pkg/apis/serving/v1/revision_defaults.go#L88
    example:
      objects:
        - apiVersion: serving.knative.dev/v1
          kind: Service
          spec:
            template:
              {
                spec:
                  {
                    containers:
                      [
                        {
                          image: web,
                          resources: {},
                          readinessProbe: &probe { successThreshold: 1, tcpSocket: { port: 0 } },
                        },
                      ],
                  },
              }
      patch: { /spec/template/spec/containers/0/name: user-container }
  - <<: *defaults
    when: [{ field: /spec/template/spec/containers/1, exists: false }]
    fields: [/spec/template/spec/containers/0/readinessProbe]
    value: *probe
    advice: give the container a readiness probe with successThreshold
    link: https://github.com/knative/serving/blob/knative-v1.23.0/pkg/apis/serving/v1/revision_defaults.go#L162
    example:
      objects:
        - {
            apiVersion: serving.knative.dev/v1,
            kind: Service,
            spec: { template: { spec: { containers: [{ name: web, image: web, resources: {} }] } } },
          }
      patch: { /spec/template/spec/containers/0/readinessProbe: *probe }
  - controller: Knative's webhook
    group: serving.knative.dev
    kind: '{Service,Route}'
    action: defaults
    fields: ['/spec/traffic/*/{latestRevision,percent}']
    onAdmission: true
    advice: give each traffic target its latestRevision and percent
    link: https://github.com/knative/serving/blob/knative-v1.23.0/pkg/apis/serving/v1/route_defaults.go#L56
    example:
      objects:
        [
          {
            apiVersion: serving.knative.dev/v1,
            kind: Service,
            spec: { traffic: [{ revisionName: web-1, percent: 100 }] },
          },
        ]
      patch: { /spec/traffic/0/latestRevision: false }
  - controller: Knative's webhook
    group: serving.knative.dev
    kind: '{Service,Configuration,Route}'
    action: round-trips
    fields: [/spec]
    onAdmission: true
    link: https://github.com/knative/serving/blob/knative-v1.23.0/vendor/knative.dev/pkg/webhook/resourcesemantics/defaulting/defaulting.go#L332
    example:
      objects:
        - apiVersion: serving.knative.dev/v1
          kind: Service
          spec:
            template:
              {
                spec:
                  {
                    containers:
                      [{ name: web, image: web, readinessProbe: *probe, resources: { limits: { cpu: 1000m } } }],
                  },
              }
      patch: { /spec/template/spec/containers/0/resources/limits/cpu: '1' }
