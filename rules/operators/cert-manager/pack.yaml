name: cert-manager
groups: [cert-manager.io, acme.cert-manager.io]
charts:
  - name: cert-manager
    publishers: [jetstack]
    sameVersion: true
images: [jetstack/cert-manager-controller]
remotes: [cert-manager/cert-manager, jetstack/cert-manager]
subscriptions: [cert-manager, openshift-cert-manager-operator]
upstream:
  repository: cert-manager/cert-manager
  since: 1.8.0
  crds: ['deploy/crds/*.yaml']
writes:
  - controller: cert-manager's CA injector
    presence: implied
    group: '*.k8s.io'
    kind: '{*WebhookConfiguration,APIService,CustomResourceDefinition}'
    when:
      - field: /metadata/annotations/cert-manager.io~1{inject-ca-from,inject-ca-from-secret,inject-apiserver-ca}
        exists: true
        isNot: ['false']
    action: injects-ca
    fields: ['/{webhooks/*/clientConfig,spec,spec/conversion/webhook/clientConfig}/caBundle']
    managers: [cert-manager-cainjector]
    link: https://github.com/cert-manager/cert-manager/blob/v1.21.1/pkg/controller/cainjector/injectables.go#L107
    example:
      objects:
        - kind: ValidatingWebhookConfiguration
          metadata: { annotations: { cert-manager.io/inject-ca-from: shop/webhook } }
          webhooks: [{ clientConfig: { caBundle: Cg== } }]
      patch: { /webhooks/0/clientConfig/caBundle: Y2E= }
  # Its mutating webhook took every kind until 1.14 left it only CertificateRequests.
  - releases: <1.14.0
    group: cert-manager.io
    kind: Certificate
    action: respells-duration
    fields: [/spec/duration, /spec/renewBefore]
    assumption: cert-manager writes Certificates back
    link: https://github.com/cert-manager/cert-manager/blob/v1.13.6/deploy/charts/cert-manager/templates/webhook-mutating-webhook.yaml#L28
    example:
      release: 1.13.6
      objects:
        - {
            apiVersion: cert-manager.io/v1,
            kind: Certificate,
            spec: { secretName: tls, issuerRef: { name: ca }, duration: 2160h },
          }
      patch: { /spec/duration: 2160h0m0s }
