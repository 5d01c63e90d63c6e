name: "Zalando's Postgres Operator"
groups: [acid.zalan.do]
charts:
  - name: postgres-operator
    publishers: [zalando]
    sameVersion: true
images: [zalando/postgres-operator, acid/postgres-operator]
remotes: [zalando/postgres-operator]
upstream:
  repository: zalando/postgres-operator
  since: 1.10.0
  crds: ['charts/postgres-operator/crds/*.yaml']
