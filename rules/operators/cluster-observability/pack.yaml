name: Cluster Observability Operator
groups: [monitoring.rhobs, observability.openshift.io]
remotes: [rhobs/observability-operator]
subscriptions: [cluster-observability-operator]
upstream:
  repository: rhobs/observability-operator
  since: 1.0.0
  crds: ['bundle/manifests/{monitoring.rhobs,observability.openshift.io}_*.yaml']
