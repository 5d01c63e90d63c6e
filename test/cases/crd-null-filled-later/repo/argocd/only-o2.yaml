apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: only-o2
  namespace: argocd
  annotations:
    argocd.argoproj.io/compare-options: ServerSideDiff=false
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/gitops.git
    targetRevision: HEAD
    path: only-o2
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  syncPolicy:
    syncOptions:
      - ServerSideApply=false
      - Replace=true
  ignoreDifferences:
    - group: shop.example.com
      kind: Widget
      name: o2
      jsonPointers:
        - /spec/selector
