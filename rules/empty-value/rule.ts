import {
  type Examined,
  type Json,
  type Noted,
  type Resource,
  type Rule,
  type Write,
  countOf,
  examined,
  expandPattern,
  fieldName,
  goTypeOf,
  groupBy,
  isEmpty,
  nameOf,
  observed,
  outermostList,
  placeIn,
  schemaAt,
  toPointer,
  unique,
  unknownValue,
  valueAt,
} from '../../src/api.js'
import { FILLED_FIELDS, type FilledField } from './filled-fields.js'

export const emptyValue: Rule = {
  id: 'empty-value',
  summary: 'Git declares an empty or zero value that Kubernetes drops, allocates or fills in.',
  severity: 'error',
  predict(resource, cluster) {
    const seen = examined(resource, cluster)
    if (!seen?.facts.builtIn) {
      if (cluster.schemas.isBuiltIn(resource.group, resource.kind) || !resource.group.includes('.')) return []
      return [...(seen ? nulls(seen) : []), ...dropped(resource, emptyMetadata(resource)), ...emptyFinalizers(resource)]
    }
    const rows = FILLED_FIELDS.filter(({ group, kind }) => kind === resource.kind && group === resource.group)
    // Argo CD passes a kind that has a Go type through it, and so drops from its own copy what the server drops.
    const zeros = goTypeOf(resource) ? nullEntries(seen) : [...emptyMetadata(resource), ...zeroValues(seen)]
    return [...rows.flatMap((row) => filled(resource, row)), ...dropped(resource, zeros)]
  },
}

function filled(resource: Resource, row: FilledField): Write[] {
  const isUnset = (value: Json) => (row.onlyNull ? value === null : value === 0 || isEmpty(value))
  return (row.when?.(resource.data) === false ? [] : row.paths)
    .flatMap((pattern) => expandPattern(resource.data, pattern))
    .map((path) => ({ path, value: valueAt(resource.data, ...path) ?? null }))
    .filter(({ value }) => isUnset(value))
    .map((field) => ({
      ...deletion(resource, [field], `and ${row.outcome}`),
      stage: row.stage,
      fields: [{ path: field.path, live: unknownValue('set by Kubernetes') }],
      managers: row.managers,
      assumptions: row.assumption ? [row.assumption] : [],
    }))
}

function zeroValues(seen: Examined): Noted[] {
  return observed(seen, ({ zeros }) => zeros).filter(
    ({ path }) => path[0] !== 'metadata' && fieldName(path) !== 'caBundle',
  )
}

/** In a map of strings, Go reads a null as "", while a client-side apply leaves the key out. */
function nullEntries(seen: Examined): Noted[] {
  const schema = seen.facts.candidates[0]?.schema ?? {}
  return observed(seen, ({ nulls }) => nulls.filter(({ path }) => schemaAt(schema, path.slice(0, -1))?.values))
}

function emptyMetadata({ data }: Resource): Noted[] {
  return ['labels', 'annotations'].flatMap((marks) => {
    const value = valueAt(data, 'metadata', marks)
    return value !== undefined && isEmpty(value) ? { path: ['metadata', marks], value } : []
  })
}

function emptyFinalizers(resource: Resource): Write[] {
  const path = ['metadata', 'finalizers']
  const value = valueAt(resource.data, ...path)
  if (!Array.isArray(value) || value.length > 0) return []
  // Client-side, a finalizer that a controller adds is a difference too. Server-side apply merges it in.
  const assumptions = resource.applyMode === 'server-side' ? ['no controller adds a finalizer to it'] : []
  return dropped(resource, [{ path, value }]).map((write) => ({ ...write, assumptions }))
}

function dropped(resource: Resource, zeros: Noted[]): Write[] {
  // A generated CRD repeats one zero value in many places, which is one finding.
  const groups = groupBy(zeros, ({ path, value }) => `${fieldName(path)}: ${JSON.stringify(value)}`)
  return [...groups].map(([key, fields]) => ({ ...deletion(resource, fields, 'which the API server drops'), key }))
}

/** Less those that server-side apply refuses, and those that other findings are about. */
function nulls(seen: Examined): Write[] {
  const { resource, evidence } = seen
  const isPruned = resource.applyMode === 'client-side' || resource.applyMode === 'replace'
  const all = observed(seen, (survey) => {
    if (survey.nulls.length === 0) return []
    const defaulted = survey.defaults.filter(({ within }) => within !== 'keyed-list')
    const taken = new Set([...defaulted, ...emptyMetadata(resource)].map(({ path }) => toPointer(path)))
    return survey.nulls.filter(({ path, tolerated }) => (tolerated || isPruned) && !taken.has(toPointer(path)))
  })
  const byList = groupBy(all, ({ path }) => outermostList(path).join('.') || toPointer(path))
  return [...byList.values()].map((fields) => ({
    ...deletion(
      resource,
      fields,
      outermostList(fields[0].path).length > 0
        ? 'so Argo CD compares the enclosing list as a whole, with the defaults that the API server fills in'
        : 'which the API server drops or replaces by its default',
    ),
    assumptions: unique(fields.flatMap((field) => field.assumptions)),
    evidence,
    silentWhenHidden: true,
  }))
}

function deletion(resource: Resource, fields: [Noted, ...Noted[]], outcome: string): Write {
  const [{ path, value }] = fields
  const setting = `${fieldName(path)}: ${JSON.stringify(value)}`
  const others = fields.length > 1 ? ` and ${countOf(fields.length - 1, 'more like it', 'more like it')}` : ''
  return {
    stage: 'storage',
    fields: fields.map((field) => ({ path: field.path, live: undefined })),
    message: `${nameOf(resource)} declares ${setting}${others}, ${outcome}`,
    cause: placeIn(resource, ...path),
    remedies: [
      {
        kind: 'source',
        description: `delete ${setting}${others}`,
        steps: fields.map((field) => ({ action: 'remove', place: placeIn(resource, ...field.path) })),
      },
    ],
  }
}
