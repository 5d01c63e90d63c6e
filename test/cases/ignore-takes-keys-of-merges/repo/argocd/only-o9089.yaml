apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: only-o9089
  namespace: argocd
  annotations:
    argocd.argoproj.io/compare-options: ServerSideDiff=false
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/gitops.git
    targetRevision: HEAD
    path: only-o9089
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  syncPolicy:
    syncOptions:
      - ServerSideApply=false
      - RespectIgnoreDifferences=true
  ignoreDifferences:
    - group: ''
      kind: ServiceAccount
      name: o9089
      jsonPointers:
        - /secrets/0/name
