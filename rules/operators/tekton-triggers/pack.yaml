name: Tekton Triggers
groups: [triggers.tekton.dev]
remotes: [tektoncd/triggers]
upstream:
  repository: tektoncd/triggers
  since: 0.27.0
  crds: ['config/300-*.yaml']
  types:
    triggers.tekton.dev/v1beta1: pkg/apis/triggers/v1beta1
writes:
  - &binding
    controller: the webhook of Tekton Triggers
    group: triggers.tekton.dev
    kind: '{EventListener,Trigger}'
    action: defaults
    fields: ['/spec/{,triggers/*/}bindings/*/kind']
    value: TriggerBinding
    onAdmission: true
    link: https://github.com/tektoncd/triggers/blob/v0.37.0/pkg/apis/triggers/v1beta1/trigger_defaults.go#L43
    example:
      objects:
        [
          {
            apiVersion: triggers.tekton.dev/v1beta1,
            kind: EventListener,
            spec: { triggers: [{ bindings: [{ ref: push }] }] },
          },
        ]
      patch: { /spec/triggers/0/bindings/0/kind: TriggerBinding }
  - <<: *binding
    fields: ['/spec/{,triggers/*/,triggerGroups/*/}interceptors/*/ref/kind']
    value: ClusterInterceptor
    link: https://github.com/tektoncd/triggers/blob/v0.37.0/pkg/apis/triggers/v1beta1/trigger_types.go#L131
    example:
      objects:
        [{ apiVersion: triggers.tekton.dev/v1beta1, kind: Trigger, spec: { interceptors: [{ ref: { name: cel } }] } }]
      patch: { /spec/interceptors/0/ref/kind: ClusterInterceptor }
  - controller: the webhook of Tekton Triggers
    group: triggers.tekton.dev
    kind: '{EventListener,Trigger}'
    action: round-trips
    fields: [/spec]
    onAdmission: true
    link: https://github.com/tektoncd/triggers/blob/v0.37.0/cmd/webhook/main.go#L62
    example:
      objects:
        [
          {
            apiVersion: triggers.tekton.dev/v1beta1,
            kind: EventListener,
            spec: { serviceAccountName: listener, cloudEventURI: '' },
          },
        ]
      patch: { /spec/cloudEventURI: null }
