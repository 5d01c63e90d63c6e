apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: only-o11
  namespace: argocd
  annotations:
    argocd.argoproj.io/compare-options: ServerSideDiff=false
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/gitops.git
    targetRevision: HEAD
    path: only-o11
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  syncPolicy:
    syncOptions:
      - ServerSideApply=false
  ignoreDifferences:
    - group: apps
      kind: Deployment
      name: o11
      jsonPointers:
        - /spec/template/spec/hostAliases/1/ip
