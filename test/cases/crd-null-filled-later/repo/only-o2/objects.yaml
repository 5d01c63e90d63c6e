apiVersion: shop.example.com/v1
kind: Widget
metadata:
  name: o2
spec:
  owner: shop
  selector: null
