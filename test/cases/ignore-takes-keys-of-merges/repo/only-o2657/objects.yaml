apiVersion: batch/v1
kind: CronJob
metadata:
  name: o2657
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
          restartPolicy: Never
