apiVersion: shop.example.com/v1
kind: Widget
metadata:
  name: o198
  finalizers:
    - example.com/b
    - example.com/a
spec:
  owner: shop
---
apiVersion: v1
kind: LimitRange
metadata:
  name: o9246
  finalizers:
    - example.com/b
    - example.com/a
spec:
  limits:
    - type: Pod
      min:
        cpu: 1m
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: o11323
  finalizers:
    - example.com/b
    - example.com/a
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
