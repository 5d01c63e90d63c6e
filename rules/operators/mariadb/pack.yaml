name: MariaDB Operator
groups: [k8s.mariadb.com]
charts:
  - name: mariadb-operator
    publishers: [mariadb-operator/charts, mariadb-operator.github.io, helm.mariadb.com]
    sameVersion: true
  - name: mariadb-operator-crds
    publishers: [mariadb-operator/charts, mariadb-operator.github.io, helm.mariadb.com]
    sameVersion: true
images: [mariadb-operator/mariadb-operator]
remotes: [mariadb-operator/mariadb-operator]
subscriptions: [mariadb-operator]
upstream:
  repository: mariadb-operator/mariadb-operator
  since: 0.34.0
  crds: ['config/crd/bases/*.yaml']
