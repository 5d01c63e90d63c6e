import type { FieldChange } from '../model/change.js'
import { type JsonObject, type Path, objectAt, withValue } from '../model/json.js'
import { isSecret } from '../model/manifest.js'
import type { Resource } from '../model/resource.js'

/** The path as Argo CD's diff sees it, with a Secret's `stringData` folded into `data`. */
export function comparedPath({ data }: Resource, path: Path): Path {
  return path[0] === 'stringData' && isSecret(data) ? ['data', ...path.slice(1)] : path
}

/** The object that ignore rules run on for the Git side. */
export function desiredSide({ data, namespace }: Resource): JsonObject {
  const placed = namespace ? withValue(data, ['metadata', 'namespace'], namespace) : data
  if (!isSecret(data) || !('stringData' in data)) return placed
  return {
    ...withValue(placed, ['stringData'], undefined),
    data: { ...objectAt(data, 'data'), ...objectAt(data, 'stringData') },
  }
}

export function liveSide(resource: Resource, fields: readonly FieldChange[]): JsonObject {
  return fields.reduce(
    (live, field) => withValue(live, comparedPath(resource, field.path), field.live),
    desiredSide(resource),
  )
}
