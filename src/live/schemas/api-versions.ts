import type { Target } from '../../model/target.js'
import type { Assumptions } from '../../repository/config/config.js'
import { compareText, unique } from '../../system/collections.js'
import { definedKey, installedBy } from './installed.js'
import { OPERATORS, type Operator } from './operators.js'
import { installedReleases } from './releases.js'
import { servedVersions } from './schema.js'
import { tableOf } from './table.js'

/**
 * What a cluster with these targets serves beyond the built-in kinds, as Argo CD tells it to Helm: both
 * `group/version` and `group/version/Kind`, sorted.
 */
export function impliedApiVersions(targets: readonly Target[], assumed: Assumptions): string[] {
  const installed = targets.map(installedBy)
  const mentioned = new Set(installed.flatMap(({ mentions }) => mentions.map(({ operator }) => operator)))
  const named = OPERATORS.filter(
    (operator) => operator.groups.length > 0 && (mentioned.has(operator) || assumed.operators?.[operator.id]),
  )
  const versionsByKind = new Map([
    ...named.flatMap((operator) => tabledVersions(operator, targets, assumed)),
    ...(assumed.definitions ?? []).map((data): [string, string[]] => [
      definedKey(data),
      [...servedVersions(data).keys()],
    ]),
    ...installed
      .flatMap(({ definitions }) => [...definitions])
      .map(([key, { manifest }]): [string, string[]] => [key, [...servedVersions(manifest.data).keys()]]),
  ])
  const served = [...versionsByKind].flatMap(([key, versions]) => {
    const [group = '', kind = ''] = key.split('/')
    return versions.flatMap((version) => [`${group}/${version}`, `${group}/${version}/${kind}`])
  })
  return unique([...served, ...(assumed.apiVersions ?? [])]).sort(compareText)
}

function tabledVersions(operator: Operator, targets: readonly Target[], assumed: Assumptions): [string, string[]][] {
  const [release] = installedReleases(operator, targets, assumed)
  if (!release) return []
  const table = tableOf(operator.id)
  return Object.keys(table.catalogue.kinds).map((key) => {
    const [group = '', kind = ''] = key.split('/')
    return [key, table.servedVersions(group, kind, release.tabled)]
  })
}
