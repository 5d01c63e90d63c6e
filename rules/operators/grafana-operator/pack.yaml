name: Grafana Operator
groups: [grafana.integreatly.org, integreatly.org]
charts:
  - name: grafana-operator
    publishers: [grafana/helm-charts, grafana.github.io, grafana-operator/helm-charts]
    sameVersion: true
images: [grafana/grafana-operator, grafana-operator/grafana-operator]
remotes: [grafana/grafana-operator]
subscriptions: [grafana-operator]
upstream:
  repository: grafana/grafana-operator
  since: 4.8.0
  crds: ['config/crd/bases/*.yaml']
