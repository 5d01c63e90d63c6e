apiVersion: apps/v1
kind: Deployment
metadata:
  name: o348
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
          workingDir: /srv
          readinessProbe:
            tcpSocket:
              port: 80
            timeoutSeconds: null
