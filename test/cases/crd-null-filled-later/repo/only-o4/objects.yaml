apiVersion: shop.example.com/v1
kind: Widget
metadata:
  name: o4
spec:
  owner: shop
  args: null
