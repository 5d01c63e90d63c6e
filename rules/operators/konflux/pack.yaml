name: Konflux Operator
groups: [konflux.konflux-ci.dev]
remotes: [konflux-ci/konflux-ci]
upstream:
  repository: konflux-ci/konflux-ci
  since: 0.1.0
  crds: ['operator/config/crd/bases/*.yaml']
