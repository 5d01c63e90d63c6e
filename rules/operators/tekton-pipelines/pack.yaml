name: Tekton Pipelines
groups: [tekton.dev]
images: [tektoncd/pipeline/webhook, tektoncd/pipeline/cmd/webhook]
remotes: [tektoncd/pipeline]
subscriptions: [openshift-pipelines-operator-rh, tektoncd-operator]
upstream:
  repository: tektoncd/pipeline
  since: 0.59.0
  crds: ['config/300-crds/*.yaml']
  types:
    tekton.dev/v1: pkg/apis/pipeline/v1
writes:
  - controller: Tekton's webhook
    group: tekton.dev
    kind: Pipeline
    when: [{ field: ../name }, { field: ../resolver, exists: false }]
    action: defaults
    fields: ['/spec/{tasks,finally}/*/taskRef/kind']
    value: Task
    onAdmission: true
    link: https://github.com/tektoncd/pipeline/blob/v1.15.0/pkg/apis/pipeline/v1/pipeline_defaults.go#L57
    report: https://github.com/epam/edp-install/issues/64
    example:
      objects:
        [{ apiVersion: tekton.dev/v1, kind: Pipeline, spec: { tasks: [{ name: lint, taskRef: { name: lint } }] } }]
      patch: { /spec/tasks/0/taskRef/kind: Task }
  - controller: Tekton's webhook
    group: tekton.dev
    kind: '{Pipeline,Task}'
    action: defaults
    fields: [/spec/params/*/type]
    onAdmission: true
    advice: give each parameter its type
    link: https://github.com/tektoncd/pipeline/blob/v1.15.0/pkg/apis/pipeline/v1/param_types.go#L96
    example:
      objects: [{ apiVersion: tekton.dev/v1, kind: Pipeline, spec: { params: [{ name: revision }] } }]
      patch: { /spec/params/0/type: string }
  - controller: Tekton's webhook
    group: tekton.dev
    kind: Task
    when: [{ field: ../properties, exists: false }]
    action: defaults
    fields: [/spec/results/*/type]
    value: string
    onAdmission: true
    link: https://github.com/tektoncd/pipeline/blob/v1.15.0/pkg/apis/pipeline/v1/result_defaults.go#L29
    example:
      objects: [{ apiVersion: tekton.dev/v1, kind: Task, spec: { results: [{ name: digest }] } }]
      patch: { /spec/results/0/type: string }
  - controller: Tekton's webhook
    group: tekton.dev
    kind: '{Pipeline,Task}'
    action: round-trips
    fields: [/spec]
    onAdmission: true
    link: https://github.com/tektoncd/pipeline/blob/v1.15.0/vendor/knative.dev/pkg/webhook/resourcesemantics/defaulting/defaulting.go#L332
    example:
      objects:
        [{ apiVersion: tekton.dev/v1, kind: Task, spec: { steps: [{ name: build, image: builder, timeout: 5m }] } }]
      patch: { /spec/steps/0/computeResources: {}, /spec/steps/0/timeout: 5m0s }
