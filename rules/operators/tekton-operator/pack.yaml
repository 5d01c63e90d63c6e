name: Tekton Operator
groups: [operator.tekton.dev]
remotes: [tektoncd/operator]
subscriptions: [openshift-pipelines-operator-rh, tektoncd-operator]
upstream:
  repository: tektoncd/operator
  since: 0.71.0
  crds: ['config/{base,openshift/base,kubernetes/base}/300-*_crd.yaml', 'config/base/generated-crds/*.yaml']
  fillsRequired: true
