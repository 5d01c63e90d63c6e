name: db-operator
writes:
  - presence: implied
    group: kinda.rocks
    kind: Database
    action: drops-zero
    fields: [/spec/postgres/dropPublicSchema]
    assumption: the installed release of db-operator writes the object back without its empty fields
    link: https://github.com/db-operator/db-operator/blob/2.41.0/internal/controller/database_controller.go#L262
    report: https://github.com/db-operator/db-operator/issues/26
    example:
      objects:
        [
          {
            apiVersion: kinda.rocks/v1beta1,
            kind: Database,
            spec: { postgres: { dropPublicSchema: false, schemas: [shop] } },
          },
        ]
      patch: { /spec/postgres/dropPublicSchema: null }
