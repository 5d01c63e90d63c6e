apiVersion: shop.example.com/v1
kind: Widget
metadata:
  name: o5
spec:
  owner: shop
  title: null
