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
