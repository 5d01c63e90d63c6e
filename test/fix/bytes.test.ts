import fc from 'fast-check'
import { expect, test } from 'vitest'
import { stringify } from 'yaml'
import { applyPlan, planSteps } from '../../src/fix/plan.js'
import { placeIn } from '../../src/model/document.js'
import { isObject, valueAt, withValue } from '../../src/model/json.js'
import { Snapshot } from '../../src/repository/snapshot.js'
import { fileDocument } from '../../src/repository/trace-file.js'

const SEEDED = { seed: 20261225, numRuns: 1500 }
const key = fc.constantFrom('a', 'b', 'name', 'x.io/y', 'é')
const scalar = fc.constantFrom(1, true, null, 'text', 'yes', '', 'a: b', '0644', 'two\nlines\n')
const { map, value } = fc.letrec((tie) => ({
  map: fc.dictionary(key, tie('value'), { minKeys: 1, maxKeys: 3, noNullPrototype: true }),
  value: fc.oneof({ maxDepth: 3 }, scalar, tie('map'), fc.array(tie('value'), { maxLength: 2 })),
}))
const layout = fc.record({
  form: fc.constantFrom('block', 'block', 'block', 'flow', 'json'),
  indent: fc.constantFrom(2, 4),
  indentSeq: fc.boolean(),
  quotes: fc.constantFrom('PLAIN', 'QUOTE_SINGLE', 'QUOTE_DOUBLE'),
  lineEnd: fc.constantFrom('\n', '\r\n'),
  mark: fc.constantFrom('', '\uFEFF'),
})

function textOf(data, { form, indent, indentSeq, quotes, lineEnd, mark }) {
  const options = {
    version: '1.1',
    indent,
    indentSeq,
    collectionStyle: form === 'flow' ? 'flow' : 'any',
    defaultStringType: quotes,
    defaultKeyType: 'PLAIN',
    aliasDuplicateObjects: false,
    lineWidth: 0,
  }
  const body =
    form === 'json'
      ? `${JSON.stringify(data, null, indent)}\n`
      : `# first\n\n${stringify(data, options)}# last\n---\nother:   'kept'  # as is\n`
  return mark + body.replaceAll('\n', lineEnd)
}

function pathsIn(node, path = []) {
  const steps = Array.isArray(node) ? [...node.keys()] : isObject(node) ? Object.keys(node) : []
  return [path, ...steps.flatMap((step) => pathsIn(node[step], [...path, step]))]
}

/** One step that suits the node at the path, and the data that it should give. */
function editOf(data, path, choice, added) {
  const node = valueAt(data, ...path)
  if (choice === 0 && path.length > 1) return [{ action: 'remove', path }, withValue(data, path, undefined)]
  if (Array.isArray(node)) return [{ action: 'append', path, value: added }, withValue(data, path, [...node, added])]
  const target = isObject(node) ? [...path, 'new', ...(choice === 1 ? ['deeper'] : [])] : path
  return [{ action: 'set', path: target, value: added }, withValue(data, target, added)]
}

function changedLines(before, after) {
  const [old, now] = [before.split('\n'), after.split('\n')]
  let [head, tail] = [0, 0]
  while (head < old.length && old[head] === now[head]) head++
  while (tail < Math.min(old.length, now.length) - head && old.at(-1 - tail) === now.at(-1 - tail)) tail++
  return old.slice(head, old.length - tail)
}

