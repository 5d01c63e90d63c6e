version: 1
assume:
  argoCdVersion: 3.4.3
  kubernetesVersion: "1.34"
controllers:
  - controller: tuner
    group: shop.example.com
    kind: Widget
    name: o23
    fields:
      - /metadata/annotations/example.com~1note
    action: sets
    value: b
    managers:
      - tuner
  - controller: tuner
    group: shop.example.com
    kind: Widget
    name: o23
    fields:
      - /spec/routes/0/unknown
    action: fills
    value: b
    managers:
      - tuner
  - controller: tuner
    group: apps
    kind: DaemonSet
    name: o133
    fields:
      - /spec/template/spec/containers/0/readinessProbe/timeoutSeconds
    action: overwrites
    value: 1
    managers:
      - tuner
  - controller: the webhook
    kind: Service
    name: o197
    fields:
      - /spec/internalTrafficPolicy
    action: overwrites
    value: Cluster
    onAdmission: true
  - controller: tuner
    kind: Service
    name: o197
    fields:
      - /spec/externalIPs
    action: removes
    managers:
      - tuner
