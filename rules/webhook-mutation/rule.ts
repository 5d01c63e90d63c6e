import {
  type Cluster,
  type JsonObject,
  type Remedy,
  type Resource,
  type Rule,
  type Statement,
  type Step,
  type Write,
  type WrittenField,
  fieldName,
  groupBy,
  isEmpty,
  isEqual,
  isObject,
  nameOf,
  oncePer,
  placeIn,
  unique,
  valueAt,
} from '../../src/api.js'
import { gatekeeperMutations } from './gatekeeper.js'
import { kyvernoMutations } from './kyverno.js'
import type { Mutation } from './mutation.js'
import { opaqueWebhooks } from './opaque.js'

export const webhookMutation: Rule = {
  id: 'webhook-mutation',
  summary: 'A Kyverno or Gatekeeper mutation overwrites a field that Git declares.',
  severity: 'error',
  predict: (resource, cluster) =>
    (mutationsIn(cluster).get(resource) ?? []).flatMap((mutation) =>
      mutation.writes.flatMap((write) => changedBy(write, resource.data)).map((field) => toWrite(mutation, field)),
    ),
  inspect: opaqueWebhooks,
}

const mutationsIn = oncePer((cluster: Cluster) =>
  groupBy([...gatekeeperMutations(cluster), ...kyvernoMutations(cluster)], ({ resource }) => resource),
)

/** One field for each line that a write changes. A list that is written whole stays whole. */
function changedBy({ path, live }: WrittenField, data: JsonObject): WrittenField[] {
  const declared = valueAt(data, ...path)
  if (isEqual(declared, live)) return []
  if (!isObject(declared) || !isObject(live)) return [{ path, live }]
  return unique([...Object.keys(declared), ...Object.keys(live)]).flatMap((key) =>
    changedBy({ path: [...path, key], live: valueAt(live, key) }, data),
  )
}

function toWrite({ policy, place, resource, assumptions }: Mutation, field: WrittenField): Write {
  return {
    stage: 'admission',
    fields: [field],
    ...wordingOf(resource, nameOf(policy), field),
    related: [{ message: `${nameOf(policy)} changes it here`, place }],
    commonCause: nameOf(policy),
    evidence: [policy],
    assumptions,
  }
}

function wordingOf(resource: Resource, policy: string, { path, live }: WrittenField): Statement {
  const object = nameOf(resource)
  const absentFrom = path.findIndex((_, depth) => valueAt(resource.data, ...path.slice(0, depth + 1)) === undefined)
  const declaredAt = absentFrom < 0 ? path : path.slice(0, absentFrom)
  const isEmptyThere = isEmpty(valueAt(resource.data, ...declaredAt) ?? null)
  const cause = placeIn(resource, ...(isEmptyThere ? declaredAt : path))
  const key = fieldName(cause.path)
  const fix = (description: string, step: Step): Remedy[] => [{ kind: 'source', description, steps: [step] }]
  if (live === undefined || isEmptyThere) {
    const fault = live === undefined ? `${key}, which ${policy} removes` : `an empty ${key}, which ${policy} fills`
    const remedies = fix(`remove ${key} from ${object}`, { action: 'remove', place: cause })
    return { message: `${object} declares ${fault} on admission`, cause, remedies }
  }
  const fault =
    absentFrom < 0 ? `declares ${key}, which ${policy} overwrites` : `leaves out ${key}, which ${policy} adds`
  const remedies = fix(`declare ${key} as the policy writes it`, { action: 'set', place: cause, value: live })
  return { message: `${object} ${fault} on admission`, cause, remedies }
}
