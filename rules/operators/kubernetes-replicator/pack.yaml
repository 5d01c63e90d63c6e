name: kubernetes-replicator
images: [mittwald/kubernetes-replicator]
writes:
  - &mirror
    presence: implied
    kind: ConfigMap
    when: [{ field: /metadata/annotations/replicator.v1.mittwald.de~1replicate-from }]
    action: fills
    fields: [/data]
    link: https://github.com/mittwald/kubernetes-replicator/blob/v2.12.4/replicate/configmap/configmaps.go#L94
    example:
      objects:
        [
          {
            kind: ConfigMap,
            metadata: &mark { annotations: { replicator.v1.mittwald.de/replicate-from: billing/settings } },
            data: {},
          },
        ]
      patch: { /data/colour: green }
  - <<: *mirror
    action: overwrites
    fields: [/data/*]
    assumption: the ConfigMap that it copies has another value for this key
    example:
      objects: [{ kind: ConfigMap, metadata: *mark, data: { colour: blue } }]
      patch: { /data/colour: green }
  - presence: implied
    kind: '{Secret,ConfigMap}'
    when:
      - field: /metadata/annotations/replicator.v1.mittwald.de~1replicate-to{,-matching}
      - { field: /metadata/annotations/replicator.v1.mittwald.de~1strip-labels, isNot: ['true'] }
    action: copies-labels
    fields: [/metadata]
    children: { kind: Secret, description: its copies in other namespaces, loss: the copies }
    advice: 'annotate it with replicator.v1.mittwald.de/strip-labels: "true"'
    link: https://github.com/mittwald/kubernetes-replicator/blob/v2.12.4/replicate/secret/secrets.go#L188
    example:
      objects: [{ kind: Secret, metadata: { annotations: { replicator.v1.mittwald.de/replicate-to: billing } } }]
      child: { kind: Secret }
