apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: only-o23
  namespace: argocd
  annotations:
    argocd.argoproj.io/compare-options: ServerSideDiff=false
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/gitops.git
    targetRevision: HEAD
    path: only-o23
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  syncPolicy:
    syncOptions:
      - ServerSideApply=false
      - RespectIgnoreDifferences=true
  ignoreDifferences:
    - group: shop.example.com
      kind: Widget
      name: o23
      jsonPointers:
        - /metadata/annotations/elsewhere
    - group: shop.example.com
      kind: Widget
      name: o23
      jsonPointers:
        - /spec/routes/0
