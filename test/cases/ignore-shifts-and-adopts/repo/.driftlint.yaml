version: 1
assume:
  argoCdVersion: 3.4.3
  kubernetesVersion: "1.34"
controllers:
  - controller: the webhook
    kind: Secret
    name: o81
    fields:
      - /data/token
    action: sets
    value: MQ==
    onAdmission: true
  - controller: the tuner
    kind: Service
    name: o96
    fields:
      - /spec/ports/0/targetPort
    action: sets
    value: proxy
    managers:
      - tuner
  - controller: the tuner
    group: shop.example.com
    kind: Widget
    name: o154
    fields:
      - /spec/zones
    action: appends
    value: c
    managers:
      - tuner
  - controller: the tuner
    group: shop.example.com
    kind: Widget
    name: o154
    fields:
      - /spec/raw
    action: sets
    value:
      d:
        - 3
    managers:
      - tuner
  - controller: the tuner
    group: shop.example.com
    kind: Widget
    name: o197
    fields:
      - /spec/args
    action: sets
    value:
      - c
    managers:
      - tuner
