name: External Secrets
groups: [external-secrets.io, generators.external-secrets.io]
charts:
  - name: external-secrets
    publishers: [external-secrets.io, external-secrets/charts]
    sameVersion: true
images: [external-secrets/external-secrets]
remotes: [external-secrets/external-secrets]
subscriptions: [external-secrets-operator, openshift-external-secrets-operator]
servesRetiredWith: [crds, unsafeServeV1Beta1]
upstream:
  repository: external-secrets/external-secrets
  since: 0.5.0
  crds: ['config/crds/bases/*.yaml']
writes:
  # These releases add their finalizer by updating the whole object.
  - releases: 0.20.0 - 1.1.0
    group: external-secrets.io
    kind: ExternalSecret
    action: respells-duration
    fields: [/spec/refreshInterval]
    once: true
    link: https://github.com/external-secrets/external-secrets/blob/v1.1.0/pkg/controllers/externalsecret/externalsecret_controller.go#L226
    example:
      release: 1.1.0
      objects: [{ apiVersion: external-secrets.io/v1, kind: ExternalSecret, spec: { refreshInterval: 1h } }]
      patch: { /spec/refreshInterval: 1h0m0s }
  - &service
    controller: the certificate controller of External Secrets
    flagsOf: '*external-secrets/external-secrets*'
    group: apiextensions.k8s.io
    kind: CustomResourceDefinition
    name: '{externalsecrets,secretstores,clustersecretstores}.external-secrets.io'
    fields: [/spec/conversion/webhook/clientConfig/service/name]
    value: $(--service-name)
    required: true
    managers: [external-secrets]
    link: https://github.com/external-secrets/external-secrets/blob/v2.9.0/pkg/controllers/crds/crds_controller.go#L248
    report: https://github.com/argoproj/argo-cd/issues/9071
    example:
      objects:
        - kind: CustomResourceDefinition
          metadata: { name: secretstores.external-secrets.io }
          spec: { conversion: { webhook: { clientConfig: { service: { name: kubernetes, namespace: shop } } } } }
        - &certificates
          kind: Deployment
          spec:
            template:
              spec:
                containers:
                  - name: certificates
                    image: ghcr.io/external-secrets/external-secrets:v2.9.0
                    args: [certcontroller, --service-name=webhook, --service-namespace, shop]
      patch: { /spec/conversion/webhook/clientConfig/service/name: webhook }
  - <<: *service
    fields: [/spec/conversion/webhook/clientConfig/service/namespace]
    value: $(--service-namespace)
    link: https://github.com/external-secrets/external-secrets/blob/v2.9.0/pkg/controllers/crds/crds_controller.go#L247
    example:
      objects:
        - kind: CustomResourceDefinition
          metadata: { name: clustersecretstores.external-secrets.io }
          spec: { conversion: { webhook: { clientConfig: { service: { name: webhook, namespace: default } } } } }
        - *certificates
      patch: { /spec/conversion/webhook/clientConfig/service/namespace: shop }
  - group: external-secrets.io
    kind: ExternalSecret
    when:
      - { field: /spec/target/creationPolicy, is: [Orphan, Merge, CreateOrMerge] }
      - { field: /spec/target/template, exists: false }
    action: copies-labels
    fields: [/spec/target]
    children:
      kind: Secret
      description: its Secret
      loss: the Secret until the next refresh
      nameFields: [/spec/target/name, /metadata/name]
    advice: give it a target.template, so that its own labels are not copied
    link: https://github.com/external-secrets/external-secrets/blob/v2.9.0/pkg/controllers/externalsecret/externalsecret_controller_template.go#L149
    example:
      objects:
        [{ apiVersion: external-secrets.io/v1, kind: ExternalSecret, spec: { target: { creationPolicy: Orphan } } }]
      child: { kind: Secret }
