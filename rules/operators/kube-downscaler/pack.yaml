name: kube-downscaler
charts:
  - name: py-kube-downscaler
    publishers: [caas-team]
  - name: go-kube-downscaler
    publishers: [caas-team]
images: [kube-downscaler, py-kube-downscaler, gokubedownscaler]
writes:
  # GoKubeDownscaler and the Python original read the same annotations.
  - &asleep
    group: apps
    kind: Deployment
    when:
      - &scheduled
        field: /metadata/annotations/downscaler~1{downtime,uptime,downscale-period}
        exists: true
        isNot: [never, always]
      - &included { field: /metadata/annotations/downscaler~1exclude, isNot: ['true'] }
      - &running { field: /spec/replicas, isNot: [0] }
    fields: [/spec/replicas]
    consequence: a new workload then starts with one pod
    link: https://github.com/caas-team/py-kube-downscaler/blob/v26.4.0/kube_downscaler/scaler.py#L943
    example:
      objects:
        - {
            kind: Deployment,
            metadata: &office { annotations: { downscaler/uptime: Mon-Fri 08:00-18:00 UTC } },
            spec: { replicas: 2 },
          }
      patch: { /spec/replicas: 0 }
  - <<: *asleep
    namedBy: { kind: Namespace, when: [*scheduled, *included] }
    when: [*included, *running]
    link: https://github.com/caas-team/GoKubeDownscaler/blob/v1.3.4/internal/pkg/scalable/deployments.go#L48
    example:
      objects: [{ kind: Deployment, spec: { replicas: 2 } }, { kind: Namespace, metadata: *office }]
      patch: { /spec/replicas: 0 }
  - <<: *asleep
    group: '{apps,argoproj.io}'
    kind: '{StatefulSet,Rollout}'
    assumption: the downscaler's --include-resources names this kind
    link: https://github.com/caas-team/py-kube-downscaler/blob/v26.4.0/kube_downscaler/cmd.py#L59
    example:
      objects: [{ kind: StatefulSet, metadata: *office, spec: { replicas: 2 } }]
      patch: { /spec/replicas: 0 }
