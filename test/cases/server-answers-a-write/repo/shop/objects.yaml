apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: o133
  annotations:
    argocd.argoproj.io/sync-options: "ServerSideApply\x3dfalse"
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
          readinessProbe:
            tcpSocket:
              port: 80
            timeoutSeconds: 5
