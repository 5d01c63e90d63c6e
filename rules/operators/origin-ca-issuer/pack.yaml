name: "Cloudflare's Origin CA Issuer"
groups: [cert-manager.k8s.cloudflare.com]
images: [cloudflare/origin-ca-issuer]
remotes: [cloudflare/origin-ca-issuer]
doubt: the cluster's CRD is still as in Origin CA Issuer 0.7; add it under crds
upstream:
  repository: cloudflare/origin-ca-issuer
  since: 0.6.0
  crds: ['deploy/crds/*.yaml']
