name: Argo Events
groups: [argoproj.io]
kinds: [EventBus, EventSource, Sensor]
charts:
  - name: argo-events
    publishers: [argoproj]
    tagged: { repository: argoproj/argo-helm, tagPrefix: argo-events-, chartFile: charts/argo-events/Chart.yaml }
images: [argoproj/argo-events]
remotes: [argoproj/argo-events]
upstream:
  repository: argoproj/argo-events
  since: 1.8.0
  crds: ['manifests/base/crds/*.yaml']
