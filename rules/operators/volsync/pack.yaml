name: VolSync
groups: [volsync.backube]
charts:
  - name: volsync
    publishers: [backube]
    sameVersion: true
images: [backube/volsync]
remotes: [backube/volsync]
subscriptions: [volsync-product]
upstream:
  repository: backube/volsync
  since: 0.9.0
  crds: ['config/crd/bases/*.yaml']
