import { expect, test } from 'vitest'
import { pointerSteps } from '../../../src/model/path.js'
import { chart } from '../../support/charts.js'
import { renderSource } from '../../support/sources.js'

/** The text at the traced location, then `!` if it cannot be edited, or the steps that it lacks. */
async function traced(files, pointers, { helm, object = 0 } = {}) {
  const all = chart(files)
  const { manifests, failures } = await renderSource(all, helm && { helm })
  expect(failures).toEqual([])
  const describe = async (pointer) => {
    const path = pointerSteps(pointer).map((step) => (/^\d+$/.test(step) ? Number(step) : step))
    const { location, anchor } = await manifests[object].trace(path)
    const { file, line, column, endColumn } = location
    const text = all[file]?.split('\n')[line - 1].slice(column - 1, endColumn - 1)
    return [`${file.replace(/.*\//, '')}:${line}`, text, ...(anchor?.missing.map((step) => `+${step}`) ?? ['!'])]
      .filter(Boolean)
      .join(' ')
  }
  return Object.fromEntries(await Promise.all(pointers.map(async (pointer) => [pointer, await describe(pointer)])))
}

const check = async (files, expected, options) =>
  expect(await traced(files, Object.keys(expected), options)).toEqual(expected)

const WEB = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  labels:
    {{- include "labels" . | nindent 4 }}
spec:
  {{- if .Values.scaled }}
  replicas: 1
  {{- else }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  template:
    spec:
      containers:
        {{- if .Values.scaled }}
        - name: proxy
        {{- end }}
        - name: web
          ports: [{containerPort: 80}]
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          env:
            {{- range $name, $value := .Values.env }}
            - name: {{ $name }}
              value: {{ $value }}
            {{- end }}
        {{- tpl (toYaml (concat .Values.sidecars (list))) . | nindent 8 }}
      nodeSelector: {{ dict "disk" "ssd" | toJson }}
`
const FILES = {
  'templates/web.yaml': WEB,
  'templates/_h.tpl': '{{- define "labels" -}}\napp: web\nteam: {{ .Values.team }}\n{{- end }}\n',
  'values.yaml': `replicas: 2
team: shop
env: {A: a, B: b}
resources:
  limits:
    cpu: 1
    memory: 1Gi
sidecars:
  - name: log
    image: log-{{ randAlpha 3 }}
`,
}
const CONTAINERS = '/spec/template/spec/containers'
const EXPECTED = {
  '/spec/replicas': 'web.yaml:11 replicas: {{ .Values.replicas }}',
  '/spec/strategy/type': 'web.yaml:7 spec: +strategy +type',
  '/metadata/labels/team': '_h.tpl:3 team: {{ .Values.team }}',
  [`${CONTAINERS}/0`]: 'web.yaml:19 name: web',
  [`${CONTAINERS}/0/image`]: 'web.yaml:19 name: web +image',
  [`${CONTAINERS}/0/ports/0/containerPort`]: 'web.yaml:20 containerPort: 80}]',
  [`${CONTAINERS}/0/resources`]: 'web.yaml:21 resources:',
  [`${CONTAINERS}/0/resources/limits/memory`]: 'values.yaml:7 memory: 1Gi',
  [`${CONTAINERS}/0/resources/requests`]: 'values.yaml:4 resources: +requests',
  [`${CONTAINERS}/0/env/1/value`]: 'web.yaml:26 value: {{ $value }}',
  [`${CONTAINERS}/1/image`]: 'values.yaml:10 image: log-{{ randAlpha 3 }}',
  [`${CONTAINERS}/1/args`]: 'values.yaml:9 name: log +args',
  '/spec/template/spec/nodeSelector/disk': 'web.yaml:29 nodeSelector: {{ dict "disk" "ssd" | toJson }} !',
}

test('a field is traced to the branch, helper or value that writes it', () => check(FILES, EXPECTED))

test('CRLF changes nothing', () =>
  check(
    Object.fromEntries(Object.entries(FILES).map(([file, text]) => [file, text.replaceAll('\n', '\r\n')])),
    EXPECTED,
  ))

test('of several layers of values, the one that wins is named', () => {
  const helm = { parameters: [{ name: 'resources.limits.cpu', value: '2' }], valueFiles: ['prod.yaml'] }
  const expected = {
    [`${CONTAINERS}/0/resources/limits/cpu`]: 'source.yaml:5 !',
    [`${CONTAINERS}/0/resources/limits/memory`]: 'prod.yaml:3 memory: 2Gi',
    [`${CONTAINERS}/1/name`]: 'prod.yaml:4 name: other',
  }
  const prod = 'resources:\n  limits:\n    memory: 2Gi\nsidecars: [{name: other}]\n'
  return check({ ...FILES, 'prod.yaml': prod }, expected, { helm })
})

test('an Application that a loop emits is traced to the template and to its own item', () => {
  const template = `{{- range $name, $app := .Values.apps }}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: {{ $name }}
spec:
  source:
    path: {{ $app.path }}
    helm:
      values: |
        image:
          tag: {{ $name }}
  syncPolicy: {{- toYaml $app.syncPolicy | nindent 4 }}
{{- end }}
`
  const values =
    'apps:\n' +
    ['a', 'b']
      .map((name) => `  ${name}:\n    path: ${name}\n    syncPolicy:\n      syncOptions:\n        - Prune=no\n`)
      .join('')
  const expected = {
    '/spec/source/path': 'apps.yaml:9 path: {{ $app.path }}',
    '/spec/ignoreDifferences': 'apps.yaml:7 spec: +ignoreDifferences',
    '/spec/source/helm/values/image/tag': 'apps.yaml:13 tag: {{ $name }}',
    '/spec/syncPolicy/syncOptions/0': 'values.yaml:11 Prune=no',
  }
  return check({ 'templates/apps.yaml': template, 'values.yaml': values }, expected, { object: 1 })
})

test('the right document is found among several, in a list, in values and in crds', async () => {
  const object = (kind, name) => `apiVersion: v1\nkind: ${kind}\nmetadata:\n  name: ${name}\ndata:\n  a: ${name}\n`
  const item = (text) => text.replace(/^(?=.)/gm, '  ').replace(' ', '-')
  const files = {
    'crds/all.yaml': `${object('CustomResourceDefinition', 'one')}---\n${object('CustomResourceDefinition', 'two')}`,
    'templates/a.yaml': `${object('ConfigMap', 'first')}---\n${object('ConfigMap', 'second')}`,
    'templates/b.yaml': '{{ range .Values.extra }}\n---\n{{ toYaml . }}\n{{ end }}',
    'templates/c.yaml': `apiVersion: v1\nkind: List\nitems:\n${item(object('ConfigMap', 'listed'))}`,
    'values.yaml': `extra:\n${item(object('ConfigMap', 'extra'))}`,
  }
  const lines = await Promise.all(
    [1, 3, 4, 5].map(async (index) => (await traced(files, ['/data/a'], { object: index }))['/data/a']),
  )
  expect(lines).toEqual(['all.yaml:13 a: two', 'a.yaml:13 a: second', 'values.yaml:7 a: extra', 'c.yaml:9 a: listed'])
})
