version: 1
assume:
  argoCdVersion: 3.4.3
  kubernetesVersion: '1.34'
controllers:
  - controller: kubectl-edit
    group: apps
    kind: Deployment
    name: o4604
    fields:
      - /spec/strategy/rollingUpdate/maxSurge
    action: sets
    value: 2
    managers:
      - kubectl-edit
  - controller: fleet-tuner
    group: apps
    kind: Deployment
    name: o52945
    fields:
      - /spec/strategy/rollingUpdate/maxSurge
    action: sets
    value: 2
    managers:
      - fleet-tuner
  - controller: kube-controller-manager
    group: apps
    kind: Deployment
    name: o80922
    fields:
      - /spec/strategy/rollingUpdate/maxSurge
    action: sets
    value: 25%
    managers:
      - kube-controller-manager
