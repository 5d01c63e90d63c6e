apiVersion: shop.example.com/v1
kind: Widget
metadata:
  name: o99
spec:
  owner: shop
  target:
    host: a.test
    port: null
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: o342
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
      securityContext: null
---
apiVersion: shop.example.com/v1
kind: Widget
metadata:
  name: o575
spec:
  owner: shop
  title: null
---
apiVersion: shop.example.com/v1
kind: Widget
metadata:
  name: o684
spec:
  owner: shop
  raw:
    items: null
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: o708
spec:
  schedule: 0 3 * * *
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            app: web
        spec:
          containers:
            - name: web
              image: web:1
              resources:
                requests:
                  memory: null
          restartPolicy: Never
---
apiVersion: v1
kind: Service
metadata:
  name: o776
spec:
  ports:
    - name: http
      port: 80
  internalTrafficPolicy: null
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: o1240
rules:
  - apiGroups:
      - ''
    resources:
      - pods
    verbs:
      - list
      - get
    resourceNames: null
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: o1241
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
          workingDir: null
---
apiVersion: v1
kind: Service
metadata:
  name: o1379
spec:
  ports:
    - name: http
      port: 80
  internalTrafficPolicy: null
---
apiVersion: shop.example.com/v1
kind: Widget
metadata:
  name: o1728
spec:
  owner: shop
  raw: null
