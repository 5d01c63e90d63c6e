// Derives the table of built-in kinds from real servers, oldest first, with etcd on PATH:
// npx tsx scripts/tables/kubernetes.ts CLONES KUBE_APISERVER...
import { type Schema, readOpenApi } from '../../src/live/schemas/schema.js'
import { KUBERNETES } from '../../src/live/schemas/table.js'
import { splitApiVersion } from '../../src/model/manifest.js'
import { memoized } from '../../src/system/collections.js'
import { ApiServer } from './api-server.js'
import { Clone } from './clone.js'
import { TYPE_REPOSITORIES, omittedWhenZero, retirements } from './go-types.js'
import { type ServedKind, TableWriter } from './table-writer.js'

// The last tag that still has the types of PodSecurityPolicy and the other kinds that 1.25 retired.
const OLDEST_TYPES = 'v0.24.0'
const OBJECT_META = 'io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta'
const JSON_SCHEMA = 'io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1.JSONSchemaProps'

const [folder, ...programs] = process.argv.slice(2)
if (programs.length === 0) throw new Error('Name the folder that holds the clones, and each kube-apiserver')
const clones = Object.entries(TYPE_REPOSITORIES).map(([name, prefix]) => ({ clone: new Clone(folder, name), prefix }))

/** Turns the named schemas of one OpenAPI document into ours. */
function schemaReader(named, omitted: Set<string>) {
  const read = new Map<string, Schema>()

  function readNamed(name: string): Schema {
    if (name.endsWith('.Quantity')) return { type: 'quantity' }
    if (read.has(name)) return read.get(name)
    const schema: Schema = {}
    read.set(name, schema)
    // These stand for a schema or a plain value. OpenAPI cannot say so, and gives them neither type nor fields.
    const isUnion = name.startsWith(`${JSON_SCHEMA}Or`)
    const source = isUnion ? JSON_SCHEMA : name
    Object.assign(schema, readInline(named[source]), isUnion && { type: undefined })
    for (const [key, field] of Object.entries(schema.fields ?? {}))
      if (!referenceIn(named[source].properties[key]) && (name === OBJECT_META || omitted.has(`${source}.${key}`)))
        schema.fields[key] = { ...field, dropsZero: true }
    return schema
  }

  function readInline(node): Schema {
    const reference = referenceIn(node)
    if (reference) return readNamed(reference)
    // The generator writes each Go zero value as a default, but the server fills none of them in.
    const isRealDefault = node.default && typeof node.default !== 'object'
    const schema = readOpenApi({ ...node, default: isRealDefault ? node.default : undefined }, readInline)
    const mergeKey = node['x-kubernetes-patch-merge-key']
    if (mergeKey && !node['x-kubernetes-list-type']) return { ...schema, listType: 'keyed', keys: [mergeKey] }
    return schema.fields || schema.values || (schema.type && schema.type !== 'object') ? schema : { keepsUnknown: true }
  }

  return readNamed
}

function referenceIn(node): string | undefined {
  return (node.$ref ?? node.allOf?.[0]?.$ref)?.split('/').at(-1)
}

async function readServer(server: ApiServer, writer: TableWriter, omitted: Set<string>): Promise<ServedKind[]> {
  const kinds = new Map<string, ServedKind>()
  const { groups } = await server.get('/apis')
  for (const apiVersion of ['v1', ...groups.flatMap(({ versions }) => versions.map((one) => one.groupVersion))]) {
    const { group, version } = splitApiVersion(apiVersion)
    const url = `/${group ? 'apis' : 'api'}/${apiVersion}`
    const named = (await server.get(`/openapi/v3${url}`)).components.schemas
    const readNamed = schemaReader(named, omitted)
    for (const { name: plural, kind, namespaced } of (await server.get(url)).resources) {
      if (plural.includes('/')) continue
      const isKind = (one) => one.group === group && one.version === version && one.kind === kind
      const name = Object.keys(named).find((key) => named[key]['x-kubernetes-group-version-kind']?.some(isKind))
      const served = memoized(kinds, `${group}/${kind}`, () => ({
        group,
        kind,
        clusterScoped: !namespaced,
        versions: {},
      }))
      served.versions[version] = writer.store(readNamed(name))
    }
  }
  return [...kinds.values()]
}

const writer = new TableWriter()
const retired = new Map(clones.flatMap(({ clone }) => retirements(clone, OLDEST_TYPES)))
for (const program of programs) {
  const server = await ApiServer.start(program)
  try {
    const { minor } = await server.get('/version')
    const tag = `v0.${parseInt(minor)}.0`
    const omitted = new Set(clones.flatMap(({ clone, prefix }) => omittedWhenZero(clone, tag, prefix)))
    writer.addRelease(`1.${parseInt(minor)}.0`, await readServer(server, writer, omitted))
    for (const [key, release] of clones.flatMap(({ clone }) => retirements(clone, tag))) retired.set(key, release)
  } finally {
    await server.stop()
  }
}
writer.write(KUBERNETES, { recent: [], charts: {}, retired: Object.fromEntries(retired) })
