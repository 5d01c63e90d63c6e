import {
  type Examined,
  KUBERNETES,
  OPERATORS,
  type Problem,
  type Remedy,
  type Resource,
  Schemas,
  listOf,
  memoized,
  nameOf,
  placeIn,
  tableOf,
  unique,
} from '../../src/api.js'

export function unservedVersion({ resource, facts, assumptions, evidence }: Examined): Problem[] {
  if (facts.candidates.length > 0) return []
  const { group, version, target } = resource
  const served = facts.served.toSorted((left, right) => maturity(right) - maturity(left))
  const [best] = served
  // A version ahead of all that we know, or a kind that the release lacks, may come from CRDs installed apart.
  const isAhead = best === undefined || maturity(version) > maturity(best)
  const isDoubtful = !facts.builtIn && !facts.definition && isAhead && (best === undefined || !facts.isSettled)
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
      message: `${nameOf(resource)} uses ${group}/${version}, which ${facts.source} does not serve, so the sync fails`,
      details: best ? [`it serves ${listOf(served)}`] : [],
      cause,
      assumptions: isDoubtful ? unique([...assumptions, facts.assumption(undefined)]) : assumptions,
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
export function misspeltKind(resource: Resource, schemas: Schemas): Problem[] {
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
