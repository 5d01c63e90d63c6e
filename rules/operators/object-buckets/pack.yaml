name: the object bucket provisioner
groups: [objectbucket.io]
doubt: the cluster holds Rook's copy of this CRD, and not NooBaa's; add it under crds
upstream:
  # The library that defines them has no releases, so these are the copies that Rook installs.
  repository: rook/rook
  since: 1.14.0
  crds: [deploy/examples/crds.yaml]
