// What the API server's validation refuses, and how sure that is.
import {
  type Cluster,
  type Consequence,
  type Examined,
  MERGES_BY_SCHEMA,
  type Path,
  type Problem,
  type Refusal,
  type Remedy,
  type Resource,
  SYNC_OPTIONS,
  type Schema,
  type Verdict,
  annotationOptions,
  examined,
  fieldName,
  groupBy,
  ignoreRulesFor,
  isAtLeast,
  isEmpty,
  isEqual,
  isGranular,
  listAt,
  nameOf,
  nameOfType,
  nearMiss,
  oncePer,
  overlaps,
  placeIn,
  refusalOf,
  refusalsOf,
  schemaAt,
  separately,
  startsWith,
  stringAt,
  stringsAt,
  trustedManagers,
  valueAt,
  varies,
} from '../../src/api.js'

const ALWAYS = { severity: 'error', outcome: 'the API server rejects it and the sync fails' } as const

export function invalidObjects(cluster: Cluster, verdicts: readonly Verdict[]): Problem[] {
  const written = groupBy(verdicts, ({ resource }) => resource)
  return cluster.targets
    .flatMap((target) => cluster.resourcesOf(target))
    .filter(({ role }) => role !== 'excluded')
    .flatMap((resource) => invalid(resource, cluster, written.get(resource) ?? []))
}

function invalid(resource: Resource, cluster: Cluster, verdicts: readonly Verdict[]): Problem[] {
  const known = examined(resource, cluster)
  // Outside an Application, a file of a kind that nothing describes may be any program's configuration.
  if (!known && !resource.target.application) return []
  const [likeliest, ...others] = known?.facts.candidates ?? []
  const all = refusalsOf(resource.data, likeliest?.schema)
  if (all.length === 0) return []
  const isPatch = looksLikePatch(resource, all)
  // Validation comes after decoding and admission, so it never sees what a webhook has written over.
  const mutated = verdicts
    .flatMap(({ write }) => (write.stage === 'admission' ? write.fields : []))
    .map(({ path }) => path)
  const isReplaced = ({ path, reason }: Refusal) =>
    reason !== 'type' && reason !== 'duplicate' && mutated.some((other) => overlaps(other, path))
  return all
    .filter((refusal) => !isReplaced(refusal) && isReported(resource, refusal, isPatch))
    .flatMap((refusal) =>
      separately(() => {
        const isMendable = known !== undefined && mayBeMended(refusal, known, cluster)
        if (isMendable && hasZeroValue(likeliest?.schema, refusal)) return []
        const isSame = ({ path, reason }: Refusal) => reason === refusal.reason && isEqual([...path], [...refusal.path])
        const isUnanimous = others.every(({ schema }) => refusalsOf(resource.data, schema).some(isSame))
        const assumptions = [
          ...(refusal.path[0] === 'metadata' ? [] : (known?.assumptions ?? [])),
          ...(known && !isUnanimous ? [known.facts.assumption(likeliest)] : []),
          ...(valueAt(resource.data, ...refusal.path) === null ? resource.source.nullAssumptions : []),
          ...(refusal.reason === 'absent' ? doubtAboutAbsence(resource) : []),
          ...(isMendable ? [`no mutating webhook sets ${fieldName(refusal.path)}`] : []),
        ]
        const isFilled = likeliest !== undefined && isMergedAway(refusal, likeliest.schema, verdicts)
        return describe(resource, refusal, isFilled ? refusalOf(resource, []) : outcomeOf(resource, refusal)).map(
          (problem) => ({ ...problem, assumptions, evidence: known?.evidence }),
        )
      }),
    )
}

function isReported(resource: Resource, { reason, path }: Refusal, isPatch: boolean): boolean {
  if (reason === 'type' || reason === 'duplicate' || reason === 'null') return true
  // SOPS leaves nothing but the keys readable, and what a part that was not rendered would supply is just empty.
  if ('sops' in resource.data || resource.provisional !== undefined) return false
  return !(isPatch && reason === 'absent') && !varies(resource, path)
}

