name: the addon resizer
images: [addon-resizer]
writes:
  - flagsOf: '*addon-resizer*'
    group: apps
    kind: Deployment
    name: $(--deployment)
    when: [{ field: /spec/template/spec/containers/*/name, is: [$(--container)] }]
    fields: ['/spec/template/spec/containers/*/resources/{requests,limits}/{cpu,memory}']
    managers: [pod_nanny]
    assumption: the size that it works out from the number of nodes differs from this by more than its threshold
    consequence: the container has no such limit or request until the resizer has set it
    link: https://github.com/kubernetes/autoscaler/blob/addon-resizer-1.8.24/addon-resizer/nanny/kubernetes_client.go#L240
    example:
      objects:
        - kind: Deployment
          spec:
            template:
              spec:
                containers:
                  - { name: server, image: server, resources: { requests: { cpu: 100m } } }
                  - name: nanny
                    image: registry.k8s.io/autoscaling/addon-resizer:1.8.24
                    command: [/pod_nanny, --deployment=NAME, --container=server]
                    resources: { requests: { cpu: 40m } }
      patch: { /spec/template/spec/containers/0/resources/requests/cpu: 145m }
