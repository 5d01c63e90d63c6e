import fc from 'fast-check'
import { expect, test } from 'vitest'
import { maskLine } from '../../src/findings/mask-line.js'
import { Masker } from '../../src/findings/masking.js'
import { secrecyOfLines } from '../../src/findings/secrecy.js'
import { MASK, sameSecretValue, seal, toManifest } from '../../src/model/manifest.js'
import { emptyRendering } from '../../src/model/source.js'
import { maskError } from '../../src/sources/mask-error.js'

const secret = (rest) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' }, ...rest })
const configMap = (data) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'web' }, data })
const maskerFor = (...objects) =>
  new Masker([
    { gaps: [], sources: [{ ...emptyRendering(), manifests: objects.map((data) => toManifest(seal(data))) }] },
  ])
const nothingKnown = { isPublic: () => false, isSecretValue: () => false }

test.for([
  ['  user: hunter2', '  user: ++++++++'],
  ['  user: "hunter2" # was hunter1', '  user: "++++++++'],
  ['    - user=hunter2', '    - user=++++++++'],
  ['    aHVudGVyMg==', '    ++++++++'],
  ['  name: hunter2', '  name: ++++++++'],
  ['data: {a: hunter2, b: hunter3}', 'data: ++++++++'],
  ['  auth: {{ htpasswd "admin" "hunter2" }}', '  auth: {{ htpasswd "++++++++" "++++++++" }}'],
  ['  url: db://hunter2{{ randAlpha 3 }}x', '  url: ++++++++{{ randAlpha 3 }}++++++++'],
  ['  key: {{ include "shop.key" . | b64enc }}', '  key: {{ include "shop.key" . | b64enc }}'],
  ['data: {}', 'data: {}'],
  ['stringData:', 'stringData:'],
])('in a Secret, shows %j as %j', ([line, shown]) => {
  expect(maskLine(line, { level: 'secret' }, nothingKnown).text).toBe(shown)
})

test.for([
  ['  adminPassword: hunter2', '  adminPassword: ++++++++'],
  ['valuesObject: {replicas: 2, apiKey: hunter2}', 'valuesObject: {replicas: 2, apiKey: ++++++++'],
  ['repoURL: https://me:hunter2@git.example.com/a', 'repoURL: https://++++++++@git.example.com/a'],
  ['  existingSecret: db', '  existingSecret: db'],
  ['  - secretKey: password', '  - secretKey: password'],
  ['  replicas: 2', '  replicas: 2'],
])('in another object, shows %j as %j', ([line, shown]) => {
  expect(maskLine(line, { level: 'public' }, nothingKnown).text).toBe(shown)
})

test('a line of values is shown as far as the chart deploys it in the open, or if it makes no Secret', () => {
  const lines = ['a: hunter2', 'b: eu-west # cheap', 'c: 3', '# d: hunter3', '# Where it runs', 'e: |', '  hunter4: 1']
  const shown = (masker) => lines.map((_, index) => masker.line('values.yaml', lines, index + 1).text)
  const open = configMap({ region: 'eu-west' })
  expect(shown(maskerFor(open))).toEqual(lines)
  expect(shown(maskerFor(open, secret({ stringData: { sum: 'ab12' } })))).toEqual([
    `a: ${MASK}`,
    'b: eu-west # cheap',
    'c: 3',
    `# d: ${MASK}`,
    '# Where it runs',
    'e: |',
    `  ${MASK}`,
  ])
})

test('a line of the configuration is shown, but for the values that it gives a chart', () => {
  const lines = ['suppress:', '  - rule: hpa-replicas', 'roots:', '  - values:', '      a: hunter2']
  const masker = maskerFor(secret({ stringData: { sum: 'ab12' } }))
  expect(lines.map((_, index) => masker.line('.driftlint.yaml', lines, index + 1).text)).toEqual(
    lines.with(-1, `      a: ${MASK}`),
  )
})

