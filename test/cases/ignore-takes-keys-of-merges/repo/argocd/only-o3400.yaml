apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: only-o3400
  namespace: argocd
  annotations:
    argocd.argoproj.io/compare-options: ServerSideDiff=false
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/gitops.git
    targetRevision: HEAD
    path: only-o3400
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  syncPolicy:
    syncOptions:
      - ServerSideApply=false
      - RespectIgnoreDifferences=true
  ignoreDifferences:
    - group: apps
      kind: Deployment
      name: o3400
      jsonPointers:
        - /spec/template/spec/volumes/0/name
    - group: apps
      kind: Deployment
      name: o3400
      jsonPointers:
        - /spec/template/spec/elsewhere
