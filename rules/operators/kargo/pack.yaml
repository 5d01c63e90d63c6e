name: Kargo
groups: [kargo.akuity.io]
charts:
  - name: kargo
    publishers: [akuity]
    sameVersion: true
images: [akuity/kargo]
remotes: [akuity/kargo]
upstream:
  repository: akuity/kargo
  since: 1.0.0
  crds: ['charts/kargo/resources/crds/*.yaml']
  types:
    kargo.akuity.io/v1alpha1: api/v1alpha1
  plainTypes: [WarehouseSpec]
writes:
  # controller-runtime's defaulter keeps zeros from 0.20, which Kargo 1.3 took up.
  - &webhook
    controller: Kargo's webhook
    group: kargo.akuity.io
    kind: '{Warehouse,Stage}'
    action: round-trips
    only: [structs, spelling]
    fields: [/spec]
    onAdmission: true
    link: https://github.com/akuity/kargo/blob/v1.11.2/pkg/webhook/kubernetes/warehouse/webhook.go#L41
    example:
      objects:
        - apiVersion: kargo.akuity.io/v1alpha1
          kind: Warehouse
          spec: { interval: 5m, subscriptions: [{ image: { repoURL: registry.example.com/web } }] }
      patch: { /spec/interval: 5m0s }
  - <<: *webhook
    releases: <1.3.0
    only: [zeros]
    link: https://github.com/akuity/kargo/blob/v1.2.0/internal/webhook/warehouse/webhook.go#L50
    example:
      release: 1.2.0
      objects:
        - apiVersion: kargo.akuity.io/v1alpha1
          kind: Warehouse
          spec: { shard: '', subscriptions: [{ image: { repoURL: registry.example.com/web } }] }
      patch: { /spec/shard: null }
