import type { Cluster } from '../../src/live/cluster.js'
import { CRD_KIND } from '../../src/live/schemas/installed.js'
import type { Strategy } from '../../src/model/application.js'
import { type Change, unknownValue } from '../../src/model/change.js'
import { placeIn } from '../../src/model/document.js'
import { type Json, isEmpty, valueAt } from '../../src/model/json.js'
import { nameOf } from '../../src/model/manifest.js'
import { expandPattern } from '../../src/model/path.js'
import type { Resource } from '../../src/model/resource.js'
import { isAtLeast } from '../../src/model/version.js'
import { groupBy, unique } from '../../src/system/collections.js'
import { countOf } from '../../src/system/prose.js'
import type { Rule } from '../rule.js'
import { hasKnownType } from '../shared/effects.js'
import { type Examined, examine, hasGoType, observed } from '../shared/examine.js'
import { fieldName } from '../shared/field-name.js'
import { asLive, defaultsInListOf } from '../shared/omitted-defaults.js'
import type { Noted } from '../shared/survey.js'
import { FILLED_FIELDS, type FilledField } from './filled-fields.js'

export const emptyValue: Rule = {
  id: 'empty-value',
  summary: 'Git declares an empty or zero value that Kubernetes drops, allocates or fills in.',
  severity: 'error',
  predict(cluster) {
    const untyped = examine(cluster).filter((examined) => examined.resource.role === 'compared' && !hasGoType(examined))
    const custom = cluster.compared.filter(
      ({ group, kind }) => group.includes('.') && !cluster.schemas.isBuiltIn(group, kind),
    )
    return [
      ...FILLED_FIELDS.flatMap((row) => filled(cluster, row)),
      ...untyped.flatMap((examined) => (examined.facts.builtIn ? droppedZeros(examined) : nullsInLists(examined))),
      ...custom.flatMap((resource) => [...dropped(resource, emptyMetadata(resource)), ...emptyFinalizers(resource)]),
    ]
  },
}

function filled(cluster: Cluster, row: FilledField): Change[] {
  const isUnset = (value: Json) => (row.onlyNull ? value === null : value === 0 || isEmpty(value))
  return cluster
    .ofKind(row.group, row.kind)
    .filter(({ role, data }) => role === 'compared' && (row.when?.(data) ?? true))
    .flatMap((resource) =>
      row.paths
        .flatMap((pattern) => expandPattern(resource.data, pattern))
        .map((path) => ({ path, value: valueAt(resource.data, ...path) ?? null }))
        .filter(({ value }) => isUnset(value))
        .map((field) => ({
          ...deletion(resource, [field], `and ${row.outcome}`),
          effect: row.effect,
          fields: [{ path: field.path, live: unknownValue('set by Kubernetes') }],
          managers: row.managers,
          assumptions: row.assumption ? [row.assumption] : [],
        })),
    )
}

/** Argo CD has no Go type for CRDs and APIServices, so nothing drops from its copy what the server drops. */
function droppedZeros(examined: Examined): Change[] {
  const { resource } = examined
  const { version, ignoreStatus } = resource.target.instance.settings
  const hidesPreserveFlag = !isAtLeast(version, 3, 0) && ignoreStatus !== 'none'
  const zeros = observed(examined, (survey) => survey.zeros).filter(({ path }) => {
    if (path[0] === 'metadata' || fieldName(path) === 'caBundle') return false
    return !(hidesPreserveFlag && path.join('.') === 'spec.preserveUnknownFields')
  })
  return dropped(resource, [...emptyMetadata(resource), ...zeros])
}

/** The empty maps of an object's own metadata, less those into which Argo CD writes its tracking mark. */
function emptyMetadata({ data, kind, target }: Resource): Noted[] {
  const { trackingMethod } = target.instance.settings
  const unmarked = ['label', 'annotation'].filter((mark) => kind === CRD_KIND || !trackingMethod.includes(mark))
  return unmarked.flatMap((mark) => {
    const path = ['metadata', `${mark}s`]
    const value = valueAt(data, ...path)
    return value !== undefined && isEmpty(value) ? { path, value } : []
  })
}

function emptyFinalizers(resource: Resource): Change[] {
  const path = ['metadata', 'finalizers']
  const value = valueAt(resource.data, ...path)
  if (!Array.isArray(value) || value.length > 0) return []
  // Client-side, a finalizer that a controller adds is a difference too. Server-side apply merges it in.
  const assumptions = resource.strategies.includes('client-side') ? [] : ['no controller adds a finalizer to it']
  return dropped(resource, [{ path, value }]).map((change) => ({ ...change, assumptions }))
}

function dropped(resource: Resource, zeros: Noted[]): Change[] {
  // A generated CRD repeats one zero value in many places, which is one finding.
  const groups = groupBy(zeros, ({ path, value }) => `${fieldName(path)}: ${JSON.stringify(value)}`)
  return [...groups].map(([key, fields]) => {
    const [{ path, value }] = fields
    const onlyServerSide: Strategy[] = ['server-side-apply']
    // The client-side diff reads null as "leave it out", and removes empty annotations itself.
    const isForgiven = value === null || path.join('.') === 'metadata.annotations'
    return {
      ...deletion(resource, fields, 'which the API server drops'),
      key,
      effect: 'zero-dropped',
      fields: fields.map((field) => ({ path: field.path, live: undefined })),
      ...(isForgiven && { visibleUnder: onlyServerSide }),
    }
  })
}

function nullsInLists(examined: Examined): Change[] {
  const { resource, evidence } = examined
  // Elsewhere such a null is rejected, which sync-rejected reports.
  if (resource.strategies.join() !== 'client-side') return []
  const nulls = observed(examined, (survey) => survey.nulls).filter(({ path }) => !hasKnownType(resource, path))
  const byList = groupBy(nulls, ({ path }) =>
    path
      .slice(
        0,
        path.findIndex((step) => typeof step === 'number'),
      )
      .join('.'),
  )
  return [...byList.values()].flatMap((fields): Change[] => {
    const defaults = defaultsInListOf(examined, fields[0].path)
    const certain = defaults.filter(({ assumptions }) => assumptions.length === 0)
    const shown = certain.length > 0 ? certain : defaults
    if (shown.length === 0) return []
    const outcome = 'so Argo CD compares the enclosing list as a whole, with the defaults that the API server fills in'
    const assumptions = unique([...fields, ...shown].flatMap((field) => field.assumptions))
    return [
      {
        ...deletion(resource, fields, outcome),
        effect: 'zero-dropped',
        visibleUnder: ['client-side'],
        fields: shown.map(asLive),
        assumptions,
        evidence,
      },
    ]
  })
}

function deletion(resource: Resource, fields: [Noted, ...Noted[]], outcome: string) {
  const [{ path, value }] = fields
  const setting = `${fieldName(path)}: ${JSON.stringify(value)}`
  const others = fields.length > 1 ? ` and ${countOf(fields.length - 1, 'more like it', 'more like it')}` : ''
  return {
    resource,
    message: `${nameOf(resource)} declares ${setting}${others}, ${outcome}`,
    cause: placeIn(resource, ...path),
    remedies: [
      {
        kind: 'source',
        description: `delete ${setting}${others}`,
        steps: fields.map((field) => ({ action: 'remove', place: placeIn(resource, ...field.path) })),
      },
    ],
  } satisfies Partial<Change>
}
