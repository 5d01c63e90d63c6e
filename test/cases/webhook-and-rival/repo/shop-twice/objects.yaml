apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: o130
spec:
  podSelector: {}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: o542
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
          resources:
            limits:
              cpu: '1'
      hostIPC: true
