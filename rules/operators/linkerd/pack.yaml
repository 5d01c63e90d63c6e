name: Linkerd
groups: [linkerd.io, policy.linkerd.io]
charts:
  - name: linkerd-control-plane
    publishers: [linkerd.io]
upstream:
  repository: linkerd/linkerd2
  tagPrefix: edge-
  since: 24.2.4
  crds: ['charts/linkerd-crds/templates/{serviceprofile,policy/*}.yaml']
