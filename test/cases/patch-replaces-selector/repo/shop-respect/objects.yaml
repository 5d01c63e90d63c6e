apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: o175
spec: {}
