import { setTimeout as sleep } from 'node:timers/promises'
import { operatorOf } from '../../src/live/schemas/operators.js'
import { tableOf } from '../../src/live/schemas/table.js'
import { splitApiVersion } from '../../src/model/manifest.js'

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration'

/** Writes objects to an API server as Argo CD's two apply modes do. */
export class Applier {
  #definitions = 0

  constructor(readonly server) {}

  /** Only a dry run, unless `keep` is set. Client-side, the object must not exist yet. */
  async apply(object, mode, keep = false) {
    const url = await this.server.collection(object)
    if (!url) return { ok: false, body: { message: `${object.apiVersion} is not served` } }
    const query = `fieldManager=argocd-controller${keep ? '' : '&dryRun=All'}`
    if (mode === 'server-side') {
      const address = `${url}/${object.metadata.name}?force=true&${query}`
      return this.server.request('PATCH', address, object, 'application/apply-patch+yaml')
    }
    const annotations = { ...object.metadata.annotations, [LAST_APPLIED]: JSON.stringify(object) }
    return this.server.request('POST', `${url}?${query}`, { ...object, metadata: { ...object.metadata, annotations } })
  }

  /** Moves the shop's own kinds to a group that no earlier test has used. */
  inFreshGroup(objects) {
    return JSON.parse(JSON.stringify(objects).replaceAll('shop.example.com', `shop${++this.#definitions}.example.com`))
  }

  async define(definition) {
    const { ok, body } = await this.apply(definition, 'server-side', true)
    if (!ok) throw new Error(body.message)
    const { group, names, versions } = definition.spec
    const probe = { apiVersion: `${group}/${versions[0].name}`, kind: names.kind }
    while (!(await this.server.collection(probe))) await sleep(50)
  }
}

/** A CRD made from our table for the newest release that serves the object, or `undefined` if none does. */
export function definitionFromTable({ apiVersion, kind }, release = undefined) {
  const { group, version } = splitApiVersion(apiVersion)
  const operator = operatorOf(group, kind)
  const table = operator && tableOf(operator.id)
  const schema = table?.schema(group, kind, version, release ?? table.newest)
  if (!schema) return undefined
  const plural = `${kind.toLowerCase()}s`
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}`, annotations: { 'api-approved.kubernetes.io': 'unapproved, for a test' } },
    spec: {
      group,
      names: { kind, plural },
      scope: table.kind(group, kind).clusterScoped ? 'Cluster' : 'Namespaced',
      versions: [{ name: version, served: true, storage: true, schema: { openAPIV3Schema: toOpenApi(schema) } }],
    },
  }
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
