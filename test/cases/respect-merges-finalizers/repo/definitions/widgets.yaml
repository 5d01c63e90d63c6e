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
                title:
                  type: string
                size:
                  type: integer
                enabled:
                  type: boolean
                mode:
                  type: string
                  default: auto
                retries:
                  type: integer
                  default: 3
                note:
                  type: string
                  nullable: true
                memory:
                  anyOf:
                    - type: integer
                    - type: string
                  pattern: ^[0-9.]+([KMGTPE]i|[numkMGTPE])?$
                  x-kubernetes-int-or-string: true
                args:
                  type: array
                  items:
                    type: string
                zones:
                  type: array
                  items:
                    type: string
                  x-kubernetes-list-type: set
                rules:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      host:
                        type: string
                      weight:
                        type: integer
                        default: 1
                    required:
                      - name
                routes:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      host:
                        type: string
                      weight:
                        type: integer
                        default: 1
                    required:
                      - name
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                options:
                  type: object
                  additionalProperties:
                    type: string
                selector:
                  type: object
                  additionalProperties:
                    type: string
                  x-kubernetes-map-type: atomic
                backend:
                  type: object
                  properties:
                    host:
                      type: string
                    path:
                      type: string
                    port:
                      type: integer
                      default: 80
                target:
                  type: object
                  properties:
                    host:
                      type: string
                    path:
                      type: string
                    port:
                      type: integer
                      default: 80
                  x-kubernetes-map-type: atomic
                hosts:
                  type: array
                  items:
                    type: string
                  nullable: true
                limits:
                  type: object
                  additionalProperties:
                    type: string
                  nullable: true
                port:
                  x-kubernetes-int-or-string: true
                policy:
                  type: object
                  properties:
                    name:
                      type: string
                    retry:
                      type: object
                      properties:
                        limit:
                          type: integer
                          default: 2
                      default: {}
                  default: {}
                extras:
                  type: object
                  properties:
                    level:
                      type: integer
                      default: 1
                  x-kubernetes-preserve-unknown-fields: true
                raw:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
