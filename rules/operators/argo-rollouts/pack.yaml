name: Argo Rollouts
groups: [argoproj.io]
kinds: [Rollout, AnalysisRun, AnalysisTemplate, ClusterAnalysisTemplate, Experiment]
charts:
  - name: argo-rollouts
    publishers: [argoproj]
    tagged: { repository: argoproj/argo-helm, tagPrefix: argo-rollouts-, chartFile: charts/argo-rollouts/Chart.yaml }
images: [argoproj/argo-rollouts]
remotes: [argoproj/argo-rollouts]
upstream:
  repository: argoproj/argo-rollouts
  since: 1.3.0
  crds: ['manifests/crds/*-crd.yaml']
  types:
    argoproj.io/v1alpha1: pkg/apis/rollouts/v1alpha1
writes:
  - &weights
    group: networking.istio.io
    kind: VirtualService
    namedBy:
      group: argoproj.io
      kind: Rollout
      nameFields: ['/spec/strategy/canary/trafficRouting/istio/{virtualService,virtualServices/*}/name']
      itemNames: routes
    # A route with one destination has no traffic to split.
    when: [{ field: /spec/http/*/route/1 }]
    fields: [/spec/http/*/route/*/weight]
    managers: [rollouts-controller]
    required: true
    advice: &only 'ignore the weights only: ignoring the manager hides every later edit to the routes'
    link: https://github.com/argoproj/argo-rollouts/blob/v1.9.1/rollout/trafficrouting/istio/istio.go#L746
    example:
      objects:
        - apiVersion: networking.istio.io/v1
          kind: VirtualService
          spec:
            {
              http:
                [
                  {
                    route: &split [{ destination: { host: a }, weight: 100 }, { destination: { host: b }, weight: 0 }],
                  },
                ],
            }
        - &istio
          apiVersion: argoproj.io/v1alpha1
          kind: Rollout
          spec: { strategy: { canary: { trafficRouting: { istio: { virtualService: { name: NAME } } } } } }
      patch: { /spec/http/0/route/0/weight: 80, /spec/http/0/route/1/weight: 20 }
  - <<: *weights
    namedBy:
      group: argoproj.io
      kind: Rollout
      nameFields: ['/spec/strategy/canary/trafficRouting/istio/{virtualService,virtualServices/*}/name']
    when: [{ field: '/spec/{tls,tcp}/*/route/1' }]
    fields: ['/spec/{tls,tcp}/*/route/*/weight']
    example:
      objects:
        [{ apiVersion: networking.istio.io/v1, kind: VirtualService, spec: { tcp: [{ route: *split }] } }, *istio]
      patch: { /spec/tcp/0/route/0/weight: 80, /spec/tcp/0/route/1/weight: 20 }
  - <<: *weights
    group: traefik.{io,containo.us}
    kind: TraefikService
    namedBy:
      group: argoproj.io
      kind: Rollout
      nameFields: [/spec/strategy/canary/trafficRouting/traefik/weightedTraefikServiceName]
    when: []
    fields: [/spec/weighted/services/*/weight]
    link: https://github.com/argoproj/argo-rollouts/blob/v1.9.1/rollout/trafficrouting/traefik/traefik.go#L131
    example:
      objects:
        - apiVersion: traefik.io/v1alpha1
          kind: TraefikService
          spec: { weighted: { services: [{ name: a, weight: 100 }, { name: b, weight: 0 }] } }
        - apiVersion: argoproj.io/v1alpha1
          kind: Rollout
          spec: { strategy: { canary: { trafficRouting: { traefik: { weightedTraefikServiceName: NAME } } } } }
      patch: { /spec/weighted/services/0/weight: 80, /spec/weighted/services/1/weight: 20 }
  # The plugin is a program of its own, and its field manager is whatever name it was installed under.
  - &plugin
    group: gateway.networking.k8s.io
    kind: HTTPRoute
    namedBy:
      group: argoproj.io
      kind: Rollout
      nameFields:
        ['/spec/strategy/canary/trafficRouting/plugins/argoproj-labs~1gatewayAPI/{httpRoute,httpRoutes/*/name}']
    when: [{ field: /spec/rules/*/backendRefs/1 }]
    fields: [/spec/rules/*/backendRefs/*/weight]
    required: true
    advice: *only
    report: https://github.com/argoproj-labs/rollouts-plugin-trafficrouter-gatewayapi/issues/208
    link: https://github.com/argoproj-labs/rollouts-plugin-trafficrouter-gatewayapi/blob/v0.15.0/pkg/plugin/httproute.go#L44
    example:
      objects:
        - apiVersion: gateway.networking.k8s.io/v1
          kind: HTTPRoute
          spec:
            &backends {
              rules: [{ backendRefs: [{ name: a, port: 80, weight: 100 }, { name: b, port: 80, weight: 0 }] }],
            }
        - apiVersion: argoproj.io/v1alpha1
          kind: Rollout
          spec:
            { strategy: { canary: { trafficRouting: { plugins: { argoproj-labs/gatewayAPI: { httpRoute: NAME } } } } } }
      patch: &shifted { /spec/rules/0/backendRefs/0/weight: 80, /spec/rules/0/backendRefs/1/weight: 20 }
  - <<: *plugin
    kind: GRPCRoute
    namedBy:
      group: argoproj.io
      kind: Rollout
      nameFields:
        ['/spec/strategy/canary/trafficRouting/plugins/argoproj-labs~1gatewayAPI/{grpcRoute,grpcRoutes/*/name}']
    link: https://github.com/argoproj-labs/rollouts-plugin-trafficrouter-gatewayapi/blob/v0.15.0/pkg/plugin/grpcroute.go#L44
    example:
      objects:
        - apiVersion: gateway.networking.k8s.io/v1
          kind: GRPCRoute
          spec: *backends
        - apiVersion: argoproj.io/v1alpha1
          kind: Rollout
          spec:
            { strategy: { canary: { trafficRouting: { plugins: { argoproj-labs/gatewayAPI: { grpcRoute: NAME } } } } } }
      patch: *shifted
  - <<: *plugin
    kind: TCPRoute
    namedBy:
      group: argoproj.io
      kind: Rollout
      nameFields: ['/spec/strategy/canary/trafficRouting/plugins/argoproj-labs~1gatewayAPI/{tcpRoute,tcpRoutes/*/name}']
    link: https://github.com/argoproj-labs/rollouts-plugin-trafficrouter-gatewayapi/blob/v0.15.0/pkg/plugin/tcproute.go#L33
    example:
      objects:
        - apiVersion: gateway.networking.k8s.io/v1alpha2
          kind: TCPRoute
          spec: *backends
        - apiVersion: argoproj.io/v1alpha1
          kind: Rollout
          spec:
            { strategy: { canary: { trafficRouting: { plugins: { argoproj-labs/gatewayAPI: { tcpRoute: NAME } } } } } }
      patch: *shifted
  - <<: *plugin
    kind: TLSRoute
    namedBy:
      group: argoproj.io
      kind: Rollout
      nameFields: ['/spec/strategy/canary/trafficRouting/plugins/argoproj-labs~1gatewayAPI/{tlsRoute,tlsRoutes/*/name}']
    link: https://github.com/argoproj-labs/rollouts-plugin-trafficrouter-gatewayapi/blob/v0.15.0/pkg/plugin/tlsroute.go#L33
    example:
      objects:
        - apiVersion: gateway.networking.k8s.io/v1alpha2
          kind: TLSRoute
          spec: *backends
        - apiVersion: argoproj.io/v1alpha1
          kind: Rollout
          spec:
            { strategy: { canary: { trafficRouting: { plugins: { argoproj-labs/gatewayAPI: { tlsRoute: NAME } } } } } }
      patch: *shifted
  - group: networking.istio.io
    kind: DestinationRule
    namedBy:
      group: argoproj.io
      kind: Rollout
      nameFields: [/spec/strategy/canary/trafficRouting/istio/destinationRule/name]
      itemNames: [canarySubsetName, stableSubsetName]
    action: appends
    fields: [/spec/subsets/*/labels]
    value: { rollouts-pod-template-hash: <hash of the pod template> }
    managers: [rollouts-controller]
    required: true
    link: https://github.com/argoproj/argo-rollouts/blob/v1.9.1/rollout/trafficrouting/istio/istio.go#L412
    example:
      objects:
        - apiVersion: networking.istio.io/v1
          kind: DestinationRule
          spec: { host: web, subsets: [{ name: canary, labels: { app: web } }, { name: other, labels: { app: web } }] }
        - apiVersion: argoproj.io/v1alpha1
          kind: Rollout
          spec:
            strategy:
              canary:
                trafficRouting:
                  istio: { destinationRule: { name: NAME, canarySubsetName: canary, stableSubsetName: stable } }
      patch: { /spec/subsets/0/labels/rollouts-pod-template-hash: 7bf84f9696 }
  - kind: Service
    namedBy:
      group: argoproj.io
      kind: Rollout
      nameFields:
        - /spec/strategy/blueGreen/{activeService,previewService}
        - /spec/strategy/canary/{stableService,canaryService,pingPong/*}
    action: appends
    fields: [/spec/selector]
    value: { rollouts-pod-template-hash: <hash of the pod template> }
    managers: [rollouts-controller]
    link: https://github.com/argoproj/argo-rollouts/blob/v1.9.1/rollout/service.go#L67
    example:
      objects:
        - { kind: Service, spec: { selector: { app: web } } }
        - {
            apiVersion: argoproj.io/v1alpha1,
            kind: Rollout,
            spec: { strategy: { blueGreen: { activeService: NAME } } },
          }
      patch: { /spec/selector/rollouts-pod-template-hash: 7bf84f9696 }
  - group: apps
    kind: Deployment
    namedBy:
      group: argoproj.io
      kind: Rollout
      nameFields: [/spec/workloadRef/name]
      when: [{ field: /spec/workloadRef/scaleDown, is: [onsuccess, progressively] }]
    fields: [/spec/replicas]
    value: 0
    required: true
    managers: [rollouts-controller]
    consequence: the Deployment's pods stop at the next sync, whether or not the Rollout's are ready
    link: https://github.com/argoproj/argo-rollouts/blob/v1.9.1/rollout/scale_utils.go#L28
    example:
      objects:
        - { kind: Deployment, spec: { replicas: 2 } }
        - {
            apiVersion: argoproj.io/v1alpha1,
            kind: Rollout,
            spec: { workloadRef: { name: NAME, scaleDown: onsuccess } },
          }
      patch: { /spec/replicas: 0 }
  # Argo CD knows the type of the pod template, and evens out what the round trip adds there and drops.
  - group: argoproj.io
    kind: Rollout
    action: round-trips
    only: [spelling]
    fields: [/spec]
    managers: [rollouts-controller]
    assumption: Argo Rollouts writes the whole Rollout back
    link: https://github.com/argoproj/argo-rollouts/blob/v1.9.1/rollout/sync.go#L119
    example:
      objects:
        - apiVersion: argoproj.io/v1alpha1
          kind: Rollout
          spec: { template: { spec: { containers: [{ name: web, resources: { limits: { cpu: 1000m } } }] } } }
      patch: { /spec/template/spec/containers/0/resources/limits/cpu: '1' }
