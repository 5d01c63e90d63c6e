import { isDeepStrictEqual } from 'node:util'
import {
  type Examined,
  type Json,
  MERGES_BY_SCHEMA,
  type Path,
  type Problem,
  type Refusal,
  type Remedy,
  type Resource,
  type Rule,
  type Survey,
  examine,
  fieldName,
  nameOf,
  observed,
  placeIn,
  refusalOf,
  stringAt,
  valueAt,
} from '../../src/api.js'
import { tooLarge } from './too-large.js'
import { unmarkable } from './tracking-mark.js'
import { misspeltKind, unservedVersion } from './unserved.js'

const ALWAYS: Refusal = { severity: 'error', outcome: 'the API server rejects it and the sync fails' }
// Kubernetes validates these lists itself, however the object is written.
const UNIQUE_LISTS = [
  'containers',
  'initContainers',
  'volumes',
  'volumeMounts',
  'topologySpreadConstraints',
  'schedulingGates',
  'resourceClaims',
  'webhooks',
  'matchConditions',
]
const TYPE_NAMES: Record<string, string> = { object: 'a map', array: 'a list', integer: 'an integer' }
// Text that a plugin or a script replaces before the object is applied.
const PLACEHOLDER = /\$[{(A-Z]|\{\{|<[\w:]|^ENC\[|^__|%%/

export const syncRejected: Rule = {
  id: 'sync-rejected',
  summary: 'The API server refuses an object, so the sync fails.',
  severity: 'error',
  inspect: (cluster) => [
    ...cluster.targets.flatMap((target) =>
      cluster
        .resourcesOf(target)
        .filter(({ role }) => role !== 'excluded')
        .flatMap((resource) => [
          ...nameless(resource),
          ...tooLarge(resource),
          ...unmarkable(resource),
          ...misspeltKind(resource, cluster.schemas),
        ]),
    ),
    ...examine(cluster).flatMap((examined) =>
      [unservedVersion, duplicates, nulls, wrongTypes].flatMap((find) => find(examined)),
    ),
  ],
}

/** Argo CD completes a `generateName` only for hooks. Without an Application, the object may be a mere snippet. */
function nameless(resource: Resource): Problem[] {
  const { target, name, role, kind, data } = resource
  if (name !== '' || role !== 'compared' || !target.application || valueAt(data, 'metadata', 'name')) return []
  const isGenerated = valueAt(data, 'metadata', 'generateName') !== undefined
  // An empty name is just what a missing default of an unrendered dependency leaves behind.
  if (resource.provisional && !isGenerated) return []
  return [
    {
      target,
      resource,
      severity: 'error',
      message: `this ${kind} has ${isGenerated ? 'only a generateName and is no hook' : 'no name'}, so it never syncs`,
      cause: placeIn(resource, 'metadata', isGenerated ? 'generateName' : 'name'),
      key: 'name',
      remedies: [{ kind: 'source', description: `give it a metadata.name${isGenerated ? ', or make it a hook' : ''}` }],
    },
  ]
}

function duplicates(examined: Examined): Problem[] {
  const { resource } = examined
  return observed(examined, (survey) => survey.duplicates).map((duplicate) => {
    const { path, first, key } = duplicate
    const list = fieldName(path)
    const refusal = isValidated(examined, duplicate) ? ALWAYS : refusalOf(resource, MERGES_BY_SCHEMA)
    return {
      ...problem(examined, duplicate, `lists ${key} twice under ${list}`, refusal),
      related: [{ message: 'the first one', place: placeIn(resource, ...path.slice(0, -1), first) }],
      remedies: [dropDuplicate(resource, duplicate)],
    }
  })
}

function isValidated({ resource, facts }: Examined, { path, value, first }: Survey['duplicates'][number]): boolean {
  if (!facts.builtIn) return path[0] !== 'metadata'
  if (fieldName(path) !== 'ports') return UNIQUE_LISTS.includes(fieldName(path))
  const name = stringAt(value, 'name')
  return (
    resource.kind === 'Service' ||
    (Boolean(name) && name === stringAt(resource.data, ...path.slice(0, -1), first, 'name'))
  )
}

function dropDuplicate(resource: Resource, { path, value, first }: Survey['duplicates'][number]): Remedy {
  const earlier = [...path.slice(0, -1), first]
  if (isDeepStrictEqual(value, valueAt(resource.data, ...earlier)))
    return removal(resource, path, 'delete the repeated item')
  if (fieldName(path) !== 'env') return { kind: 'source', description: 'keep one of the two items' }
  return {
    ...removal(resource, earlier, 'delete the earlier variable, which the later one overrides'),
    consequence: 'the pods restart, and a $(reference) between the two no longer sees the earlier value',
  }
}

/** Client-side, the server prunes such a null. Server-side apply hands it to validation as it is. */
function nulls(examined: Examined): Problem[] {
  const { resource, facts } = examined
  if (facts.builtIn) return []
  const refusal = refusalOf(resource, ['server-side-diff'])
  return observed(examined, (survey) => survey.nulls.filter(({ tolerated }) => !tolerated)).map((field) => ({
    ...problem(
      examined,
      field,
      `has a null ${typeof field.path.at(-1) === 'number' ? 'item in ' : ''}${fieldName(field.path)}, which ${facts.source} does not allow`,
      typeof field.path.at(-1) === 'number' ? ALWAYS : refusal,
    ),
    remedies: [removal(resource, field.path, 'delete the null')],
  }))
}

function wrongTypes(examined: Examined): Problem[] {
  const { resource } = examined
  return observed(examined, (survey) => survey.mistyped)
    .filter(({ value }) => typeof value !== 'string' || !PLACEHOLDER.test(value))
    .map((field) => {
      const { path, value, expected } = field
      const given = nameOfType(Array.isArray(value) ? 'array' : typeof value)
      return {
        ...problem(examined, field, `gives ${fieldName(path)} ${given} where ${nameOfType(expected)} belongs`, ALWAYS),
        remedies: [retype(resource, path, value, expected)],
      }
    })
}

function nameOfType(type: string): string {
  return TYPE_NAMES[type] ?? `a ${type}`
}

function retype(resource: Resource, path: Path, value: Json, expected: string): Remedy {
  const name = fieldName(path)
  if (value === '' || (typeof value === 'object' && Object.keys(value ?? {}).length === 0))
    return removal(resource, path, `delete the empty ${name}`)
  if (expected !== 'string' || typeof value === 'object')
    return { kind: 'source', description: `write ${name} as ${nameOfType(expected)}` }
  return {
    kind: 'source',
    description: `quote the value of ${name}`,
    consequence: `it becomes the text "${String(value)}", which may not be how it was written`,
    steps: [{ action: 'set', place: placeIn(resource, ...path), value: String(value) }],
  }
}

function removal(resource: Resource, path: Path, description: string): Remedy {
  return { kind: 'source', description, steps: [{ action: 'remove', place: placeIn(resource, ...path) }] }
}

function problem(
  { resource, evidence }: Examined,
  { path, assumptions }: { path: Path; assumptions: string[] },
  fault: string,
  { severity, outcome }: Refusal,
): Problem {
  const message = `${nameOf(resource)} ${fault}, so ${outcome}`
  return {
    target: resource.target,
    resource,
    severity,
    fields: [path],
    message,
    cause: placeIn(resource, ...path),
    assumptions,
    evidence,
  }
}
