import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { parseDocuments } from '../../src/yaml/parse.js'
import { printYaml } from '../../src/yaml/print.js'
import { driftlint } from '../support/bundle.js'
import { filesBelow } from '../support/downloads.js'
import { verdicts } from '../support/findings.js'
import { lintFiles, lintFolder, lintObjects, outline } from '../support/lint.js'
import { chartWith, platform, programOnPath, statuses } from '../support/platform.js'
import { application, createRepository, git, temporaryFolder, write } from '../support/repository.js'
import { folderWith } from '../support/sources.js'

const CLEAN = [
  'error helm-random Secret/db /data/password chart/templates/secret.yaml:6',
  'error hpa-replicas Deployment/web /spec/replicas overlay/replicas.yaml:6',
  'error hpa-replicas Deployment/web /spec/replicas plain/web.yaml:17',
]
const withoutPlaces = (lines) => lines.map((line) => line.replace(/ \S+$/, '')).sort()
const ALL_CHECKED = { chart: 'checked', overlay: 'checked', plain: 'checked' }

const textOf = (content) => (typeof content === 'string' ? content : [content].flat().map(printYaml).join('---\n'))
const valuesOf = (text) => parseDocuments(text).map(({ value }) => value)

/** The platform, with `change` applied to the text of each file that `files` matches. */
function saved(change, files = /./) {
  const entries = Object.entries(platform()).map(([file, content]) => [file, textOf(content)])
  return Object.fromEntries(entries.map(([file, text]) => [file, files.test(file) ? change(text) : text]))
}

const crlf = (text) => text.replaceAll('\n', '\r\n')
const bom = (text) => `\uFEFF${text}`
const utf16 = (text) => Buffer.from(bom(text), 'utf16le')
const ENCODINGS = [
  ['CRLF', crlf],
  ['a byte order mark', bom],
  ['both', (text) => bom(crlf(text))],
  ['UTF-16', utf16],
]
const NOT_TEMPLATES = /^(?!.*templates)/
const OBJECTS = /argocd\/|web\.yaml/

