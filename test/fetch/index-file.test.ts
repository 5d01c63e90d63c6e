import fc from 'fast-check'
import { expect, test } from 'vitest'
import { stringify } from 'yaml'
import { IndexFile } from '../../src/fetch/chart-repository.js'
import { LIMITS } from '../../src/system/limits.js'

const archivesIn = (text, name) => Object.fromEntries(new IndexFile(text, 'https://charts.example/').archivesOf(name))

test("reads one chart's part alone, past comments and bad releases", () => {
  const text = `entries:
  redis:
  - version: [
  vault:
  - version: 1.10
    urls: [a.tgz]

# Withdrawn.
  - version: 1.9.0
  - null
  - version: 1.8.0
    urls: [b.tgz]
  zulu:
  - version: 2.0.0
    urls: [c.tgz]
`
  expect(archivesIn(text, 'vault')).toEqual({ '1.10': 'a.tgz', '1.8.0': 'b.tgz' })
})

test('follows an anchor from another part', () => {
  const text = 'entries:\n  old:\n  - &a {version: 1.0.0, urls: [a.tgz]}\n  vault:\n  - *a\n'
  expect(archivesIn(text, 'vault')).toEqual({ '1.0.0': 'a.tgz' })
})

test('every layout of an index gives the same archives', () => {
  const description = fc.string({ unit: fc.constantFrom('\n', '  vault:', '- ', '#', ' ', 'word') })
  const charts = fc.dictionary(fc.constantFrom('redis', 'vault', 'vault-2', '123'), fc.array(description))
  const property = fc.property(charts, fc.boolean(), fc.constantFrom('\n', '\r\n'), (descriptions, indentSeq, eol) => {
    const entries = Object.entries(descriptions).map(([name, texts]) => [
      name,
      texts.map((text, minor) => ({ version: `1.${minor}.0`, urls: [`${name}-${minor}.tgz`], description: text })),
    ])
    const text = stringify({ entries: Object.fromEntries(entries), generated: 'today' }, { indentSeq })
    for (const [name, releases] of entries) {
      const expected = Object.fromEntries(releases.map(({ version, urls }) => [version, urls[0]]))
      expect(archivesIn(text.replaceAll('\n', eol), name)).toEqual(expected)
    }
  })
  fc.assert(property, { seed: 1 })
})

test.each([
  ['JSON', (index) => JSON.stringify(index)],
  ['indented lists and CRLF', (index) => stringify(index, { indent: 4, lineWidth: 0 }).replaceAll('\n', '\r\n')],
])('an index past the limit on files is read in %s', (_, print) => {
  const entries = { large: [{ description: 'FILL' }], vault: [{ version: '1.0.0', urls: ['a.tgz'] }] }
  const text = print({ entries }).replace('FILL', 'x'.repeat(LIMITS.fileBytes))
  expect(archivesIn(text, 'vault')).toEqual({ '1.0.0': 'a.tgz' })
  expect(() => archivesIn(text, 'valt')).toThrow('has no such chart')
})
