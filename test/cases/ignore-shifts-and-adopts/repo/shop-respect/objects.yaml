apiVersion: v1
kind: Secret
metadata:
  name: o81
  annotations:
    argocd.argoproj.io/sync-options: "ServerSideApply\x3dfalse"
data:
  token: MQ==
---
apiVersion: shop.example.com/v1
kind: Widget
metadata:
  name: o197
spec:
  owner: shop
