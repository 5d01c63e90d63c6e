name: Dragonfly Operator
groups: [dragonflydb.io]
charts:
  - name: dragonfly-operator
    publishers: [dragonflydb]
    sameVersion: true
images: [dragonflydb/operator]
remotes: [dragonflydb/dragonfly-operator]
upstream:
  repository: dragonflydb/dragonfly-operator
  since: 1.1.0
  crds: ['config/crd/bases/*.yaml']
