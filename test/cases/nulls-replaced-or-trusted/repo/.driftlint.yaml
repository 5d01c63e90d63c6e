version: 1
assume:
  argoCdVersion: 3.4.3
  kubernetesVersion: '1.34'
controllers:
  - controller: the webhook
    group: shop.example.com
    kind: Widget
    name: o99
    fields:
      - /spec/target/port
    action: sets
    value: 82
    onAdmission: true
  - controller: tuner
    group: apps
    kind: Deployment
    name: o309
    fields:
      - /spec/template/spec/priorityClassName
    action: fills
    value: high
    managers:
      - tuner
  - controller: fleet-tuner
    group: apps
    kind: Deployment
    name: o342
    fields:
      - /spec/template/spec/securityContext
    action: sets
    value:
      runAsNonRoot: true
    managers:
      - fleet-tuner
  - controller: tuner
    group: apps
    kind: StatefulSet
    name: o489
    fields:
      - /spec/template/spec/containers/0/ports
    action: removes
    managers:
      - tuner
  - controller: tuner
    group: shop.example.com
    kind: Widget
    name: o575
    fields:
      - /spec/title
    action: removes
    managers:
      - tuner
  - controller: the webhook
    group: batch
    kind: CronJob
    name: o708
    fields:
      - /spec/jobTemplate/spec/template/spec/containers/0/resources/requests/memory
    action: fills
    value: 1024Mi
    onAdmission: true
  - controller: kube-controller-manager
    kind: Service
    name: o776
    fields:
      - /spec/internalTrafficPolicy
    action: removes
    managers:
      - kube-controller-manager
  - controller: the webhook
    group: apps
    kind: DaemonSet
    name: o838
    fields:
      - /spec/template/spec/containers/0/resources/limits/ephemeral-storage
    action: sets
    value: 1Gi
    onAdmission: true
  - controller: tuner
    group: apps
    kind: Deployment
    name: o1208
    fields:
      - /spec/template/spec/hostIPC
    action: removes
    managers:
      - tuner
  - controller: kubectl-edit
    group: rbac.authorization.k8s.io
    kind: Role
    name: o1240
    fields:
      - /rules/0/resourceNames
    action: sets
    value:
      - c
    managers:
      - kubectl-edit
  - controller: tuner
    group: apps
    kind: Deployment
    name: o1241
    fields:
      - /spec/template/spec/containers/0/workingDir
    action: fills
    value: /tmp
    managers:
      - tuner
  - controller: kubectl-edit
    kind: Service
    name: o1379
    fields:
      - /spec/internalTrafficPolicy
    action: sets
    value: Cluster
    managers:
      - kubectl-edit
  - controller: the webhook
    group: shop.example.com
    kind: Widget
    name: o1728
    fields:
      - /spec/raw/d
    action: sets
    value:
      - 3
    onAdmission: true