test("a Secret's value is masked wherever else it stands, unless it is a word or an address", () => {
  const open = configMap({ copy: 'hunter2', user: 'postgres', host: 'db-1.shop' })
  const values = { a: 'hunter2', b: 'postgres', c: 'db-1.shop' }
  const masker = maskerFor(open, secret({ stringData: values }), { kind: 'Service', metadata: { name: 'db-1.shop' } })
  expect(masker.object(open).data).toEqual({ ...open.data, copy: MASK })
  expect(masker.prose(`it is "hunter2", or ${btoa('hunter2')}.`)).not.toMatch(/hunter|aHVudGVy/)
})

test('sealed Secrets tell whether a value is the same, however it is written', () => {
  const desired = seal(secret({ data: { a: btoa('old'), b: btoa('two') }, stringData: { a: 'one', c: 'three' } }))
  const live = seal(secret({ data: { a: btoa('one'), b: btoa('other'), c: '++++++++++++' } }))
  expect(['a', 'b', 'c', 'd'].map((key) => sameSecretValue(desired, live, key))).toEqual([
    true,
    false,
    undefined,
    undefined,
  ])
})

test('keeps the caret under the same text', () => {
  const line = '  a: some-long-literal-text{{ randAlpha 3 }}'
  const { text, column } = maskLine(line, { level: 'secret' }, nothingKnown)
  expect(text.slice(column(line.indexOf('randAlpha') + 1) - 1)).toBe('randAlpha 3 }}')
})

test('no value survives on any form of line that is not known to be public', () => {
  const forms = [
    ...['k: V', 'k: "V"', "k: 'a V'", '- k=V', 'V', 'V==', '"k":"V",', 'k: {{ "V" | b64enc }}', 'k: {{ now }}V'],
    ...['k: V{{ now', 'k: {a: V}', 'k: |V', 'a b: V', '{{ $k }}: V', 'k: "a #V"', '# k: V', '- V', '--- {k: V}'],
  ]
  const property = fc.property(
    fc.constantFrom(...forms),
    fc.constantFrom('secret', 'unproven'),
    fc.nat(8),
    fc.stringMatching(/^[A-Z0-9]{8,20}$/),
    (form, level, indent, value) => {
      const line = ' '.repeat(form.startsWith('---') ? 0 : indent) + form.replace('V', value)
      expect(maskLine(line, { level }, nothingKnown).text).not.toContain(value)
    },
  )
  fc.assert(property, { seed: 20261225, numRuns: 1000 })
})

test('knows a Secret among other objects, and not a reference to one', () => {
  const expected = [
    ['apiVersion: v1', 'unproven'],
    ['kind: List', 'unproven'],
    ['items:', 'unproven'],
    ['- apiVersion: v1', 'unproven'],
    ['  data:', 'secret'],
    ['    a: b', 'secret'],
    ['  kind: secret', 'unproven'],
    ['- apiVersion: argoproj.io/v1alpha1', 'public'],
    ['  kind: Application', 'public'],
    ['  spec:', 'public'],
    ['    ignoreDifferences:', 'public'],
    ['    - kind: Secret', 'public'],
    ['      jsonPointers: [/data]', 'public'],
    ['    source:', 'public'],
    ['      helm: {values: x}', 'unproven'],
  ]
  const lines = expected.map(([line]) => line)
  expect(secrecyOfLines(lines, 'unproven').map(({ level }, index) => [lines[index], level])).toEqual(expected)
})

test('the further lines of a wrapped value, which an env file takes for keys, are masked', () => {
  const data = { KEY: 'YQ==', 'Zq4second+line/ofbase64': 'PQ==', Zq4thirdLineOfBase64: '', EMPTY_ON_PURPOSE: '' }
  expect(Object.keys(seal(secret({ data })).data.data)).toEqual(['KEY', `${MASK}1`, 'masked-2', 'EMPTY_ON_PURPOSE'])
})

test('a piece of a value that tpl quotes in its error is masked', () => {
  const error = 'error calling tpl: template: gotpl:1: function "Zq1word" not defined in "shop/templates/db.yaml"'
  expect(maskError(error, ['ab{{Zq1word}}'])).toBe(error.replace('Zq1word', MASK))
})
