name: Tekton Operator
groups: [operator.tekton.dev]
remotes: [tektoncd/operator]
subscriptions: [openshift-pipelines-operator-rh, tektoncd-operator]
upstream:
  repository: tektoncd/operator
  since: 0.71.0
  crds: ['config/{base,openshift/base,kubernetes/base}/300-*_crd.yaml', 'config/base/generated-crds/*.yaml']
  fillsRequired: true
  types:
    operator.tekton.dev/v1alpha1: pkg/apis/operator/v1alpha1
writes:
  - controller: the Tekton Operator's webhook
    group: operator.tekton.dev
    kind: TektonConfig
    action: round-trips
    fields: [/spec]
    onAdmission: true
    link: https://github.com/tektoncd/operator/blob/v0.81.1/pkg/webhook/webhook.go#L52
    example:
      objects: [{ apiVersion: operator.tekton.dev/v1alpha1, kind: TektonConfig, spec: { profile: all, params: [] } }]
      patch: { /spec/params: null }
