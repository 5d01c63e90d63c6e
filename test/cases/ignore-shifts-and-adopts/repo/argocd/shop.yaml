apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
  namespace: argocd
  annotations:
    argocd.argoproj.io/compare-options: ServerSideDiff=false
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/gitops.git
    targetRevision: HEAD
    path: shop
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  syncPolicy:
    syncOptions:
      - ServerSideApply=false
  ignoreDifferences:
    - group: ""
      kind: Service
      name: o96
      jsonPointers:
        - /spec/ports/0
    - group: shop.example.com
      kind: Widget
      name: o154
      jsonPointers:
        - /spec/zones/0
