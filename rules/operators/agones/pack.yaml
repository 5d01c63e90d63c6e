name: Agones
writes:
  - presence: implied
    group: agones.dev
    kind: Fleet
    action: drops-zero
    fields: [/spec/template/spec/health/disabled]
    assumption: the Fleet has not been synced again since Agones's webhook wrote it back at its creation
    link: https://github.com/googleforgames/agones/blob/v1.56.0/pkg/fleets/controller.go#L170
    report: https://github.com/KBVE/kbve/pull/9389
    example:
      objects:
        [
          {
            apiVersion: agones.dev/v1,
            kind: Fleet,
            spec: { template: { spec: { health: { disabled: false, periodSeconds: 5 } } } },
          },
        ]
      patch: { /spec/template/spec/health/disabled: null }
