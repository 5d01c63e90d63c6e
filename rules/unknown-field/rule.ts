import { ignoreRulesFor } from '../../src/diff/ignore-rules.js'
import type { Cluster } from '../../src/live/cluster.js'
import type { Change, Problem } from '../../src/model/change.js'
import { toPointer } from '../../src/model/path.js'
import { memoized, unique } from '../../src/system/collections.js'
import { countOf } from '../../src/system/prose.js'
import type { Rule } from '../rule.js'
import { hasKnownType } from '../shared/effects.js'
import { type Examined, examine, hasGoType, observed } from '../shared/examine.js'
import { fieldName } from '../shared/field-name.js'
import { MERGES_BY_SCHEMA, refusalOf } from '../shared/server-side.js'
import { exposedBy } from './exposed.js'
import { gatedFields } from './gated-fields.js'
import { intendedField } from './intended.js'
import { type Unknown, describe } from './statement.js'

export const unknownField: Rule = {
  id: 'unknown-field',
  summary: 'An object has a field that its schema lacks, which the API server drops or rejects.',
  severity: 'error',
  predict: (cluster) => [...resultsIn(cluster).filter((result) => 'effect' in result), ...gatedFields(cluster)],
  inspect: (cluster) => resultsIn(cluster).filter((result) => 'severity' in result),
}

const byCluster = new WeakMap<Cluster, (Change | Problem)[]>()

function resultsIn(cluster: Cluster): (Change | Problem)[] {
  return memoized(byCluster, cluster, () =>
    examine(cluster).flatMap((examined) => {
      const fields = unknownFields(examined)
      // Go reads keys in any case, so a wrong one does not stop Argo CD from passing the object through its type.
      const isDecoded = hasGoType(examined) && fields.every(({ intended }) => intended?.mistake === 'case')
      const shown = new Set<string>()
      return fields.map((field) =>
        judgeField(examined, field, isDecoded || hasKnownType(examined.resource, field.path), shown),
      )
    }),
  )
}

function unknownFields(examined: Examined): Unknown[] {
  const { resource, facts } = examined
  const [likeliest] = facts.candidates
  // Keys such as `$patch` are directives to kubectl and Kustomize.
  const fields = observed(examined, ({ unknown }) => unknown).filter(({ path }) => !fieldName(path).startsWith('$'))
  return fields.map((field) => {
    const addedIn = facts.addedIn?.(field.path)
    const intended = likeliest && !addedIn ? intendedField(resource.data, likeliest.schema, field) : undefined
    const mayBeNew = facts.mayBeNewer && (!intended || intended.mistake === 'synonym')
    const assumptions = mayBeNew ? unique([...field.assumptions, facts.assumption(likeliest)]) : field.assumptions
    return { ...field, assumptions, intended, addedIn }
  })
}

/** `shown` holds the other fields that an earlier result on this object has exposed. */
function judgeField(examined: Examined, field: Unknown, isDecoded: boolean, shown: Set<string>): Change | Problem {
  const { resource } = examined
  const { path, value, tolerated } = field
  const refusal = tolerated
    ? undefined
    : refusalOf(resource, !isDecoded ? MERGES_BY_SCHEMA : examined.facts.builtIn ? [] : ['server-side-diff'])
  const problem = (severity: Problem['severity'], outcome: string): Problem => ({
    ...describe(examined, field, outcome),
    target: resource.target,
    resource,
    severity,
    fields: [path],
  })
  if (refusal?.severity === 'error') return problem('error', refusal.outcome)

  // Ignore rules take a custom resource's unknown field out before it can expose anything.
  const mayExpose =
    !isDecoded &&
    resource.strategies.join() === 'client-side' &&
    (examined.facts.builtIn || ignoreRulesFor(resource).length === 0)
  const exposed = (mayExpose ? exposedBy(examined, path) : []).filter((other) => !shown.has(toPointer(other.path)))
  for (const other of exposed) shown.add(toPointer(other.path))
  if (resource.role === 'hook' || isDecoded || (value === null && exposed.length === 0)) {
    if (refusal?.severity === 'warning') return problem('warning', refusal.outcome)
    return problem(
      field.intended && value !== null ? 'warning' : 'note',
      'it has no effect, although Argo CD reports no difference',
    )
  }

  const statement = describe(
    examined,
    field,
    refusal?.severity === 'warning' ? 'the API server drops or rejects it' : 'the API server drops it',
  )
  if (exposed.length > 0)
    statement.details.push(`because of it, Argo CD also stops evening out ${countOf(exposed.length, 'other field')}`)
  return {
    ...statement,
    resource,
    effect: tolerated ? 'zero-dropped' : 'pruned',
    fields: [...(value === null ? [] : [{ path, live: undefined }]), ...exposed],
  }
}
