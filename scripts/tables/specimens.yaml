# Valid objects of the built-in kinds, from which a real server's defaults and refusals are measured. Each leaves out
# what it can. Where a default or a requirement depends on another field, two specimens must differ in that field,
# or it would be taken for a constant.
- apiVersion: apps/v1
  kind: Deployment
  metadata: { name: web, labels: { app: web }, annotations: { example.com/team: shop }, finalizers: [example.com/keep] }
  spec:
    selector: &selector { matchLabels: { app: web } }
    template:
      metadata: { labels: { app: web }, annotations: { example.com/scrape: 'true' } }
      spec:
        initContainers: [{ name: init, image: 'busybox' }]
        containers:
          - name: web
            image: 'web:1.0'
            ports: [{ name: http, containerPort: 80 }, { name: dns, containerPort: 53, protocol: UDP }]
            env:
              - { name: MODE, value: fast }
              - { name: POD, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
              - { name: CPU, valueFrom: { resourceFieldRef: { resource: limits.cpu } } }
              - { name: URL, valueFrom: { configMapKeyRef: { name: web, key: url } } }
              - { name: TOKEN, valueFrom: { secretKeyRef: { name: web, key: token } } }
            envFrom: [{ configMapRef: { name: web } }, { secretRef: { name: web } }]
            resources: { requests: { cpu: 100m, memory: 64Mi }, limits: { cpu: '1', memory: 128Mi } }
            volumeMounts: [{ name: settings, mountPath: /settings }, { name: data, mountPath: /data, subPath: web }]
            livenessProbe: { httpGet: { port: http, httpHeaders: [{ name: Accept, value: text/plain }] } }
            readinessProbe: { tcpSocket: { port: 80 } }
            startupProbe: { grpc: { port: 80 } }
            lifecycle: { preStop: { exec: { command: [stop] } }, postStart: { httpGet: { port: 80 } } }
            securityContext: { capabilities: { drop: [ALL] }, seccompProfile: { type: RuntimeDefault } }
        volumes:
          - { name: settings, configMap: { name: web, items: [{ key: url, path: url }] } }
          - { name: data, persistentVolumeClaim: { claimName: web } }
          - { name: secret, secret: { secretName: web } }
          - { name: scratch, emptyDir: { sizeLimit: 1Gi } }
          - { name: bare }
          - { name: host, hostPath: { path: /var/log } }
          - { name: share, nfs: { server: files, path: /web } }
          - { name: driver, csi: { driver: example.com } }
          - { name: facts, downwardAPI: { items: [{ path: name, fieldRef: { fieldPath: metadata.name } }] } }
          - name: all
            projected:
              sources:
                - serviceAccountToken: { path: token }
                - configMap: { name: web }
                - secret: { name: web }
          - name: own
            ephemeral:
              volumeClaimTemplate:
                spec: &claim { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
- apiVersion: apps/v1
  kind: Deployment
  metadata: { name: placed }
  spec:
    replicas: 2
    strategy: { type: Recreate }
    selector: { matchExpressions: [{ key: app, operator: In, values: [web] }] }
    template:
      metadata: { labels: { app: web } }
      spec:
        containers: &containers [{ name: web, image: 'web:1.0' }]
        serviceAccountName: web
        priorityClassName: system-cluster-critical
        imagePullSecrets: [{ name: registry }]
        nodeSelector: { kubernetes.io/os: linux }
        hostAliases: [{ ip: 127.0.0.1, hostnames: [web] }]
        dnsConfig: { options: [{ name: ndots, value: '2' }] }
        securityContext:
          {
            runAsUser: 1000,
            fsGroupChangePolicy: OnRootMismatch,
            sysctls: [{ name: net.core.somaxconn, value: '1024' }],
          }
        tolerations:
          - { key: pool, operator: Equal, value: web, effect: NoSchedule }
          - { operator: Exists }
          - { key: spot }
        topologySpreadConstraints:
          [{ maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: *selector }]
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{ matchExpressions: [{ key: pool, operator: In, values: [web] }] }]
            preferredDuringSchedulingIgnoredDuringExecution:
              - { weight: 1, preference: { matchExpressions: [{ key: spot, operator: Exists }] } }
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: host, labelSelector: *selector }]
            preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1, podAffinityTerm: { topologyKey: zone } }]
- apiVersion: apps/v1
  kind: Deployment
  metadata: { name: rolling }
  spec:
    strategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
    selector: *selector
    template: &template
      metadata: { labels: { app: web } }
      spec: { containers: *containers }
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: { name: web }
  spec:
    serviceName: web
    selector: *selector
    template:
      metadata: { labels: { app: web } }
      spec: { containers: [{ name: web, image: 'web:1.0', volumeMounts: [{ name: data, mountPath: /data }] }] }
    volumeClaimTemplates: [{ metadata: { name: data }, spec: *claim }]
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: { name: manual }
  spec: { selector: *selector, template: *template, updateStrategy: { type: OnDelete } }
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: { name: rolling }
  spec: { selector: *selector, template: *template, updateStrategy: { type: RollingUpdate } }
