name: OVN-Kubernetes
groups: [k8s.ovn.org]
remotes: [ovn-kubernetes/ovn-kubernetes]
upstream:
  repository: ovn-kubernetes/ovn-kubernetes
  since: 1.0.0
  crds: ['dist/templates/k8s.ovn.org_*.j2', 'helm/ovn-kubernetes/crds/k8s.ovn.org_*.yaml']
