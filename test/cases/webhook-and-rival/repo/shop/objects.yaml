apiVersion: apps/v1
kind: Deployment
metadata:
  name: o238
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
      dnsPolicy: null
---
apiVersion: shop.example.com/v1
kind: Widget
metadata:
  name: o468
spec:
  owner: shop
  raw:
    items:
      - b
      - a
  selector:
    b: '2'
    a: ''
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: o571
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: o597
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
      nodeSelector:
        pool: web
        disk: ''
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: o614
spec:
  podSelector:
    matchLabels:
      app: web
