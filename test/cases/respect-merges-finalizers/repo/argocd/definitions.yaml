apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: definitions
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/gitops.git
    targetRevision: HEAD
    path: definitions
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
