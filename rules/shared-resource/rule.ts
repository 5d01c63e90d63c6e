import {
  ARGO_CD_MANAGER,
  CRD_GROUP,
  CRD_KIND,
  type Cluster,
  type Problem,
  type Remedy,
  type Resource,
  type Rule,
  type Statement,
  type Target,
  type WrittenField,
  countOf,
  differingPaths,
  groupBy,
  isAppliable,
  isEmpty,
  nameOf,
  oncePer,
  placeIn,
  sharesCluster,
  trackingMarks,
  valueAt,
} from '../../src/api.js'
import { problemsOf } from '../application-invalid/rule.js'

/** One Application's copy of an object, and another's that it fights. */
interface Fight {
  resource: Resource
  rival: Resource
  owners: readonly Resource[]
  fields: WrittenField[]
}

const MOST_FIELDS = 10

export const sharedResource: Rule = {
  id: 'shared-resource',
  summary: 'Two Applications deploy the same object, so each sync puts the other OutOfSync.',
  severity: 'error',
  predict: (resource, cluster) =>
    fightsOver(resource, cluster)
      .filter(({ fields }) => fields.length > 0)
      .map((fight) => ({
        ...describe(fight, 'so each sync of one puts the other OutOfSync'),
        stage: 'controller',
        managers: [ARGO_CD_MANAGER],
        ignorable: false,
        silentWhenHidden: true,
        fields: fight.fields,
      })),
  inspect: (cluster, verdicts) =>
    verdicts
      .filter(({ rule, outcome, resource }) => rule === sharedResource.id && outcome === 'hidden' && !isCrd(resource))
      .flatMap(({ resource }) => fightsOver(resource, cluster))
      .map((fight): Problem => {
        const { resource } = fight
        const outcome = 'so either can prune it, and from Argo CD 3.4.6 they put each other OutOfSync'
        return { ...describe(fight, outcome), target: resource.target, resource, severity: 'warning' }
      }),
}

/** Argo CD puts no tracking mark on a CRD, so copies fight only over their content. */
function isCrd({ group, kind }: Resource): boolean {
  return group === CRD_GROUP && kind === CRD_KIND
}

function fightsOver(resource: Resource, cluster: Cluster): Fight[] {
  const { group, kind, namespace, name, target } = resource
  const copies = target.application && name ? cluster.named(group, kind, namespace, name) : []
  return copies.length > 1 ? (fightsIn(cluster)(copies).get(resource) ?? []) : []
}

const fightsIn = oncePer((cluster: Cluster) => {
  const syncs = oncePer((target: Target) => isAppliable(target, cluster) && problemsOf(target, cluster).length === 0)
  return oncePer((copies: readonly Resource[]) => {
    const owners = copies.filter(({ role, target }) => role === 'compared' && syncs(target))
    return groupBy(fightsAmong(owners), ({ resource }) => resource)
  })
})

/** A fight may rest on one guess, never on two. Namesakes are one Application in two environments, or tried twice. */
function mayFight(target: Target, other: Target): boolean {
  const facts = [target.deployed, other.deployed, sharesCluster(target, other)]
  return facts.filter(({ source }) => source.kind === 'guess').length < (target.name === other.name ? 1 : 2)
}

function fightsAmong(owners: Resource[]): Fight[] {
  const doubtsOf = ({ target }: Resource) => target.deployed.allowed.length
  const surestFirst = owners.toSorted((left, right) => doubtsOf(left) - doubtsOf(right))
  const peerGroups = groupBy(surestFirst, ({ target }) => target.peerGroup)
  return owners.flatMap((resource) => {
    // Only the first owner looks at every other copy, which keeps this linear.
    const peers = peerGroups.get(resource.target.peerGroup) ?? surestFirst
    const circle = peers.length > 1 ? peers : surestFirst
    const others = resource === circle[0] ? circle.slice(1) : circle.slice(0, 1)
    const rivals = others.filter(({ target }) => mayFight(resource.target, target))
    const candidates = rivals.map((rival) => ({
      resource,
      rival,
      owners,
      fields: [...trackingMarks(rival), ...differingContent(resource, rival)],
    }))
    return candidates.find(({ rival }) => differingContent(resource, rival).length > 0) ?? candidates.slice(0, 1)
  })
}

function differingContent(resource: Resource, rival: Resource): WrittenField[] {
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
  const content = isCrd(resource) ? ' with other content' : ''
  return {
    message: `${nameOf(resource)} is also deployed${content} by Application ${rival.target.name}${more}, ${outcome}`,
    cause: placeIn(resource, 'metadata', 'name'),
    related: [{ message: `${rival.target.name} deploys it from here`, place: placeIn(rival, 'metadata', 'name') }],
    evidence: [rival],
    commonCause: [resource.target.id, rival.target.id].sort().join(' '),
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
