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
      name: o4604
      jqPathExpressions:
        - .spec.strategy.rollingUpdate.maxSurge
    - group: apps
      kind: Deployment
      name: o80922
      jsonPointers:
        - /spec/strategy/rollingUpdate/maxSurge
