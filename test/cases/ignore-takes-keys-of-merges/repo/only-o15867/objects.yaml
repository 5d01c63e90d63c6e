apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: o15867
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true
spec:
  serviceName: web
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
      imagePullSecrets:
        - name: b
        - name: a
