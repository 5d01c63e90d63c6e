apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
  namespace: argocd
  labels:
    app.kubernetes.io/part-of: argocd
data:
  resource.customizations.ignoreDifferences.apps_Deployment: |
    managedFieldsManagers:
      - fleet-tuner
  resource.customizations.ignoreDifferences.Secret: |
    jqPathExpressions:
      - select(.metadata.name == "o617") | .data.token