describe('the same findings at the same places', () => {
  test.for([
    ['clean files', (text) => text],
    ...ENCODINGS.slice(0, -1),
    ['UTF-16', utf16, /argocd\/|plain\/|overlay\//],
    ['big-endian UTF-16', (text) => utf16(text).swap16(), /argocd\/|plain\//],
    ['no final line end', (text) => text.trimEnd()],
    ['trailing spaces and comments', (text) => text.replaceAll('\n', '  # é\n'), NOT_TEMPLATES],
    ['a document end marker', (text) => `${text}...\n`, NOT_TEMPLATES],
  ])('%s', async ([, change, files]) => {
    const report = await lintFiles(saved(change, files))
    expect(outline(report)).toEqual(CLEAN)
    expect(report.findings.map(({ location }) => location.column)).toEqual([44, 3, 3])
    expect(statuses(report)).toEqual(ALL_CHECKED)
  })
})

describe('the same findings', () => {
  const asList = (text) => ({ apiVersion: 'v1', kind: 'List', items: valuesOf(text) })
  const renamed = (files, extension) =>
    Object.fromEntries(
      Object.entries(files).map(([file, text]) => [
        file
          .replace(/(?<!Chart|values|kustomization)\.yaml$/, extension)
          .replace('kustomization.yaml', 'kustomization.yml'),
        text.replaceAll('.yaml', extension),
      ]),
    )
  const asJson = (indent) => (text) => {
    const [first, second] = valuesOf(text)
    return JSON.stringify(second ? asList(text) : first, undefined, indent)
  }
  const merging = (text) =>
    text
      .replace(/^ {2}replicas: (\d)$/m, '  <<: {replicas: $1}')
      .replace('metadata:\n  name: web', 'metadata:\n  name: &name web')
      .replace('app: web', 'app: *name')
      .replace(/^ {2}destination:$/m, '  <<:\n   destination:')
      .replace('password: ""', 'defaults: &defaults\n  password: ""\n<<: *defaults')

  test.for([
    [
      '.yml',
      renamed(
        saved((text) => text),
        '.yml',
      ),
    ],
    ['JSON with tabs', renamed(saved(asJson('\t'), NOT_TEMPLATES), '.json')],
    ['JSON on one line', renamed(saved(asJson(0), NOT_TEMPLATES), '.json')],
    ['List objects', saved((text) => printYaml(asList(text)), OBJECTS)],
    [
      'empty documents',
      saved(
        (text) => `---\n# nothing\n---\n${text.replace('---\n', '---\n\n--- # next\n')}---\n`,
        /argocd\/|web\.yaml|secret/,
      ),
    ],
    ['a leading document marker', saved((text) => `# about\n---\n${text}`)],
    ['anchors and merge keys', saved(merging, /argocd\/|web\.yaml|prod/)],
    [
      'YAML 1.1 scalars',
      saved((text) =>
        text
          .replace('prune: true', 'prune: yes')
          .replace('selfHeal: true', 'selfHeal: On')
          .replace('minReplicas: 4', 'minReplicas: 0x4')
          .replace('replicas: 2', 'replicas: 02'),
      ),
    ],
  ])('%s', async ([, files]) => {
    const report = await lintFiles(files)
    expect(verdicts(report).sort()).toEqual(withoutPlaces(CLEAN))
    expect(statuses(report)).toEqual(ALL_CHECKED)
  })

  test.for(['my apps/', 'équipe/日本/', '-dash #1 (a,b) 100%/'])('below %s', async (prefix) => {
    const root = createRepository(platform(prefix))
    const expected = CLEAN.map((line) => line.replace(/\S+$/, (place) => prefix + place))
    expect(outline(await lintFolder(root, { offline: true }))).toEqual(expected)
    expect(outline(await lintFolder(root, { offline: true, paths: [`${prefix}plain`] }))).toEqual(expected.slice(2))
  })
})

test('a merge key below a field overwrites it, and the finding points at the value that counts', async () => {
  const files = saved((text) => text.replace('  replicas: 2\n', '  replicas: 2\n  <<: {replicas: 3}\n'), /plain\/web/)
  const { message, location } = (await lintFiles(files)).findings.at(-1)
  expect([message, location.line]).toEqual([expect.stringContaining('replicas: 3'), 18])
})

test('values are read as Helm reads them', () => {
  const scalars = `y n yes No ON off 010 08 0o17 0x1F 0b11 1_000 +1 1e3 1.50 1_0.5 .5 1. 1:30 2024-01-02 = 0_8 1e 0X1f`
  const merges = [
    '{<<: {a: 1}, a: 2}',
    '{a: 2, <<: {a: 1}}',
    '{<<: [{a: 1}, {a: 2}]}',
    '{<<: {a: 1}, <<: {a: 2}}',
    '{on: 1, 010: 2}',
    '!!str 1',
    '!!binary aGk=',
  ]
  const values = [...scalars.split(' '), ...merges].map((source, index) => `k${index}: ${source}\n`).join('')
  const root = folderWith(chartWith('all: {{ toJson .Values }}', { 'shop/values.yaml': values }))
  const { stdout } = spawnSync('helm', ['template', 'shop'], { cwd: root, encoding: 'utf8' })
  expect(valuesOf(values)).toEqual([JSON.parse(/^all: (.*)/m.exec(stdout)[1])])
})

describe('what Argo CD would refuse is said', () => {
  test.for([
    [
      'tabs in a manifest',
      /plain\/web/,
      (text) => text.replaceAll('  ', '\t'),
      'plain',
      /cannot read plain\/web.yaml.*tab/,
    ],
    ['a value file in UTF-16', /prod/, utf16, 'chart', /UTF-16/],
    [
      'a code fence around a kustomization',
      /overlay\/kust/,
      (text) => `\`\`\`yaml\n${text}\`\`\`\n`,
      'overlay',
      /not valid YAML/,
    ],
  ])('%s', async ([, files, change, name, message]) => {
    const report = await lintFiles(saved(change, files))
    expect(statuses(report)).toEqual({ ...ALL_CHECKED, [name]: 'render-failed' })
    expect(report.findings.find(({ rule }) => rule === 'render-failed').message).toMatch(message)
  })
})

test.for([
  ['apps/v1', 'deployment', 1],
  ['apps/v1', 'Deployment.', 1],
  ['v1', 'ＣｏｎｆｉｇＭａｐ', 1],
  ['argoproj.io/v1alpha1', 'application', 1],
  ['argoproj.io/v1alpha1', 'Workflow', 0],
  ['example.com/v1', 'deployment', 0],
])('the kind %s %s gives %i errors', async ([apiVersion, kind, count]) => {
  const report = await lintObjects({ apiVersion, kind, metadata: { name: 'web' } })
  expect(outline(report)).toEqual(Array(count).fill(`error sync-rejected ${kind}/web /kind shop/manifests.yaml:2`))
})

describe.for(ENCODINGS)('with %s', ([, change]) => {
  const files = { 'argocd/plain.yaml': application('plain'), 'plain/web.yaml': platform()['plain/web.yaml'] }

  test('the configuration is followed', async () => {
    const config = change('# équipe\nrules:\n  hpa-replicas: note\n')
    expect(verdicts(await lintFiles({ ...files, '.driftlint.yaml': config }))).toEqual([
      'note hpa-replicas Deployment/web /spec/replicas',
    ])
  })

  test('a baseline still matches', async () => {
    const root = createRepository(files)
    await lintFolder(root, { baseline: 'known.json', updateBaseline: true })
    write(root, { 'known.json': change(fs.readFileSync(path.join(root, 'known.json'), 'utf8')) })
    write(root, { 'plain/web.yaml': change(textOf(files['plain/web.yaml'])) })
    expect(await lintFolder(root, { baseline: 'known.json' })).toMatchObject({
      findings: [],
      baseline: { matched: 1, stale: [] },
    })
  })

  test('standard input is read', () => {
    const input = change(textOf(files['plain/web.yaml']))
    const { stdout } = driftlint(temporaryFolder(), ['-', '--format=json'], { input })
    expect(outline(JSON.parse(stdout))).toEqual(['error hpa-replicas Deployment/web /spec/replicas -:17'])
  })
})

describe('the same report', () => {
  const offline = { offline: true }

  function linkedWorktree() {
    const root = createRepository(platform())
    const linked = path.join(temporaryFolder(), 'linked')
    git(root, 'worktree', 'add', '-q', linked)
    return linked
  }

  test('from a subfolder', async () => {
    expect(outline(await lintFolder(path.join(createRepository(platform()), 'chart/templates'), offline))).toEqual(
      CLEAN,
    )
  })

  test('through a link to the checkout', async () => {
    const link = path.join(temporaryFolder(), 'link')
    fs.symlinkSync(createRepository(platform()), link)
    expect(outline(await lintFolder(path.dirname(link), { ...offline, paths: ['link'] }))).toEqual(CLEAN)
  })

  test('in a linked worktree', async () => {
    expect(outline(await lintFolder(linkedWorktree(), offline))).toEqual(CLEAN)
  })

  test("in that worktree's commit hook, given a path", async () => {
    const linked = linkedWorktree()
    const env = { ...process.env, GIT_DIR: git(linked, 'rev-parse', '--absolute-git-dir') }
    expect(outline(await lintFolder(linked, { ...offline, env, paths: ['plain/web.yaml'] }))).toEqual(CLEAN.slice(2))
  })

  test('outside git', async () => {
    expect(outline(await lintFolder(folderWith(platform()), offline))).toEqual(CLEAN)
  })

  test('from a subfolder where git is not installed', async () => {
    const root = createRepository(platform())
    const env = { ...process.env, PATH: temporaryFolder() }
    const tools = { helm: programOnPath('helm'), kustomize: programOnPath('kustomize') }
    expect(outline(await lintFolder(path.join(root, 'plain'), { ...offline, ...tools, env }))).toEqual(CLEAN)
  })

  test('in a read-only checkout, which is left as it was', async () => {
    const root = createRepository(platform())
    const stamps = () => [root, ...filesBelow(root)].map((file) => [file, fs.statSync(file).mtimeMs])
    const before = stamps()
    spawnSync('chmod', ['-R', 'a-w', root])
    const report = await lintFolder(root, offline).finally(() => spawnSync('chmod', ['-R', 'u+w', root]))
    expect(outline(report)).toEqual(CLEAN)
    expect(stamps()).toEqual(before)
  })

  test('when git converts line ends, which changes nothing since the last commit', async () => {
    const root = createRepository({ ...platform(), '.gitattributes': '* text eol=crlf\n' })
    write(root, saved(crlf))
    expect((await lintFolder(root, { ...offline, since: 'HEAD' })).findings).toEqual([])
  })
})

test('says that a carriage return alone hides the later documents of a file', async () => {
  const { diagnostics } = await lintFiles(saved((text) => text.replaceAll('\n', '\r'), /plain\//))
  expect(diagnostics.map(({ message }) => message)).toContainEqual(
    expect.stringContaining('plain/web.yaml ends its lines with a carriage return alone'),
  )
})
