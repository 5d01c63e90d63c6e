import {
  type Path,
  type Problem,
  type RefusedChange,
  type Remedy,
  type Resource,
  type Rule,
  SYNC_OPTIONS,
  annotationOptions,
  dotted,
  fieldName,
  identityOf,
  immutableFieldsOf,
  isEmpty,
  isKeptFromLive,
  isRecreated,
  nameOf,
  placeIn,
  printYaml,
  refusedChanges,
  schemaAt,
  valueAt,
  varies,
} from '../../src/api.js'

const RECREATE = ['Force=true', 'Replace=true']

export const immutableChange: Rule = {
  id: 'immutable-change',
  summary: 'A change edits a field that the API server refuses to update.',
  severity: 'error',
  compare({ before, after }) {
    if (before.target.destination !== after.target.destination) return []
    const earlier = new Map(before.resources.filter(staysOnCluster).map((resource) => [identityOf(resource), resource]))
    return after.resources.filter(staysOnCluster).flatMap((resource) => {
      const old = earlier.get(identityOf(resource))
      if (!old || (old.data === resource.data && old.secretDigest === resource.secretDigest) || isRecreated(resource))
        return []
      const facts = after.cluster.schemas.factsOf(resource)
      const [likeliest] = facts?.candidates ?? []
      if (!facts || !likeliest) return []
      const kind = { schema: likeliest.schema, isBuiltIn: facts.builtIn }
      const edits = [
        ...refusedChanges(old.data, resource.data, kind, resource.applyMode).filter(
          ({ field }) => !isMasked(resource, field),
        ),
        ...maskedChanges(old, resource),
      ]
      const isCertain = ({ field }: RefusedChange) =>
        facts.builtIn ||
        (!facts.isDoubtful && facts.candidates.every(({ schema }) => schemaAt(schema, field)?.immutable))
      return edits.flatMap((edit) => {
        const paths = edit.paths.filter((path) => !isKeptFromLive(resource, path) && !varies(resource, path))
        const assumptions = [...(isCertain(edit) ? [] : [facts.assumption(likeliest)]), ...doubtsAbout(old, resource)]
        return paths.length > 0 ? { ...describe(resource, { ...edit, paths }), assumptions } : []
      })
    })
  },
}

/** Hooks are deleted before they are made again. */
function staysOnCluster({ role, name }: Resource): boolean {
  return role === 'compared' && name !== ''
}

/** A Secret's values are masked, so only their digest shows a change. */
function maskedChanges(old: Resource, resource: Resource): RefusedChange[] {
  if (old.secretDigest === resource.secretDigest) return []
  return immutableFieldsOf(old.data, resource.data, resource.applyMode)
    .filter(({ field }) => isMasked(resource, field) && !isEmpty(valueAt(resource.data, ...field) ?? null))
    .map(({ field }) => ({ field, paths: [field] }))
}

function isMasked({ secretDigest }: Resource, [key]: Path): boolean {
  return secretDigest !== undefined && (key === 'data' || key === 'stringData')
}

function doubtsAbout(old: Resource, resource: Resource): string[] {
  const doubts = old.provisional ? [old.provisional] : []
  if (valueAt(old.data, 'spec', 'ttlSecondsAfterFinished') !== undefined)
    doubts.push('the Job has not yet deleted itself')
  if (resource.applyMode === 'replace')
    doubts.push('the sync is not forced, since Replace=true alone updates the object in place')
  return doubts
}

function describe(resource: Resource, { field, paths }: RefusedChange): Problem {
  const verb = fieldName(field) === 'storage' ? 'shrinks' : 'edits'
  const [first = field] = paths
  return {
    target: resource.target,
    resource,
    severity: 'error',
    fields: paths,
    key: dotted(field),
    message: `this change ${verb} ${dotted(field)} of ${nameOf(resource)}, which the API server refuses, so the sync fails`,
    cause: placeIn(resource, ...first),
    remedies: [
      { kind: 'source', description: `keep ${fieldName(field)} as it was, or give the ${resource.kind} a new name` },
      recreation(resource),
    ],
  }
}

function recreation(resource: Resource): Remedy {
  if (resource.kind === 'StatefulSet')
    return {
      kind: 'strategy',
      description: 'run kubectl delete statefulset --cascade=orphan before the sync, which leaves its pods running',
    }
  if (resource.kind !== 'Job')
    return {
      kind: 'strategy',
      description: `delete ${nameOf(resource)} by hand before the sync, if it holds nothing that must be kept`,
    }
  const others = annotationOptions(resource, SYNC_OPTIONS).filter((option) => !RECREATE.includes(option))
  const value = [...others, ...RECREATE].join(',')
  return {
    kind: 'strategy',
    description: `annotate ${nameOf(resource)} with ${RECREATE.join(',')}`,
    consequence: 'every sync deletes the Job and runs it again',
    snippet: printYaml({ metadata: { annotations: { [SYNC_OPTIONS]: value } } }),
    steps: [{ action: 'set', place: placeIn(resource, 'metadata', 'annotations', SYNC_OPTIONS), value }],
  }
}
