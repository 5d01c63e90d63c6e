apiVersion: apps/v1
kind: Deployment
metadata:
  name: o11169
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
        - name: log
          image: log:1
