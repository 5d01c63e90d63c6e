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
    - group: apps
      kind: Deployment
      name: o179
      jsonPointers:
        - /spec/template/spec/containers/0/args/2
    - group: shop.example.com
      kind: Widget
      name: o201
      managedFieldsManagers:
        - tuner
    - group: shop.example.com
      kind: Widget
      name: o201
      jsonPointers:
        - /metadata/annotations
