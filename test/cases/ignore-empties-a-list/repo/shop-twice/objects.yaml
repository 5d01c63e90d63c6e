apiVersion: shop.example.com/v1
kind: Widget
metadata:
  name: o173
spec:
  owner: shop
  routes: null
