import satisfies from 'semver/functions/satisfies.js'
import {
  type Cluster,
  type Examined,
  OPERATORS,
  type Path,
  type Resource,
  type Rule,
  type Statement,
  type Target,
  type Write,
  canonicalDuration,
  canonicalQuantity,
  examined,
  fieldName,
  hasStatusEndpoint,
  listOf,
  nameOf,
  observed,
  oncePer,
  placeIn,
  separately,
  stringAt,
  unknownValue,
  valueAt,
} from '../../src/api.js'
import { REWRITERS, type Rewriter } from './rewriters.js'

type Respelling = Statement & { row: Rewriter; path: Path; live: string }

const hasApplications = oncePer((targets: readonly Target[]) => targets.some(({ application }) => application))

export const rewrittenValue: Rule = {
  id: 'rewritten-value',
  summary: 'Git declares a value that an operator respells or the API server replaces.',
  severity: 'error',
  predict: (resource, cluster) => [
    ...(mayBeDeployed(cluster)
      ? [...serverMetadata(resource), ...separately(() => declaredStatus(resource, cluster))]
      : []),
    ...respellings(resource, cluster, (row) => row.how !== 'once').map(({ row, path, live, ...statement }): Write => ({
      ...statement,
      stage: row.how === 'webhook' ? 'admission' : 'controller',
      fields: [{ path, live }],
    })),
  ],
  check: (resource, cluster) =>
    respellings(resource, cluster, (row) => row.how === 'once').map(({ path, message, cause, remedies }) => ({
      target: resource.target,
      resource,
      severity: 'note',
      fields: [path],
      message,
      details: ['it does so once, when the object is new, and the next sync sets it back'],
      cause,
      remedies,
    })),
}

/** The API server takes no status from a manifest, which matters only where Argo CD compares it. */
function declaredStatus(resource: Resource, cluster: Cluster): Write[] {
  if (resource.data.status === undefined) return []
  const facts = examined(resource, cluster)?.facts
  const schema = facts?.candidates[0]?.schema
  if (!facts || !schema || !hasStatusEndpoint(resource, facts, schema)) return []
  if (resource.target.instance.settings.ignoredStatus.ask((ignored) => ignored === 'all')) return []
  const cause = placeIn(resource, 'status')
  return [
    {
      stage: 'storage',
      fields: [{ path: cause.path, live: undefined }],
      message: `${nameOf(resource)} declares a status, which the API server does not take from a manifest`,
      cause,
      assumptions: facts.definition ? [] : ['its controller writes another status than this one'],
      silentWhenHidden: true,
      remedies: [{ kind: 'source', description: 'delete the status', steps: [{ action: 'remove', place: cause }] }],
    },
  ]
}

/** An exported manifest keeps what only the API server may choose. */
function serverMetadata(resource: Resource): Write[] {
  const keys = ['resourceVersion', 'uid'].filter((key) => stringAt(resource.data, 'metadata', key))
  const places = keys.map((key) => placeIn(resource, 'metadata', key))
  return places.slice(0, 1).map((cause) => ({
    stage: 'controller',
    fields: places.map(({ path }) => ({ path, live: unknownValue('set by the API server') })),
    message: `${nameOf(resource)} declares its ${listOf(keys)}, which only the API server sets`,
    details: ['once that differs from the live object, the API server also refuses each sync'],
    cause,
    ignorable: false,
    remedies: [
      {
        kind: 'source',
        description: `delete ${listOf(keys)}`,
        steps: places.map((place) => ({ action: 'remove', place })),
      },
    ],
  }))
}

/** Beside Applications, an export that none of them deploys is a backup or test data. */
function mayBeDeployed({ targets, allTargets }: Cluster): boolean {
  return hasApplications(targets) || !hasApplications(allTargets)
}

function respellings(resource: Resource, cluster: Cluster, isWanted: (row: Rewriter) => boolean): Respelling[] {
  const { group, kind, role } = resource
  const row = REWRITERS.find((one) => one.group === group && one.kinds.includes(kind) && isWanted(one))
  const seen = row && role === 'compared' ? examined(resource, cluster) : undefined
  if (!row || !seen) return []
  const release = cluster.schemas.release(row.operator)?.version
  if (row.releases && (release ? !satisfies(release, row.releases) : row.how === 'once')) return []
  const setting = row.releases && !release ? `; set assume.operators.${row.operator}` : ''
  return respeltBy(row, seen).map((result) => ({ ...result, assumptions: [row.assumption + setting] }))
}

function respeltBy(row: Rewriter, seen: Examined): Respelling[] {
  const { resource } = seen
  const quantities = row.quantities ? observed(seen, (survey) => survey.quantities) : []
  const values = [
    ...quantities.map(({ path, value }) => ({ path, live: canonicalQuantity(value) })),
    ...(row.durations ?? []).map((path) => ({ path, live: canonicalDuration(valueAt(resource.data, ...path)) })),
  ]
  const operator = OPERATORS.find(({ id }) => id === row.operator)?.name ?? row.operator
  return values.flatMap(({ path, live }): Respelling[] => {
    const written = valueAt(resource.data, ...path)
    if (live === undefined || live === written) return []
    const [cause, name] = [placeIn(resource, ...path), fieldName(path)]
    const description = `write ${name} as ${JSON.stringify(live)}`
    return [
      {
        row,
        path,
        live,
        message: `${nameOf(resource)} declares ${name}: ${JSON.stringify(written)}, which ${operator} respells as ${JSON.stringify(live)}`,
        cause,
        commonCause: operator,
        remedies: [{ kind: 'source', description, steps: [{ action: 'set', place: cause, value: live }] }],
      },
    ]
  })
}
