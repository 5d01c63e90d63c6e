name: KEDA
groups: [keda.sh, eventing.keda.sh]
charts:
  - name: keda
    publishers: [kedacore]
    sameVersion: true
images: [kedacore/keda]
remotes: [kedacore/keda]
subscriptions: [keda, openshift-custom-metrics-autoscaler-operator]
upstream:
  repository: kedacore/keda
  since: 2.8.0
  crds: ['config/crd/bases/*.yaml']
