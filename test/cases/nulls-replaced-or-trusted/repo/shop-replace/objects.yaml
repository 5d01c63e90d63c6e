apiVersion: apps/v1
kind: Deployment
metadata:
  name: o309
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
      priorityClassName: null
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: o489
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
          ports: null
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: o838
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
            limits: null
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: o1208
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
      hostIPC: null
