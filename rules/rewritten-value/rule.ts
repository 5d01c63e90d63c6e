import {
  type Cluster,
  type Resource,
  type Rule,
  type Selection,
  type Target,
  type Write,
  type WrittenField,
  canonicalDuration,
  canonicalQuantity,
  examined,
  fieldName,
  hasStatusEndpoint,
  listOf,
  nameOf,
  noteOf,
  oncePer,
  placeIn,
  roundTripOf,
  selector,
  separately,
  stringAt,
  toPointer,
  uniqueBy,
  unknownValue,
  valueAt,
} from '../../src/api.js'

const selectionsOf = selector(['respells-duration', 'respells-quantity', 'round-trips'])

const hasApplications = oncePer((targets: readonly Target[]) => targets.some(({ application }) => application))

export const rewrittenValue: Rule = {
  id: 'rewritten-value',
  summary: 'Git declares a value that an operator respells or the API server replaces.',
  severity: 'error',
  predict: (resource, cluster) => [
    ...(mayBeDeployed(cluster)
      ? [...serverMetadata(resource), ...separately(() => declaredStatus(resource, cluster))]
      : []),
    ...respellings(resource, cluster, false),
  ],
  check: (resource, cluster) => respellings(resource, cluster, true).map((write) => noteOf(resource, write)),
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

function respellings(resource: Resource, cluster: Cluster, undone: boolean): Write[] {
  const writes = selectionsOf(resource, cluster, undone).flatMap((selection) => {
    const { row } = selection
    return spellingsOf(resource, cluster, selection).flatMap(({ path, live, assumptions = [] }): Write[] => {
      const written = valueAt(resource.data, ...path)
      if (live === undefined || live === written) return []
      const [cause, name] = [placeIn(resource, ...path), fieldName(path)]
      const description = `write ${name} as ${JSON.stringify(live)}`
      return [
        {
          stage: row.onAdmission ? 'admission' : 'controller',
          fields: [{ path, live }],
          managers: row.managers,
          message: `${nameOf(resource)} declares ${name}: ${JSON.stringify(written)}, which ${row.controller} respells as ${JSON.stringify(live)}`,
          details: row.link ? [`see ${row.link}`] : [],
          cause,
          commonCause: row.controller,
          assumptions: [...selection.assumptions, ...assumptions],
          remedies: [{ kind: 'source', description, steps: [{ action: 'set', place: cause, value: live }] }],
        },
      ]
    })
  })
  return uniqueBy(writes, ({ fields }) => toPointer(fields[0]?.path ?? []))
}

function spellingsOf(
  resource: Resource,
  cluster: Cluster,
  selection: Selection,
): (WrittenField & { assumptions?: string[] })[] {
  const { row, paths } = selection
  if (row.action === 'round-trips')
    return roundTripOf(resource, cluster, selection).filter(({ kind }) => kind === 'spelling')
  const canonical = row.action === 'respells-duration' ? canonicalDuration : canonicalQuantity
  return paths.map((path) => ({ path, live: canonical(valueAt(resource.data, ...path)) }))
}
