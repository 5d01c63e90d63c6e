version: 1
assume:
  argoCdVersion: 3.4.3
  kubernetesVersion: '1.34'
controllers:
  - controller: tuner
    group: apps
    kind: Deployment
    name: o0
    fields:
      - /spec/template/spec/imagePullSecrets
    action: sets
    value:
      - name: b
    managers:
      - tuner
  - controller: tuner
    group: apps
    kind: Deployment
    name: o1
    fields:
      - /spec/template/spec/imagePullSecrets
    action: sets
    value:
      - name: b
    managers:
      - tuner
  - controller: tuner
    group: apps
    kind: Deployment
    name: o2
    fields:
      - /spec/template/spec/imagePullSecrets
    action: sets
    value:
      - name: b
    managers:
      - tuner
  - controller: tuner
    group: apps
    kind: Deployment
    name: o3
    fields:
      - /spec/template/spec/imagePullSecrets
    action: sets
    value:
      - name: a
      - name: b
    managers:
      - tuner
  - controller: tuner
    group: apps
    kind: Deployment
    name: o4
    fields:
      - /spec/template/spec/containers/0/env
    action: sets
    value:
      - name: B
        value: b
    managers:
      - tuner
  - controller: tuner
    group: apps
    kind: Deployment
    name: o5
    fields:
      - /spec/template/spec/containers/0/env
    action: sets
    value:
      - name: B
        value: b
    managers:
      - tuner
  - controller: tuner
    group: apps
    kind: Deployment
    name: o6
    fields:
      - /spec/template/spec/containers/0/env
    action: sets
    value:
      - name: B
        value: b
    managers:
      - tuner
  - controller: tuner
    group: apps
    kind: Deployment
    name: o7
    fields:
      - /spec/template/spec/containers/0/env
    action: sets
    value:
      - name: A
        value: a
      - name: B
        value: b
    managers:
      - tuner
  - controller: tuner
    group: apps
    kind: Deployment
    name: o8
    fields:
      - /spec/template/spec/hostAliases
    action: sets
    value:
      - ip: 10.0.0.2
        hostnames:
          - b
    managers:
      - tuner
  - controller: tuner
    group: apps
    kind: Deployment
    name: o9
    fields:
      - /spec/template/spec/hostAliases
    action: sets
    value:
      - ip: 10.0.0.2
        hostnames:
          - b
    managers:
      - tuner
  - controller: tuner
    group: apps
    kind: Deployment
    name: o10
    fields:
      - /spec/template/spec/hostAliases
    action: sets
    value:
      - ip: 10.0.0.2
        hostnames:
          - b
    managers:
      - tuner
  - controller: tuner
    group: apps
    kind: Deployment
    name: o11
    fields:
      - /spec/template/spec/hostAliases
    action: sets
    value:
      - ip: 10.0.0.1
        hostnames:
          - a
      - ip: 10.0.0.2
        hostnames:
          - b
    managers:
      - tuner
