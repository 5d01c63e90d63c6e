import type { Write, WrittenField } from '../model/change.js'
import {
  type Json,
  type JsonObject,
  type Path,
  isEqual,
  isObject,
  mapEntries,
  valueAt,
  withValue,
} from '../model/json.js'
import { MASK, valueDigest } from '../model/manifest.js'
import type { Resource } from '../model/resource.js'
import {
  ApiServer,
  type ApplyMode,
  type Live,
  type ServedKind,
  storedPath,
  withStringDataFolded,
} from './api-server.js'
import { withTrackingMark } from './tracking.js'

export const UNKNOWN_MANAGER = 'a manager of unknown name'

export interface Simulation {
  desired: JsonObject
  live: Live
  /** Takes the next sync, and server-side diff's dry run. */
  server: ApiServer
}

/** The object that Argo CD applies and compares. */
export function desiredState(resource: Resource, data = resource.data): JsonObject {
  const placed = withValue(data, ['metadata', 'namespace'], resource.namespace || undefined)
  return withTrackingMark(placed, resource)
}

/** As ignore rules meet it. */
export function comparedState(resource: Resource): JsonObject {
  return withStringDataFolded(desiredState(resource))
}

/** The path as Argo CD's diff has it. */
export function comparedPath({ data }: Resource, path: Path): Path {
  return storedPath(data, path)
}

/** The first sync, through admission and storage, and then each controller in turn. */
export function simulate(
  desired: JsonObject,
  kind: ServedKind,
  mode: ApplyMode,
  writes: readonly Write[],
  managerOf: (write: Write) => string,
): Simulation & { afterNextSync: (sent: JsonObject) => Live } {
  const fieldsAt = (stage: Write['stage']): WrittenField[] =>
    writes.flatMap((write) => (write.stage === stage ? write.fields : []))
  const server = new ApiServer(kind, fieldsAt('admission'))
  const synced = server.sync(server.written(desired, fieldsAt('render')), mode)
  const controllers = writes.filter(({ stage }) => stage === 'controller')
  const live = controllers.reduce((before, write) => server.update(before, write.fields, managerOf(write)), synced)
  const afterNextSync = (sent: JsonObject): Live => {
    const next = server.sync(sent, mode, live)
    // A key can be written twice to the same effect. An item's index cannot.
    const isRepeated = ({ path, live: value }: WrittenField) => {
      if (value !== undefined && typeof path.at(-1) === 'string') return true
      const at = storedPath(desired, value === undefined && typeof path.at(-1) === 'number' ? path.slice(0, -1) : path)
      return !isEqual(valueAt(next.object, ...at), valueAt(live.object, ...at))
    }
    return controllers.reduce(
      (before, write) => server.update(before, write.fields.filter(isRepeated), managerOf(write)),
      next,
    )
  }
  return { desired, live, server, afterNextSync }
}

/** Git's Secret values are masks. So a written value that is the same as Git's has to be that mask too. */
export function withMaskedValues(write: Write, { keyDigests }: Resource): Write {
  if (!keyDigests) return write
  const masked = (value: Json | undefined, path: Path): Json | undefined => {
    const [field, key, ...deeper] = path
    if ((field !== 'data' && field !== 'stringData') || deeper.length > 0) return value
    if (key === undefined)
      return isObject(value) ? mapEntries(value, (inner, name) => masked(inner, [field, name])) : value
    const bytes = typeof value === 'string' && Buffer.from(value, field === 'data' ? 'base64' : 'utf8')
    return bytes && bytes.length > 0 && valueDigest(bytes) === keyDigests[key] ? MASK : value
  }
  return { ...write, fields: write.fields.map(({ path, live }) => ({ path, live: masked(live, path) })) }
}
