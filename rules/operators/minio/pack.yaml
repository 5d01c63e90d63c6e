name: MinIO Operator
groups: [minio.min.io, sts.min.io]
charts:
  - name: operator
    publishers: [operator.min.io]
    sameVersion: true
images: [minio/operator]
remotes: [minio/operator]
subscriptions: [minio-operator]
upstream:
  repository: minio/operator
  since: 5.0.0
  crds: ['resources/base/crds/*.yaml']
