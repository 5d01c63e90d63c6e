name: the ClickHouse operator
images: [altinity/clickhouse-operator]
writes:
  - presence: implied
    group: clickhouse.altinity.com
    kind: ClickHouseInstallation
    action: copies-labels
    fields: [/spec/templates/volumeClaimTemplates/0]
    children: { kind: PersistentVolumeClaim, description: its volume claims, loss: the database's data }
    advice: add the label to label.exclude in the operator's configuration
    link: https://github.com/Altinity/clickhouse-operator/blob/release-0.25.6/pkg/model/common/tags/labeler/scope.go#L87
    report: https://github.com/Altinity/clickhouse-operator/issues/487
    example:
      objects:
        - {
            apiVersion: clickhouse.altinity.com/v1,
            kind: ClickHouseInstallation,
            spec: { templates: { volumeClaimTemplates: [{ name: data }] } },
          }
      child: { kind: PersistentVolumeClaim }
