version: 1
assume:
  argoCdVersion: 3.4.3
  kubernetesVersion: "1.34"
controllers:
  - controller: the webhook
    group: shop.example.com
    kind: Widget
    name: o173
    fields:
      - /spec/routes
    action: sets
    value:
      - name: c
        weight: 4
    onAdmission: true
  - controller: the webhook
    group: shop.example.com
    kind: Widget
    name: o173
    fields:
      - /spec/selector/c
    action: sets
    value: "3"
    onAdmission: true
  - controller: the tuner
    kind: Service
    name: o211
    fields:
      - /spec/ports/0/targetPort
    action: removes
    managers:
      - tuner
  - controller: the tuner
    kind: Service
    name: o211
    fields:
      - /spec/selector/app
    action: removes
    managers:
      - tuner
