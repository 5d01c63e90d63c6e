import {
  type Cluster,
  type Place,
  type Resource,
  type Statement,
  type Write,
  annotationOf,
  groupBy,
  nameOf,
  namespaceAssumption,
  nearestTo,
  objectAt,
  oncePer,
  placeIn,
  selectsNamespace,
  stringAt,
  valueOf,
} from '../../src/api.js'
import { MARKERS, WRITER_KINDS, type Writing } from './writers.js'

/** A controller's claim on a Secret. */
export interface Claim extends Writing {
  /** For messages: the object that asks for the Secret, else the controller. */
  by: string
  writer?: Resource
  place: Place
}

/** One of the changes that a claim brings, less what they all share. */
export type Part = Statement & Pick<Write, 'fields' | 'describe' | 'harmOnSync' | 'managers'>

/** Gives a function that finds who else writes a Secret. */
export const claimFinder = oncePer((cluster: Cluster): ((secret: Resource) => Claim | undefined) => {
  const requests = WRITER_KINDS.flatMap((row) =>
    cluster
      .ofKind(row.group, row.kind)
      .flatMap((writer) => row.names(writer).map((path) => ({ row, writer, place: placeIn(writer, ...path) }))),
  )
  const keyOf = (namespace: string, name: unknown) => JSON.stringify([namespace, name])
  const byName = groupBy(requests, ({ row, writer, place }) =>
    keyOf(row.namespaces ? '*' : writer.namespace, valueOf(place)),
  )
  return (secret) => {
    const candidates = [secret.namespace, '*'].flatMap((namespace) => byName.get(keyOf(namespace, secret.name)) ?? [])
    const [first, ...rest] = candidates.flatMap(({ row, writer, place }) => {
      const writing = row.writing(writer, secret)
      const answers = row.namespaces?.(writer).map((selector) => selectsNamespace(cluster, secret, selector)) ?? [true]
      if (!writing || answers.every((answer) => answer === false)) return []
      const by = nameOf(writer)
      const assumption = answers.includes(true) ? writing.assumption : namespaceAssumption(secret, by)
      return [{ ...writing, assumption, by, writer, place }]
    })
    return first ? nearestTo(secret, [first, ...rest], ({ writer }) => writer) : markedClaim(secret)
  }
})

function markedClaim(secret: Resource): Claim | undefined {
  for (const marker of MARKERS) {
    const value = annotationOf(secret, marker.annotation)
    if (!value || value === 'false') continue
    const place = placeIn(secret, 'metadata', 'annotations', marker.annotation)
    return { ...marker.writing(value, secret), by: marker.controller, place }
  }
  return undefined
}

/** The labels and annotations to which Git and the writer's template give different values. */
export function markChanges({ marks, by }: Claim, secret: Resource): Part[] {
  return ['label', 'annotation'].flatMap((mark) =>
    Object.entries(objectAt(marks, `${mark}s`)).flatMap(([key, live]): Part[] => {
      const cause = placeIn(secret, 'metadata', `${mark}s`, key)
      const declared = stringAt(secret.data, ...cause.path)
      if (declared === undefined || declared === live || typeof live !== 'string' || live.includes('{{')) return []
      const description = `remove the ${mark} ${key} from ${nameOf(secret)}`
      return [
        {
          fields: [{ path: cause.path, live }],
          message: `${nameOf(secret)} declares the ${mark} ${key}, to which ${by} gives another value`,
          cause,
          remedies: [{ kind: 'source', description, steps: [{ action: 'remove', place: cause }] }],
        },
      ]
    }),
  )
}
