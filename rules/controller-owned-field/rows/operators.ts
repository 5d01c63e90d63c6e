import type { ControllerRow } from '../../../src/api.js'
import { under } from './under.js'

export const MIRRORS = [
  {
    controller: 'Reflector',
    annotation: 'reflector.v1.k8s.emberstack.com~1reflects',
    link: 'https://github.com/emberstack/kubernetes-reflector',
  },
  {
    controller: 'kubernetes-replicator',
    annotation: 'replicator.v1.mittwald.de~1replicate-from',
    link: 'https://github.com/mittwald/kubernetes-replicator',
  },
].flatMap(({ annotation, ...mirror }): ControllerRow[] => {
  const row = { ...mirror, kind: 'ConfigMap', when: [{ field: `/metadata/annotations/${annotation}` }] }
  return [
    { ...row, fields: ['/data'], action: 'fills' },
    { ...row, fields: ['/data/*'], assumption: 'the ConfigMap that it copies has another value for this key' },
  ]
})

// A CRD does not say whether its operator writes objects back whole, and releases differ in that.
export const ZERO_DROPPERS: ControllerRow[] = [
  {
    controller: 'CloudNativePG',
    group: 'postgresql.cnpg.io',
    kind: 'Cluster',
    fields: under(['/spec/postgresql'], 'pg_hba pg_ident'),
    onAdmission: true,
    link: 'https://github.com/cloudnative-pg/charts/issues/426',
  },
  {
    controller: 'Agones',
    group: 'agones.dev',
    kind: 'Fleet',
    fields: ['/spec/template/spec/health/disabled'],
    link: 'https://github.com/KBVE/kbve/pull/9389',
  },
  {
    controller: 'db-operator',
    group: 'kinda.rocks',
    kind: 'Database',
    fields: ['/spec/postgres/dropPublicSchema'],
    link: 'https://github.com/db-operator/db-operator/issues/26',
  },
  {
    controller: 'the EDP Keycloak operator',
    group: 'v1.edp.epam.com',
    kind: 'KeycloakAuthFlow',
    fields: under(['/spec/authenticationExecutions/*'], 'authenticatorFlow priority'),
    link: 'https://github.com/epam/edp-keycloak-operator/issues/379',
  },
].map((row) => ({
  ...row,
  action: 'drops-zero',
  assumption: `the installed release of ${row.controller} writes the object back without its empty fields`,
}))
