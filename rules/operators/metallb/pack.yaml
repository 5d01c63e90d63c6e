name: MetalLB
groups: [metallb.io]
charts:
  - name: metallb
    publishers: [metallb.github.io, metallb/chart]
    sameVersion: true
images: [metallb/controller]
remotes: [metallb/metallb]
subscriptions: [metallb-operator]
upstream:
  repository: metallb/metallb
  since: 0.13.2
  crds: ['config/crd/bases/*.yaml']
writes:
  - controller: MetalLB's controller
    presence: implied
    group: '*.k8s.io'
    kind: '{*WebhookConfiguration,APIService,CustomResourceDefinition}'
    name: '{bgppeers.metallb.io,addresspools.metallb.io,metallb-webhook-configuration}'
    action: injects-ca
    fields: ['/{webhooks/*/clientConfig,spec,spec/conversion/webhook/clientConfig}/caBundle']
    managers: [MetalLB]
    link: https://github.com/metallb/metallb/blob/v0.16.1/internal/k8s/webhook.go#L32
    report: https://github.com/metallb/metallb/issues/1681
    example:
      objects:
        - kind: ValidatingWebhookConfiguration
          metadata: { name: metallb-webhook-configuration }
          webhooks: [{ clientConfig: { caBundle: Cg== } }]
      patch: { /webhooks/0/clientConfig/caBundle: Y2E= }
