name: Kubernetes NMState
groups: [nmstate.io]
remotes: [nmstate/kubernetes-nmstate]
subscriptions: [kubernetes-nmstate-operator]
upstream:
  repository: nmstate/kubernetes-nmstate
  since: 0.80.0
  crds: ['deploy/crds/*.yaml']
