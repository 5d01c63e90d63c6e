version: 1
assume:
  argoCdVersion: 3.4.3
  kubernetesVersion: "1.34"
controllers:
  - controller: tuner
    group: apps
    kind: Deployment
    name: o135
    fields:
      - /spec/template/spec/containers/0/ports
    action: overwrites
    value:
      - containerPort: 90
      - containerPort: 80
    managers:
      - tuner
  - controller: kube-controller-manager
    group: apps
    kind: Deployment
    name: o135
    fields:
      - /spec/template/spec/nodeSelector
    action: sets
    value:
      zone: a
    managers:
      - kube-controller-manager
