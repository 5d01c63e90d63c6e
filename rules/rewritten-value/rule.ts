import satisfies from 'semver/functions/satisfies.js'
import type { Cluster } from '../../src/live/cluster.js'
import { OPERATORS } from '../../src/live/schemas/operators.js'
import { type Change, type Statement, unknownValue } from '../../src/model/change.js'
import { placeIn } from '../../src/model/document.js'
import { type Path, stringAt, valueAt } from '../../src/model/json.js'
import { nameOf } from '../../src/model/manifest.js'
import type { Resource } from '../../src/model/resource.js'
import type { Target } from '../../src/model/target.js'
import { oncePer } from '../../src/system/collections.js'
import { listOf } from '../../src/system/prose.js'
import type { Rule } from '../rule.js'
import { hasKnownType } from '../shared/effects.js'
import { type Examined, examine, observed } from '../shared/examine.js'
import { fieldName } from '../shared/field-name.js'
import { canonicalQuantity } from '../shared/quantity.js'
import { canonicalDuration } from './duration.js'
import { REWRITERS, type Rewriter } from './rewriters.js'

type Respelling = Statement & { resource: Resource; row: Rewriter; path: Path; live: string }

const hasApplications = oncePer((targets: readonly Target[]) => targets.some(({ application }) => application))

export const rewrittenValue: Rule = {
  id: 'rewritten-value',
  summary: 'Git declares a value that an operator respells or the API server replaces.',
  severity: 'error',
  predict: (cluster) => [
    ...(mayBeDeployed(cluster) ? cluster.compared.flatMap(serverMetadata) : []),
    ...respellings(cluster, (row) => row.how !== 'once').map(({ row, path, live, ...statement }): Change => ({
      ...statement,
      effect: row.how === 'webhook' ? 'webhook-overwrites' : 'overwritten',
      fields: [{ path, live }],
    })),
  ],
  inspect: (cluster) =>
    respellings(cluster, (row) => row.how === 'once').map(({ resource, path, message, cause, remedies }) => ({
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

/** An exported manifest keeps what only the API server may choose. */
function serverMetadata(resource: Resource): Change[] {
  const keys = ['resourceVersion', 'uid'].filter((key) => stringAt(resource.data, 'metadata', key))
  const places = keys.map((key) => placeIn(resource, 'metadata', key))
  return places.slice(0, 1).map((cause) => ({
    resource,
    effect: 'overwritten',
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

function respellings(cluster: Cluster, isWanted: (row: Rewriter) => boolean): Respelling[] {
  const rows = REWRITERS.filter(isWanted)
  return examine(cluster).flatMap((examined) => {
    const { group, kind, role } = examined.resource
    const row = rows.find((candidate) => candidate.group === group && candidate.kinds.includes(kind))
    if (!row || role !== 'compared') return []
    const release = cluster.schemas.release(row.operator)?.version
    if (row.releases && (release ? !satisfies(release, row.releases) : row.how === 'once')) return []
    const setting = row.releases && !release ? `; set assume.operators.${row.operator}` : ''
    return respeltBy(row, examined).map((result) => ({ ...result, assumptions: [row.assumption + setting] }))
  })
}

function respeltBy(row: Rewriter, examined: Examined): Respelling[] {
  const { resource } = examined
  const quantities = row.quantities ? observed(examined, (survey) => survey.quantities) : []
  const values = [
    ...quantities.map(({ path, value }) => ({ path, live: canonicalQuantity(value) })),
    ...(row.durations ?? []).map((path) => ({ path, live: canonicalDuration(valueAt(resource.data, ...path)) })),
  ]
  const operator = OPERATORS.find(({ id }) => id === row.operator)?.name ?? row.operator
  return values.flatMap(({ path, live }): Respelling[] => {
    const written = valueAt(resource.data, ...path)
    if (live === undefined || live === written || hasKnownType(resource, path)) return []
    const [cause, name] = [placeIn(resource, ...path), fieldName(path)]
    const description = `write ${name} as ${JSON.stringify(live)}`
    return [
      {
        resource,
        row,
        path,
        live,
        message: `${nameOf(resource)} declares ${name}: ${JSON.stringify(written)}, which ${operator} respells as ${JSON.stringify(live)}`,
        cause,
        remedies: [{ kind: 'source', description, steps: [{ action: 'set', place: cause, value: live }] }],
      },
    ]
  })
}
