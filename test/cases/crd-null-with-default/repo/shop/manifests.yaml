apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: carts.shop.example.com
spec:
  group: shop.example.com
  names:
    kind: Cart
    plural: carts
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                owner:
                  type: string
                note:
                  type: string
                  nullable: true
                mode:
                  type: string
                  default: auto
                extra:
                  x-kubernetes-preserve-unknown-fields: true
                items:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [sku]
                  items:
                    type: object
                    required: [sku]
                    properties:
                      sku:
                        type: string
                      count:
                        type: integer
                        default: 1
---
apiVersion: shop.example.com/v1
kind: Cart
metadata:
  name: defaulted
spec:
  owner: shop
  mode: null
---
apiVersion: shop.example.com/v1
kind: Cart
metadata:
  name: nullable
spec:
  owner: shop
  note: null
---
apiVersion: shop.example.com/v1
kind: Cart
metadata:
  name: open
spec:
  owner: shop
  extra: null
---
apiVersion: shop.example.com/v1
kind: Cart
metadata:
  name: in-list
spec:
  owner: shop
  items:
    - sku: tea
      count: null
---
apiVersion: shop.example.com/v1
kind: Cart
metadata:
  name: finalizers
  finalizers: null
spec:
  owner: shop
