apiVersion: apps/v1
kind: Deployment
metadata:
  name: o82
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
      initContainers: null
---
apiVersion: v1
kind: LimitRange
metadata:
  name: o126
  finalizers:
    - example.com/b
    - example.com/a
spec:
  limits:
    - type: Pod
      min:
        cpu: 1m
      max:
        memory: null
