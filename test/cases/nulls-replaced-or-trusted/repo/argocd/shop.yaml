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
      name: o99
      managedFieldsManagers:
        - kubectl-edit
    - group: shop.example.com
      kind: Widget
      name: o575
      managedFieldsManagers:
        - tuner
    - group: batch
      kind: CronJob
      name: o708
      managedFieldsManagers:
        - tuner
    - group: ''
      kind: Service
      name: o776
      managedFieldsManagers:
        - kube-controller-manager
    - group: rbac.authorization.k8s.io
      kind: Role
      name: o1240
      managedFieldsManagers:
        - someone-else
    - group: apps
      kind: Deployment
      name: o1241
      managedFieldsManagers:
        - tuner
    - group: ''
      kind: Service
      name: o1379
      managedFieldsManagers:
        - kubectl-edit
    - group: shop.example.com
      kind: Widget
      name: o1728
      managedFieldsManagers:
        - someone-else
