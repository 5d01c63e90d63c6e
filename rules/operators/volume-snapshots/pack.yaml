name: the CSI snapshotter
groups: [snapshot.storage.k8s.io, groupsnapshot.storage.k8s.io]
charts:
  - name: snapshot-controller
    publishers: [piraeus]
images: [sig-storage/snapshot-controller]
remotes: [kubernetes-csi/external-snapshotter]
upstream:
  repository: kubernetes-csi/external-snapshotter
  since: 6.0.0
  crds: ['client/config/crd/*.yaml']
