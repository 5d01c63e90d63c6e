import { execFileSync } from 'node:child_process'
import fc from 'fast-check'
import { folderWith } from '../support/sources.js'

const SCALARS = [
  ...['a', 'two words', 'a:b', 'a#b', 'é', 'http://a/b?c=d', 'a\tb', '-a', '~', 'null', 'Null', '""', "''", '<<', '='],
  ...['yes', 'No', 'oN', 'y', 'N', 'true', 'TRUE', 'tRUE', '12:30', '2024-01-02', '2024-01-02T03:04:05Z', '1.2.3'],
  ...['1', '-1', '+1', '007', '08', '0o7', '0x1F', '0X1f', '0b11', '1_000', '1_', '_1', '1.10', '1.', '.5', '-.5'],
  ...['1e3', '1E-3', '1e', '1_0.5', '0x', '+', '100m', '1Gi', '"a\\tb"', '"\\u00e9"', '"a\n b"', "'it''s'", '"a\tb"'],
  ...['!!str 1', '!!int "1"', '!!float 1', '!vault a', '&anchor a', '"a\nb"'],
]
const BLOCK_SCALARS = ['|', '|-', '>', '|+', '>-']

/** Blanks as people type them. Go allows a tab in some of these places, and not in others. */
const blank = fc.constantFrom(' ', ' ', ' ', ' ', ' ', '  ', '\t', ' \t', '\t ')
const lineEnd = fc.constantFrom(
  ...Array(12).fill(''),
  ' ',
  '\t',
  ' # note',
  '\t# note',
  '\n',
  '\n# note',
  '\n\t',
  '\n \t# note',
)
const flowBlank = fc.constantFrom('', '', '', ' ', ' ', '\t', '\n', '\n    ', '\n\t')
const key = fc.constantFrom('a', 'b', 'c', 'd', 'a.io/b', '"e"', 'on', '1', 'f g')
const few = (item) => fc.array(item, { minLength: 1, maxLength: 3 })
const joined = (...parts) =>
  fc.tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part))).map((all) => all.join(''))
const indented = (text, indent) => text.replaceAll(/^(?=[^\t\n])/gm, indent)

const { blockMap, inline } = fc.letrec((tie) => {
  const within = (item) =>
    fc.array(joined(flowBlank, item, flowBlank), { maxLength: 2 }).map((items) => items.join(','))
  const text = fc.tuple(
    fc.constantFrom(...BLOCK_SCALARS),
    lineEnd,
    few(fc.constantFrom('a', 'a\tb', 'a: b', '# a', ' a', '\ta', '')),
  )
  return {
    inline: fc.oneof(
      { maxDepth: 2, depthIdentifier: 'flow' },
      { weight: 3, arbitrary: fc.constantFrom(...SCALARS) },
      joined('[', within(tie('inline')), ']'),
      joined('{', within(joined(key, ':', blank, tie('inline'))), '}'),
    ),
    value: fc.oneof(
      { maxDepth: 2 },
      { weight: 4, arbitrary: joined(blank, tie('inline'), lineEnd) },
      text.map(
        ([style, end, lines]) =>
          ` ${style}${end.replace(/\n.*/, '')}\n${['a', ...lines].map((line) => `  ${line}`).join('\n')}`,
      ),
      joined(
        lineEnd,
        '\n',
        tie('blockMap').map((map) => indented(map, '  ')),
      ),
      joined(
        lineEnd,
        '\n',
        few(joined('-', tie('value'))).map((items) => items.join('\n')),
      ),
    ),
    blockMap: few(joined(key, fc.constantFrom('', '', '', '', ' ', '\t'), ':', tie('value'))).map((pairs) =>
      pairs.join('\n'),
    ),
  }
})

const flowMap = joined(fc.constantFrom('---\n', '# note\n'), '{', flowBlank, key, ':', blank, inline, flowBlank, '}')

/** The text of a map, spelt in ways that YAML parsers disagree about. Some of them are wrong. */
export const spelledMap = fc
  .tuple(
    fc.oneof({ weight: 9, arbitrary: blockMap }, flowMap),
    fc.constantFrom('\n', '\n', '\n', '\n...\n'),
    fc.constantFrom('\n', '\n', '\r\n'),
  )
  .map(([map, end, newline]) => (map + end).replaceAll('\n', newline))

/** Helm's `fromYaml` is sigs.k8s.io/yaml, with which Argo CD and kubectl read each document. */
export function readByGo(texts) {
  const chart = folderWith({
    'Chart.yaml': 'apiVersion: v2\nname: reader\nversion: 1.0.0\n',
    'texts.json': JSON.stringify(texts),
    'templates/read.yaml':
      '{{ range .Files.Get "texts.json" | fromJsonArray }}# read {{ fromYaml . | toJson }}\n{{ end }}kind: Done\n',
  })
  const output = execFileSync('helm', ['template', chart], { encoding: 'utf8', maxBuffer: 1 << 28 })
  return [...output.matchAll(/^# read (.*)$/gm)].map(([, json]) => JSON.parse(json))
}