/** Argo CD can patch an object that something else has made, with a manifest that lacks even its outline. */
function looksLikePatch({ data }: Resource, refusals: Refusal[]): boolean {
  const absent = refusals.filter(({ reason }) => reason === 'absent')
  const hasOnlyMetadata = Object.keys(data).every((key) => /^(apiVersion|kind|metadata)$/.test(key))
  return hasOnlyMetadata || (absent.length > 1 && absent.some(({ path }) => path.length <= 2))
}

/** Why a manifest that lacks only a little may be complete on the cluster all the same. */
function doubtAboutAbsence(resource: Resource): string[] {
  const { application } = resource.target
  if (!application) return ['it is deployed as it stands, without further values or patches']
  const options = [...annotationOptions(resource, SYNC_OPTIONS), ...application.syncOptions]
  const mayExist = options.includes('Validate=false') || resource.namespace === 'kube-system'
  return mayExist ? ['the object does not exist yet, so that this is no patch'] : []
}

const mutatedGroups = oncePer((targets: Cluster['allTargets']) => {
  const configurations = targets
    .flatMap(({ sources }) => sources.flatMap(({ manifests }) => manifests))
    .filter(({ kind }) => kind === 'MutatingWebhookConfiguration')
  const rules = configurations.flatMap(({ data }) => listAt(data, 'webhooks').flatMap((one) => listAt(one, 'rules')))
  return new Set(rules.flatMap((rule) => stringsAt(rule, 'apiGroups')))
})

/** Webhooks come before validation. They complete pods, and an operator's own fills in and respells its resources. */
function mayBeMended(refusal: Refusal, { resource, facts }: Examined, cluster: Cluster): boolean {
  if (facts.builtIn) return resource.kind === 'Pod' && refusal.reason === 'absent'
  const value = valueAt(resource.data, ...refusal.path)
  const isRespelt = refusal.reason === 'type' && typeof value === 'number' && !Number.isInteger(value)
  const isBlank = refusal.reason === 'absent' || (refusal.reason === 'value' && (!value || isEmpty(value)))
  if (startsWith(refusal.path, ['metadata']) || (!isBlank && !isRespelt)) return false
  return !facts.definition || mutatedGroups(cluster.allTargets).has(resource.group)
}

/** A webhook that merely passes the object through its Go type writes a missing flag or map. */
function hasZeroValue(schema: Schema | undefined, { reason, path }: Refusal): boolean {
  const type = schema && reason === 'absent' ? schemaAt(schema, path)?.type : undefined
  return type === 'boolean' || type === 'object'
}

/** `undefined` where this cluster and this way of syncing let it pass. */
function outcomeOf(resource: Resource, { reason, since, onlyServerSide, path }: Refusal) {
  const { target, applyMode, role, strategies, data } = resource
  if (reason === 'keyless') {
    if (valueAt(data, ...path) === null && applyMode === 'server-side') return refusalOf(resource, [])
    if (role !== 'compared' || !strategies.includes('client-side')) return undefined
    const severity = strategies.length > 1 ? ('warning' as const) : ('error' as const)
    return { severity, outcome: 'the client-side diff fails to compare it' }
  }
  const serverSide = refusalOf(resource, reason === 'null' ? ['server-side-diff'] : MERGES_BY_SCHEMA)
  // Server-side apply refuses a repeated key before any validation.
  if (onlyServerSide || (since && reason === 'duplicate' && applyMode === 'server-side')) return serverSide
  if (!since || target.kubernetes.ask((release) => isAtLeast(release, 1, Number(since.split('.')[1])))) return ALWAYS
  return reason === 'duplicate' ? serverSide : undefined
}