- apiVersion: apps/v1
  kind: DaemonSet
  metadata: { name: web }
  spec: { selector: *selector, template: *template }
- apiVersion: apps/v1
  kind: DaemonSet
  metadata: { name: manual }
  spec:
    selector: *selector
    updateStrategy: { type: OnDelete }
    template:
      metadata: { labels: { app: web } }
      spec: { hostNetwork: true, containers: [{ name: web, image: 'web:latest', ports: [{ containerPort: 80 }] }] }
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata: { name: web }
  spec: { selector: *selector, template: *template }
- apiVersion: batch/v1
  kind: Job
  metadata: { name: web }
  spec: &job
    template: &once
      spec: { restartPolicy: Never, containers: *containers }
- apiVersion: batch/v1
  kind: Job
  metadata: { name: parallel }
  spec:
    parallelism: 2
    template: *once
    podFailurePolicy:
      rules:
        - { action: Ignore, onPodConditions: [{ type: DisruptionTarget }] }
        - { action: FailJob, onExitCodes: { operator: In, values: [1] } }
- apiVersion: batch/v1
  kind: CronJob
  metadata: { name: web }
  spec: { schedule: '0 3 * * *', jobTemplate: { spec: *job } }
- apiVersion: v1
  kind: Pod
  metadata: { name: web }
  spec: { containers: *containers }
- apiVersion: v1
  kind: Service
  metadata: { name: web }
  spec: { selector: { app: web }, ports: [{ name: http, port: 80 }, { name: admin, port: 81, targetPort: admin }] }
- apiVersion: v1
  kind: Service
  metadata: { name: public }
  spec:
    { type: LoadBalancer, sessionAffinity: ClientIP, loadBalancerSourceRanges: [10.0.0.0/8], ports: [{ port: 443 }] }
- apiVersion: v1
  kind: Service
  metadata: { name: node }
  spec: { type: NodePort, externalTrafficPolicy: Local, ports: [{ port: 80, nodePort: 31987 }] }
- { apiVersion: v1, kind: Service, metadata: { name: headless }, spec: { clusterIP: None } }
- {
    apiVersion: v1,
    kind: Service,
    metadata: { name: outside },
    spec: { type: ExternalName, externalName: example.com },
  }
- { apiVersion: v1, kind: ConfigMap, metadata: { name: web }, data: { url: here }, binaryData: { logo: YQ== } }
- { apiVersion: v1, kind: Secret, metadata: { name: web }, data: { token: YQ== }, stringData: { user: web } }
- { apiVersion: v1, kind: Secret, metadata: { name: tls }, type: kubernetes.io/tls, data: { tls.crt: '', tls.key: '' } }
- {
    apiVersion: v1,
    kind: Secret,
    metadata: { name: pull },
    type: kubernetes.io/dockerconfigjson,
    data: { .dockerconfigjson: e30= },
  }
- { apiVersion: v1, kind: ServiceAccount, metadata: { name: web }, imagePullSecrets: [{ name: registry }] }
- { apiVersion: v1, kind: Namespace, metadata: { name: specimen } }
- { apiVersion: v1, kind: PersistentVolumeClaim, metadata: { name: web }, spec: *claim }
- apiVersion: v1
  kind: PersistentVolume
  metadata: { name: web }
  spec: { accessModes: [ReadWriteOnce], capacity: { storage: 1Gi }, csi: { driver: example.com, volumeHandle: web } }
- apiVersion: v1
  kind: Endpoints
  metadata: { name: web }
  subsets: [{ addresses: [{ ip: 10.0.0.1 }], ports: [{ port: 80 }] }]
- { apiVersion: v1, kind: ResourceQuota, metadata: { name: web }, spec: { hard: { pods: '10' } } }
- { apiVersion: v1, kind: LimitRange, metadata: { name: web }, spec: { limits: [{ type: Pod, max: { cpu: '2' } }] } }
- apiVersion: discovery.k8s.io/v1
  kind: EndpointSlice
  metadata: { name: web }
  addressType: IPv4
  endpoints: [{ addresses: [10.0.0.1] }]
  ports: [{ port: 80 }]
- apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: { name: web }
  spec:
    ingressClassName: public
    tls: [{ hosts: [web.example.com], secretName: tls }]
    rules:
      - host: web.example.com
        http: { paths: [{ path: /, pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }] }
- apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: { name: fallback }
  spec: { defaultBackend: { service: { name: web, port: { name: http } } } }
- {
    apiVersion: networking.k8s.io/v1,
    kind: IngressClass,
    metadata: { name: web },
    spec: { controller: example.com/web, parameters: { kind: Settings, name: web } },
  }
- apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata: { name: web }
  spec:
    podSelector: *selector
    ingress: [{ from: [{ podSelector: {} }, { ipBlock: { cidr: 10.0.0.0/8 } }], ports: [{ port: 80 }] }]
