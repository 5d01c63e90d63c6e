name: Multus
groups: [k8s.cni.cncf.io]
kinds: [NetworkAttachmentDefinition]
images: [k8snetworkplumbingwg/multus-cni]
remotes: [k8snetworkplumbingwg/multus-cni]
upstream:
  repository: k8snetworkplumbingwg/multus-cni
  since: 4.0.0
  crds: [deployments/multus-daemonset.yml]