/**
 * A dry run never meets a null that it merges into a map or list which has been filled since, nor one that an ignore
 * rule has taken out because its manager has replaced it.
 */
function isMergedAway(
  { reason, onlyServerSide, path }: Refusal,
  schema: Schema,
  verdicts: readonly Verdict[],
): boolean {
  const live = reason === 'null' && onlyServerSide ? valueAt(verdicts[0]?.live, ...path) : undefined
  if (live === undefined) return false
  if (isGranular(live, schemaAt(schema, path))) return !isEmpty(live)
  const last = verdicts.findLast(
    ({ write }) => write.stage === 'controller' && write.fields.some((field) => startsWith(path, field.path)),
  )
  const trusted = last ? trustedManagers(ignoreRulesFor(last.resource)) : []
  return last?.write.managers?.some((name) => trusted.includes(name)) ?? false
}

function describe(resource: Resource, refusal: Refusal, consequence: Consequence | undefined): Problem[] {
  const { path, fault } = refusal
  const { target } = resource
  if (!consequence) return []
  const { severity, outcome } = consequence
  return [
    {
      target,
      resource,
      severity,
      fields: [path],
      message: `${nameOf(resource)} ${fault}, so ${outcome}`,
      cause: placeIn(resource, ...path),
      ...(refusal.reason === 'duplicate' && {
        related: [{ message: 'the first one', place: placeIn(resource, ...path.slice(0, -1), refusal.first) }],
      }),
      remedies: [remedyFor(resource, refusal)],
    },
  ]
}

function remedyFor(resource: Resource, refusal: Refusal): Remedy {
  const { path } = refusal
  const name = fieldName(path)
  switch (refusal.reason) {
    case 'type':
      return retype(resource, path, refusal.expected)
    case 'duplicate':
      return dropDuplicate(resource, path, refusal.first)
    case 'keyless':
      return removal(resource, path, 'delete the item')
    case 'null':
      return removal(resource, path, 'delete the null')
    case 'forbidden':
      return { ...removal(resource, path, `delete ${name}`), consequence: `the object is applied without ${name}` }
    case 'absent':
      return { kind: 'source', description: `add what is missing, or leave out the part that needs it` }
    case 'value': {
      const meant = nearMiss(stringAt(resource.data, ...path) ?? '', refusal.allowed ?? [])
      if (!meant) return { kind: 'source', description: `correct ${name}` }
      const steps = [{ action: 'set' as const, place: placeIn(resource, ...path), value: meant }]
      return { kind: 'source', description: `write ${meant}`, consequence: `${name} becomes ${meant}`, steps }
    }
  }
}

function dropDuplicate(resource: Resource, path: Path, first: number): Remedy {
  const earlier = [...path.slice(0, -1), first]
  if (isEqual(valueAt(resource.data, ...path), valueAt(resource.data, ...earlier)))
    return removal(resource, path, 'delete the repeated item')
  if (fieldName(path) !== 'env') return { kind: 'source', description: 'keep one of the two items' }
  return {
    ...removal(resource, earlier, 'delete the earlier variable, which the later one overrides'),
    consequence: 'the pods restart, and a $(reference) between the two no longer sees the earlier value',
  }
}

function retype(resource: Resource, path: Path, expected: string): Remedy {
  const [name, value] = [fieldName(path), valueAt(resource.data, ...path) ?? null]
  if (isEmpty(value)) return removal(resource, path, `delete the empty ${name}`)
  if (expected !== 'string' || typeof value === 'object')
    return { kind: 'source', description: `write ${name} as ${nameOfType(expected)}` }
  const steps = [{ action: 'set' as const, place: placeIn(resource, ...path), value: String(value) }]
  return { kind: 'source', description: `quote the value of ${name}`, steps }
}

function removal(resource: Resource, path: Path, description: string): Remedy {
  return { kind: 'source', description, steps: [{ action: 'remove', place: placeIn(resource, ...path) }] }
}
