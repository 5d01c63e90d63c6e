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
    - group: shop.example.com
      kind: Widget
      name: o468
      managedFieldsManagers:
        - tuner
    - group: shop.example.com
      kind: Widget
      name: o468
      jsonPointers:
        - /spec/selector
    - group: ''
      kind: ServiceAccount
      name: o571
      jqPathExpressions:
        - .secrets[0]
    - group: apps
      kind: StatefulSet
      name: o597
      jqPathExpressions:
        - .spec.template.spec.nodeSelector.disk
    - group: apps
      kind: StatefulSet
      name: o597
      managedFieldsManagers:
        - someone-else
