name: "Crossplane's Terraform provider"
groups: [tf.upbound.io]
remotes: [upbound/provider-terraform]
upstream:
  repository: upbound/provider-terraform
  since: 0.11.0
  crds: ['package/crds/*.yaml']
