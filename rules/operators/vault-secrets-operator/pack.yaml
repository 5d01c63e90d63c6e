name: "Rico Berger's Vault Secrets Operator"
groups: [ricoberger.de]
kinds: [VaultSecret]
charts:
  - name: vault-secrets-operator
    publishers: [ricoberger]
images: [ricoberger/vault-secrets-operator]
remotes: [ricoberger/vault-secrets-operator]
upstream:
  repository: ricoberger/vault-secrets-operator
  since: 1.20.0
  crds: ['charts/vault-secrets-operator/crds/*.yaml']
