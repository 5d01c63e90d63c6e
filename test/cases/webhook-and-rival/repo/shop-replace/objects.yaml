apiVersion: shop.example.com/v1
kind: Widget
metadata:
  name: o188
spec:
  owner: shop
  mode: manual
---
apiVersion: v1
kind: Secret
metadata:
  name: o617
data:
  token: MQ==
