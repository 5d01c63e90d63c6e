apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
  namespace: argocd
  labels:
    app.kubernetes.io/part-of: argocd
data:
  resource.customizations.ignoreDifferences.shop.example.com_Widget: |
    managedFieldsManagers:
      - someone-else
      - fleet-tuner
    jqPathExpressions: []
  resource.customizations.ignoreDifferences.Service: |
    jsonPointers:
      - /spec/externalIPs
