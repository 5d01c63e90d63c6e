import fc from 'fast-check'
import { expect, test } from 'vitest'
import { pathsRemovedBy } from '../../src/diff/ignore-rules.js'
import { matchesGlob } from '../../src/model/glob.js'
import { pointerSteps, toPointer } from '../../src/model/path.js'

const SEEDED = { seed: 20261225, numRuns: 500 }

test('a pointer reads back as the keys that it was made from', () => {
  const key = fc.string({ unit: fc.constantFrom(...'a01~/ é') })
  fc.assert(
    fc.property(fc.array(key), (keys) => void expect(pointerSteps(toPointer(keys))).toEqual(keys)),
    SEEDED,
  )
})

test('pointers into a list remove what removing one after another would', () => {
  const property = fc.property(fc.nat(6), fc.array(fc.integer({ min: -7, max: 7 })), (length, indexes) => {
    const list = Array.from({ length }, (_, index) => index)
    const left = [...list]
    const removed = indexes.flatMap((index) => (left.at(index) === undefined ? [] : left.splice(index, 1)))
    expect(
      pathsRemovedBy(
        indexes.map((index) => `/list/${index}`),
        { list },
      ),
    ).toEqual(removed.map((index) => ['list', index]))
  })
  fc.assert(property, SEEDED)
})

test('a pointer has no wildcard, no end-of-list and no inherited keys', () => {
  expect(pathsRemovedBy(['/a/*', '/a/-', '/a/0/', '/constructor', 'a'], { a: [{ b: 1 }] })).toEqual([])
})

test('globs match what the equivalent regular expression does', () => {
  const piece = fc.constantFrom(
    ['a', 'a'],
    ['b', 'b'],
    ['/', '/'],
    ['*', '.*'],
    ['?', '.'],
    ['[ab]', '[ab]'],
    ['[!a]', '[^a]'],
    ['[a-b]', '[a-b]'],
    ['{a,b*,}', '(a|b.*|)'],
    ['\\*', '\\*'],
  )
  const text = fc.string({ unit: fc.constantFrom(...'ab/*'), maxLength: 6 })
  const property = fc.property(fc.array(piece, { maxLength: 5 }), text, (pieces, candidate) => {
    const expression = new RegExp(`^${pieces.map(([, regex]) => regex).join('')}$`)
    expect(matchesGlob(pieces.map(([glob]) => glob).join(''), candidate)).toBe(expression.test(candidate))
  })
  fc.assert(property, { ...SEEDED, numRuns: 3000 })
})

test('a broken glob matches nothing, and one made to backtrack ends at once', () => {
  expect(['{a', '[a'].map((glob) => matchesGlob(glob, glob))).toEqual([false, false])
  expect(matchesGlob(`${'*a'.repeat(60)}b`, 'a'.repeat(200))).toBe(false)
})
