version: 1
assume:
  argoCdVersion: 3.4.3
  kubernetesVersion: '1.34'
controllers:
  - controller: tuner
    group: shop.example.com
    kind: Widget
    name: o0
    fields:
      - /spec/routes
    action: sets
    value:
      - name: b
        to: 'y'
    managers:
      - tuner
  - controller: tuner
    group: shop.example.com
    kind: Widget
    name: o1
    fields:
      - /spec/routes
    action: sets
    value:
      - name: a
        to: x
    managers:
      - tuner
  - controller: tuner
    group: shop.example.com
    kind: Widget
    name: o2
    fields:
      - /spec/pairs
    action: sets
    value:
      - name: b
        to: 'y'
    managers:
      - tuner
  - controller: tuner
    group: shop.example.com
    kind: Widget
    name: o3
    fields:
      - /spec/pairs
    action: sets
    value:
      - name: a
        to: x
    managers:
      - tuner
  - controller: tuner
    group: shop.example.com
    kind: Widget
    name: o4
    fields:
      - /spec/named
    action: sets
    value:
      - name: b
        to: 'y'
    managers:
      - tuner
  - controller: tuner
    group: shop.example.com
    kind: Widget
    name: o5
    fields:
      - /spec/named
    action: sets
    value:
      - name: a
        to: x
    managers:
      - tuner
