// What a real server does that its OpenAPI documents do not say, measured with dry runs of specimens.yaml.
import fs from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import { parse } from 'yaml'
import { type Json, isObject, valueAt, withValue } from '../../src/model/json.js'
import { groupBy, unique } from '../../src/system/collections.js'
import type { ApiServer } from './api-server.js'

export const SPECIMENS = parse(fs.readFileSync(`${import.meta.dirname}/specimens.yaml`, 'utf8'), { maxAliasCount: -1 })

// The server lists values for these, but takes more: any size of huge pages, and what a feature gate allows.
const OPEN_ENUMS = /\.(ResourceFieldSelector\.resource|PodSecurityContext\.seLinuxChangePolicy)$/

/** By `OPENAPI_NAME.FIELD`. */
export type Measured = Map<string, { default?: Json; enum?: string[]; isRequired?: boolean }>

export function referenceIn(node): string | undefined {
  return (node.$ref ?? node.allOf?.[0]?.$ref)?.split('/').at(-1)
}

/** Each field of each struct in a stored specimen, whether it is set or not. */
function fieldsIn(named, type: string | undefined, specimen, stored, path = []) {
  const value = valueAt(stored, ...path)
  if (Array.isArray(value))
    // A list that the server added is one default, with all that is in it.
    return valueAt(specimen, ...path)?.flatMap((_, at) => fieldsIn(named, type, specimen, stored, [...path, at])) ?? []
  if (!isObject(value) || !named[type]?.properties) return []
  return Object.entries(named[type].properties).flatMap(([key, node]) => {
    if (/^(apiVersion|kind|metadata|status)$/.test(key) && named[type]['x-kubernetes-group-version-kind']) return []
    const at = [...path, key]
    const isPromised = named[type].required?.includes(key)
    const own = { id: `${type}.${key}`, node, isPromised, specimen, path: at, stored: value[key] }
    return [own, ...fieldsIn(named, referenceIn(node.items ?? node), specimen, stored, at)]
  })
}

function constantDefault(named, places): Json | undefined {
  const isStruct = named[referenceIn(places[0].node)]?.properties
  const [value, ...others] = places
    .filter(({ specimen, path }) => valueAt(specimen, ...path) === undefined)
    .map(({ stored }) => (isStruct && stored ? {} : stored))
  return others.every((other) => isDeepStrictEqual(other, value)) ? value : undefined
}

/** The causes of each refusal, if the server refuses this value at all of the places. */
async function refusals(server: ApiServer, places, value: Json | undefined) {
  const causes = []
  for (const { specimen, path } of places) {
    const { ok, body } = await server.dryRun(withValue(specimen, path, value))
    if (ok) return undefined
    causes.push(...(body.details?.causes ?? []))
  }
  return causes
}

async function enforcedEnum(server: ApiServer, places): Promise<string[] | undefined> {
  const [{ id, node }] = places
  const { type, enum: promised = [] } = node.items ?? node
  if (type !== 'string' || OPEN_ENUMS.test(id)) return undefined
  const causes = await refusals(server, places, node.items ? ['Unheard'] : 'Unheard')
  if (!causes) return undefined
  const listed = causes.flatMap(
    ({ message }) => /"Unheard": supported values: (.*)/.exec(message)?.[1].match(/"[^"]*"/g) ?? [],
  )
  const values = unique([...promised, ...listed.map((quoted) => JSON.parse(quoted))])
    .filter(Boolean)
    .sort()
  return values.length > 0 ? values : undefined
}

/** Before 1.34, a server takes any pod or claim in a StatefulSet, which validation.ts allows for. */
function isValidated({ specimen, path }): boolean {
  return specimen.kind !== 'StatefulSet' || !/^spec\.(template\.spec|volumeClaimTemplates)\./.test(path.join('.'))
}

/** What the server does to each field wherever it occurs. `typeOf` gives the OpenAPI name of a served object. */
export async function measureSpecimens(server: ApiServer, named, typeOf): Promise<Measured> {
  const all = []
  for (const specimen of SPECIMENS.filter(typeOf)) {
    const { ok, body } = await server.dryRun(specimen)
    if (!ok) throw new Error(`${specimen.kind} ${specimen.metadata.name}: ${body.message}`)
    all.push(...fieldsIn(named, typeOf(specimen), specimen, body))
  }
  const measured: Measured = new Map()
  for (const [id, places] of groupBy(all, (place) => place.id)) {
    const checked = places.filter(isValidated)
    const isRequired =
      checked[0]?.isPromised &&
      checked.every(({ specimen, path }) => valueAt(specimen, ...path) !== undefined) &&
      (await refusals(server, checked, undefined)) !== undefined
    measured.set(id, {
      default: constantDefault(named, places),
      enum: checked[0] && (await enforcedEnum(server, checked)),
      isRequired,
    })
  }
  return measured
}
