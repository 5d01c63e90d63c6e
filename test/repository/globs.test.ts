import fc from 'fast-check'
import { expect, test } from 'vitest'
import { pathGlob } from '../../src/model/glob.js'
import { pathMatcher } from '../../src/repository/globs.js'

test.for([
  ['apps', ['apps', 'apps/a/b.yaml'], ['apps2', 'a/apps']],
  ['./apps/', ['apps/a.yaml'], ['a.yaml']],
  ['*.yaml', ['a.yaml', '.a.yaml'], ['a/b.yaml']],
  ['**/test', ['test', 'a/b/test/c.yaml'], ['attest']],
  ['apps/**', ['apps/a/b'], ['apps2/a']],
  ['**', ['a', 'a/b'], []],
  ['a/**/b.yaml', ['a/b.yaml', 'a/x/y/b.yaml'], ['a/xb.yaml']],
  ['{dev,prod/eu}/?.y[a-z]ml', ['dev/a.yaml', 'prod/eu/b.yaml'], ['prod/a.yaml', 'dev/ab.yaml']],
  ['[!a]\\*', ['b*'], ['a*', 'bc']],
])('%s covers %j and not %j', ([glob, covered, others]) => {
  expect([...covered, ...others].filter(pathMatcher([glob]))).toEqual(covered)
})

test("the configuration's globs and Go's doublestar cover what the equivalent regular expression does", () => {
  const pieces = { a: 'a', b: 'b', '*a': '[^/]*a', '?': '[^/]', '{a,bb}': '(?:a|bb)', '[^a]': '[^a/]' }
  const name = fc.array(fc.constantFrom(...Object.keys(pieces)), { minLength: 1, maxLength: 3 })
  const glob = fc.array(fc.tuple(fc.boolean(), name), { minLength: 1, maxLength: 2 })
  const property = fc.property(glob, fc.stringMatching(/^[ab]{1,3}(?:\/[ab]{1,3}){0,3}$/), (names, path) => {
    const pattern = names.map(([deep, parts]) => (deep ? '**/' : '') + parts.join('')).join('/')
    const expression = names.map(
      ([deep, parts]) => (deep ? '(?:.*/)?' : '') + parts.map((part) => pieces[part]).join(''),
    )
    expect(pathMatcher([pattern])(path)).toBe(new RegExp(`^${expression.join('/')}(?:/.*)?$`).test(path))
    expect(pathGlob(pattern)(path)).toBe(new RegExp(`^${expression.join('/')}$`).test(path))
  })
  fc.assert(property, { seed: 20261225, numRuns: 2000 })
})
