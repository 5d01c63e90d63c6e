import {
  type Path,
  type Problem,
  type Remedy,
  type Resource,
  type Rule,
  SYNC_OPTIONS,
  annotationOptions,
  dotted,
  fieldName,
  identityOf,
  ignoreRulesFor,
  nameOf,
  placeIn,
  pointerSteps,
  printYaml,
  schemaAt,
  startsWith,
  valueAt,
} from '../../src/api.js'
import { type Edit, builtInEdits, validatedEdits } from './immutable-fields.js'

const RECREATE = ['Force=true', 'Replace=true']

export const immutableChange: Rule = {
  id: 'immutable-change',
  summary: 'A change edits a field that the API server refuses to update.',
  severity: 'error',
  compare({ before, after }) {
    if (before.target.destination !== after.target.destination) return []
    const earlier = new Map(before.resources.filter(staysOnCluster).map((resource) => [identityOf(resource), resource]))
    return after.resources.filter(staysOnCluster).flatMap((resource) => {
      const old = earlier.get(identityOf(resource))
      if (!old || (old.data === resource.data && old.secretDigest === resource.secretDigest) || isRecreated(resource))
        return []
      const facts = after.cluster.schemas.factsOf(resource)
      const [likeliest] = facts?.candidates ?? []
      if (!facts || !likeliest) return []
      const edits = facts.builtIn
        ? builtInEdits(old, resource, likeliest.schema)
        : validatedEdits(old.data, resource.data, likeliest.schema, [])
      const isCertain = ({ field }: Edit) =>
        facts.builtIn ||
        (!facts.isDoubtful && facts.candidates.every(({ schema }) => schemaAt(schema, field)?.immutable))
      return edits.flatMap((edit) => {
        const paths = edit.paths.filter((path) => !isKeptFromLive(resource, path) && !varies(resource, path))
        const assumptions = [...(isCertain(edit) ? [] : [facts.assumption(likeliest)]), ...doubtsAbout(old, resource)]
        return paths.length > 0 ? { ...describe(resource, { ...edit, paths }), assumptions } : []
      })
    })
  },
}

/** Hooks are deleted before they are made again. */
function staysOnCluster({ role, name }: Resource): boolean {
  return role === 'compared' && name !== ''
}

/** Only `Force=true` deletes the object first, and server-side apply does not heed it. */
function isRecreated(resource: Resource): boolean {
  return annotationOptions(resource, SYNC_OPTIONS).includes('Force=true') && resource.applyMode !== 'server-side'
}

/** With RespectIgnoreDifferences, a sync leaves an ignored field as it is. jq is judged by the last key that it names. */
function isKeptFromLive(resource: Resource, path: Path): boolean {
  if (!resource.target.application?.syncOptions.includes('RespectIgnoreDifferences=true')) return false
  const steps = path.map(String)
  const words = steps.map(lastWord).filter(Boolean)
  return ignoreRulesFor(resource).some(
    ({ jsonPointers, jqPathExpressions }) =>
      jsonPointers.some((pointer) => pointer.startsWith('/') && startsWith(steps, pointerSteps(pointer))) ||
      jqPathExpressions.some((expression) => words.includes(lastWord(expression))),
  )
}

function lastWord(text: string): string | undefined {
  return text.match(/[a-zA-Z]\w*/g)?.at(-1)
}

/** A value that differs in every render is the business of the Helm rules, not of this change. */
function varies({ source, manifest }: Resource, path: Path): boolean {
  return source.calls.some(({ reaches }) =>
    reaches.some(
      (reach) =>
        reach.manifest === manifest && reach.paths.some((other) => startsWith(other, path) || startsWith(path, other)),
    ),
  )
}

function doubtsAbout(old: Resource, resource: Resource): string[] {
  const doubts = old.provisional ? [old.provisional] : []
  if (valueAt(old.data, 'spec', 'ttlSecondsAfterFinished') !== undefined)
    doubts.push('the Job has not yet deleted itself')
  if (resource.applyMode === 'replace')
    doubts.push('the sync is not forced, since Replace=true alone updates the object in place')
  return doubts
}

function describe(resource: Resource, { field, paths }: Edit): Problem {
  const verb = fieldName(field) === 'storage' ? 'shrinks' : 'edits'
  const [first = field] = paths
  return {
    target: resource.target,
    resource,
    severity: 'error',
    fields: paths,
    key: dotted(field),
    message: `this change ${verb} ${dotted(field)} of ${nameOf(resource)}, which the API server refuses, so the sync fails`,
    cause: placeIn(resource, ...first),
    remedies: [
      { kind: 'source', description: `keep ${fieldName(field)} as it was, or give the ${resource.kind} a new name` },
      recreation(resource),
    ],
  }
}

function recreation(resource: Resource): Remedy {
  if (resource.kind === 'StatefulSet')
    return {
      kind: 'strategy',
      description: 'run kubectl delete statefulset --cascade=orphan before the sync, which leaves its pods running',
    }
  if (resource.kind !== 'Job')
    return {
      kind: 'strategy',
      description: `delete ${nameOf(resource)} by hand before the sync, if it holds nothing that must be kept`,
    }
  const others = annotationOptions(resource, SYNC_OPTIONS).filter((option) => !RECREATE.includes(option))
  const value = [...others, ...RECREATE].join(',')
  return {
    kind: 'strategy',
    description: `annotate ${nameOf(resource)} with ${RECREATE.join(',')}`,
    consequence: 'every sync deletes the Job and runs it again',
    snippet: printYaml({ metadata: { annotations: { [SYNC_OPTIONS]: value } } }),
    steps: [{ action: 'set', place: placeIn(resource, 'metadata', 'annotations', SYNC_OPTIONS), value }],
  }
}
