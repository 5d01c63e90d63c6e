version: 1
assume:
  argoCdVersion: 3.4.3
  kubernetesVersion: "1.34"
controllers:
  - controller: tuner
    group: policy
    kind: PodDisruptionBudget
    name: o16
    fields:
      - /spec/selector/matchLabels/app
    action: sets
    value: web-primary
    managers:
      - tuner
  - controller: rival
    group: policy
    kind: PodDisruptionBudget
    name: o16
    fields:
      - /spec/selector/matchLabels/app
    action: sets
    value: web
    managers:
      - rival
  - controller: tuner
    group: batch
    kind: CronJob
    name: o39
    fields:
      - /spec/jobTemplate/spec/template/spec/containers/0/workingDir
    action: overwrites
    value: /tmp
    managers:
      - tuner
  - controller: tuner
    group: apps
    kind: Deployment
    name: o65
    fields:
      - /metadata/annotations/example.com~1note
    action: overwrites
    value: b
    managers:
      - tuner
  - controller: tuner
    group: policy
    kind: PodDisruptionBudget
    name: o175
    fields:
      - /spec/selector/matchExpressions
    action: sets
    value:
      - key: system
        operator: DoesNotExist
    managers:
      - tuner
