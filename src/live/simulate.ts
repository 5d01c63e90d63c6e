import type { Write, WrittenField } from '../model/change.js'
import { type JsonObject, type Path, withValue } from '../model/json.js'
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
): Simulation {
  const fieldsAt = (stage: Write['stage']): WrittenField[] =>
    writes.flatMap((write) => (write.stage === stage ? write.fields : []))
  const server = new ApiServer(kind, fieldsAt('admission'))
  const synced = server.sync(server.written(desired, fieldsAt('render')), mode)
  const live = writes
    .filter(({ stage }) => stage === 'controller')
    .reduce((before, write) => server.update(before, write.fields, managerOf(write)), synced)
  return { desired, live, server }
}
