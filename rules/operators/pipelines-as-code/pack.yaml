name: Pipelines as Code
groups: [pipelinesascode.tekton.dev]
remotes: [openshift-pipelines/pipelines-as-code]
upstream:
  repository: openshift-pipelines/pipelines-as-code
  since: 0.27.0
  crds: [config/300-repositories.yaml]
