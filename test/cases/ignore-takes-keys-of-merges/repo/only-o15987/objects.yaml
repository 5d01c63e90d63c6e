apiVersion: v1
kind: ServiceAccount
metadata:
  name: o15987
