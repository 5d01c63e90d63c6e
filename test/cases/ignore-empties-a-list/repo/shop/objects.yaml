apiVersion: apps/v1
kind: Deployment
metadata:
  name: o101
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
---
apiVersion: v1
kind: Service
metadata:
  name: o211
spec:
  ports:
    - name: http
      port: 80
      targetPort: 0
  selector:
    tier: web
    app: web
