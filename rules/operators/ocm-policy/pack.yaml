name: "Open Cluster Management's policies"
groups: [policy.open-cluster-management.io]
remotes: [open-cluster-management-io/governance-policy-propagator]
subscriptions: [advanced-cluster-management]
upstream:
  repository: open-cluster-management-io/governance-policy-propagator
  since: 0.13.0
  crds: ['deploy/crds/*.yaml']
