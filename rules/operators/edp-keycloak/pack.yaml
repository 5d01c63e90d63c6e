name: the EDP Keycloak operator
writes:
  - presence: implied
    group: v1.edp.epam.com
    kind: KeycloakAuthFlow
    action: drops-zero
    fields: ['/spec/authenticationExecutions/*/{authenticatorFlow,priority}']
    assumption: the installed release of the EDP Keycloak operator writes the object back without its empty fields
    link: https://github.com/epam/edp-keycloak-operator/blob/v1.35.0/internal/controller/keycloakauthflow/keycloakauthflow_controller.go#L147
    report: https://github.com/epam/edp-keycloak-operator/issues/379
    example:
      objects:
        - {
            apiVersion: v1.edp.epam.com/v1,
            kind: KeycloakAuthFlow,
            spec: { authenticationExecutions: [{ alias: a, priority: 0 }] },
          }
      patch: { /spec/authenticationExecutions/0/priority: null }
