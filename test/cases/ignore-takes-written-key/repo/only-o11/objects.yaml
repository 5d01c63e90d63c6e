apiVersion: apps/v1
kind: Deployment
metadata:
  name: o11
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
      hostAliases:
        - ip: 10.0.0.1
          hostnames:
            - a
