apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: o16
spec:
  selector:
    matchLabels: {}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: o39
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true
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
              workingDir: /srv
          restartPolicy: Never
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: o65
  annotations:
    example.com/note: a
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
