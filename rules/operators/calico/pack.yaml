name: Calico
groups: [crd.projectcalico.org]
charts:
  - name: tigera-operator
    publishers: [tigera.io, projectcalico]
    sameVersion: true
images: [calico/node]
remotes: [projectcalico/calico]
upstream:
  repository: projectcalico/calico
  since: 3.26.0
  crds: ['libcalico-go/config/crd/*.yaml']
