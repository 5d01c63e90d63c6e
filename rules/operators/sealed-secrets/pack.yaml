name: Sealed Secrets
groups: [bitnami.com]
charts:
  - name: sealed-secrets
    publishers: [bitnami.github.io, bitnami-labs.github.io]
    tagged: { repository: bitnami-labs/sealed-secrets, tagPrefix: helm-, chartFile: helm/sealed-secrets/Chart.yaml }
images: [sealed-secrets-controller]
remotes: [bitnami/sealed-secrets, bitnami-labs/sealed-secrets]
upstream:
  repository: bitnami-labs/sealed-secrets
  since: 0.19.0
  crds: ['helm/sealed-secrets/crds/*.yaml']
