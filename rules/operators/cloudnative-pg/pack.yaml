name: CloudNativePG
groups: [postgresql.cnpg.io]
charts:
  - name: cloudnative-pg
    publishers: [cloudnative-pg]
    tagged:
      { repository: cloudnative-pg/charts, tagPrefix: cloudnative-pg-, chartFile: charts/cloudnative-pg/Chart.yaml }
images: [cloudnative-pg/cloudnative-pg]
remotes: [cloudnative-pg/cloudnative-pg]
subscriptions: [cloudnative-pg]
upstream:
  repository: cloudnative-pg/cloudnative-pg
  since: 1.18.0
  crds: ['config/crd/bases/*.yaml']
  types:
    postgresql.cnpg.io/v1: api/v1
writes:
  # controller-runtime's defaulter keeps zeros from 0.20, and from 0.23.2 patches only an object that it has changed.
  - &webhook
    releases: <1.24.3 || 1.25.0
    group: postgresql.cnpg.io
    kind: Cluster
    action: round-trips
    fields: [/spec]
    onAdmission: true
    assumption: CloudNativePG's mutating webhook is installed
    link: https://github.com/cloudnative-pg/cloudnative-pg/blob/v1.24.0/api/v1/cluster_webhook.go#L74
    report: https://github.com/cloudnative-pg/charts/issues/426
    example:
      release: 1.24.0
      objects:
        [
          {
            apiVersion: postgresql.cnpg.io/v1,
            kind: Cluster,
            spec: { instances: 1, postgresql: { pg_hba: [], enableAlterSystem: true } },
          },
        ]
      patch: { /spec/postgresql/pg_hba: null }
  - <<: *webhook
    releases: '>=1.24.3 <1.25.0 || >=1.25.1 <1.27.4 || >=1.28.0 <1.28.2'
    only: [structs, spelling]
    link: https://github.com/cloudnative-pg/cloudnative-pg/blob/v1.27.0/internal/webhook/v1/cluster_webhook.go#L72
    example:
      release: 1.27.0
      objects: &thousand
        - {
            apiVersion: postgresql.cnpg.io/v1,
            kind: Cluster,
            spec: { instances: 1, resources: { limits: { cpu: 1000m } } },
          }
      patch: { /spec/resources/limits/cpu: '1' }
  - <<: *webhook
    releases: '>=1.27.4 <1.28.0 || >=1.28.2'
    only: [spelling]
    onAdmission: false
    once: true
    link: https://github.com/cloudnative-pg/cloudnative-pg/blob/v1.30.0/internal/webhook/v1/cluster_webhook.go#L85
    example: { objects: *thousand, patch: { /spec/resources/limits/cpu: '1' } }
