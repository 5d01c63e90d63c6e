name: Prometheus Operator
groups: [monitoring.coreos.com]
charts:
  - name: kube-prometheus-stack
    publishers: [prometheus-community]
    tagged:
      {
        repository: prometheus-community/helm-charts,
        tagPrefix: kube-prometheus-stack-,
        chartFile: charts/kube-prometheus-stack/Chart.yaml,
      }
  - name: prometheus-operator-crds
    publishers: [prometheus-community]
    tagged:
      {
        repository: prometheus-community/helm-charts,
        tagPrefix: prometheus-operator-crds-,
        chartFile: charts/prometheus-operator-crds/Chart.yaml,
      }
images: [prometheus-operator/prometheus-operator]
remotes: [prometheus-operator/prometheus-operator]
upstream:
  repository: prometheus-operator/prometheus-operator
  since: 0.60.0
  crds: ['example/prometheus-operator-crd/*.yaml']
