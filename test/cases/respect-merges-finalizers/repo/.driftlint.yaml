version: 1
assume:
  argoCdVersion: 3.4.3
  kubernetesVersion: '1.34'
controllers:
  - controller: kube-controller-manager
    group: shop.example.com
    kind: Widget
    name: o198
    fields:
      - /metadata/finalizers
    action: appends
    value: example.com/c
    managers:
      - kube-controller-manager
  - controller: the webhook
    kind: LimitRange
    name: o9246
    fields:
      - /metadata/finalizers
    action: appends
    value: example.com/c
    onAdmission: true
  - controller: tuner
    group: apps
    kind: StatefulSet
    name: o11323
    fields:
      - /metadata/finalizers
    action: appends
    value: example.com/c
    managers:
      - tuner
