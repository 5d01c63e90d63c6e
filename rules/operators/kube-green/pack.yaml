name: kube-green
groups: [kube-green.com]
charts:
  - name: kube-green
    publishers: [kube-green]
    sameVersion: true
images: [kube-green/kube-green]
remotes: [kube-green/kube-green]
subscriptions: [kube-green]
upstream:
  repository: kube-green/kube-green
  since: 0.5.0
  crds: ['config/crd/bases/*.yaml']
writes:
  - &asleep
    group: apps
    kind: Deployment
    namedBy: &sleep
      group: kube-green.com
      kind: SleepInfo
      includes: /spec/includeRef
      excludes: /spec/excludeRef
      when: [{ field: /spec/suspendDeployments, isNot: [false] }]
    when: [{ field: /spec/replicas, isNot: [0] }]
    fields: [/spec/replicas]
    managers: [kube-green]
    consequence: a new workload then starts with one pod
    link: https://github.com/kube-green/kube-green/blob/v0.7.1/api/v1alpha1/defaultpatches.go#L21
    report: https://github.com/kube-green/kube-green/issues/259
    example:
      objects:
        - { kind: Deployment, spec: { replicas: 2 } }
        - &nights {
            apiVersion: kube-green.com/v1alpha1,
            kind: SleepInfo,
            spec: { weekdays: '*', sleepAt: '21:00', suspendCronJobs: true },
          }
      patch: { /spec/replicas: 0 }
  - <<: *asleep
    releases: '>=0.6.0'
    kind: StatefulSet
    namedBy: { <<: *sleep, when: [{ field: /spec/suspendStatefulSets, isNot: [false] }] }
    link: https://github.com/kube-green/kube-green/blob/v0.7.1/api/v1alpha1/defaultpatches.go#L29
    example:
      objects: [{ kind: StatefulSet, spec: { replicas: 2 } }, *nights]
      patch: { /spec/replicas: 0 }
  - group: batch
    kind: CronJob
    namedBy: { <<: *sleep, when: [{ field: /spec/suspendCronJobs, is: [true] }] }
    when: [{ field: /spec/suspend, is: [false] }]
    fields: [/spec/suspend]
    managers: [kube-green]
    link: https://github.com/kube-green/kube-green/blob/v0.7.1/api/v1alpha1/defaultpatches.go#L37
    example:
      objects: [{ kind: CronJob, spec: { suspend: false } }, *nights]
      patch: { /spec/suspend: true }
