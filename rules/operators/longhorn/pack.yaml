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
  types:
    longhorn.io/v1beta2: k8s/pkg/apis/longhorn/v1beta2
writes:
  # Each poll of the target stamps syncRequestedAt, by updating the whole object.
  - &polling
    releases: '>=1.8.0'
    group: longhorn.io
    kind: BackupTarget
    when:
      - { field: /spec/pollInterval, exists: true, isNot: ['0', 0s] }
      - { field: /spec/backupTargetURL, is: ['?*'] }
    action: round-trips
    fields: [/spec]
    managers: [longhorn-manager]
    link: https://github.com/longhorn/longhorn-manager/blob/v1.12.1/controller/backup_target_controller.go#L1022
    example:
      objects:
        - {
            apiVersion: longhorn.io/v1beta2,
            kind: BackupTarget,
            spec: { backupTargetURL: 'nfs://backups:/shop', pollInterval: 300s },
          }
      patch: { /spec/pollInterval: 5m0s }
  - <<: *polling
    action: overwrites
    fields: [/spec/syncRequestedAt]
    link: https://github.com/longhorn/longhorn-manager/blob/v1.12.1/controller/backup_target_controller.go#L1021
    report: https://github.com/sini/nix-config/pull/149
    example:
      objects:
        - apiVersion: longhorn.io/v1beta2
          kind: BackupTarget
          spec: { backupTargetURL: 'nfs://backups:/shop', pollInterval: 5m0s, syncRequestedAt: '2026-01-01T00:00:00Z' }
      patch: { /spec/syncRequestedAt: '2026-06-01T00:00:00Z' }
  - group: longhorn.io
    kind: Volume
    fields: [/spec/nodeID]
    managers: [longhorn-manager]
    assumption: the volume is attached to another node than this, or detached, at some time
    link: https://github.com/longhorn/longhorn-manager/blob/v1.12.1/controller/volume_attachment_controller.go#L727
    example:
      objects: [{ apiVersion: longhorn.io/v1beta2, kind: Volume, spec: { nodeID: '' } }]
      patch: { /spec/nodeID: worker-1 }
