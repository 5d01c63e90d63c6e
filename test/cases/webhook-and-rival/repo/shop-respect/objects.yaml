apiVersion: apps/v1
kind: Deployment
metadata:
  name: o179
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: web
          image: web:1
          args:
            - --port=80
            - --debug
---
apiVersion: shop.example.com/v1
kind: Widget
metadata:
  name: o201
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true
spec:
  owner: shop
  target:
    host: a.test
    port: 80
