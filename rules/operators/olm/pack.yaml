name: Operator Lifecycle Manager
groups: [operators.coreos.com]
upstream:
  repository: operator-framework/api
  since: 0.17.0
  crds: ['crds/*.yaml']
writes:
  - controller: OLM
    group: operators.coreos.com
    kind: OperatorGroup
    when: [{ field: /spec/staticProvidedAPIs, isNot: [true] }]
    fields: [/metadata/annotations/olm.providedAPIs]
    managers: [olm]
    assumption: the operators of the group provide other APIs than these, or will after an upgrade
    link: https://github.com/operator-framework/operator-lifecycle-manager/blob/v0.46.0/pkg/controller/operators/olm/operator.go#L2199
    example:
      objects:
        - {
            apiVersion: operators.coreos.com/v1,
            kind: OperatorGroup,
            metadata: { annotations: { olm.providedAPIs: Cart.v1.example.com } },
          }
      patch: { /metadata/annotations/olm.providedAPIs: 'Cart.v1.example.com,Cart.v2.example.com' }
