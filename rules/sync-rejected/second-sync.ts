import {
  type Allocation,
  type Cluster,
  type Problem,
  type Remedy,
  type Resource,
  SYNC_OPTIONS,
  annotationOptions,
  blankedAllocations,
  examined,
  fieldName,
  isKeptFromLive,
  isRecreated,
  nameOf,
  placeIn,
  valueAt,
} from '../../src/api.js'

const REPLACE = 'Replace=true'

/** The first sync passes, and each later one is refused, although Git has not changed. Hooks are made anew. */
export function refusedAgain(resource: Resource, cluster: Cluster): Problem[] {
  const { data, applyMode, role, target, kind } = resource
  const known = examined(resource, cluster)
  const schema = known?.facts.builtIn ? known.facts.candidates[0]?.schema : undefined
  if (!schema || !applyMode || role !== 'compared' || isRecreated(resource)) return []
  const blanked = blankedAllocations(data, { schema, isBuiltIn: true, hasStatusEndpoint: true }, applyMode)
  const [first] = blanked.filter(({ path }) => !isKeptFromLive(resource, path))
  if (!first) return []

  const field = first.path.slice(0, first.path.indexOf('labels') + 1 || 2)
  const isReplaced = applyMode === 'replace'
  // The field then stays OutOfSync, and the rule empty-value says so at the same line.
  if (!isReplaced && resource.strategies.join() === 'client-side') return []
  const appliesAll = !target.application?.syncOptions.includes('ApplyOutOfSyncOnly=true')
  const cause = isReplaced ? replaceOption(resource) : placeIn(resource, ...blankIn(resource, first))
  return [
    {
      target,
      resource,
      severity: isReplaced ? 'error' : 'warning',
      key: 'second sync',
      message: isReplaced
        ? `${nameOf(resource)} is replaced without its ${fieldName(field)}, which ${first.event}, so every sync after the first fails`
        : `${nameOf(resource)} blanks its ${fieldName(field)}, which ${first.event}, so the next sync that applies it fails`,
      cause,
      assumptions: [
        first.assumption,
        appliesAll
          ? undefined
          : `the ${kind} is applied again, which ApplyOutOfSyncOnly=true does only once it differs`,
        valueAt(data, 'spec', 'ttlSecondsAfterFinished') === undefined
          ? undefined
          : 'the Job has not yet deleted itself',
      ].filter((assumption) => assumption !== undefined),
      remedies: isReplaced
        ? [stopReplacing(resource)]
        : [
            {
              kind: 'source',
              description: `delete ${fieldName(cause.path)}`,
              steps: [{ action: 'remove', place: cause }],
            },
          ],
    },
  ]
}

function blankIn({ data }: Resource, { path }: Allocation) {
  return path.slice(0, path.findLastIndex((_, depth) => valueAt(data, ...path.slice(0, depth + 1)) !== undefined) + 1)
}

function replaceOption(resource: Resource) {
  const isOwn = annotationOptions(resource, SYNC_OPTIONS).includes(REPLACE)
  return isOwn ? placeIn(resource, 'metadata', 'annotations', SYNC_OPTIONS) : placeIn(resource, 'metadata', 'name')
}

function stopReplacing(resource: Resource): Remedy {
  const own = annotationOptions(resource, SYNC_OPTIONS)
  if (resource.kind === 'PersistentVolumeClaim') {
    const where = own.includes(REPLACE)
      ? nameOf(resource)
      : 'the Application, and set it only on the objects that need it'
    return { kind: 'strategy', description: `take ${REPLACE} off ${where}` }
  }
  const place = placeIn(resource, 'metadata', 'annotations', SYNC_OPTIONS)
  return {
    kind: 'strategy',
    description: `annotate ${nameOf(resource)} with Force=true`,
    consequence: `every sync deletes the ${resource.kind} and runs it again`,
    steps: [{ action: 'set', place, value: [...own, 'Force=true'].join(',') }],
  }
}
