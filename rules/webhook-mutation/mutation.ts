import type { Place, Resource, WrittenField } from '../../src/api.js'

/** What one policy does to one object on admission. It may only add, which is no drift. */
export interface Mutation {
  policy: Resource
  /** The patch in the policy. */
  place: Place
  resource: Resource
  writes: WrittenField[]
  assumptions: string[]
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
