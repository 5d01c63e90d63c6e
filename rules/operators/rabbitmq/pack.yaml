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
