import {
  type Json,
  type Path,
  type Place,
  type Resource,
  type WrittenField,
  isEqual,
  isObject,
  itemIdentity,
  listAt,
  unique,
  valueAt,
} from '../../src/api.js'

/** What one policy does to one object on admission. */
export interface Mutation {
  policy: Resource
  /** The patch in the policy. */
  place: Place
  resource: Resource
  writes: WrittenField[]
  assumptions: string[]
  /** What the patch needs that is not known here. It then has no writes. */
  unevaluated?: string
}

/** `false`, or what has to be assumed for it to be true. */
export type Match = false | string[]

export function allOf(matches: Match[]): Match {
  return matches.includes(false) ? false : matches.flatMap((match) => match || [])
}

export function anyOf(matches: Match[]): Match {
  const possible = matches.filter((match) => match !== false)
  return possible.find((assumptions) => assumptions.length === 0) ?? possible[0] ?? false
}

/** For a test that gives `undefined` where the repository does not settle it. */
export function matchOf(answer: boolean | undefined, assumption = ''): Match {
  return answer === undefined ? [assumption] : answer && []
}

/** One write for each value that differs. A list whose items no longer line up is written whole. */
export function writesBetween(before: Json | undefined, after: Json | undefined, path: Path = []): WrittenField[] {
  if (isEqual(before, after)) return []
  const stepsInto = (steps: Path) =>
    steps.flatMap((step) => writesBetween(valueAt(before, step), valueAt(after, step), [...path, step]))
  if (isObject(before) && isObject(after)) return stepsInto(unique([...Object.keys(before), ...Object.keys(after)]))
  const [old, now] = [listAt(before).map(itemIdentity), listAt(after).map(itemIdentity)]
  const linesUp = old.length > 0 && old.every(Boolean) && isEqual(old as Json, now as Json)
  return linesUp ? stepsInto([...old.keys()]) : [{ path, live: after }]
}
