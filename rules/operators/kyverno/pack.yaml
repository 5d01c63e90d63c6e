name: Kyverno
groups: [kyverno.io, policies.kyverno.io]
charts:
  - name: kyverno
    publishers: [kyverno]
    tagged: { repository: kyverno/kyverno, tagPrefix: kyverno-chart-, chartFile: charts/kyverno/Chart.yaml }
images: [kyverno/kyverno]
remotes: [kyverno/kyverno]
upstream:
  repository: kyverno/kyverno
  since: 1.9.0
  crds: ['config/crds/**/*kyverno.io_*.yaml']
