name: Rook
groups: [ceph.rook.io]
charts:
  - name: rook-ceph
    publishers: [rook.io]
    sameVersion: true
images: [rook/ceph]
remotes: [rook/rook]
upstream:
  repository: rook/rook
  since: 1.14.0
  crds: [deploy/examples/crds.yaml]
  types:
    ceph.rook.io/v1: pkg/apis/ceph.rook.io/v1
writes:
  # It adds its finalizer by updating the whole object.
  - group: ceph.rook.io
    kind: '{CephCluster,CephBlockPool,CephFilesystem,CephObjectStore}'
    action: round-trips
    fields: [/spec]
    once: true
    managers: [rook]
    link: https://github.com/rook/rook/blob/v1.20.6/pkg/operator/ceph/controller/finalizer.go#L59
    report: https://github.com/IBM/cp4waiops-gitops/pull/71
    example:
      objects:
        [
          {
            apiVersion: ceph.rook.io/v1,
            kind: CephCluster,
            spec: { dataDirHostPath: /var/lib/rook, skipUpgradeChecks: false },
          },
        ]
      patch: { /spec/skipUpgradeChecks: null }
