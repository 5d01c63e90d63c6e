apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop-replace
  namespace: argocd
  annotations:
    argocd.argoproj.io/compare-options: ServerSideDiff=false
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/gitops.git
    targetRevision: HEAD
    path: shop-replace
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
      name: o188
      managedFieldsManagers:
        - kube-controller-manager
