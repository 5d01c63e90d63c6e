import { comparedPath } from '../live/simulate.js'
import { type Application, RESPECT_IGNORE, respectsIgnoreRules } from '../model/application.js'
import type { Remedy, Step, WrittenField } from '../model/change.js'
import { placeIn } from '../model/document.js'
import { type Json, type JsonObject, type Path, objectAt, stringAt, stringsAt, valueAt } from '../model/json.js'
import { nameOf } from '../model/manifest.js'
import { itemIdentity, jqKey, toPointer } from '../model/path.js'
import type { Resource } from '../model/resource.js'
import { groupBy, unique } from '../system/collections.js'
import { listOf } from '../system/prose.js'
import { printYaml } from '../yaml/print.js'

/** The narrowest entry that hides these fields: pointers for map keys, jq where a list item is on the way. */
export function ignoreEntry(resource: Resource, fields: readonly WrittenField[]): JsonObject {
  const { group, kind, name, stableName } = resource
  const inList = ({ path }: WrittenField) => path.some((step) => typeof step === 'number')
  // The diff knows only `data`, but the sync still applies `stringData`, so such a key needs both pointers.
  const pointers = fields
    .filter((field) => !inList(field))
    .flatMap(({ path }) => [comparedPath(resource, path), path].map(toPointer))
  const expressions = fields.filter(inList).map((field) => jqPath(resource.data, field))
  return {
    ...(group && { group }),
    kind,
    // A name with a hash or a random part would stop matching.
    ...(name && (stableName ?? name) === name && { name }),
    ...(pointers.length > 0 && { jsonPointers: unique(pointers) }),
    ...(expressions.length > 0 && { jqPathExpressions: unique(expressions) }),
  }
}

const PATH_LISTS = ['jsonPointers', 'jqPathExpressions']

/** The entry's lists of paths that are not empty, by key. */
export function pathLists(entry: Json): [string, string[]][] {
  return PATH_LISTS.map((list): [string, string[]] => [list, stringsAt(entry, list)]).filter(([, { length }]) => length)
}

/** Equal for entries that select the same objects. */
export function ignoreTarget(entry: Json): string {
  return ['group', 'kind', 'namespace', 'name'].map((key) => stringAt(entry, key) ?? '').join('/')
}

export function joinIgnoreEntries(entries: readonly Json[]): JsonObject[] {
  return [...groupBy(entries, ignoreTarget).values()].map((alike) => {
    const lists = [...groupBy(alike.flatMap(pathLists), ([list]) => list)]
    const joined = lists.map(([list, parts]) => [list, unique(parts.flatMap(([, paths]) => paths))] as const)
    return { ...objectAt(alike[0]), ...Object.fromEntries(joined) }
  })
}

function jqPath(data: Json, { path, live }: WrittenField): string {
  const stepAt = (step: Path[number], depth: number): string => {
    if (typeof step === 'string') return jqKey(step)
    const declared = valueAt(data, ...path.slice(0, depth + 1))
    const isLast = depth === path.length - 1
    const identity = itemIdentity(declared ?? (isLast ? live : undefined))
    if (!identity || (!isLast && path[depth + 1] === identity.field))
      return !isLast ? '[]?' : declared === undefined ? `[${step}:]` : `[${step}]`
    return `[]? | select(${identityTest(identity.field, identity.value)})${isLast ? '' : ' | '}`
  }
  return path.map(stepAt).join('')
}

/** A predicted name may end in a part that only the cluster knows, written in angle brackets. */
function identityTest(field: string, value: string | number): string {
  const known = typeof value === 'string' && value.includes('<') ? value.slice(0, value.indexOf('<')) : undefined
  return known === undefined
    ? `.${field} == ${JSON.stringify(value)}`
    : `.${field} | startswith(${JSON.stringify(known)})`
}

export function respectSteps(application: Application): Step[] {
  if (respectsIgnoreRules(application)) return []
  const { manifest, syncOptions } = application
  const path = ['spec', 'syncPolicy', 'syncOptions']
  const switchedOff = syncOptions.indexOf('RespectIgnoreDifferences=false')
  if (switchedOff >= 0)
    return [{ action: 'set', place: placeIn(manifest, ...path, switchedOff), value: RESPECT_IGNORE }]
  return [{ action: 'append', place: placeIn(manifest, ...path), value: RESPECT_IGNORE }]
}

/** Respecting matters only where Git declares the field; elsewhere it could only freeze a list. */
export function needsRespecting({ data }: Resource, fields: readonly WrittenField[]): boolean {
  return fields.some(
    ({ path }) => valueAt(data, ...(typeof path.at(-1) === 'number' ? path.slice(0, -1) : path)) !== undefined,
  )
}

/** Fields of one object that an ignore rule could hide. */
export interface Ignorable {
  resource: Resource
  fields: readonly WrittenField[]
}

/** The words and the snippet cover all that the cause changes in the Application; the steps, one object. */
export function ignoreRemedyFor(all: readonly [Ignorable, ...Ignorable[]]): (one: Ignorable) => Remedy {
  const { application } = all[0].resource.target
  const ignoreDifferences = joinIgnoreEntries(all.map(({ resource, fields }) => ignoreEntry(resource, fields)))
  const isDeclared = all.some(({ resource, fields }) => needsRespecting(resource, fields))
  const respect = isDeclared && !respectsIgnoreRules(application)
  const objects = listOf(unique(all.map(({ resource }) => nameOf(resource))))
  const advice: Remedy = {
    kind: 'ignore',
    description: `ignore ${all.flatMap(({ fields }) => fields).length > 1 ? 'these fields' : 'this field'} of ${objects} in the Application`,
    consequence: isDeclared
      ? 'Argo CD no longer reports or applies any change to the ignored fields, edits in Git included'
      : 'Argo CD no longer reports any change to the ignored fields',
    snippet: printYaml({
      spec: { ignoreDifferences, ...(respect && { syncPolicy: { syncOptions: [RESPECT_IGNORE] } }) },
    }),
  }
  return ({ resource, fields }) => ({
    ...advice,
    steps: application && [
      {
        action: 'append',
        place: placeIn(application.manifest, 'spec', 'ignoreDifferences'),
        value: ignoreEntry(resource, fields),
      },
      ...(isDeclared ? respectSteps(application) : []),
    ],
  })
}
