// Derives the table of built-in kinds from real servers, oldest first, with etcd on PATH:
// npx tsx scripts/tables/kubernetes.ts CLONES KUBE_APISERVER...
import { type Schema, readOpenApi } from '../../src/live/schemas/schema.js'
import { KUBERNETES } from '../../src/live/schemas/table.js'
import { isEmpty } from '../../src/model/json.js'
import { splitApiVersion } from '../../src/model/manifest.js'
import { memoized } from '../../src/system/collections.js'
import { ApiServer } from './api-server.js'
import { Clone } from './clone.js'
import { type GoField, TYPE_REPOSITORIES, goStructs, retirements } from './go-types.js'
import { type Measured, measureSpecimens, referenceIn } from './specimens.js'
import { type ServedKind, TableWriter } from './table-writer.js'

// The last tag that still has the types of PodSecurityPolicy and the other kinds that 1.25 retired.
const OLDEST_TYPES = 'v0.24.0'
const NULL_WHEN_ZERO = /\.(Time|MicroTime|RawExtension|JSON)$/
const JSON_SCHEMA = 'io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1.JSONSchemaProps'

const [folder, ...programs] = process.argv.slice(2)
if (programs.length === 0) throw new Error('Name the folder that holds the clones, and each kube-apiserver')
const clones = Object.entries(TYPE_REPOSITORIES).map(([name, prefix]) => ({ clone: new Clone(folder, name), prefix }))

/** Turns the named schemas of one OpenAPI document into ours. */
function schemaReader(named, structs: Map<string, Record<string, GoField>>, measured: Measured) {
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
    for (const [key, field] of Object.entries(schema.fields ?? {})) {
      const node = named[source].properties[key]
      const seen = measured.get(`${source}.${key}`) ?? {}
      const facts = { ...patchFacts(node), ...goFacts(node, structs.get(source)?.[key]) }
      const isZero =
        facts.alwaysWritten && !facts.pointer && (!seen.default || seen.default === '0' || isEmpty(seen.default))
      if (seen.default !== undefined && seen.default !== null && !isZero) facts.default = seen.default
      if (seen.enum && field.items) facts.items = { ...field.items, enum: seen.enum }
      else if (seen.enum) facts.enum = seen.enum
      if (seen.isRequired) schema.required = [...(schema.required ?? []), key]
      // A schema that holds itself is not finished yet, and has no such facts.
      if (Object.keys(facts).length > 0) schema.fields[key] = { ...field, ...facts }
    }
    return schema
  }

  function readInline(node): Schema {
    const reference = referenceIn(node)
    if (reference) return readNamed(reference)
    // The generator writes each Go zero value as a default, but the server fills none of them in.
    const isRealDefault = node.default && typeof node.default !== 'object'
    const promises = { enum: undefined, required: undefined, default: isRealDefault ? node.default : undefined }
    const schema = readOpenApi({ ...node, ...promises }, readInline)
    const mergeKey = node['x-kubernetes-patch-merge-key']
    if (mergeKey && !node['x-kubernetes-list-type']) return { ...schema, listType: 'keyed', keys: [mergeKey] }
    return schema.fields || schema.values || (schema.type && schema.type !== 'object') ? schema : { keepsUnknown: true }
  }

  return readNamed
}

function patchFacts(node): Schema {
  const strategies = node['x-kubernetes-patch-strategy']?.split(',') ?? []
  const patchKey = node['x-kubernetes-patch-merge-key']
  return {
    ...(strategies.includes('merge') && node.type === 'array' && (patchKey ? { patchKey } : { patchMerges: true })),
    ...(strategies.includes('retainKeys') && { retainKeys: true }),
    ...(strategies.includes('replace') && { patchReplaces: true }),
  }
}

function goFacts(node, field: GoField | undefined): Schema {
  if (!field || field.omitsZero || (field.isPointer && field.omitsEmpty)) return {}
  const struct = referenceIn(node)
  if (field.omitsEmpty && !struct) return { dropsZero: true }
  const isNull = struct ? NULL_WHEN_ZERO.test(struct) : /array|object/.test(node.type) || node.format === 'byte'
  return { alwaysWritten: true, ...((field.isPointer || isNull) && { pointer: true }) }
}

/** Each kind that the server serves, with its OpenAPI name and the named schemas of its document. */
async function servedKinds(server: ApiServer) {
  const served = []
  const { groups } = await server.get('/apis')
  for (const apiVersion of ['v1', ...groups.flatMap(({ versions }) => versions.map((one) => one.groupVersion))]) {
    const { group, version } = splitApiVersion(apiVersion)
    const url = `/${group ? 'apis' : 'api'}/${apiVersion}`
    const named = (await server.get(`/openapi/v3${url}`)).components.schemas
    for (const { name: plural, kind, namespaced } of (await server.get(url)).resources) {
      if (plural.includes('/')) continue
      const isKind = (one) => one.group === group && one.version === version && one.kind === kind
      const name = Object.keys(named).find((key) => named[key]['x-kubernetes-group-version-kind']?.some(isKind))
      served.push({ apiVersion, group, version, kind, clusterScoped: !namespaced, name, named })
    }
  }
  return served
}

async function readServer(server: ApiServer, structs, known: ServedKind[]): Promise<ServedKind[]> {
  const isKnown = ({ group, kind }) => known.some((other) => other.group === group && other.kind === kind)
  const served = (await servedKinds(server)).filter((one) => !isKnown(one))
  const named = Object.assign({}, ...served.map((one) => one.named))
  const typeOf = (object) =>
    served.find((one) => one.apiVersion === object.apiVersion && one.kind === object.kind)?.name
  const readNamed = schemaReader(named, structs, await measureSpecimens(server, named, typeOf))
  const kinds = new Map<string, ServedKind>()
  for (const { group, version, kind, clusterScoped, name } of served) {
    const { versions } = memoized(kinds, `${group}/${kind}`, () => ({ group, kind, clusterScoped, versions: {} }))
    versions[version] = writer.store(readNamed(name))
  }
  return [...kinds.values()]
}

const writer = new TableWriter()
const retired = new Map(clones.flatMap(({ clone }) => retirements(clone, OLDEST_TYPES)))
for (const program of programs) {
  const kinds: ServedKind[] = []
  let minor: number
  // What a server does by default comes first. With every beta switched on, it only adds the kinds that it then has.
  for (const flags of [{}, { 'runtime-config': 'api/beta=true', 'feature-gates': 'AllBeta=true' }]) {
    const server = await ApiServer.start(program, flags)
    try {
      minor = parseInt((await server.get('/version')).minor)
      const structs = new Map(clones.flatMap(({ clone, prefix }) => goStructs(clone, `v0.${minor}.0`, prefix)))
      kinds.push(...(await readServer(server, structs, kinds)))
    } finally {
      await server.stop()
    }
  }
  writer.addRelease(`1.${minor}.0`, kinds)
  for (const [key, release] of clones.flatMap(({ clone }) => retirements(clone, `v0.${minor}.0`)))
    retired.set(key, release)
}
writer.write(KUBERNETES, { recent: [], charts: {}, retired: Object.fromEntries(retired) })
