name: "Strimzi's Access Operator"
groups: [access.strimzi.io]
charts:
  - name: strimzi-access-operator
    publishers: [strimzi]
    sameVersion: true
images: [strimzi/access-operator]
remotes: [strimzi/kafka-access-operator]
upstream:
  repository: strimzi/kafka-access-operator
  since: 0.1.0
  crds: ['install/*-Crd-*.yaml']
