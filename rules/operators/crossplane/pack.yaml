name: Crossplane
groups: [pkg.crossplane.io, apiextensions.crossplane.io, ops.crossplane.io, protection.crossplane.io]
charts:
  - name: crossplane
    publishers: [crossplane.io]
    sameVersion: true
images: [crossplane/crossplane]
remotes: [crossplane/crossplane]
subscriptions: [crossplane]
upstream:
  repository: crossplane/crossplane
  since: 1.14.0
  crds: ['cluster/crds/*.yaml']
writes:
  - controller: its Crossplane provider
    presence: implied
    group: '*.crossplane.io'
    kind: '*'
    when:
      - { field: /spec/forProvider/*, is: [''] }
      - { field: /spec/managementPolicies, exists: false }
    action: fills
    fields: [/spec/forProvider/*]
    assumption: the provider late-initialises this field, and cannot tell an empty value from none
    link: https://github.com/crossplane/crossplane-runtime/blob/v2.3.4/pkg/reconciler/managed/reconciler.go#L1473
    report: https://github.com/ionos-cloud/crossplane-provider-ionoscloud/pull/71
    example:
      objects: [{ apiVersion: cloud.example.crossplane.io/v1, kind: Server, spec: { forProvider: { family: '' } } }]
      patch: { /spec/forProvider/family: standard }
  - group: '*.*'
    kind: '*'
    namedBy:
      group: apiextensions.crossplane.io
      kind: CompositeResourceDefinition
      defines: { group: /spec/group, kind: /spec/claimNames/kind }
    action: copies-labels
    fields: [/metadata]
    children:
      description: its composite resource
      loss: the infrastructure behind it
      exceptLabels: ['*{kubernetes,k8s}.io/*']
    advice: use a tracking label under kubernetes.io, which Crossplane does not pass on
    link: https://github.com/crossplane/crossplane/blob/v1.20.0/internal/controller/apiextensions/claim/syncer_ssa.go#L201
    example:
      objects:
        - { apiVersion: claims.example.com/v1, kind: Bucket }
        - apiVersion: apiextensions.crossplane.io/v1
          kind: CompositeResourceDefinition
          spec:
            group: claims.example.com
            names: { kind: XBucket, plural: xbuckets }
            claimNames: { kind: Bucket, plural: buckets }
            versions: []
      child: { apiVersion: claims.example.com/v1, kind: XBucket }
