import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { printYaml } from '../../src/yaml/print.js'
import { lintFiles, lintFolder, lintObjects } from '../support/lint.js'
import { scaledDeployment } from '../support/objects.js'
import { application, createRepository, temporaryFolder, write } from '../support/repository.js'

const withConfig = (config) => lintObjects(scaledDeployment(), { files: { '.driftlint.yaml': config } })
const severities = ({ findings }) => findings.map(({ severity }) => severity)

test.for([
  ['version: 1\nexlude: [a]\n', '.driftlint.yaml:2: unknown key "exlude"; did you mean "exclude"?'],
  [
    'rules:\n  hpa-replica: off\n',
    '.driftlint.yaml:2: unknown key "hpa-replica" in rules; did you mean "hpa-replicas"?',
  ],
  ['rules:\n  job-ttl: warn\n', '.driftlint.yaml:2: rules.job-ttl must be one of error, warning, note, off'],
  ['assume:\n  operators:\n    external-secret: "2.4"\n', 'did you mean "external-secrets"?'],
  ['assume:\n  kubernetesVersion: 1.30\n', '.driftlint.yaml:2: assume.kubernetesVersion: write a version in quotes'],
  ['suppress:\n  - rule: job-ttl\n', '.driftlint.yaml:2: suppress.0.reason is required'],
  [
    'suppress:\n  - rule: job-tll\n    reason: x\n',
    '.driftlint.yaml:2: unknown rule "job-tll"; did you mean "job-ttl"?',
  ],
  ['suppress:\n  - reason: x\n', 'a suppression needs a rule'],
  ['exclude: vendor\n', '.driftlint.yaml:1: exclude must be a list'],
  [`exclude: ['${'*a'.repeat(30)}b']\n`, '.driftlint.yaml:1: this glob has more than the limit of 3 *'],
  [`exclude: ['${'{a,b}'.repeat(30)}']\n`, 'more than the limit of 256 alternatives'],
  ['suppress:\n  - path: a{1..99999999}\n    reason: x\n', '.driftlint.yaml:2: this glob has a range'],
  ['version: 2\n', 'upgrade driftlint'],
  ['rules:\n\ta: b\n', '.driftlint.yaml:2: this is not valid YAML'],
  ['version:\u00A01\nroot: true\n', 'line 1 has a no-break space'],
  ['- a\n', 'must be a map'],
  [
    'clusters:\n  - name: eu\n    lables: {}\n',
    '.driftlint.yaml:3: unknown key "lables" in clusters.0; did you mean "labels"?',
  ],
  ['clusters: { name: eu }\n', '.driftlint.yaml:1: clusters must be a list, or the path of a file'],
  ['clusters: clusters.json\n', '.driftlint.yaml:1: clusters.json is not in the repository'],
  ['crds:\n  - shop\n  - crd\n', '.driftlint.yaml:3: crd is not in the repository'],
  ['extends: base.yaml\n', '.driftlint.yaml:1: extends: base.yaml does not exist'],
  ['extends: .driftlint.yaml\n', 'extends this file in turn'],
  ['extends: ../base.yaml\n', 'is outside the repository; give such a file with --extends'],
  ['extends: https://example.com/base.yaml\n', 'is outside the repository'],
  ['extends: .git/config\n', 'is not a .yaml file'],
])('explains %j', async ([config, message]) => {
  await expect(withConfig(config)).rejects.toThrow(message)
})

test.for([
  ['# nothing yet\n', ['error']],
  ['rules:\n  # hpa-replicas: off\n', ['error']],
  ['rules:\n  hpa-replicas: off\n', []],
  ['\uFEFFrules:\r\n  hpa-replicas: warning\r\n', ['warning']],
  ['assume:\n  operators:\n    # keda: "2.17"\n', ['error']],
  ['exclude: [shop/]\n', []],
])('follows %j', async ([config, expected]) => {
  expect(severities(await withConfig(config))).toEqual(expected)
})

test.for([
  [{ rule: 'hpa-*' }, 1],
  [{ application: 'shop', kind: 'Deployment', name: 'w?b', namespace: 'shop' }, 1],
  [{ path: './shop' }, 1],
  [{ rule: 'hpa-replicas', application: 'billing' }, 0],
  [{ path: 'sho' }, 0],
])('the suppression %j sets %i aside', async ([entry, count]) => {
  const { findings, suppressed } = await withConfig({ suppress: [{ ...entry, reason: 'known' }] })
  expect([findings.length, suppressed]).toEqual([1 - count, count])
})

describe('a comment at the line', () => {
  const lintWith = (replacement) =>
    lintFiles({
      'argocd/shop.yaml': application(),
      'shop/all.yaml': scaledDeployment().map(printYaml).join('---\n').replace('  replicas: 2', replacement),
    })

  test.for([
    ['  replicas: 2 # driftlint-ignore hpa-replicas', []],
    ['  # driftlint-ignore job-ttl, hpa-replicas -- the HPA is on its way out\n  # more words\n  replicas: 2', []],
    ['  # driftlint-ignore job-ttl\n  replicas: 2', ['error']],
    ['  paused: false # driftlint-ignore hpa-replicas\n  replicas: 2', ['error']],
  ])('%j', async ([replacement, expected]) => {
    expect(severities(await lintWith(replacement))).toEqual(expected)
  })

  test('says so when it names no rule', async () => {
    const { diagnostics } = await lintWith('  replicas: 2 # driftlint-ignore hpa-replica')
    expect(diagnostics[0].message).toBe(
      'driftlint-ignore names the unknown rule "hpa-replica"; did you mean "hpa-replicas"?',
    )
  })
})

