import { expect, test } from 'vitest'
import { TEXT, cart, cartDefinition } from '../support/definitions.js'
import { brief } from '../support/findings.js'
import { lintObjects } from '../support/lint.js'
import { configMap } from '../support/objects.js'

const definition = cartDefinition({ owner: TEXT })
const exported = { apiVersion: 'v1', kind: 'List', items: [configMap(), definition] }
const lint = (crds, files, objects = []) =>
  lintObjects([cart({ ownr: 'a' }), ...objects], { files: { '.driftlint.yaml': { crds }, ...files } })
const UNKNOWN = ['error unknown-field Cart /spec/ownr']

test.for([
  ['an exported list', ['crds.yaml'], { 'crds.yaml': exported }],
  ['JSON', ['crds.json'], { 'crds.json': JSON.stringify(exported) }],
  ['a file saved on Windows', ['crds.json'], { 'crds.json': `\ufeff${JSON.stringify(exported, null, '\t')}\r\n` }],
  ['a folder', ['crds'], { 'crds/shop/cart.yml': definition, 'crds/README.md': '# {', 'crds/a.yaml': configMap() }],
])('crds takes %s', async ([, crds, files]) => {
  expect(brief(await lint(crds, files))).toEqual(UNKNOWN)
})

test('a CRD that an Application renders outranks it', async () => {
  expect(brief(await lint(['crds.yaml'], { 'crds.yaml': definition }, [cartDefinition({ ownr: TEXT })]))).toEqual([])
})

test.for([
  [configMap(), 'crds: crds.yaml holds no CustomResourceDefinition'],
  ['', 'crds: crds.yaml holds no CustomResourceDefinition'],
  ['a: 1\nb: [\n', /crds\.yaml:\d: crds names this file, but it cannot be read/],
])('%j is refused', async ([content, message]) => {
  await expect(lint(['crds.yaml'], { 'crds.yaml': content })).rejects.toThrow(message)
})
