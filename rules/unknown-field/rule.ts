import {
  type Cluster,
  type Consequence,
  type Examined,
  MERGES_BY_SCHEMA,
  type Path,
  type Problem,
  type Resource,
  type Rule,
  type Write,
  evenedOut,
  examined,
  fieldName,
  goTypeOf,
  isIgnoredByName,
  memoized,
  observed,
  refusalOf,
  separately,
  unique,
  valueAt,
  withKnownTypes,
} from '../../src/api.js'
import { gatedFields } from './gated-fields.js'
import { intendedField } from './intended.js'
import { type Unknown, describe } from './statement.js'

export const unknownField: Rule = {
  id: 'unknown-field',
  summary: 'An object has a field that its schema lacks, which the API server drops or rejects.',
  severity: 'error',
  predict: (resource, cluster) => [
    ...sightingsIn(resource, cluster).flatMap((sighting) =>
      sighting.refusal?.severity === 'error' ? [] : dropping(sighting),
    ),
    ...separately(() => gatedFields(resource)),
  ],
  check: (resource, cluster) =>
    sightingsIn(resource, cluster)
      .filter(({ refusal }) => refusal?.severity === 'error' || resource.role === 'hook')
      .map(undifferenced),
  inspect: (_, verdicts) =>
    verdicts.flatMap(({ write, outcome }) => {
      const sighting = outcome === 'hidden' ? byWrittenFields.get(write.fields) : undefined
      return sighting ? undifferenced(sighting) : []
    }),
}

/** One unknown field, and what server-side apply makes of it. */
interface Sighting {
  seen: Examined
  field: Unknown
  refusal: Consequence | undefined
}

const byResource = new WeakMap<Resource, Sighting[]>()
const byWrittenFields = new WeakMap<Write['fields'], Sighting>()

function sightingsIn(resource: Resource, cluster: Cluster): Sighting[] {
  const seen = examined(resource, cluster)
  if (!seen?.surveys.some(({ unknown }) => unknown.length > 0)) return []
  return memoized(byResource, resource, () =>
    unknownFields(seen).map((field) => {
      const isCompared = reachesTheDiff(resource, field.path)
      // A dry run is sent ignored fields too, and a custom resource as it was written.
      const isSent = isCompared || !seen.facts.builtIn
      const failing =
        isCompared && !isIgnoredByName(resource, field.path)
          ? MERGES_BY_SCHEMA
          : isSent
            ? (['server-side-diff'] as const)
            : []
      return { seen, field, refusal: field.tolerated ? undefined : refusalOf(resource, failing) }
    }),
  )
}

/** A Go type takes the field out first, if it reads the object at all, and so does an entry of `knownTypeFields`. */
function reachesTheDiff(resource: Resource, path: Path): boolean {
  const { settings } = resource.target.instance
  const evened = withKnownTypes(evenedOut(resource.data, goTypeOf(resource)), resource, settings)
  return valueAt(evened, ...path) !== undefined
}

function unknownFields(seen: Examined): Unknown[] {
  const { resource, facts } = seen
  const [likeliest] = facts.candidates
  // Keys such as `$patch` are directives to kubectl and Kustomize.
  const fields = observed(seen, ({ unknown }) => unknown).filter(({ path }) => !fieldName(path).startsWith('$'))
  return fields.map((field) => {
    const addedIn = facts.addedIn?.(field.path)
    const intended = likeliest && !addedIn ? intendedField(resource.data, likeliest.schema, field) : undefined
    const mayBeNew = facts.mayBeNewer && (!intended || intended.mistake === 'synonym')
    const assumptions = mayBeNew ? unique([...field.assumptions, facts.assumption(likeliest)]) : field.assumptions
    return { ...field, assumptions, intended, addedIn }
  })
}

function dropping(sighting: Sighting): Write {
  const { seen, field, refusal } = sighting
  const outcome = refusal?.severity === 'warning' ? 'the API server drops or rejects it' : 'the API server drops it'
  const fields = [{ path: field.path, live: undefined }]
  byWrittenFields.set(fields, sighting)
  return {
    ...describe(seen, field, outcome),
    stage: 'storage',
    fields,
    ignorable: field.tolerated,
    silentWhenHidden: true,
  }
}

/** A field that makes no difference to Argo CD may still fail the sync, or be a setting that never takes effect. */
function undifferenced({ seen, field, refusal }: Sighting): Problem {
  const { resource } = seen
  const isMeant = field.intended && field.value !== null
  const { severity, outcome }: Consequence =
    refusal && refusal.severity !== 'note'
      ? refusal
      : { severity: isMeant ? 'warning' : 'note', outcome: 'it has no effect, although Argo CD reports no difference' }
  return { ...describe(seen, field, outcome), target: resource.target, resource, severity, fields: [field.path] }
}
