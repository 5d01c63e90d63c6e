name: Argo CD Operator
groups: [argoproj.io]
kinds: [ArgoCD, ArgoCDExport, NotificationsConfiguration]
remotes: [argoproj-labs/argocd-operator]
subscriptions: [argocd-operator, openshift-gitops-operator]
doubt: the cluster holds the community operator's CRD, which OpenShift GitOps runs ahead of; add it under crds
upstream:
  repository: argoproj-labs/argocd-operator
  since: 0.10.0
  crds: ['config/crd/bases/*.yaml']
