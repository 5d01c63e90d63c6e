import { expect, test } from 'vitest'
import { chart, dataTemplate } from '../../support/charts.js'
import { machine } from '../../support/downloads.js'
import { lineOf, outcome, renderSource } from '../../support/sources.js'

/** `randAlpha a.yaml:6 a b`: each call that ran, with its line and the keys or objects that change with it. */
async function callsOf({ calls }) {
  const changed = ({ manifest, paths }) => paths.map((path) => path.at(-1) ?? manifest.stableName ?? manifest.name)
  const describe = async (call) =>
    [
      call.function || 'untraced',
      lineOf(await call.trace()).replace(/.*\//, ''),
      ...call.reaches.flatMap(changed),
    ].join(' ')
  return Promise.all(calls.map(describe))
}

const quoted = (pipelines) =>
  dataTemplate(Object.fromEntries(Object.entries(pipelines).map(([key, text]) => [key, `{{ ${text} | quote }}`])))

async function callsIn(pipelines, files = {}, helm = undefined) {
  const source = await renderSource(chart({ 'templates/a.yaml': quoted(pipelines), ...files }), helm && { helm })
  expect(await outcome(source)).toEqual(['ConfigMap/settings'])
  return callsOf(source)
}

const TWO = '(dict "a" 1 "b" 2)'

test('every varying function reaches its own field, however it is called', async () => {
  const pipelines = {
    randAlpha: 'randAlpha 1 | lower',
    randAscii: '40 | randAscii | substr 39 40',
    randNumeric: 'printf "%s" (randNumeric 3)',
    randBytes: 'randBytes 16 | b64dec | sha256sum',
    randInt: 'mod (randInt 0 11) 2',
    uuidv4: 'print uuidv4',
    shuffle: 'shuffle "aab"',
    bcrypt: 'bcrypt "a"',
    encryptAES: 'encryptAES "k" "a"',
    genPrivateKey: 'genPrivateKey "rsa"',
    genSelfSignedCert: '(genSelfSignedCert "a" nil nil 1).Key',
    now: 'now.Year',
    ago: 'ago 0',
    date: 'date "2006" "2020-01-01"',
    keys: `keys ${TWO} | first`,
    values: `values ${TWO} | join ","`,
  }
  expect(await callsIn(pipelines)).toEqual(
    Object.keys(pipelines).map((name, index) => `${name} a.yaml:${6 + index} ${name}`),
  )
})

test('what only looks as if it varied does not', async () => {
  const pipelines = {
    a: 'default (randAlpha 4) "set"',
    b: 'keys (dict "a" 1) | first',
    c: `keys ${TWO} | compact | without (list) | len`,
    d: `len (keys ${TWO})`,
    e: 'date "2006" 0',
    f: 'encryptAES "k" "a" | decryptAES "k"',
    g: 'randInt 3 4',
    h: 'randAlphaNum 12 | len',
    i: '"{{ now }}"',
    j: '(dict "keys" 1).keys',
    k: '(genCAWithKey "a" 1 "given").Key',
  }
  expect(await callsIn(pipelines)).toEqual([])
})

test('a certificate depends on its CA, also through buildCustomCert', async () => {
  const template =
    '{{ $ca := genCA "ca" 1 }}{{ $ca = buildCustomCert (b64enc $ca.Cert) (b64enc $ca.Key) }}\n' +
    '{{ $leaf := genSignedCert "a" nil nil 1 $ca }}\n' +
    quoted({ ca: '$ca.Cert', crt: '$leaf.Cert', key: '$leaf.Key' })
  expect(await callsIn({}, { 'templates/a.yaml': template })).toEqual([
    'genCA a.yaml:1 ca crt',
    'genSignedCert a.yaml:2 crt key',
  ])
})

test('two calls that matter only together are both named, and a bystander is not', async () => {
  const pipelines = {
    a: 'and (randInt 0 2 | eq 1 | ternary 1 0 | mul (randInt 0 2)) 1',
    b: 'default (randAlpha 4) "set"',
  }
  expect(await callsIn(pipelines)).toEqual(['randInt a.yaml:6 a', 'randInt a.yaml:6 a'])
})

test('a call is found where the context is a copy, or is not passed at all', async () => {
  const helpers = '{{ define "bare" }}{{ uuidv4 }}{{ end }}\n{{ define "copied" }}{{ randAlpha 3 }}{{ end }}'
  const pipelines = { a: 'include "bare" 1', b: 'include "copied" (deepCopy .)' }
  expect(await callsIn(pipelines, { 'templates/_h.tpl': helpers })).toEqual([
    'uuidv4 _h.tpl:1 a',
    'randAlpha _h.tpl:2 b',
  ])
})

test('tpl is followed into strings, files, value files, inline values and parameters', async () => {
  const pipelines = {
    literal: 'tpl "{{ now | date \\"2006\\" }}" .',
    file: 'tpl (.Files.Get "files/x.conf") .',
    ...Object.fromEntries(['quoted', 'inline', 'parameter'].map((key) => [key, `tpl .Values.${key} .`])),
  }
  const files = {
    'files/x.conf': '\nid={{ uuidv4 }}',
    'prod.yaml': 'other: 1\r\nquoted: "{{ htpasswd \\"a\\" \\"b\\" }}"\r\n',
  }
  const helm = {
    valueFiles: ['prod.yaml'],
    valuesObject: { first: 1, inline: '{{ randAlpha 2 }}' },
    parameters: [{ name: 'parameter', value: 'x{{ randNumeric 2 }}' }],
  }
  expect(await callsIn(pipelines, files, helm)).toEqual([
    'now a.yaml:6 literal',
    'uuidv4 x.conf:2 file',
    'htpasswd prod.yaml:2 quoted',
    'randAlpha source.yaml:7 inline',
    'randNumeric source.yaml:10 parameter',
  ])
})

test('text that nothing executes comes out as it was written', async () => {
  const [plain, encoded] = ['{{ .password | htpasswd "user" }} {{ now.Unix }}', '{{ keys .data | first }}']
  const pipelines = {
    plain: '.Values.plain',
    encoded: 'b64enc .Values.encoded',
    release: 'keys .Release | sortAlpha',
    tpl: 'tpl "a" .',
  }
  const { manifests, calls } = await renderSource(
    chart({ 'templates/a.yaml': quoted(pipelines), 'values.yaml': { plain, encoded } }),
  )
  const release = '[IsInstall IsUpgrade Name Namespace Revision Service]'
  expect([manifests[0].data.data, calls]).toEqual([{ plain, encoded: btoa(encoded), release, tpl: 'a' }, []])
})

test('a name that varies, and an object that comes and goes', async () => {
  const source = await renderSource(
    chart({
      'templates/a.yaml': dataTemplate({ a: 'b' }, { name: 'run-{{ now | date "20060102" }}-job' }),
      'templates/b.yaml': `{{ if randInt 0 2 }}\n${dataTemplate({ a: 'b' }, { name: 'sometimes' })}{{ end }}`,
    }),
  )
  expect(await callsOf(source)).toEqual(['now a.yaml:4 run-*-job', 'randInt b.yaml:1 sometimes'])
})

test('a call that is put together while rendering is blamed on its field alone', async () => {
  const pipelines = { hidden: 'tpl (printf "{{ %s 30 }}" (print "rand" "Alpha")) .', open: 'uuidv4' }
  expect(await callsIn(pipelines)).toEqual(['uuidv4 a.yaml:7 open', 'untraced a.yaml:6 hidden'])
})

test('a chart that refuses the stand-ins is compared with itself, the same way on every run', async () => {
  const template = `{{ range until 2 }}{{ $id := uuidv4 }}{{ if eq $id (get $ "id") }}{{ fail "repeated" }}{{ end }}{{ $_ := set $ "id" $id }}{{ end }}\n`
  const render = () =>
    renderSource(chart({ 'templates/a.yaml': template + quoted({ a: '$.id' }) }), {}, { runtime: machine().start() })
  const [first, second] = await Promise.all([render(), render()])
  expect([...(await outcome(first)), ...(await callsOf(first))]).toEqual([
    'ConfigMap/settings',
    'gap unsupported',
    'untraced a.yaml:7 a',
  ])
  expect(second.manifests[0].data).toEqual(first.manifests[0].data)
})
