name: Gatekeeper
groups:
  [
    templates.gatekeeper.sh,
    mutations.gatekeeper.sh,
    config.gatekeeper.sh,
    expansion.gatekeeper.sh,
    externaldata.gatekeeper.sh,
    syncset.gatekeeper.sh,
  ]
charts:
  - name: gatekeeper
    publishers: [open-policy-agent]
    sameVersion: true
images: [openpolicyagent/gatekeeper]
remotes: [open-policy-agent/gatekeeper]
subscriptions: [gatekeeper-operator-product]
upstream:
  repository: open-policy-agent/gatekeeper
  since: 3.14.0
  crds: ['charts/gatekeeper/crds/*.yaml']
writes:
  - presence: implied
    group: '*.k8s.io'
    kind: '{*WebhookConfiguration,APIService,CustomResourceDefinition}'
    name: gatekeeper-{mutating,validating}-webhook-configuration
    action: injects-ca
    fields: ['/{webhooks/*/clientConfig,spec,spec/conversion/webhook/clientConfig}/caBundle']
    link: https://github.com/open-policy-agent/gatekeeper/blob/v3.23.0/main.go#L296
    example:
      objects:
        - kind: ValidatingWebhookConfiguration
          metadata: { name: gatekeeper-validating-webhook-configuration }
          webhooks: [{ clientConfig: { caBundle: Cg== } }]
      patch: { /webhooks/0/clientConfig/caBundle: Y2E= }
