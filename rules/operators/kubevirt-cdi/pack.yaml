name: "KubeVirt's data importer"
groups: [cdi.kubevirt.io]
images: [kubevirt/cdi-operator]
remotes: [kubevirt/containerized-data-importer]
subscriptions: [kubevirt-hyperconverged, community-kubevirt-hyperconverged]
upstream:
  repository: kubevirt/containerized-data-importer
  since: 1.59.0
  crds: [pkg/operator/resources/crds_generated.go]
