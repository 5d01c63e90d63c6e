import type { Cluster } from '../../src/live/cluster.js'
import type { Change, FieldChange, Problem, Remedy, Statement } from '../../src/model/change.js'
import { placeIn } from '../../src/model/document.js'
import { differingPaths, isEmpty, valueAt } from '../../src/model/json.js'
import { nameOf } from '../../src/model/manifest.js'
import type { Resource } from '../../src/model/resource.js'
import { groupBy, memoized } from '../../src/system/collections.js'
import { countOf } from '../../src/system/prose.js'
import type { Rule } from '../rule.js'
import { foreignMarks } from '../shared/tracking.js'

/** One Application's copy of an object, and another's that it fights. */
interface Fight {
  resource: Resource
  rival: Resource
  owners: readonly Resource[]
  fields: FieldChange[]
}

const MOST_FIELDS = 10
const fights = new WeakMap<Cluster, Fight[]>()

export const sharedResource: Rule = {
  id: 'shared-resource',
  summary: 'Two Applications deploy the same object, so each sync puts the other OutOfSync.',
  severity: 'error',
  predict: (cluster) =>
    fightsIn(cluster)
      .filter(({ fields }) => fields.length > 0)
      .map((fight): Change => {
        const { resource, fields } = fight
        return {
          ...describe(fight, 'so each sync of one puts the other OutOfSync'),
          resource,
          effect: 'overwritten',
          ignorable: false,
          fields,
        }
      }),
  inspect: (cluster) =>
    fightsIn(cluster)
      .filter(({ resource, fields }) => fields.length === 0 && !isDefinition(resource))
      .map((fight): Problem => {
        const { resource } = fight
        const outcome = 'so either can prune it, and from Argo CD 3.4.6 they put each other OutOfSync'
        return { ...describe(fight, outcome), target: resource.target, resource, severity: 'warning' }
      }),
}

/** Argo CD puts no tracking mark on a CRD, so copies fight only over their content. */
function isDefinition({ group, kind }: Resource): boolean {
  return group === 'apiextensions.k8s.io' && kind === 'CustomResourceDefinition'
}

function fightsIn(cluster: Cluster): Fight[] {
  if (cluster.targets.length < 2) return []
  return memoized(fights, cluster, () => {
    const deployed = cluster.compared.filter(({ target, name }) => target.application && name)
    const copies = groupBy(deployed, ({ group, kind, namespace, name }) => `${group}/${kind}/${namespace}/${name}`)
    return [...copies.values()].filter((owners) => owners.length > 1).flatMap(fightsAmong)
  })
}

function fightsAmong(owners: Resource[]): Fight[] {
  const families = groupBy(owners, ({ target }) => target.family)
  return owners.flatMap((resource) => {
    // Only the first owner looks at every other copy, which keeps this linear.
    const kin = families.get(resource.target.family) ?? owners
    const circle = kin.length > 1 ? kin : owners
    const rivals = resource === circle[0] ? circle.slice(1) : circle.slice(0, 1)
    const candidates = rivals.map((rival) => ({ resource, rival, owners, fields: contested(resource, rival) }))
    return candidates.find(({ fields }) => fields.length > 0) ?? candidates.slice(0, 1)
  })
}

function contested(resource: Resource, rival: Resource): FieldChange[] {
  const marks = isDefinition(resource) ? [] : foreignMarks(resource, rival)
  if (marks.length > 0) return marks
  return differingPaths(resource.data, rival.data)
    .filter((path) => {
      const declared = valueAt(resource.data, ...path)
      const isCompared = path[0] !== 'status' && path[0] !== 'apiVersion' && path.join('/') !== 'metadata/namespace'
      // The API server may default what the rival leaves out, so only its own values and whole missing items count.
      const isReplaced = valueAt(rival.data, ...path) !== undefined || typeof declared === 'object'
      return isCompared && isReplaced && declared !== undefined && !isEmpty(declared)
    })
    .slice(0, MOST_FIELDS)
    .map((path) => ({ path, live: valueAt(rival.data, ...path) }))
}

function describe(fight: Fight, outcome: string): Statement {
  const { resource, rival, owners } = fight
  const more = owners.length > 2 ? ` and ${countOf(owners.length - 2, 'other')}` : ''
  const content = isDefinition(resource) ? ' with other content' : ''
  return {
    message: `${nameOf(resource)} is also deployed${content} by Application ${rival.target.name}${more}, ${outcome}`,
    cause: placeIn(resource, 'metadata', 'name'),
    related: [{ message: `${rival.target.name} deploys it from here`, place: placeIn(rival, 'metadata', 'name') }],
    evidence: [rival],
    remedies: [singleOwner(fight)],
  }
}

function singleOwner({ resource, rival, owners }: Fight): Remedy {
  const advice: Remedy = { kind: 'source', description: `deploy ${nameOf(resource)} from one Application only` }
  // An edit to a folder or base that both read would take the object from both.
  const isOwnFile = resource.source.type === 'directory'
  if (resource === owners[0] || !isOwnFile || resource.source.directory === rival.source.directory) return advice
  return {
    kind: 'source',
    description: `remove ${nameOf(resource)} from ${resource.target.name}, and leave it to ${rival.target.name}`,
    consequence: `if ${resource.target.name} synced it last and prunes, it is deleted until ${rival.target.name} syncs`,
    steps: [{ action: 'remove', place: placeIn(resource) }],
  }
}
