name: Cilium
groups: [cilium.io]
charts:
  - name: cilium
    publishers: [cilium]
    sameVersion: true
images: [cilium/cilium]
doubt: the cluster's CRD is as on Cilium's main branch shortly before its release; add it under crds
upstream:
  # A catalogue that copies the CRDs of Cilium's main branch, at its last change before each release.
  repository: metio/kube-custom-resources-rs
  refs:
    1.15.0: be24d6e2f
    1.16.0: '27fb47184'
    1.17.0: f7bfe87d7
    1.18.0: '674c52a3b'
    1.19.0: '3f2a36236'
    1.20.0: '121506a92'
  crds: ['crd-catalog/cilium/cilium/cilium.io/*/*.yaml']
writes:
  - presence: required
    group: apps
    kind: '{Deployment,StatefulSet,DaemonSet}'
    action: copies-labels
    fields: [/spec/template/metadata/labels]
    children:
      group: cilium.io
      kind: CiliumIdentity
      description: the CiliumIdentity of its pods
      loss: the pods' network identity
      labelsAt: /spec/template/metadata/labels
    advice: add CiliumIdentity to resource.exclusions in argocd-cm
    link: https://github.com/argoproj/argo-cd/blob/v3.4.3/manifests/base/config/argocd-cm.yaml#L101
    report: https://github.com/argoproj/argo-cd/issues/10456
    example:
      objects:
        [{ kind: Deployment, spec: { template: { metadata: { labels: { argocd.argoproj.io/instance: shop } } } } }]
      child: { apiVersion: cilium.io/v2, kind: CiliumIdentity, security-labels: {} }
