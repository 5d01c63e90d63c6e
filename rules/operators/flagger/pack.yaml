name: Flagger
groups: [flagger.app]
charts:
  - name: flagger
    publishers: [flagger.app, fluxcd]
    sameVersion: true
images: [fluxcd/flagger]
remotes: [fluxcd/flagger]
upstream:
  repository: fluxcd/flagger
  since: 1.30.0
  crds: [artifacts/flagger/crd.yaml]
writes:
  - group: apps
    kind: Deployment
    namedBy:
      group: flagger.app
      kind: Canary
      nameFields: [/spec/targetRef/name]
      when:
        - { field: /spec/targetRef/kind, is: [Deployment] }
        # With an autoscaler, hpa-replicas reports the same line.
        - { field: /spec/autoscalerRef, exists: false }
    when: [{ field: /spec/replicas, isNot: [0] }]
    fields: [/spec/replicas]
    managers: [flagger]
    consequence: the canary then starts with one pod, and a new primary copies that count
    link: https://github.com/fluxcd/flagger/blob/v1.44.0/pkg/canary/deployment_controller.go#L158
    report: https://github.com/fluxcd/flagger/issues/1504
    example:
      objects:
        - { kind: Deployment, spec: { replicas: 2 } }
        - &canary
          apiVersion: flagger.app/v1beta1
          kind: Canary
          spec: &spec
            targetRef: { apiVersion: apps/v1, kind: Deployment, name: NAME }
            service: { port: 80 }
            analysis: { interval: 1m }
      patch: { /spec/replicas: 0 }
  - group: apps
    kind: DaemonSet
    namedBy:
      group: flagger.app
      kind: Canary
      nameFields: [/spec/targetRef/name]
      when: [{ field: /spec/targetRef/kind, is: [DaemonSet] }]
    action: appends
    fields: [/spec/template/spec/nodeSelector]
    value: { flagger.app/scale-to-zero: 'true' }
    managers: [flagger]
    link: https://github.com/fluxcd/flagger/blob/v1.44.0/pkg/canary/daemonset_controller.go#L64
    example:
      objects:
        - { kind: DaemonSet, spec: { template: { spec: { nodeSelector: { disk: ssd } } } } }
        - { <<: *canary, spec: { <<: *spec, targetRef: { apiVersion: apps/v1, kind: DaemonSet, name: NAME } } }
      patch: { /spec/template/spec/nodeSelector/flagger.app~1scale-to-zero: 'true' }
  - kind: Service
    namedBy: &apex
      group: flagger.app
      kind: Canary
      nameFields: [/spec/service/name]
      otherwise: /spec/targetRef/name
      when: [{ field: /spec/targetRef/kind, isNot: [Service] }]
    when: [{ field: /spec/selector/*, isNot: ['*-primary'] }]
    fields: [/spec/selector/*]
    required: true
    managers: [flagger]
    advice: remove the Service from Git, since Flagger creates it
    link: https://github.com/fluxcd/flagger/blob/v1.44.0/pkg/router/kubernetes_default.go#L211
    example:
      objects: [{ kind: Service, spec: { selector: { app: web } } }, *canary]
      patch: { /spec/selector/app: web-primary }
  - &route
    group: networking.istio.io
    kind: VirtualService
    namedBy: { <<: *apex, when: [{ field: /spec/provider, is: [istio] }] }
    when: [{ field: /spec/http/*/route/*/destination/host, isNot: ['*-primary', '*-canary'] }]
    fields: [/spec/http/*/route/*/destination/host]
    required: true
    managers: [flagger]
    advice: remove the route from Git and describe it under the Canary's service, since Flagger writes all of its spec
    link: https://github.com/fluxcd/flagger/blob/v1.44.0/pkg/router/istio.go#L340
    report: https://github.com/fluxcd/flagger/issues/634
    example:
      objects:
        - &virtual
          apiVersion: networking.istio.io/v1
          kind: VirtualService
          spec: { http: [{ route: [{ destination: { host: web } }] }] }
        - { <<: *canary, spec: { <<: *spec, provider: istio } }
      patch: { /spec/http/0/route/0/destination/host: web-primary }
  - <<: *route
    namedBy: { <<: *apex, when: [{ field: /spec/provider, exists: false }] }
    assumption: Flagger runs with its default provider, istio; set provider in the Canary
    link: https://github.com/fluxcd/flagger/blob/v1.44.0/cmd/flagger/main.go#L115
    example:
      objects: [*virtual, *canary]
      patch: { /spec/http/0/route/0/destination/host: web-primary }
  - <<: *route
    group: gateway.networking.k8s.io
    kind: HTTPRoute
    namedBy: { <<: *apex, when: [{ field: /spec/service/gatewayRefs/0 }] }
    when: &named [{ field: ../name, isNot: ['*-primary', '*-canary'] }]
    fields: [/spec/rules/*/backendRefs/*/name]
    link: https://github.com/fluxcd/flagger/blob/v1.44.0/pkg/router/gateway_api.go#L241
    example:
      objects:
        - {
            apiVersion: gateway.networking.k8s.io/v1,
            kind: HTTPRoute,
            spec: { rules: [{ backendRefs: [{ name: web, port: 80 }] }] },
          }
        - { <<: *canary, spec: { <<: *spec, service: { port: 80, gatewayRefs: [{ name: edge }] } } }
      patch: { /spec/rules/0/backendRefs/0/name: web-primary }
  - <<: *route
    group: projectcontour.io
    kind: HTTPProxy
    namedBy: { <<: *apex, when: [{ field: /spec/provider, is: [contour] }] }
    when: *named
    fields: [/spec/routes/*/services/*/name]
    link: https://github.com/fluxcd/flagger/blob/v1.44.0/pkg/router/contour.go#L220
    example:
      objects:
        - {
            apiVersion: projectcontour.io/v1,
            kind: HTTPProxy,
            spec: { routes: [{ services: [{ name: web, port: 80 }] }] },
          }
        - { <<: *canary, spec: { <<: *spec, provider: contour } }
      patch: { /spec/routes/0/services/0/name: web-primary }
  - <<: *route
    group: traefik.{io,containo.us}
    kind: TraefikService
    namedBy: { <<: *apex, when: [{ field: /spec/provider, is: [traefik] }] }
    when: *named
    fields: [/spec/weighted/services/*/name]
    link: https://github.com/fluxcd/flagger/blob/v1.44.0/pkg/router/traefik.go#L125
    example:
      objects:
        - { apiVersion: traefik.io/v1alpha1, kind: TraefikService, spec: { weighted: { services: [{ name: web }] } } }
        - { <<: *canary, spec: { <<: *spec, provider: traefik } }
      patch: { /spec/weighted/services/0/name: web-primary }
