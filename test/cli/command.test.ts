import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { printYaml } from '../../src/yaml/print.js'
import { CLI, PROJECT, driftlint } from '../support/bundle.js'
import { packedChart } from '../support/downloads.js'
import { outline } from '../support/lint.js'
import { configMap, randomChart, scaledDeployment } from '../support/objects.js'
import { application, createRepository, git, temporaryFolder, write } from '../support/repository.js'

const json = (cwd, args = [], options = {}) => JSON.parse(driftlint(cwd, ['--format', 'json', ...args], options).stdout)
const twoApplications = () =>
  createRepository({
    'argocd/shop.yaml': application(),
    'argocd/billing.yaml': application('billing'),
    'shop/all.yaml': scaledDeployment(),
    'billing/all.yaml': [
      configMap(),
      { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' }, stringData: { key: 'hunter2' } },
    ],
  })

test('lints the example, with paths from the top of the clone', () => {
  expect(
    outline(json(PROJECT, ['examples/shop']))
      .map((line) => line.replace(/ \S+\/\S+ .* /, ' '))
      .sort(),
  ).toEqual([
    'error eso-defaults examples/shop/secrets/payments.yaml:11',
    'error helm-map-order examples/shop/charts/shop/templates/settings.yaml:6',
    'error helm-random examples/shop/charts/shop/templates/_helpers.tpl:2',
    'error helm-random examples/shop/charts/shop/templates/_helpers.tpl:2',
    'error hpa-replicas examples/shop/web/base/deployment.yaml:8',
    'error secret-overwritten examples/shop/secrets/mail.yaml:9',
    'warning helm-lookup examples/shop/charts/shop/templates/settings.yaml:8',
    'warning ignore-not-respected examples/shop/argocd/shop.yaml:23',
    'warning reloader-strategy examples/shop/web/base/deployment.yaml:6',
  ])
})

describe('exit codes', () => {
  test('are the same in every format', () => {
    const root = twoApplications()
    const formats = ['text', 'json', 'sarif', 'github', 'markdown', 'gitlab']
    expect(formats.map((format) => driftlint(root, ['--format', format]).status)).toEqual(formats.map(() => 1))
    expect(driftlint(root, ['--fail-on', 'never']).status).toBe(0)
  })

  test.for([
    [['--no-such-flag'], 'unknown option'],
    [['--format', 'xml'], 'Allowed choices'],
    [['missing'], 'missing does not exist'],
    [['--app', 'shap'], 'did you mean shop?'],
    [['--since', 'nowhere'], 'no such commit'],
    [['--dry-run'], '--dry-run needs --fix'],
    [['--update-baseline'], 'needs --baseline'],
    [['explain', 'hpa-replica'], 'did you mean hpa-replicas?'],
  ])('%j is wrong usage', ([args, message]) => {
    const { status, stdout, stderr } = driftlint(twoApplications(), args)
    expect({ status, stdout }).toEqual({ status: 2, stdout: '' })
    expect(stderr).toContain(message)
    expect(stderr).not.toContain('    at ')
  })

  test("follow the configuration's failOn, unless the flag is given", () => {
    const root = twoApplications()
    write(root, { '.driftlint.yaml': { failOn: 'never' } })
    expect([driftlint(root).status, driftlint(root, ['--fail-on', 'error']).status]).toEqual([0, 1])
  })

  test('nothing to check is not a pass', () => {
    expect(driftlint(temporaryFolder()).status).toBe(2)
  })

  test('--require-complete fails on what was not checked', () => {
    const plugin = application('vault', { source: { plugin: { name: 'custom' } } })
    const root = createRepository({
      'argocd/all.yaml': [application(), plugin],
      'shop/a.yaml': configMap(),
      'vault/a.yaml': configMap(),
    })
    expect([driftlint(root).status, driftlint(root, ['--require-complete']).status]).toEqual([0, 1])
  })
})

test('a path or --app narrows the report, but not the SARIF', () => {
  const root = twoApplications()
  for (const args of [['billing'], ['argocd/billing.yaml'], ['--app', 'bill*']]) {
    expect(json(root, args)).toMatchObject({ applications: [{ name: 'billing' }], findings: [] })
  }
  expect(driftlint(root, ['billing', '--output', 'sarif=out/report.sarif']).status).toBe(0)
  expect(JSON.parse(fs.readFileSync(path.join(root, 'out/report.sarif'), 'utf8')).runs[0].results).toHaveLength(1)
})

test('an Application that a change adds to the folder of --applications is new', () => {
  const root = createRepository({
    'elsewhere/billing.yaml': application('billing'),
    'billing/a.yaml': configMap(),
    'shop/a.yaml': scaledDeployment(),
  })
  write(root, { 'elsewhere/shop.yaml': application() })
  expect(json(root, ['--since', 'HEAD', '--applications', 'elsewhere']).findings).toMatchObject([
    { application: 'shop' },
  ])
})

test('lints stdin', () => {
  const input = scaledDeployment().map(printYaml).join('---\n')
  expect(json(temporaryFolder(), ['-'], { input }).findings).toMatchObject([
    {
      severity: 'error',
      rule: 'hpa-replicas',
      application: null,
      location: { file: '-' },
      excerpt: { text: '  replicas: 2' },
    },
  ])
})

test('gives --values and --set to a chart that nothing deploys', () => {
  const [root, elsewhere] = [temporaryFolder(), temporaryFolder()]
  write(root, randomChart())
  write(elsewhere, { 'prod.yaml': 'password: set\n' })
  const statusWith = (...args) => driftlint(root, ['shop', ...args]).status
  expect([
    statusWith(),
    statusWith('--set', 'password=x'),
    statusWith('-f', path.join(elsewhere, 'prod.yaml')),
  ]).toEqual([1, 0, 0])
})

test('list, render and explain show the work', () => {
  const root = twoApplications()
  expect(driftlint(root, ['list']).stdout).toMatch(/billing.*client-side[^]*shop.*client-side/)
  const { stdout } = driftlint(root, ['render', 'billing'])
  expect(stdout).toContain('key: ++++++++')
  expect(stdout).not.toContain('hunter2')
  expect(driftlint(root, ['explain', 'job-ttl']).stdout).toMatch(/^# job-ttl\n/)
})

test('uses colour only when asked to, away from a terminal', () => {
  const root = twoApplications()
  const hasColour = (env) =>
    driftlint(root, [], { env: { NO_COLOR: '', FORCE_COLOR: '', ...env } }).stdout.includes('\u001B[')
  expect([hasColour({ CI: 'true' }), hasColour({ FORCE_COLOR: '1' })]).toEqual([false, true])
})

test('--fix --dry-run prints a patch that git applies, and writes nothing', () => {
  const root = twoApplications()
  expect(driftlint(root, ['--fix', 'shop', '--dry-run']).stdout).toBe('')
  const { stdout, stderr } = driftlint(root, ['--fix=unsafe', '--dry-run'])
  expect(stderr).toContain('would fix hpa-replicas in shop/all.yaml')
  expect(git(root, 'status', '--porcelain')).toBe('')
  write(root, { 'fixes.patch': stdout })
  git(root, 'apply', 'fixes.patch')
  expect(driftlint(root).status).toBe(0)
})

test("a flag's file may be a shell's pipe, and no folder", () => {
  const cwd = twoApplications()
  const script = '"$0" "$1" --offline --quiet --app billing --rendered billing=<(cat shop/all.yaml)'
  const { stdout } = spawnSync('bash', ['-c', script, process.execPath, CLI], { cwd, encoding: 'utf8' })
  expect(stdout).toContain('error[hpa-replicas]')
  expect(driftlint(cwd, ['--clusters', 'shop'])).toMatchObject({
    status: 2,
    stderr: 'driftlint: shop is a folder; name a file\n',
  })
})

test('a vetted chart that does not render is not said to be free of drift', () => {
  const cwd = temporaryFolder()
  const files = {
    'Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
    'templates/a.yaml': '{{ required "no host" .Values.host }}',
  }
  write(cwd, { 'shop.tgz': packedChart('shop', '1.0.0', files) })
  expect(driftlint(cwd, ['shop.tgz']).stdout).toContain('Drift: not known')
})
