name: RabbitMQ Cluster Operator
groups: [rabbitmq.com]
kinds: [RabbitmqCluster]
images: [rabbitmqoperator/cluster-operator, rabbitmq/cluster-operator]
remotes: [rabbitmq/cluster-operator]
subscriptions: [rabbitmq-cluster-operator]
upstream:
  repository: rabbitmq/cluster-operator
  since: 2.9.0
  crds: ['config/crd/bases/*.yaml']
  types:
    rabbitmq.com/v1beta1: api/v1beta1
writes:
  # It adds its finalizer by updating the whole object.
  - group: rabbitmq.com
    kind: RabbitmqCluster
    action: round-trips
    fields: [/spec]
    once: true
    link: https://github.com/rabbitmq/cluster-operator/blob/v2.22.3/internal/controller/reconcile_finalizer.go#L26
    example:
      objects:
        [{ apiVersion: rabbitmq.com/v1beta1, kind: RabbitmqCluster, spec: { resources: { limits: { cpu: 2000m } } } }]
      patch: { /spec/resources/limits/cpu: '2' }
