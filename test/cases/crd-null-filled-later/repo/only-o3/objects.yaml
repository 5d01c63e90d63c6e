apiVersion: shop.example.com/v1
kind: Widget
metadata:
  name: o3
spec:
  owner: shop
  zones: null
