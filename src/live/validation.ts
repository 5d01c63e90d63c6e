import type { JsonObject } from '../model/json.js'
import { startsWith } from '../model/path.js'
import { memoized, uniqueBy } from '../system/collections.js'
import { groupKindOf } from './built-in-defaults.js'
import type { Schema } from './schemas/schema.js'
import { KUBERNETES, tableOf } from './schemas/table.js'
import { Field, type Refusal, SUBDOMAIN, checkMetadata } from './validation/field.js'
import { KIND_CHECKS } from './validation/kinds.js'
import { structuralRefusals } from './validation/structure.js'

export type { Refusal }

// Applications and both sides of a change share rendered data, so each object is checked once.
const checked = new WeakMap<JsonObject, Map<Schema | undefined, Refusal[]>>()

/** Why the API server would refuse to create this object. Without a schema, only its metadata is checked. */
export function refusalsOf(object: JsonObject, schema: Schema | undefined): Refusal[] {
  const bySchema = memoized(checked, object, () => new Map<Schema | undefined, Refusal[]>())
  return memoized(bySchema, schema, () => findRefusals(object, schema))
}

function findRefusals(object: JsonObject, schema: Schema | undefined): Refusal[] {
  const groupKind = groupKindOf(object)
  const isBuiltIn = Object.hasOwn(tableOf(KUBERNETES).catalogue.kinds, groupKind)
  const structural = structuralRefusals(object, schema ?? {}, isBuiltIn)
  // The server validates nothing that it cannot decode.
  if (isBuiltIn && structural.some(({ reason }) => reason === 'type'))
    return structural.filter(({ reason }) => reason === 'type' || reason === 'duplicate')

  const further: Refusal[] = []
  const root = Field.of(object, further)
  checkMetadata(root.at('metadata'))
  const [nameFormat, check] = (schema && (isBuiltIn ? KIND_CHECKS.get(groupKind) : [SUBDOMAIN])) ?? []
  if (nameFormat) root.at('metadata', 'name').mustBe(nameFormat)
  check?.(root)
  const refusals = causesAmong([...structural, ...further])
  return groupKind === 'apps/StatefulSet' ? refusals.map(datedInStatefulSet) : refusals
}

/** An older server takes any pod and claim in a StatefulSet, whose controller then fails to make them. */
function datedInStatefulSet(refusal: Refusal): Refusal {
  const isUnchecked = /^spec\/(template\/spec\/(?!restartPolicy)|volumeClaimTemplates\/)/.test(refusal.path.join('/'))
  return isUnchecked && refusal.reason !== 'keyless' ? { ...refusal, since: '1.34.0' } : refusal
}

/** What is wrong inside an absent field or a repeated item is no cause of its own. */
function causesAmong(refusals: Refusal[]): Refusal[] {
  const whole = refusals.filter(
    ({ reason, onlyServerSide }) => !onlyServerSide && (reason === 'absent' || reason === 'duplicate'),
  )
  const causes = refusals.filter(
    ({ path }) => !whole.some((other) => other.path.length < path.length && startsWith(path, other.path)),
  )
  const certainFirst = causes.toSorted((left, right) => Number(!!left.onlyServerSide) - Number(!!right.onlyServerSide))
  return uniqueBy(certainFirst, ({ path }) => path.join('\0'))
}
