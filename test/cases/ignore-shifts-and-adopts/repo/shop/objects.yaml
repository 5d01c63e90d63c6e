apiVersion: v1
kind: Service
metadata:
  name: o96
spec:
  ports:
    - name: http
      port: 80
---
apiVersion: shop.example.com/v1
kind: Widget
metadata:
  name: o154
spec:
  owner: shop
  zones:
    - b
    - a
