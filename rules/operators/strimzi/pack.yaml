name: Strimzi
groups: [kafka.strimzi.io]
charts:
  - name: strimzi-kafka-operator
    publishers: [strimzi]
    sameVersion: true
images: [strimzi/operator]
remotes: [strimzi/strimzi-kafka-operator]
subscriptions: [strimzi-kafka-operator, amq-streams]
upstream:
  repository: strimzi/strimzi-kafka-operator
  since: 0.38.0
  crds: ['install/cluster-operator/*-Crd-*.yaml']
writes:
  - group: kafka.strimzi.io
    kind: '{Kafka,KafkaNodePool}'
    when: [{ field: ../type, is: [persistent-claim] }, { field: ../deleteClaim, isNot: [true] }]
    action: copies-labels
    fields: ['/spec/{,*/}storage/{,volumes/*/}type']
    children:
      kind: PersistentVolumeClaim
      description: its volume claims
      loss: the brokers' data
      exceptLabels: [app.kubernetes.io/*]
      unlessSet: [labelsExclusionPattern, STRIMZI_LABELS_EXCLUSION_PATTERN]
    advice: add the label to the operator's labelsExclusionPattern
    link: https://github.com/strimzi/strimzi-kafka-operator/blob/1.2.0/operator-common/src/main/java/io/strimzi/operator/common/model/Labels.java#L169
    report: https://github.com/strimzi/strimzi-kafka-operator/issues/4394
    example:
      objects:
        - apiVersion: kafka.strimzi.io/v1
          kind: KafkaNodePool
          spec: { replicas: 1, roles: [broker], storage: { type: persistent-claim, size: 1Gi } }
      child: { kind: PersistentVolumeClaim }
