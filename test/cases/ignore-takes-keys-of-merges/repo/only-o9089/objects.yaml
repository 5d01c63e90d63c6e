apiVersion: v1
kind: ServiceAccount
metadata:
  name: o9089
secrets:
  - name: b
  - name: a
