apiVersion: shop.example.com/v1
kind: Widget
metadata:
  name: o23
  annotations:
    example.com/note: a
    argocd.argoproj.io/sync-options: "ServerSideApply\x3dfalse"
spec:
  owner: shop
  routes:
    - name: b
      weight: 2
      unknown: ''
    - name: a
      weight: 3
