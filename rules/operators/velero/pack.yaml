name: Velero
groups: [velero.io]
charts:
  - name: velero
    publishers: [vmware-tanzu]
    tagged: { repository: vmware-tanzu/helm-charts, tagPrefix: velero-, chartFile: charts/velero/Chart.yaml }
images: [velero/velero]
remotes: [vmware-tanzu/velero]
upstream:
  repository: vmware-tanzu/velero
  since: 1.11.0
  crds: ['config/crd/*/bases/*.yaml']
writes:
  - group: velero.io
    kind: Schedule
    when:
      - { field: /spec/template/metadata/labels/*, exists: false }
      - { field: /spec/useOwnerReferencesInBackup, isNot: [true] }
    action: copies-labels
    fields: [/metadata]
    children: { group: velero.io, kind: Backup, description: its Backups, loss: the record of each backup }
    advice: give the Schedule spec.template.metadata.labels, which Backups then get in place of its own
    link: https://github.com/vmware-tanzu/velero/blob/v1.18.1/pkg/builder/backup_builder.go#L98
    report: https://github.com/velero-io/velero/issues/2975
    example:
      objects: [{ apiVersion: velero.io/v1, kind: Schedule, spec: { schedule: '@daily', template: {} } }]
      child: { apiVersion: velero.io/v1, kind: Backup }
