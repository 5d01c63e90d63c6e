version: 1
assume:
  argoCdVersion: 3.4.3
  kubernetesVersion: '1.34'
controllers:
  - controller: tuner
    group: apps
    kind: Deployment
    name: o1897
    fields:
      - /spec/template/spec/containers
    action: appends
    value:
      name: proxy
      image: proxy:1
      imagePullPolicy: IfNotPresent
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    managers:
      - tuner
  - controller: tuner
    group: batch
    kind: CronJob
    name: o2657
    fields:
      - /spec/jobTemplate/spec/template/spec/containers/0/ports
    action: sets
    value:
      - containerPort: 90
      - containerPort: 80
    managers:
      - tuner
  - controller: kube-controller-manager
    group: apps
    kind: Deployment
    name: o3400
    fields:
      - /spec/template/spec/volumes
    action: sets
    value:
      - name: b
        emptyDir: {}
      - name: a
        emptyDir: {}
    managers:
      - kube-controller-manager
  - controller: kube-controller-manager
    group: apps
    kind: Deployment
    name: o3400
    fields:
      - /spec/template/spec/terminationGracePeriodSeconds
    action: sets
    value: 10
    managers:
      - kube-controller-manager
  - controller: tuner
    group: apps
    kind: StatefulSet
    name: o15867
    fields:
      - /spec/template/spec/imagePullSecrets
    action: sets
    value:
      - name: c
      - name: b
      - name: a
    managers:
      - tuner
  - controller: rival
    group: apps
    kind: StatefulSet
    name: o15867
    fields:
      - /spec/template/spec/imagePullSecrets
    action: sets
    value:
      - name: c
    managers:
      - rival
  - controller: tuner
    kind: ServiceAccount
    name: o15987
    fields:
      - /secrets
    action: sets
    value:
      - name: b
      - name: a
    managers:
      - tuner
