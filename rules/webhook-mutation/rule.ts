import type { Cluster } from '../../src/live/cluster.js'
import type { Change, FieldChange, Step } from '../../src/model/change.js'
import { placeIn } from '../../src/model/document.js'
import { isSecret, nameOf } from '../../src/model/manifest.js'
import { toPointer } from '../../src/model/path.js'
import { groupBy, uniqueBy } from '../../src/system/collections.js'
import type { Rule } from '../rule.js'
import { hasGoType } from '../shared/effects.js'
import { fieldName } from '../shared/field-name.js'
import { gatekeeperMutations } from './gatekeeper.js'
import { kyvernoMutations } from './kyverno.js'
import { type Mutation, filledBy, overwrittenBy } from './mutation.js'
import { opaqueWebhooks } from './opaque.js'

export const webhookMutation: Rule = {
  id: 'webhook-mutation',
  summary: 'A Kyverno or Gatekeeper mutation overwrites a field that Git declares.',
  severity: 'error',
  predict(cluster) {
    const mutations = [...gatekeeperMutations(cluster), ...kyvernoMutations(cluster)]
    return [...groupBy(mutations, ({ resource }) => resource).values()].flatMap((own) => changesOf(cluster, own))
  },
  inspect: opaqueWebhooks,
}

/** Of several writes to one field, the last stands. */
function changesOf(cluster: Cluster, mutations: [Mutation, ...Mutation[]]): Change[] {
  const [{ resource }] = mutations
  const schema = hasGoType(cluster, resource) ? cluster.schemas.factsOf(resource)?.candidates[0]?.schema : undefined
  const writes = mutations.flatMap((mutation) => mutation.writes.map((write) => ({ mutation, write })))
  const last = [...new Map(writes.map((entry) => [toPointer(entry.write.path), entry])).values()]
  const overwrites = last.flatMap(({ mutation, write }) =>
    overwrittenBy(write, resource)
      // A Secret's values are masked, so they cannot be compared with the policy's.
      .filter(({ path }) => path[0] === 'metadata' || !isSecret(resource.data))
      .map((field) => toChange(mutation, field)),
  )
  const fills = last.flatMap(({ mutation, write }) =>
    schema ? filledBy(write, resource, schema).map((field) => toFilling(mutation, field)) : [],
  )
  return [...overwrites, ...uniqueBy(fills, ({ fields }) => fields.map(({ path }) => toPointer(path)).join())]
}

function toFilling(mutation: Mutation, field: FieldChange): Change {
  const { policy, resource } = mutation
  const key = fieldName(field.path)
  const steps: Step[] = [{ action: 'remove', place: placeIn(resource, ...field.path) }]
  return {
    ...toChange(mutation, field),
    effect: 'empty-filled',
    message: `${nameOf(resource)} declares an empty ${key}, which ${nameOf(policy)} fills on admission`,
    remedies: [{ kind: 'source', description: `remove ${key} from ${nameOf(resource)}`, steps }],
  }
}

function toChange({ policy, place, resource, assumptions }: Mutation, field: FieldChange): Change {
  const { path, live } = field
  const cause = placeIn(resource, ...path)
  const key = fieldName(path)
  const step: Step =
    live === undefined ? { action: 'remove', place: cause } : { action: 'set', place: cause, value: live }
  return {
    resource,
    effect: 'webhook-overwrites',
    fields: [field],
    message: `${nameOf(resource)} declares ${key}, which ${nameOf(policy)} ${live === undefined ? 'removes' : 'overwrites'} on admission`,
    cause,
    related: [{ message: `${nameOf(policy)} changes it here`, place }],
    evidence: [policy],
    assumptions,
    remedies: [
      {
        kind: 'source',
        description:
          live === undefined ? `remove ${key} from ${nameOf(resource)}` : `declare ${key} as the policy writes it`,
        steps: [step],
      },
    ],
  }
}
