import {
  type Cluster,
  type Examined,
  type Noted,
  type Remedy,
  type Resource,
  type Write,
  type WrittenField,
  examined,
  fieldName,
  groupBy,
  listOf,
  nameOf,
  observed,
  operatorOf,
  placeIn,
  pointerSteps,
  schemaAt,
  toPointer,
  unique,
} from '../../src/api.js'

export function isExternalSecrets({ group, kind }: Resource): boolean {
  return operatorOf(group, kind)?.id === 'external-secrets'
}

/** CRD defaults that the API server fills in where Argo CD's own merge replaces the whole value. */
export function omittedDefaults(resource: Resource, cluster: Cluster): Write[] {
  const seen = examined(resource, cluster)
  if (!seen || seen.facts.builtIn) return []
  const omitted = observed(seen, ({ defaults }) => defaults.filter(({ within }) => within !== 'keyed-list'), true)
  const byDoubt = groupBy(omitted, ({ assumptions }) => assumptions.length > seen.assumptions.length)
  return [...byDoubt].map(([isDoubted, fields]) => ({
    ...describe(seen, fields),
    key: isDoubted && byDoubt.size > 1 ? 'further defaults' : 'defaults',
    assumptions: unique(fields.flatMap(({ assumptions }) => assumptions)),
    silentWhenHidden: isDoubted && byDoubt.size > 1,
  }))
}

export function asLive({ path, value }: Noted): WrittenField {
  return { path, live: value }
}

export function spellOut(resource: Resource, fields: Noted[]): Remedy {
  const settings = unique(fields.map(({ path, value }) => `${fieldName(path)}: ${JSON.stringify(value)}`))
  return {
    kind: 'source',
    description: `spell out ${settings.length > 3 ? `the ${fields.length} defaults` : listOf(settings)}`,
    steps: fields.map(({ path, value }) => ({ action: 'set', place: placeIn(resource, ...path), value })),
  }
}

function describe({ resource, facts, evidence }: Examined, fields: [Noted, ...Noted[]]): Write {
  const sentence = (pointers: string[]) => {
    const names = unique(pointers.map((pointer) => fieldName(pointerSteps(pointer))))
    return `${nameOf(resource)} leaves out ${listOf(names)}, which the API server fills in from the defaults of ${facts.source}`
  }
  const isKnownToAll = fields.every(({ path }) => facts.candidates.every(({ schema }) => schemaAt(schema, path)))
  return {
    stage: 'storage',
    fields: fields.map(asLive),
    message: sentence(fields.map(({ path }) => toPointer(path))),
    describe: sentence,
    commonCause: `${resource.group}/${resource.kind}`,
    details: [
      'with ServerSideApply=true, Argo CD compares the enclosing list or map as a whole and knows no CRD defaults',
    ],
    cause: placeIn(resource, ...fields[0].path),
    evidence,
    remedies: [
      {
        ...spellOut(resource, fields),
        ...(!isKnownToAll && { consequence: `a release of ${facts.source} that lacks these fields rejects them` }),
      },
    ],
  }
}