test('an edit gives the data that it means to, and keeps every byte outside its own lines', async () => {
  const property = fc.asyncProperty(
    map,
    layout,
    fc.nat(),
    fc.nat(2),
    value,
    async (data, style, pick, choice, added) => {
      const paths = pathsIn(data)
      const path = paths[pick % paths.length]
      const [step, expected] = editOf(data, path, choice, added)
      const before = textOf(data, style)
      const snapshot = Snapshot.of([['file.yaml', before]])
      const document = fileDocument('file.yaml', snapshot.text('file.yaml'))
      const plan = await planSteps([{ ...step, place: placeIn(document, ...step.path) }], snapshot)
      const fixed = applyPlan(plan, snapshot)
      const after = fixed.read('file.yaml').toString()
      expect(fileDocument('file.yaml', fixed.text('file.yaml')).data, after).toEqual(expected)

      expect(after.startsWith(style.mark)).toBe(true)
      expect(after.replaceAll(style.lineEnd, '')).not.toMatch(/[\r\n]/)
      if (style.form !== 'json') {
        expect(after.startsWith(`${style.mark}# first${style.lineEnd.repeat(2)}`)).toBe(true)
        expect(after.endsWith(before.slice(before.indexOf('# last')))).toBe(true)
      }
      // An addition rewrites at most the line that it hangs on. Otherwise the node's own lines go, and one beside them.
      const linesOf = (node) =>
        textOf({ key: node }, style).split('\n').length - textOf({ key: 1 }, style).split('\n').length + 1
      const replaced = step.action === 'append' ? undefined : valueAt(data, ...step.path)
      const allowance = replaced === undefined ? 1 : linesOf(replaced) + Number(step.action === 'remove')
      expect(changedLines(before, after).length, after).toBeLessThanOrEqual(allowance + Number(style.form !== 'block'))
    },
  )
  await fc.assert(property, SEEDED)
})

const TEMPLATE_LINES = fc.constantFrom(
  ['  # a comment'],
  [''],
  ['  {{- /* {{ a remark */}}'],
  ['  KEY: {{ .Values.one | quote }}'],
  ['  KEY:   "{{ .Values.one }}-x" # as is'],
  ['  {{- if .Values.two }}', '  KEY: 1', '  {{- else }}', '  KEY: 2', '  {{- end }}'],
  ['  KEY:', '    {{- toYaml .Values.three | nindent 4 }}'],
  ['  {{- with .Values.four }}', '  KEY:', '  {{- range . }}', '  - {{ . }}', '  {{- end }}', '  {{- end }}'],
)
const OWN_LINES = fc.constantFrom(
  ['  replicas: 2'],
  ['  replicas: {{ .Values.count | default 1 }} # stays'],
  ['  replicas:', '    {{- toYaml .Values.count | nindent 4 }}'],
)

test('an edit to a template touches the lines of its key, and no action around them', async () => {
  const neighbours = (prefix) =>
    fc
      .array(TEMPLATE_LINES, { maxLength: 3 })
      .map((parts) => parts.flatMap((lines, index) => lines.map((line) => line.replace('KEY', prefix + index))))
  const property = fc.asyncProperty(
    neighbours('above'),
    OWN_LINES,
    neighbours('below'),
    fc.constantFrom('\n', '\r\n'),
    fc.boolean(),
    async (above, own, below, lineEnd, isGuarded) => {
      const head = ['kind: Deployment', 'spec:', '  paused: false', ...above]
      const textWith = (lines) => [...head, ...lines, ...below, 'status: {}', ''].join(lineEnd)
      const line = head.length + 1
      const trace = async () => ({
        location: { file: 'web.yaml', line, column: 3, endLine: line, endColumn: 11 },
        anchor: { syntax: 'template', missing: [] },
      })
      const place = placeIn({ data: { spec: { replicas: 2 } }, trace }, 'spec', 'replicas')
      const snapshot = Snapshot.of([['web.yaml', textWith(own)]])
      const step = isGuarded ? { action: 'guard', place, condition: '.Values.fixed' } : { action: 'remove', place }
      const after = applyPlan(await planSteps([step], snapshot), snapshot).text('web.yaml')
      const comments = own.flatMap((text) => (text.includes('#') ? '  # stays' : []))
      expect(after).toBe(textWith(isGuarded ? ['  {{- if .Values.fixed }}', ...own, '  {{- end }}'] : comments))
    },
  )
  await fc.assert(property, { ...SEEDED, numRuns: 500 })
})
