apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.shop.example.com
spec:
  group: shop.example.com
  names:
    kind: Widget
    listKind: WidgetList
    plural: widgets
    singular: widget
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
                raw:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                options:
                  type: object
                  additionalProperties:
                    type: string
                selector:
                  type: object
                  additionalProperties:
                    type: string
                  x-kubernetes-map-type: atomic
                zones:
                  type: array
                  items:
                    type: string
                  x-kubernetes-list-type: set
                args:
                  type: array
                  items:
                    type: string
                title:
                  type: string
