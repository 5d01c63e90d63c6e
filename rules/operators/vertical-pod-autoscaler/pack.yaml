name: the Vertical Pod Autoscaler
groups: [autoscaling.k8s.io]
kinds: [VerticalPodAutoscaler, VerticalPodAutoscalerCheckpoint]
charts:
  - name: vpa
    publishers: [fairwinds]
  - name: vertical-pod-autoscaler
    publishers: [kubernetes.github.io/autoscaler, cowboysysop]
images: [autoscaling/vpa-recommender]
subscriptions: [vertical-pod-autoscaler]
upstream:
  repository: kubernetes/autoscaler
  tagPrefix: vertical-pod-autoscaler-
  since: 0.13.0
  crds: [vertical-pod-autoscaler/deploy/vpa-v1-crd-gen.yaml]
