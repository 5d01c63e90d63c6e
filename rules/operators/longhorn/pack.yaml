name: Longhorn
groups: [longhorn.io]
charts:
  - name: longhorn
    publishers: [longhorn.io]
    sameVersion: true
images: [longhornio/longhorn-manager]
remotes: [longhorn/longhorn]
upstream:
  repository: longhorn/longhorn-manager
  since: 1.5.0
  crds: [k8s/crds.yaml]
