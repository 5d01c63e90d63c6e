name: Karpenter
groups: [karpenter.sh, karpenter.k8s.aws]
charts:
  - name: karpenter
    publishers: [public.ecr.aws]
    sameVersion: true
  - name: karpenter-crd
    publishers: [public.ecr.aws]
    sameVersion: true
images: [karpenter/controller]
remotes: [aws/karpenter-provider-aws]
upstream:
  repository: aws/karpenter-provider-aws
  since: 0.32.0
  crds: ['pkg/apis/crds/*.yaml']
writes:
  - controller: Karpenter's webhook
    presence: implied
    group: admissionregistration.k8s.io
    kind: '*WebhookConfiguration'
    when: [{ field: /webhooks/*/name, is: ['{defaulting,validation}.webhook.*karpenter.*'] }]
    fields: [/webhooks/*/rules]
    assumption: these rules are not exactly those that this release of Karpenter generates
    consequence: the webhook matches nothing until its own process has written the rules again
    link: https://github.com/aws/karpenter-provider-aws/blob/v0.37.0/pkg/webhooks/webhooks.go#L39
    report: https://github.com/aws/karpenter-provider-aws/issues/3147
    example:
      objects:
        - kind: ValidatingWebhookConfiguration
          webhooks:
            - name: validation.webhook.karpenter.sh
              rules:
                [
                  {
                    apiGroups: [karpenter.sh],
                    apiVersions: [v1alpha5],
                    operations: [CREATE],
                    resources: [provisioners],
                  },
                ]
      patch: { /webhooks/0/rules/0/resources/1: provisioners/status }
  - controller: Karpenter's conversion webhook
    releases: 1.0.x
    group: karpenter.sh
    kind: NodePool
    when: [{ field: /apiVersion, is: [karpenter.sh/v1beta1] }]
    action: respells-duration
    fields: [/spec/disruption/budgets/*/duration]
    onAdmission: true
    assumption: Karpenter's conversion webhook is switched on
    link: https://github.com/kubernetes-sigs/karpenter/blob/v1.0.4/pkg/apis/v1/nodepool_conversion.go#L160
    example:
      release: 1.0.6
      objects:
        - apiVersion: karpenter.sh/v1beta1
          kind: NodePool
          spec:
            template: { spec: { nodeClassRef: { name: default }, requirements: [] } }
            disruption: { budgets: [{ nodes: '0', schedule: '@daily', duration: 8h }] }
      patch: { /spec/disruption/budgets/0/duration: 8h0m0s }
