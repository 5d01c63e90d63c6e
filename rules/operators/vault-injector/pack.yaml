name: Vault's agent injector
images: [hashicorp/vault-k8s]
writes:
  - presence: implied
    group: '*.k8s.io'
    kind: '{*WebhookConfiguration,APIService,CustomResourceDefinition}'
    name: '*-agent-injector-cfg'
    action: injects-ca
    fields: ['/{webhooks/*/clientConfig,spec,spec/conversion/webhook/clientConfig}/caBundle']
    link: https://github.com/hashicorp/vault-k8s/blob/v1.7.6/subcommand/injector/command.go#L499
    example:
      objects:
        - kind: ValidatingWebhookConfiguration
          metadata: { name: vault-agent-injector-cfg }
          webhooks: [{ clientConfig: { caBundle: Cg== } }]
      patch: { /webhooks/0/clientConfig/caBundle: Y2E= }
