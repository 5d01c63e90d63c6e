import type { ServedKind } from '../live/api-server.js'
import { builtInSchema, builtWith } from '../live/schemas/built-with.js'
import type { KindVersion } from '../live/schemas/kind-facts.js'
import type { Schema } from '../live/schemas/schema.js'
import { objectMeta } from '../live/survey.js'
import type { Resource } from '../model/resource.js'
import { memoized } from '../system/collections.js'

/** What one release of Argo CD knows of a kind, which is less than the API server does. */
export interface ArgoTypes {
  /** Through it Argo CD evens out empty values and quantities, and applies Kubernetes's defaults. */
  goType?: Schema
  /** By this it merges under server-side apply, and reads field managers. */
  mergeSchema: Schema
}

const GROUPS_WITHOUT_GO_TYPES = ['apiextensions.k8s.io', 'apiregistration.k8s.io']

/** A release has the built-in types of the Kubernetes libraries that it was built with. */
function goTypeIn(release: string, wanted: KindVersion): Schema | undefined {
  return GROUPS_WITHOUT_GO_TYPES.includes(wanted.group) ? undefined : builtInSchema(wanted, builtWith(release).goTypes)
}

/** In the likeliest release. The verdict on a write is held against the others. */
export function goTypeOf(resource: Resource): Schema | undefined {
  return goTypeIn(resource.target.instance.settings.version, resource)
}

export function argoTypesOf(release: string, wanted: KindVersion, { schema, isBuiltIn }: ServedKind): ArgoTypes {
  const goType = isBuiltIn ? goTypeIn(release, wanted) : undefined
  return { goType, mergeSchema: goType ?? (isBuiltIn ? schema : published(schema)) }
}

const publishedSchemas = new WeakMap<Schema, Schema>()

/** A CRD as the cluster's OpenAPI v2 document has it: without defaults, and blank below a nullable or open field. */
function published(schema: Schema): Schema {
  if (schema === objectMeta()) return schema
  return memoized(publishedSchemas, schema, () => {
    const { type, fields, values, items, listType, keys, atomicMap } = schema
    if (schema.nullable) return {}
    if (schema.keepsUnknown) return type === 'object' ? { type, atomicMap } : {}
    const result: Schema = { type, listType, keys, atomicMap }
    // A schema may hold itself.
    publishedSchemas.set(schema, result)
    result.fields = fields && Object.fromEntries(Object.entries(fields).map(([key, field]) => [key, published(field)]))
    if (schema.embedded && result.fields)
      result.fields = { apiVersion: {}, kind: {}, ...result.fields, metadata: objectMeta() }
    result.values = values && published(values)
    result.items = items && published(items)
    return result
  })
}
