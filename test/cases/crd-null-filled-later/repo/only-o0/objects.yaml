apiVersion: shop.example.com/v1
kind: Widget
metadata:
  name: o0
spec:
  owner: shop
  raw: null
