apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop-webhooks
  namespace: argocd
  annotations:
    argocd.argoproj.io/compare-options: ServerSideDiff=false,IncludeMutationWebhook=true
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/gitops.git
    targetRevision: HEAD
    path: shop-webhooks
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  syncPolicy:
    syncOptions:
      - ServerSideApply=false
  ignoreDifferences: []
