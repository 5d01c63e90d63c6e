import { RE2JS } from 're2js'
import { memoized } from '../system/collections.js'

const compiled = new Map<string, RE2JS | undefined>()

/** A regular expression as Go reads it, which no text can stall; `undefined` if Go would refuse it. */
export function goRegexp(pattern: string): RE2JS | undefined {
  return memoized(compiled, pattern, () => {
    try {
      return RE2JS.compile(pattern)
    } catch {
      return undefined
    }
  })
}

export function matchesWhole(pattern: string, text: string): boolean {
  return /^[\w-]*$/.test(pattern) ? pattern === text : (goRegexp(pattern)?.matches(text) ?? false)
}
