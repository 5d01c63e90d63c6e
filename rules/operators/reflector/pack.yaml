name: Reflector
images: [emberstack/kubernetes-reflector]
writes:
  - &mirror
    presence: implied
    kind: ConfigMap
    when: [{ field: /metadata/annotations/reflector.v1.k8s.emberstack.com~1reflects }]
    action: fills
    fields: [/data]
    link: https://github.com/emberstack/kubernetes-reflector/blob/v10.0.63/src/ES.Kubernetes.Reflector/Mirroring/ConfigMapMirror.cs#L28
    example:
      objects:
        [
          {
            kind: ConfigMap,
            metadata: &mark { annotations: { reflector.v1.k8s.emberstack.com/reflects: billing/settings } },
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
