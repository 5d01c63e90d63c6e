version: 1
controllers:
  - controller: tuner
    group: apps
    kind: Deployment
    fields: [/metadata/labels/zone]
    action: sets
    value: a
    managers: [tuner]
  - controller: the webhook
    group: admissionregistration.k8s.io
    kind: ValidatingWebhookConfiguration
    fields: [/webhooks/0/clientConfig/caBundle]
    action: fills
    value: Mg==
    onAdmission: true
