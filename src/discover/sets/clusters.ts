import {
  type Json,
  type JsonObject,
  isEmpty,
  listAt,
  objectAt,
  stringAt,
  stringsAt,
  valueAt,
} from '../../model/json.js'
import { matchesSelector } from '../../model/label-selector.js'
import type { RegisteredCluster } from '../../model/target.js'
import { CONFIG_FILE } from '../../repository/config/config.js'
import { uniqueBy } from '../../system/collections.js'
import { CLUSTER_LABEL, IN_CLUSTER } from '../instances/clusters.js'
import { type Row, flatten, normalizeName, templatesIn } from './parameters.js'
import type { Generator, Run } from './run.js'
import { requiredBy } from './syntax.js'
import { STAND_IN } from './unknowns.js'

const SETTLE = `--clusters, or clusters in ${CONFIG_FILE}, settles it`

const CLUSTER_METADATA = /^metadata\./

/** Stand-ins for the clusters that a selector is meant for, where the repository shows none. */
export function standInClusters(spec: JsonObject, overrides: Json[], run: Run): RegisteredCluster[] | undefined {
  if (run.context.clusters.length > 0) return undefined
  const needsOthers = selects(spec) || overrides.length > 0 || sourcesFollowCluster(run)
  return needsOthers ? inventClusters(spec.selector, overrides, run) : undefined
}

// https://github.com/argoproj/argo-cd/blob/v3.5.1/applicationset/generators/cluster.go
export function clusterRows({ spec, place }: Generator, run: Run, standIns = standInClusters(spec, [], run)): Row[] {
  const { workspace, settings } = run.context
  const clusters = standIns ?? run.context.clusters
  const guess = standIns && {
    reason: `its cluster is guessed, as the repository shows no cluster Secret of its Argo CD; ${SETTLE}`,
    isInvented: true,
  }
  const rows = clusters
    .filter(({ labels, hasSecret }) => (hasSecret ? matchesSelector(spec.selector, labels) : !selects(spec)))
    .map((cluster): Row => ({
      parameters: parametersOf(cluster, run.templater.isGo),
      inputs: [],
      guess,
      mayHave: guess && [CLUSTER_METADATA],
    }))
  if (standIns) return rows
  const addsOwnCluster =
    !workspace.clusterList &&
    !selects(spec) &&
    !clusters.some(({ server }) => server === IN_CLUSTER.server) &&
    settings.config.get('cluster.inClusterEnabled')?.value !== 'false'
  if (addsOwnCluster) rows.push(ownClusterRow(run))
  if (rows.length === 0)
    run.notify(
      `has a selector that matches no known cluster; if there are more, give them with --clusters, or under clusters in ${CONFIG_FILE}`,
      place,
    )
  return rows
}

/** A Secret that the repository does not hold may give this cluster labels, or another name. */
function ownClusterRow(run: Run): Row {
  return {
    parameters: { ...IN_CLUSTER, nameNormalized: IN_CLUSTER.name, project: '' },
    inputs: [],
    mayHave: [CLUSTER_METADATA],
    guess: {
      reason: `the name, labels and annotations of Argo CD's own cluster are guessed; ${SETTLE}`,
      isInvented: sourcesFollowCluster(run),
    },
  }
}

function selects({ selector }: JsonObject): boolean {
  return !isEmpty(objectAt(selector, 'matchLabels')) || listAt(selector, 'matchExpressions').length > 0
}

/** Whether the files to render depend on a cluster's name or metadata. */
function sourcesFollowCluster({ set, templater }: Run): boolean {
  const spec = valueAt(set.data, 'spec', 'template', 'spec')
  const paths = [valueAt(spec, 'source'), ...listAt(spec, 'sources')].flatMap((source) => [
    valueAt(source, 'path') ?? null,
    valueAt(source, 'helm', 'valueFiles') ?? null,
  ])
  return templatesIn(paths)
    .flatMap((template) => requiredBy(template, templater.isGo))
    .some(([first = '']) => /^(?:name$|nameNormalized$|metadata\b)/.test(first))
}

function parametersOf(
  { name, server, project = '', labels, annotations, hasSecret }: RegisteredCluster,
  isGo: boolean,
): JsonObject {
  const metadata = { ...(!isEmpty(labels) && { labels }), ...(!isEmpty(annotations) && { annotations }) }
  const parameters = { name, nameNormalized: normalizeName(name), server, project, ...(hasSecret && { metadata }) }
  return isGo ? parameters : flatten(parameters)
}

const MOST_VARIANTS = 20

/** What a set says about a cluster that it expects. */
interface Hint {
  labels: JsonObject
  /** The label values that tell it from the others. */
  marks: string[]
  name?: string
  server?: string
}

/** Labels that satisfy a selector: one set for each combination of the values that it lists. */
export function labelsFor(selector: Json | undefined, run: Run): Hint[] {
  const start: Hint[] = [{ labels: objectAt(selector, 'matchLabels'), marks: [] }]
  return listAt(selector, 'matchExpressions').reduce<Hint[]>((hints, expression) => {
    const key = stringAt(expression, 'key') ?? ''
    const operator = stringAt(expression, 'operator')
    if (operator !== 'In' && operator !== 'Exists') return hints
    const values =
      operator === 'In'
        ? stringsAt(expression, 'values').slice(0, MOST_VARIANTS)
        : [run.templater.unknowns.tokenFor(`metadata.labels.${key}`)]
    const varied = hints.flatMap(({ labels, marks }) =>
      Object.hasOwn(labels, key)
        ? [{ labels, marks }]
        : values.map((value) => ({
            labels: { ...labels, [key]: value },
            marks: values[1] ? [...marks, value] : marks,
          })),
    )
    return varied.slice(0, MOST_VARIANTS)
  }, start)
}

/** Clusters that a selector would match. In a merge, `overrides` are the later generators, each of which adds its own. */
function inventClusters(selector: Json | undefined, overrides: Json[], run: Run): RegisteredCluster[] {
  const bases = labelsFor(selector, run)
  const singledOut = overrides
    .flatMap((override) => hintsIn(override, run))
    .map((hint) => ({ ...hint, labels: { ...bases[0]?.labels, ...hint.labels } }))
  const clusters = [...bases, ...singledOut].map(({ labels, marks, name, server }) => {
    const fallback = normalizeName([STAND_IN, ...marks].join('-'))
    const ownName = name ?? run.templater.unknowns.tokenFor('name', fallback)
    return {
      name: ownName,
      server: server ?? `https://${ownName}.invalid`,
      labels: { ...CLUSTER_LABEL, ...labels },
      annotations: {},
      hasSecret: true,
    }
  })
  return uniqueBy(clusters, ({ name }) => name)
}

function hintsIn(generator: Json, run: Run): Hint[] {
  const selector = valueAt(generator, 'clusters', 'selector')
  const selected = selector ? labelsFor(selector, run) : []
  const listed = listAt(generator, 'list', 'elements').flatMap((element): Hint[] => {
    const { nameNormalized, name = nameNormalized, server, ...rest } = flatten(objectAt(element))
    const labels = Object.entries(rest).flatMap(([key, value]): [string, string][] =>
      key.startsWith('metadata.labels.') ? [[key.slice('metadata.labels.'.length), value]] : [],
    )
    const marks = [server?.replace(/^\w+:\/\//, '') ?? [], labels.map(([, value]) => value)].flat()
    return name !== undefined || marks.length > 0 ? [{ labels: Object.fromEntries(labels), marks, name, server }] : []
  })
  return [...selected.map(({ labels }) => ({ labels, marks: Object.values(flatten(labels)) })), ...listed]
}
