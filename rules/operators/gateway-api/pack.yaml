name: Gateway API
groups: [gateway.networking.k8s.io]
remotes: [kubernetes-sigs/gateway-api]
upstream:
  # The experimental channel holds all of the standard one, so no field of either is called unknown.
  repository: kubernetes-sigs/gateway-api
  since: 0.5.0
  crds: ['config/crd/experimental/*.yaml']
