apiVersion: v1
kind: Service
metadata:
  name: o197
spec:
  ports:
    - name: http
      port: 80
  internalTrafficPolicy: Cluster
  externalIPs:
    - 192.0.2.2
    - 192.0.2.1
