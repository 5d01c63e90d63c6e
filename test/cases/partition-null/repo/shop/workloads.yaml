apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: typed
spec:
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: null}}
  selector:
    matchLabels: {app: typed}
  template:
    metadata:
      labels: {app: typed}
    spec:
      containers:
        - {name: app, image: "registry.example.com/app:1"}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: untyped
spec:
  updateStrategy: {rollingUpdate: {partition: null}}
  selector:
    matchLabels: {app: untyped}
  template:
    metadata:
      labels: {app: untyped}
    spec:
      containers:
        - {name: app, image: "registry.example.com/app:1"}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: empty
spec:
  updateStrategy: {type: RollingUpdate, rollingUpdate: {}}
  selector:
    matchLabels: {app: empty}
  template:
    metadata:
      labels: {app: empty}
    spec:
      containers:
        - {name: app, image: "registry.example.com/app:1"}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: nulled
spec:
  updateStrategy: {type: RollingUpdate, rollingUpdate: null}
  selector:
    matchLabels: {app: nulled}
  template:
    metadata:
      labels: {app: nulled}
    spec:
      containers:
        - {name: app, image: "registry.example.com/app:1"}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: surge
spec:
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: null}}
  selector:
    matchLabels: {app: surge}
  template:
    metadata:
      labels: {app: surge}
    spec:
      containers:
        - {name: app, image: "registry.example.com/app:1"}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: unavailable
spec:
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: null}}
  selector:
    matchLabels: {app: unavailable}
  template:
    metadata:
      labels: {app: unavailable}
    spec:
      containers:
        - {name: app, image: "registry.example.com/app:1"}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: security
spec:
  replicas: 1
  selector:
    matchLabels: {app: security}
  template:
    metadata:
      labels: {app: security}
    spec:
      affinity: {nodeAffinity: null}
      securityContext: {runAsUser: null}
      containers:
        - {name: app, image: "registry.example.com/app:1"}