- {
    apiVersion: networking.k8s.io/v1,
    kind: NetworkPolicy,
    metadata: { name: out },
    spec: { podSelector: {}, egress: [{}] },
  }
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: { name: web }
  spec:
    scaleTargetRef: &target { apiVersion: apps/v1, kind: Deployment, name: web }
    maxReplicas: 5
    behavior: {}
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: { name: tuned }
  spec:
    scaleTargetRef: *target
    minReplicas: 2
    maxReplicas: 5
    metrics:
      - { type: Resource, resource: { name: memory, target: { type: Utilization, averageUtilization: 70 } } }
      - { type: Pods, pods: { metric: { name: requests }, target: { type: AverageValue, averageValue: '10' } } }
    behavior: { scaleDown: { policies: [{ type: Pods, value: 1, periodSeconds: 60 }] } }
- {
    apiVersion: autoscaling/v2,
    kind: HorizontalPodAutoscaler,
    metadata: { name: plain },
    spec: { scaleTargetRef: *target, maxReplicas: 5 },
  }
- {
    apiVersion: autoscaling/v1,
    kind: HorizontalPodAutoscaler,
    metadata: { name: old },
    spec: { scaleTargetRef: *target, maxReplicas: 5 },
  }
- {
    apiVersion: policy/v1,
    kind: PodDisruptionBudget,
    metadata: { name: web },
    spec: { minAvailable: 1, selector: *selector },
  }
- { apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: { name: share }, spec: { maxUnavailable: 25% } }
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata: { name: 'web:reader' }
  rules: [{ apiGroups: [''], resources: [pods], verbs: [get] }]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: { name: web }
  rules: [{ apiGroups: [''], resources: [pods], verbs: [get] }, { nonResourceURLs: [/metrics], verbs: [get] }]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: { name: web }
  roleRef: { kind: Role, name: web }
  subjects: [{ kind: ServiceAccount, name: web }, { kind: Group, name: shop }]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata: { name: web }
  roleRef: { kind: ClusterRole, name: web }
  subjects: [{ kind: ServiceAccount, name: web, namespace: shop }, { kind: User, name: ada }]
- { apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: { name: web }, provisioner: example.com/disk }
- { apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: { name: example.com }, spec: {} }
- { apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: { name: web }, value: 1000 }
- { apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: { name: web }, handler: runc }
- apiVersion: admissionregistration.k8s.io/v1
  kind: MutatingWebhookConfiguration
  metadata: { name: web }
  webhooks: &webhooks
    - name: web.example.com
      admissionReviewVersions: [v1]
      sideEffects: None
      clientConfig: { service: { name: web, namespace: shop } }
      rules: &rules [{ apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [carts] }]
- {
    apiVersion: admissionregistration.k8s.io/v1,
    kind: ValidatingWebhookConfiguration,
    metadata: { name: web },
    webhooks: *webhooks,
  }
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata: { name: web }
  spec: { matchConstraints: { resourceRules: *rules }, validations: [{ expression: 'true' }] }
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata: { name: web }
  spec: { policyName: web, validationActions: [Deny], matchResources: {} }
- apiVersion: admissionregistration.k8s.io/v1beta1
  kind: MutatingAdmissionPolicy
  metadata: { name: web }
  spec:
    matchConstraints: { resourceRules: *rules }
    reinvocationPolicy: Never
    mutations: [{ patchType: JSONPatch, jsonPatch: { expression: '[JSONPatch{op: "remove", path: "/spec"}]' } }]
- apiVersion: admissionregistration.k8s.io/v1beta1
  kind: MutatingAdmissionPolicyBinding
  metadata: { name: web }
  spec: { policyName: web, matchResources: {} }
- apiVersion: apiregistration.k8s.io/v1
  kind: APIService
  metadata: { name: v1.specimens.example.com }
  spec:
    {
      group: specimens.example.com,
      version: v1,
      groupPriorityMinimum: 1,
      versionPriority: 1,
      service: { name: web, namespace: shop },
    }
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: { name: carts.specimens.example.com }
  spec:
    group: specimens.example.com
    scope: Namespaced
    names: { kind: Cart, plural: carts }
    versions: [{ name: v1, served: true, storage: true, schema: { openAPIV3Schema: { type: object } } }]
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: { name: tills.specimens.example.com }
  spec:
    group: specimens.example.com
    scope: Cluster
    names: { kind: Till, plural: tills }
    versions:
      - { name: v1, storage: true, schema: { openAPIV3Schema: { type: object } } }
      - { name: v2, served: true, schema: { openAPIV3Schema: { type: object } } }
    conversion:
      strategy: Webhook
      webhook: { conversionReviewVersions: [v1], clientConfig: { service: { name: web, namespace: shop } } }
- apiVersion: flowcontrol.apiserver.k8s.io/v1
  kind: FlowSchema
  metadata: { name: web }
  spec: { priorityLevelConfiguration: { name: web } }
- apiVersion: flowcontrol.apiserver.k8s.io/v1
  kind: PriorityLevelConfiguration
  metadata: { name: web }
  spec: { type: Limited, limited: { limitResponse: { type: Queue, queuing: {} } } }
