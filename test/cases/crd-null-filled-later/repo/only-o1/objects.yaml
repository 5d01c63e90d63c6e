apiVersion: shop.example.com/v1
kind: Widget
metadata:
  name: o1
spec:
  owner: shop
  options: null
