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
      - /spec/raw
    action: sets
    value:
      a: 1
    managers:
      - tuner
  - controller: tuner
    group: shop.example.com
    kind: Widget
    name: o1
    fields:
      - /spec/options
    action: sets
    value:
      a: '1'
    managers:
      - tuner
  - controller: tuner
    group: shop.example.com
    kind: Widget
    name: o2
    fields:
      - /spec/selector
    action: sets
    value:
      a: '1'
    managers:
      - tuner
  - controller: tuner
    group: shop.example.com
    kind: Widget
    name: o3
    fields:
      - /spec/zones
    action: sets
    value:
      - a
    managers:
      - tuner
  - controller: tuner
    group: shop.example.com
    kind: Widget
    name: o4
    fields:
      - /spec/args
    action: sets
    value:
      - a
    managers:
      - tuner
  - controller: tuner
    group: shop.example.com
    kind: Widget
    name: o5
    fields:
      - /spec/title
    action: sets
    value: a
    managers:
      - tuner
