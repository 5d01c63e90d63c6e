name: trust-manager
groups: [trust.cert-manager.io]
charts:
  - name: trust-manager
    publishers: [jetstack]
    sameVersion: true
images: [jetstack/trust-manager]
remotes: [cert-manager/trust-manager]
upstream:
  repository: cert-manager/trust-manager
  since: 0.10.0
  crds: ['deploy/charts/trust-manager/templates/crd-*.yaml']
