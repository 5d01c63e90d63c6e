apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
  namespace: argocd
  labels:
    app.kubernetes.io/part-of: argocd
data:
  resource.customizations.ignoreDifferences.apps_Deployment: |
    jqPathExpressions:
      - select(.metadata.name == "o1897") | .spec.template.spec.containers[0].name
  resource.customizations.ignoreDifferences.apps_StatefulSet: |
    jqPathExpressions:
      - select(.metadata.name == "o15867") | .spec.template.spec.imagePullSecrets[]?.name
