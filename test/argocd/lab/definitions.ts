import coerce from 'semver/functions/coerce.js'
import compare from 'semver/functions/compare.js'
import { tableOf } from '../../../src/live/schemas/table.js'

/** The CRDs of `operator@version`, made from the schemas that driftlint ships. `kinds` narrows them. */
export function definitionsOf(release, kinds = undefined) {
  const [operator, version] = release.split('@')
  const table = tableOf(operator)
  const tabled = table.catalogue.releases.findLast((one) => compare(one, coerce(version)) <= 0)
  if (!tabled) throw new Error(`no schemas are known for ${release}`)
  return Object.entries(table.catalogue.kinds).flatMap(([groupKind, { clusterScoped }]) => {
    const [group, kind] = groupKind.split('/')
    if (kinds && !kinds.includes(kind)) return []
    const served = table.servedVersions(group, kind, tabled)
    const schemas = served.map((name) => [name, table.schema(group, kind, name, tabled)])
    return schemas.length > 0 ? [definitionOf(group, kind, clusterScoped, schemas)] : []
  })
}

function definitionOf(group, kind, clusterScoped, schemas) {
  const plural = `${kind
    .toLowerCase()
    .replace(/([^aeiou])y$/, '$1ie')
    .replace(/(s|x|ch|sh)$/, '$1e')}s`
  // Nothing converts between versions here, so the one that Kubernetes prefers is stored: stable, beta, then alpha.
  const rank = (name) => `${/alpha|beta/.exec(name)?.[0] ?? 'stable'} ${name}`
  const stored = schemas.map(([name]) => name).reduce((best, name) => (rank(name) > rank(best) ? name : best))
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}`, annotations: { 'api-approved.kubernetes.io': 'unapproved, for a test' } },
    spec: {
      group,
      names: { kind, plural },
      scope: clusterScoped ? 'Cluster' : 'Namespaced',
      versions: schemas.map(([name, schema]) => ({
        name,
        served: true,
        storage: name === stored,
        schema: { openAPIV3Schema: { ...toOpenApi(schema), type: 'object' } },
        subresources: subresourcesOf(group, kind, schema),
      })),
    },
  }
}

/** The tables do not record subresources. Argo CD writes the status of these two kinds as part of the object. */
function subresourcesOf(group, kind, { fields }) {
  if (group === 'argoproj.io' && ['Application', 'AppProject'].includes(kind)) return {}
  const scale = { specReplicasPath: '.spec.replicas', statusReplicasPath: '.status.replicas' }
  return { status: fields?.status && {}, scale: fields?.spec?.fields?.replicas && scale }
}

function toOpenApi(schema, keys = undefined) {
  const { type, fields, values, items, listType } = schema
  const isIntOrString = type === 'quantity' || (!type && !schema.keepsUnknown)
  return {
    type: isIntOrString ? undefined : type,
    properties: fields && Object.fromEntries(Object.entries(fields).map(([key, field]) => [key, toOpenApi(field)])),
    required: keys?.filter((key) => fields[key].default === undefined),
    additionalProperties: values && toOpenApi(values),
    items: items && toOpenApi(items, schema.keys),
    default: schema.default,
    nullable: schema.nullable,
    'x-kubernetes-int-or-string': isIntOrString,
    'x-kubernetes-list-type': listType === 'keyed' ? 'map' : listType,
    'x-kubernetes-list-map-keys': schema.keys,
    'x-kubernetes-map-type': schema.atomicMap && 'atomic',
    'x-kubernetes-preserve-unknown-fields': schema.keepsUnknown,
    'x-kubernetes-embedded-resource': schema.embedded,
  }
}
