version: 1
assume:
  argoCdVersion: 3.4.3
  kubernetesVersion: '1.34'
controllers:
  - controller: the webhook
    group: networking.k8s.io
    kind: NetworkPolicy
    name: o130
    fields:
      - /spec/ingress
    action: sets
    value:
      - ports:
          - port: 70
            protocol: TCP
    onAdmission: true
  - controller: rival
    group: networking.k8s.io
    kind: NetworkPolicy
    name: o130
    fields:
      - /spec/ingress
    action: sets
    value:
      - ports:
          - port: 90
      - {}
    managers:
      - rival
  - controller: the webhook
    group: apps
    kind: Deployment
    name: o179
    fields:
      - /spec/template/spec/containers/0/args
    action: removes
    onAdmission: true
  - controller: rival
    group: apps
    kind: Deployment
    name: o179
    fields:
      - /spec/template/spec/containers/0/args
    action: sets
    value:
      - --tuned
    managers:
      - rival
  - controller: the webhook
    group: shop.example.com
    kind: Widget
    name: o188
    fields:
      - /spec/mode
    action: sets
    value: manual
    onAdmission: true
  - controller: rival
    group: shop.example.com
    kind: Widget
    name: o188
    fields:
      - /spec/mode
    action: sets
    value: tuned
    managers:
      - rival
  - controller: the webhook
    group: shop.example.com
    kind: Widget
    name: o201
    fields:
      - /spec/target/port
    action: sets
    value: 82
    onAdmission: true
  - controller: rival
    group: shop.example.com
    kind: Widget
    name: o201
    fields:
      - /spec/target/port
    action: sets
    value: 81
    managers:
      - rival
  - controller: tuner
    group: shop.example.com
    kind: Widget
    name: o201
    fields:
      - /metadata/annotations/seen
    action: sets
    value: 'yes'
    managers:
      - tuner
  - controller: the webhook
    group: apps
    kind: Deployment
    name: o238
    fields:
      - /spec/strategy/rollingUpdate/maxSurge
    action: sets
    value: 2
    onAdmission: true
  - controller: rival
    group: apps
    kind: Deployment
    name: o238
    fields:
      - /spec/strategy/rollingUpdate/maxSurge
    action: sets
    value: 50%
    managers:
      - rival
  - controller: tuner
    group: apps
    kind: Deployment
    name: o238
    fields:
      - /spec/template/spec/dnsPolicy
    action: sets
    value: ClusterFirstWithHostNet
    managers:
      - tuner
  - controller: tuner
    group: apps
    kind: Deployment
    name: o348
    fields:
      - /spec/template/spec/containers/0/workingDir
    action: sets
    value: /tmp
    managers:
      - tuner
  - controller: the webhook
    group: apps
    kind: Deployment
    name: o348
    fields:
      - /spec/template/spec/containers/0/readinessProbe/timeoutSeconds
    action: sets
    value: 9
    onAdmission: true
  - controller: rival
    group: apps
    kind: Deployment
    name: o348
    fields:
      - /spec/template/spec/containers/0/readinessProbe/timeoutSeconds
    action: sets
    value: 5
    managers:
      - rival
  - controller: the webhook
    group: shop.example.com
    kind: Widget
    name: o468
    fields:
      - /spec/raw/items/1
    action: removes
    onAdmission: true
  - controller: rival
    group: shop.example.com
    kind: Widget
    name: o468
    fields:
      - /spec/raw/items
    action: sets
    value:
      - c
    managers:
      - rival
  - controller: the webhook
    group: shop.example.com
    kind: Widget
    name: o468
    fields:
      - /spec/selector/a
    action: fills
    value: '2'
    onAdmission: true
  - controller: the webhook
    group: apps
    kind: Deployment
    name: o542
    fields:
      - /spec/template/spec/hostIPC
    action: removes
    onAdmission: true
  - controller: rival
    group: apps
    kind: Deployment
    name: o542
    fields:
      - /spec/template/spec/hostIPC
    action: sets
    value: false
    managers:
      - rival
  - controller: tuner
    group: apps
    kind: Deployment
    name: o542
    fields:
      - /spec/template/spec/containers/0/resources/requests
    action: sets
    value:
      memory: 1Gi
    managers:
      - tuner
  - controller: the webhook
    kind: ServiceAccount
    name: o571
    fields:
      - /secrets
    action: sets
    value:
      - name: c
    onAdmission: true
  - controller: rival
    kind: ServiceAccount
    name: o571
    fields:
      - /secrets
    action: sets
    value:
      - name: b
      - name: a
    managers:
      - rival
  - controller: the webhook
    group: apps
    kind: StatefulSet
    name: o597
    fields:
      - /spec/template/spec/containers/0/image
    action: sets
    value: mirror/web:1
    onAdmission: true
  - controller: rival
    group: apps
    kind: StatefulSet
    name: o597
    fields:
      - /spec/template/spec/containers/0/image
    action: sets
    value: mirror/web:1
    managers:
      - rival
  - controller: the webhook
    group: networking.k8s.io
    kind: NetworkPolicy
    name: o614
    fields:
      - /spec/podSelector/matchExpressions
    action: sets
    value:
      - key: system
        operator: DoesNotExist
    onAdmission: true
  - controller: rival
    group: networking.k8s.io
    kind: NetworkPolicy
    name: o614
    fields:
      - /spec/podSelector
    action: sets
    value:
      matchExpressions:
        - key: system
          operator: DoesNotExist
    managers:
      - rival
  - controller: the webhook
    kind: Secret
    name: o617
    fields:
      - /data/token
    action: removes
    onAdmission: true
  - controller: rival
    kind: Secret
    name: o617
    fields:
      - /data/token
    action: sets
    value: Mg==
    managers:
      - rival
