apiVersion: apps/v1
kind: Deployment
metadata:
  name: recorded
  labels: null
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - {name: web, image: "web:1"}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: unrecorded
  labels: null
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - {name: web, image: "web:1"}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: check
webhooks:
  - name: check.example.com
    admissionReviewVersions:
      - v1
    sideEffects: None
    clientConfig:
      service:
        name: web
        namespace: shop
      caBundle: null
