name: Argo Workflows
groups: [argoproj.io]
kinds: [Workflow, WorkflowTemplate, ClusterWorkflowTemplate, CronWorkflow, WorkflowEventBinding]
charts:
  - name: argo-workflows
    publishers: [argoproj]
    tagged: { repository: argoproj/argo-helm, tagPrefix: argo-workflows-, chartFile: charts/argo-workflows/Chart.yaml }
images: [argoproj/workflow-controller]
remotes: [argoproj/argo-workflows]
doubt: the cluster holds Argo Workflows' full CRDs, and not the minimal ones; add them under crds
upstream:
  repository: argoproj/argo-workflows
  since: 3.5.0
  crds: ['manifests/base/crds/full/*.yaml']
