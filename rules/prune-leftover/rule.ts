import {
  COMPARE_OPTIONS,
  type Problem,
  type Remedy,
  type Resource,
  type Revised,
  type Rule,
  SYNC_OPTIONS,
  annotationOptions,
  identityOf,
  nameOf,
  placeIn,
  statusOf,
} from '../../src/api.js'

export const pruneLeftover: Rule = {
  id: 'prune-leftover',
  summary: 'An object leaves Git while pruning is off, so it stays on the cluster and keeps the Application OutOfSync.',
  severity: 'error',
  compare(revised) {
    const { before, after } = revised
    if (!after.target.application || [before, after].some(({ target }) => statusOf(target) !== 'checked')) return []
    const kept = new Set(after.resources.map(identityOf))
    return before.resources
      .filter((old) => old.role === 'compared' && old.name !== '' && !kept.has(identityOf(old)))
      .filter((old) => !annotationOptions(old, COMPARE_OPTIONS).includes('IgnoreExtraneous'))
      .filter((old) => after.cluster.named(old.group, old.kind, old.namespace, old.name).length === 0)
      .flatMap((old) => leftover(old, revised))
  },
}

function leftover(old: Resource, { after: { target, resources } }: Revised): Problem[] {
  const { application } = target
  if (!application) return []
  const { automated, manifest, syncOptions } = application
  const isProtected = [...annotationOptions(old, SYNC_OPTIONS), ...syncOptions].includes('Prune=false')
  if (automated?.prune && !isProtected) return []

  const successor = resources.find(
    (next) => next.kind === old.kind && next.stableName !== undefined && next.stableName === old.stableName,
  )
  const prunePlace = placeIn(manifest, 'spec', 'syncPolicy', 'automated', 'prune')
  const turnOn: Remedy = {
    kind: 'strategy',
    description: 'turn on automated pruning',
    consequence: 'Argo CD deletes every object that has left Git, now and from then on',
    steps: [{ action: 'set', place: prunePlace, value: true }],
  }
  const leaves = successor
    ? `${nameOf(old)} gets a new name, and the old ${old.name} stays behind`
    : `${nameOf(old)} leaves Git but stays on the cluster`
  return [
    {
      target,
      resource: old,
      severity: 'error',
      message: `${leaves}, because ${isProtected ? 'it has Prune=false' : automated ? 'automated pruning is off' : 'nothing prunes it automatically'}`,
      details: [`${target.name} stays OutOfSync until someone deletes it`],
      cause: successor ? placeIn(successor, 'metadata', 'name') : prunePlace,
      key: 'leftover',
      assumptions: automated || isProtected ? [] : ['the manual sync is run without pruning'],
      remedies: [
        {
          kind: 'source',
          description: isProtected
            ? 'delete the object by hand after the merge'
            : 'sync once with pruning after the merge',
        },
        ...(automated && !isProtected ? [turnOn] : []),
      ],
    },
  ]
}
