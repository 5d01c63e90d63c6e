import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Snapshot } from '../../../src/repository/snapshot.js'
import { FIELDS } from '../../../src/sources/kustomize/kustomization.js'
import { splitImage } from '../../../src/sources/kustomize/load/overrides.js'
import { readPackage } from '../../../src/discover/search/layout.js'
import { Sieve } from '../../../src/system/sieve.js'
import { parseRemoteBase } from '../../../src/sources/kustomize/references.js'
import { identityOf, selects } from '../../../src/sources/kustomize/trace/selector.js'
import { printYaml } from '../../../src/yaml/print.js'
import { deployment, renderSource } from '../../support/sources.js'

const seeded = { seed: 20_250_101 }
const word = fc.stringMatching(/^[a-z][a-z0-9-]{0,8}$/)

test.each([
  ['github.com/a/b/c/d?ref=v1', 'https://github.com/a/b', 'c/d', 'v1'],
  ['git::https://example.com/a/b/c.git/d?version=v1&timeout=9', 'https://example.com/a/b/c.git', 'd', 'v1'],
  ['git@example.com:a/b/c//d/', 'git@example.com:a/b/c', 'd', ''],
  ['ssh://git@github.com/a/b', 'git@github.com:a/b', '.', ''],
  ['https://dev.example.com/a/b/_git/c/d', 'https://dev.example.com/a/b/_git/c', 'd', ''],
])('%s is a remote base', (text, url, directory, revision) => {
  expect(parseRemoteBase(text)).toMatchObject({ url, directory, revision })
})

test('a remote base is taken apart as it was put together, and a local path is none', () => {
  const path = fc.array(word, { minLength: 1, maxLength: 4 }).map((steps) => steps.join('/'))
  const host = fc.constantFrom('https://example.com/', 'ssh://git@example.com:22/', 'git@example.com:')
  const property = fc.property(host, path, path, word, (prefix, repository, directory, revision) => {
    const url = prefix + repository
    expect(parseRemoteBase(`${url}//${directory}?ref=${revision}`)).toEqual({
      url,
      directory,
      revision,
      isExplicit: true,
    })
    expect(parseRemoteBase(`../${directory}`)).toBeUndefined()
  })
  fc.assert(property, seeded)
})

test('an image is taken apart as it was put together', () => {
  const optional = fc.oneof(fc.constant(''), word)
  const property = fc.property(
    fc.constantFrom('', 'host:5000/', 'a/b/'),
    word,
    optional,
    optional,
    (host, name, newTag, digest) => {
      const image = `${host}${name}${newTag && `:${newTag}`}${digest && `@sha256:${digest}`}`
      expect(splitImage(image)).toEqual({ name: host + name, newTag, digest: digest && `sha256:${digest}` })
    },
  )
  fc.assert(property, seeded)
})

test('a target selects by its regular expression, and by the whole name', () => {
  const piece = fc.constantFrom(
    'a',
    'b',
    '-',
    '.',
    '.*',
    'a+',
    'b?',
    '[ab]',
    '(a|b-)',
    '(?:ab)?',
    '\\.',
    '\\w{1,2}',
    '|',
  )
  const text = fc.string({ unit: fc.constantFrom('a', 'b', '-', '.'), maxLength: 4 })
  const property = fc.property(fc.array(piece, { maxLength: 4 }), text, (pieces, name) => {
    const expression = pieces.join('')
    const object = identityOf({ metadata: { name } })
    return !expression || selects({ name: expression }, object) === new RegExp(`^(?:${expression})$`).test(name)
  })
  fc.assert(property, { ...seeded, numRuns: 3000 })
})

test('a label selector and its negation never agree', () => {
  const labels = fc.dictionary(fc.constantFrom('app', 'in', 'example.com/tier'), fc.constantFrom('a', 'b', 'c'))
  const property = fc.property(labels, fc.constantFrom('app', 'in', 'example.com/tier'), (own, key) => {
    const meets = (labelSelector) => selects({ labelSelector }, identityOf({ metadata: { labels: own } }))
    expect([meets(key), meets(`!${key}`)]).toEqual([key in own, !(key in own)])
    expect([meets(`${key}=a`), meets(`${key} != a`)]).toEqual([own[key] === 'a', own[key] !== 'a'])
    const isListed = ['a', 'b'].includes(own[key])
    expect([meets(`${key} in (a, b),${key}`), meets(`${key} notin (a,b)`)]).toEqual([isListed, !isListed])
  })
  fc.assert(property, seeded)
})

test('any value in any field is built, refused or a gap, but never a fault of ours', async () => {
  const key = fc.constantFrom(
    'name',
    'path',
    'patch',
    'target',
    'files',
    'envs',
    'literals',
    'source',
    'targets',
    'pairs',
  )
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, 1, true, '', 'web', 'web.yaml', 'a: b\n'),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(key, tie('value'), { maxKeys: 3, noNullPrototype: true }),
    ),
  }))
  const property = fc.asyncProperty(
    fc.constantFrom(...FIELDS),
    value,
    fc.boolean(),
    async (field, entry, isPartial) => {
      const resources = ['web.yaml', ...(isPartial ? ['https://git.example.com/a/b'] : [])]
      const snapshot = Snapshot.of([
        ['shop/kustomization.yaml', printYaml({ resources, [field]: [entry] })],
        ['shop/web.yaml', deployment()],
      ])
      const { gaps, failures, manifests } = await renderSource('', {}, { snapshot })
      await Promise.all([...failures, ...manifests].map(({ trace }) => trace(['spec', 'replicas'])))
      expect(gaps.filter(({ code }) => code === 'internal')).toEqual([])
      expect(readPackage(snapshot, 'shop', new Sieve()).references.every((path) => path.startsWith('shop'))).toBe(true)
    },
  )
  await fc.assert(property, { ...seeded, numRuns: 60 })
})

test('the references of a kustomization are its local files and folders', () => {
  const kustomization = {
    namePrefix: 'unused.yaml',
    resources: ['../base', 'gone.yaml', 'github.com/a/b'],
    patches: [{ path: 'patch.yaml' }],
    secretGenerator: [{ files: ['key=tls.key'] }],
    helmCharts: [{ name: 'db', valuesFile: 'db.yaml' }],
  }
  const others = [
    'base/a.yaml',
    'shop/patch.yaml',
    'shop/tls.key',
    'shop/db.yaml',
    'shop/charts/db/Chart.yaml',
    'shop/unused.yaml',
  ]
  const snapshot = Snapshot.of([
    ['shop/kustomization.yaml', printYaml(kustomization)],
    ...others.map((file) => [file, '']),
  ])
  expect(readPackage(snapshot, 'shop', new Sieve()).references).toEqual([
    'base',
    'shop/tls.key',
    'shop/charts/db',
    'shop/db.yaml',
    'shop/patch.yaml',
  ])
})
