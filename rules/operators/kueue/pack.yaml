name: Kueue
groups: [kueue.x-k8s.io]
charts:
  - name: kueue
    publishers: [kueue/charts]
    sameVersion: true
images: [kueue/kueue]
remotes: [kubernetes-sigs/kueue]
subscriptions: [kueue-operator]
upstream:
  repository: kubernetes-sigs/kueue
  since: 0.7.0
  crds: ['config/components/crd/bases/*.yaml']
  types:
    kueue.x-k8s.io/v1beta1: apis/kueue/v1beta1
    kueue.x-k8s.io/v1beta2: apis/kueue/v1beta2
writes:
  # These releases store v1beta2, so the conversion webhook takes every write of v1beta1 through the Go types.
  - controller: Kueue's conversion webhook
    releases: '>=0.16.0'
    group: kueue.x-k8s.io
    kind: ClusterQueue
    when: [{ field: /apiVersion, is: [kueue.x-k8s.io/v1beta1] }]
    action: round-trips
    only: [spelling]
    fields: [/spec]
    onAdmission: true
    link: https://github.com/kubernetes-sigs/kueue/blob/v0.16.0/apis/kueue/v1beta1/clusterqueue_conversion.go#L29
    example:
      objects:
        - apiVersion: kueue.x-k8s.io/v1beta1
          kind: ClusterQueue
          spec: &quota
            resourceGroups:
              - { coveredResources: [cpu], flavors: [{ name: plain, resources: [{ name: cpu, nominalQuota: 8000m }] }] }
      patch: &eight { /spec/resourceGroups/0/flavors/0/resources/0/nominalQuota: '8' }
  - group: kueue.x-k8s.io
    kind: ClusterQueue
    action: round-trips
    only: [spelling]
    fields: [/spec]
    managers: [kueue]
    assumption: the ClusterQueue has not been synced again since Kueue added its finalizer
    link: https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/pkg/webhooks/clusterqueue_webhook.go#L66
    report: https://github.com/shepherdjerred/monorepo/pull/1620
    example:
      objects: [{ apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, spec: *quota }]
      patch: *eight
