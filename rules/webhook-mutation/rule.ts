import {
  type Cluster,
  type Json,
  type Path,
  type Problem,
  type Remedy,
  type Resource,
  type Rule,
  type Statement,
  type Step,
  type Write,
  type WrittenField,
  fieldName,
  isEmpty,
  isObject,
  memoized,
  nameOf,
  placeIn,
  stablePointer,
  valueAt,
} from '../../src/api.js'
import { gatekeeperMutations } from './gatekeeper.js'
import { kyvernoMutations } from './kyverno/policies.js'
import { type Mutation, writesBetween } from './mutation.js'
import { opaqueWebhooks } from './opaque.js'

export const webhookMutation: Rule = {
  id: 'webhook-mutation',
  summary: 'A Kyverno or Gatekeeper mutation overwrites a field that Git declares.',
  severity: 'error',
  predict: (resource, cluster) =>
    mutationsOf(resource, cluster).flatMap((mutation) =>
      mutation.writes
        .flatMap(({ path, live }) => perLine(resource, path, live))
        .map((field) => toWrite(mutation, field)),
    ),
  check: (resource, cluster) =>
    resource.role === 'compared' ? mutationsOf(resource, cluster).flatMap(unevaluatedNote) : [],
  inspect: opaqueWebhooks,
}

const byResource = new WeakMap<Resource, Mutation[]>()

function mutationsOf(resource: Resource, cluster: Cluster): Mutation[] {
  return memoized(byResource, resource, () => [
    ...gatekeeperMutations(resource, cluster),
    ...kyvernoMutations(resource, cluster),
  ])
}

/** A map that is written over one in Git is as many writes as it changes lines. */
function perLine({ data }: Resource, path: Path, live: Json | undefined): WrittenField[] {
  const declared = valueAt(data, ...path)
  return isObject(declared) && isObject(live) ? writesBetween(declared, live, path) : [{ path, live }]
}

function unevaluatedNote({ policy, place, resource, unevaluated }: Mutation): Problem[] {
  if (unevaluated === undefined) return []
  return [
    {
      target: resource.target,
      resource,
      severity: 'note',
      message: `what ${nameOf(policy)} does to ${nameOf(resource)} is not known, as it needs ${unevaluated}`,
      cause: place,
      commonCause: nameOf(policy),
      key: `unevaluated ${policy.name} ${stablePointer(policy.data, place.path)}`,
      remedies: [
        { kind: 'strategy', description: 'set ServerSideDiff=true, or list what it overwrites under controllers' },
      ],
    },
  ]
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
