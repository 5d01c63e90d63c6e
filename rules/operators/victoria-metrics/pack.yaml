name: VictoriaMetrics Operator
groups: [operator.victoriametrics.com]
charts:
  - name: victoria-metrics-operator
    publishers: [victoriametrics]
images: [victoriametrics/operator]
remotes: [victoriametrics/operator]
subscriptions: [victoriametrics-operator]
doubt: the cluster holds the operator's full CRDs, and not the ones without a schema that its chart can install; add them under crds
upstream:
  repository: VictoriaMetrics/operator
  since: 0.46.0
  crds: ['config/crd/overlay/crd{,.descriptionless}.yaml']