const warningsOf = ({ diagnostics }) =>
  diagnostics.flatMap(({ level, location, message }) =>
    level === 'warning' ? `${location.file}:${location.line}: ${message}` : [],
  )

describe('a mistake that leaves the file usable is a warning', () => {
  const row = (more) => ({
    controllers: [{ controller: 'ours', group: 'apps', kind: 'Deployment', fields: ['/spec/paused'], ...more }],
  })
  const suppression = (entry) => ({ suppress: [{ ...entry, reason: 'known' }] })

  test.for([
    [
      'rules:\n  hpa-replicas: off\nrules:\n  job-ttl: off\n',
      '1: "rules" is given again on line 3, so this one has no effect',
    ],
    ['rules:\n  job-ttl: note\n  "job-ttl": off\n', '2: "job-ttl" is given again on line 3'],
    [
      row({ group: undefined }),
      '2: this controllers row matches no object, since no Deployment is in the core group; write "group: apps"',
    ],
    [
      row({ kind: 'deployment' }),
      '2: this controllers row matches no object, since none has the kind deployment; did you mean Deployment?',
    ],
    [row({ name: 'api' }), '2: this controllers row matches no object, since no Deployment has that name'],
    [
      row({ fields: ['/spec/replica'] }),
      '2: no object of this controllers row has /spec/replica; did you mean replicas?',
    ],
    [suppression({ rule: 'job-ttl' }), '2: this suppression matches no finding'],
    [
      suppression({ application: 'shap' }),
      '2: this suppression matches no finding, since no Application is named shap; did you mean shop?',
    ],
  ])('%j', async ([config, message]) => {
    const report = await withConfig(config)
    expect(severities(report)).toEqual(['error'])
    expect(warningsOf(report)).toEqual([expect.stringContaining(`.driftlint.yaml:${message}`)])
  })

  test.for([row({}), suppression({ rule: 'hpa-replicas' }), suppression({ rule: 'immutable-change' })])(
    'but not %j',
    async (config) => {
      expect(warningsOf(await withConfig(config))).toEqual([])
    },
  )

  test('nor a suppression for an Application that could not be checked', async () => {
    const files = { '.driftlint.yaml': suppression({ application: 'shop' }) }
    const report = await lintObjects(scaledDeployment(), { files, spec: { source: { plugin: { name: 'custom' } } } })
    expect(warningsOf(report)).toEqual([])
  })
})

describe('extends', () => {
  const SHOP = {
    'argocd/shop.yaml': application(),
    'shop/all.yaml': [...scaledDeployment(), ...scaledDeployment('api')],
  }
  const outcome = ({ findings }) => findings.map(({ severity, resource }) => `${severity} ${resource.name}`)

  test('joins lists, merges maps, and lets the nearer file win over the farther and over --extends', async () => {
    const elsewhere = temporaryFolder()
    write(elsewhere, {
      'company.yaml': {
        rules: { 'hpa-replicas': 'off' },
        suppress: [
          { name: 'api', reason: 'all do' },
          { name: 'none', reason: 'some do' },
        ],
      },
    })
    const root = createRepository({
      ...SHOP,
      '.driftlint.yaml': {
        extends: 'ci/team.yaml',
        rules: { 'job-ttl': 'off' },
        suppress: [{ name: 'other', reason: 'ours' }],
      },
      'ci/team.yaml': { extends: 'unit.yaml', rules: { 'hpa-replicas': 'warning' } },
      'ci/unit.yaml': { rules: { 'hpa-replicas': 'note' } },
    })
    const report = await lintFolder(root, { offline: true, extends: path.join(elsewhere, 'company.yaml') })
    expect(outcome(report)).toEqual(['warning web'])
    expect(warningsOf(report)).toEqual([expect.stringMatching(/^.driftlint.yaml:5: this suppression/)])
  })

  test('names the file that holds a mistake', async () => {
    const files = { ...SHOP, '.driftlint.yaml': 'extends: ci/team.yaml\ncrds: [shop]\n' }
    await expect(lintFiles({ ...files, 'ci/team.yaml': '\nfailOn: errors\n' })).rejects.toThrow(
      'ci/team.yaml:2: failOn must be',
    )
    await expect(lintFiles({ ...files, 'ci/team.yaml': '\n\ncrds: [gone]\n' })).rejects.toThrow(
      'ci/team.yaml:3: gone is not',
    )
  })

  test('reaches above a nested root, within the checkout', async () => {
    const root = createRepository({
      ...Object.fromEntries(Object.entries(SHOP).map(([file, content]) => [`team/${file}`, content])),
      'team/.driftlint.yaml': { root: true, extends: '../shared.yaml' },
      'shared.yaml': { suppress: [{ name: 'api', reason: 'known' }] },
    })
    expect(outcome(await lintFolder(path.join(root, 'team'), { offline: true }))).toEqual(['error web'])
  })
})
