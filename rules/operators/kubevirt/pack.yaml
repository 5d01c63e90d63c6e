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
  types:
    kubevirt.io/v1: staging/src/kubevirt.io/api/core/v1
writes:
  - controller: KubeVirt's webhook
    group: kubevirt.io
    kind: VirtualMachine
    action: round-trips
    fields: [/spec]
    onAdmission: true
    link: https://github.com/kubevirt/kubevirt/blob/v1.9.0/pkg/virt-api/webhooks/mutating-webhook/mutators/vm-mutator.go#L105
    example:
      objects:
        - apiVersion: kubevirt.io/v1
          kind: VirtualMachine
          spec: { template: { spec: { domain: { devices: {}, memory: { guest: 2048Mi } } } } }
      patch: { /spec/template/spec/domain/memory/guest: 2Gi }
