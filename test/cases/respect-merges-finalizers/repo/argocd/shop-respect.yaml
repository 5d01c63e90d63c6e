apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop-respect
  namespace: argocd
  annotations:
    argocd.argoproj.io/compare-options: ServerSideDiff=false
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/gitops.git
    targetRevision: HEAD
    path: shop-respect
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
      name: o198
      jsonPointers:
        - /metadata/finalizers/2
    - group: ''
      kind: LimitRange
      name: o9246
      jsonPointers:
        - /metadata/finalizers/0
    - group: apps
      kind: StatefulSet
      name: o11323
      jsonPointers:
        - /metadata/finalizers/0
