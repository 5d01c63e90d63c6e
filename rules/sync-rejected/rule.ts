import {
  type Problem,
  type Resource,
  type Rule,
  SYNC_OPTIONS,
  annotationOptions,
  isAtLeast,
  nameOf,
  placeIn,
  separately,
  valueAt,
} from '../../src/api.js'
import { failedComparisons } from './comparison.js'
import { invalidObjects } from './invalid.js'
import { refusedAgain } from './second-sync.js'
import { tooLarge } from './too-large.js'
import { unmarkable } from './tracking-mark.js'
import { misspeltKind, unservedVersion } from './unserved.js'

const CHECKS = [
  nameless,
  forcedServerSide,
  tooLarge,
  unmarkable,
  misspeltKind,
  unservedVersion,
  refusedAgain,
  failedComparisons,
]

export const syncRejected: Rule = {
  id: 'sync-rejected',
  summary: 'The API server refuses an object, so the sync fails.',
  severity: 'error',
  check: (resource, cluster) => CHECKS.flatMap((find) => separately(() => find(resource, cluster))),
  inspect: invalidObjects,
}

/** Argo CD completes a `generateName` only for hooks. Without an Application, the object may be a mere snippet. */
function nameless(resource: Resource): Problem[] {
  const { target, name, role, kind, data } = resource
  if (name !== '' || role !== 'compared' || !target.application || valueAt(data, 'metadata', 'name')) return []
  const isGenerated = valueAt(data, 'metadata', 'generateName') !== undefined
  // An empty name is just what a missing default of an unrendered dependency leaves behind.
  if (resource.provisional && !isGenerated) return []
  return [
    {
      target,
      resource,
      severity: 'error',
      message: `this ${kind} has ${isGenerated ? 'only a generateName and is no hook' : 'no name'}, so it never syncs`,
      cause: placeIn(resource, 'metadata', isGenerated ? 'generateName' : 'name'),
      key: 'name',
      remedies: [{ kind: 'source', description: `give it a metadata.name${isGenerated ? ', or make it a hook' : ''}` }],
    },
  ]
}

/** kubectl refuses the two together, before the server is asked. Older releases of Argo CD skip its check. */
function forcedServerSide(resource: Resource): Problem[] {
  if (resource.applyMode !== 'server-side' || !annotationOptions(resource, SYNC_OPTIONS).includes('Force=true'))
    return []
  if (!resource.target.instance.settings.release.ask((release) => isAtLeast(release, 3, 2))) return []
  const cause = placeIn(resource, 'metadata', 'annotations', SYNC_OPTIONS)
  const value = [...annotationOptions(resource, SYNC_OPTIONS), 'Replace=true'].join(',')
  return [
    {
      target: resource.target,
      resource,
      severity: 'error',
      message: `${nameOf(resource)} has Force=true, which server-side apply does not take, so the sync fails`,
      cause,
      key: 'force',
      remedies: [
        {
          kind: 'strategy',
          description: 'add Replace=true, or delete Force=true',
          consequence: `every sync deletes the ${resource.kind} and makes it anew`,
          steps: [{ action: 'set', place: cause, value }],
        },
      ],
    },
  ]
}
