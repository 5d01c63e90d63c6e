name: KubeVirt
groups: [kubevirt.io]
images: [kubevirt/virt-operator]
remotes: [kubevirt/kubevirt]
subscriptions: [kubevirt-hyperconverged, community-kubevirt-hyperconverged]
upstream:
  repository: kubevirt/kubevirt
  since: 1.2.0
  crds: [pkg/virt-operator/resource/generate/components/validations_generated.go]
  bareSchemas:
    - { group: kubevirt.io, kind: KubeVirt, versions: [v1, v1alpha3] }
    - { group: kubevirt.io, kind: VirtualMachine, versions: [v1, v1alpha3] }
    - { group: kubevirt.io, kind: VirtualMachineInstance, versions: [v1, v1alpha3] }
    - { group: kubevirt.io, kind: VirtualMachineInstanceReplicaSet, versions: [v1, v1alpha3] }
