import {
  type Cluster,
  type Examined,
  KUBERNETES,
  OPERATORS,
  type Problem,
  type Remedy,
  type Resource,
  examined,
  isAtLeast,
  listOf,
  memoized,
  nameOf,
  placeIn,
  tableOf,
  unique,
} from '../../src/api.js'

/** Who does not serve a version, and what it serves instead. */
interface Lack extends Pick<Problem, 'assumptions' | 'evidence'> {
  server: string
  served: string[]
}

const byMaturity = (versions: string[]) => versions.toSorted((left, right) => maturity(right) - maturity(left))

function lackInKubernetes({ group, version, kind, target }: Resource): Lack | undefined {
  const table = tableOf(KUBERNETES)
  const { releases, retired } = table.catalogue
  const retiredIn = retired?.[`${group}/${version}/${kind}`]
  // Alpha and beta versions can be switched on, so only a stable one is known to be missing before its time.
  const addedIn = /^v\d+$/.test(version) ? releases.find((one) => table.schema(group, kind, version, one)) : undefined
  if (!retiredIn && (!addedIn || addedIn === releases[0])) return undefined
  const isPast = (release: string, other: string) => isAtLeast(release, 1, Number(other.split('.')[1]))
  const lacks = (release: string) => (retiredIn ? isPast(release, retiredIn) : !isPast(release, addedIn ?? release))
  if (!target.kubernetes.ask(lacks)) return undefined
  const [likeliest] = target.kubernetes.allowed
  const tabled = releases.findLast((release) => isPast(likeliest, release)) ?? releases[0] ?? ''
  const served = table.servedVersions(group, kind, tabled).filter((other) => other !== version)
  return { server: `Kubernetes ${likeliest.split('.', 2).join('.')}`, served: byMaturity(served) }
}

function lackInDefinition({ resource, facts, assumptions, evidence }: Examined): Lack | undefined {
  if (facts.candidates.length > 0) return undefined
  const served = byMaturity(facts.served)
  const [best] = served
  // A version ahead of all that we know, or a kind that the release lacks, may come from CRDs installed apart.
  const isAhead = best === undefined || maturity(resource.version) > maturity(best)
  const isDoubtful = !facts.definition && isAhead && (best === undefined || !facts.isSettled)
  const doubts = isDoubtful ? unique([...assumptions, facts.assumption(undefined)]) : assumptions
  return { server: facts.source, served, assumptions: doubts, evidence }
}

export function unservedVersion(resource: Resource, cluster: Cluster): Problem[] {
  const known = examined(resource, cluster)
  const lack = known && !known.facts.builtIn ? lackInDefinition(known) : lackInKubernetes(resource)
  if (!lack) return []
  const { group, version, target } = resource
  const { server, served, assumptions, evidence } = lack
  const [best] = served
  const cause = placeIn(resource, 'apiVersion')
  const change = (to: string): Remedy => ({
    kind: 'source',
    description: `use ${group}/${to}`,
    consequence: `fields may differ in meaning between ${version} and ${to}`,
    steps: [{ action: 'set', place: cause, value: `${group}/${to}` }],
  })
  return [
    {
      target,
      resource,
      severity: 'error',
      fields: [cause.path],
      message: `${nameOf(resource)} uses ${group}/${version}, which ${server} does not serve, so the sync fails`,
      details: best ? [`it serves ${listOf(served)}`] : [],
      cause,
      assumptions,
      evidence,
      remedies: [best ? change(best) : { kind: 'source', description: `replace or remove ${nameOf(resource)}` }],
    },
  ]
}

/** Orders versions as projects publish them: v1alpha2, v1beta1, v1, v2beta1. */
function maturity(version: string): number {
  const [, major = 0, stage, round = 0] = /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(version) ?? []
  return Number(major) * 1000 + (stage === 'alpha' ? 100 : stage === 'beta' ? 200 : 300) + Number(round)
}

const kindsByGroup = new Map<string, string[]>()

const lettersOf = (kind: string) =>
  kind
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^a-z\d]/g, '')

/** A kind that differs from a known one of its group only in case, width or punctuation. Kinds are matched exactly. */
export function misspeltKind(resource: Resource, { schemas }: Cluster): Problem[] {
  const { group, kind, name, target } = resource
  if (schemas.isBuiltIn(group, kind) || schemas.factsOf(resource)) return []
  const meant = knownKinds(group).find((known) => known !== kind && lettersOf(known) === lettersOf(kind))
  if (meant === undefined) return []
  const cause = placeIn(resource, 'kind')
  return [
    {
      target,
      resource,
      severity: 'error',
      fields: [cause.path],
      message: `${name || 'an object'} has the kind "${kind}", which the API server knows only as ${meant}, so the sync fails`,
      cause,
      remedies: [
        { kind: 'source', description: `write kind: ${meant}`, steps: [{ action: 'set', place: cause, value: meant }] },
      ],
    },
  ]
}

function knownKinds(group: string): string[] {
  return memoized(kindsByGroup, group, () =>
    [KUBERNETES, ...OPERATORS.filter(({ groups }) => groups.includes(group)).map(({ id }) => id)]
      .flatMap((id) => Object.keys(tableOf(id).catalogue.kinds))
      .flatMap((key) => (key.startsWith(`${group}/`) ? key.slice(group.length + 1) : [])),
  )
}
