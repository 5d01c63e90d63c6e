apiVersion: shop.example.com/v1
kind: Widget
metadata:
  name: o3
spec:
  owner: shop
  pairs:
    - name: a
      to: x
