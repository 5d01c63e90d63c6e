import { execFileSync, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { recipe, shell } from '../recipes/recipe.js'
import { PROJECT, driftlint } from '../support/bundle.js'
import { commit, createRepository, git, temporaryFolder, write } from '../support/repository.js'

const npm = (cwd, ...args) =>
  execFileSync('npm', [...args, '--offline', '--no-audit', '--no-fund'], { cwd, encoding: 'utf8', stdio: 'pipe' })

function exampleRepository() {
  const root = createRepository({})
  fs.cpSync(path.join(PROJECT, 'examples/shop'), root, { recursive: true })
  return root
}

/** The project as it stands in the working tree, as a repository that can be cloned. */
function projectRepository() {
  const files = git(PROJECT, 'ls-files', '--cached', '--others', '--exclude-standard', ':!test')
    .split('\n')
    .filter((file) => fs.existsSync(path.join(PROJECT, file)))
  const root = createRepository({})
  for (const file of files) fs.cpSync(path.join(PROJECT, file), path.join(root, file))
  commit(root)
  return root
}

const PROGRAM = `import { type Report, lint } from 'driftlint'
const report: Report = await lint({ offline: true })
export const rules: string[] = report.findings.map(({ rule }) => rule)
// @ts-expect-error It is not public.
await lint({ fix: 'safe' })
`

test.for([
  ['npm pack', (folder) => path.join(folder, npm(PROJECT, 'pack', '--silent', '--pack-destination', folder).trim())],
  ['a git URL', () => `git+file://${projectRepository()}`],
])('installed from %s, the command and the library both work', ([, specifier]) => {
  const [folder, cwd] = [temporaryFolder(), exampleRepository()]
  write(folder, { 'package.json': '{}', 'typed.mts': PROGRAM, 'manual.mjs': recipe('command-line').block('import {') })
  npm(folder, 'install', '--allow-git=all', specifier(folder))
  const command = path.join(folder, 'node_modules/.bin/driftlint')
  const run = (program, ...args) => spawnSync(program, args, { cwd, encoding: 'utf8' })

  const { status, stdout } = run(command, '--offline', '--format', 'json')
  const { findings } = JSON.parse(stdout)
  expect(status).toBe(1)
  expect(findings).toEqual(JSON.parse(driftlint(cwd, ['--format', 'json']).stdout).findings)
  expect(run(command, 'explain', 'helm-random').stdout).toContain('# helm-random')

  expect(run(process.execPath, path.join(folder, 'manual.mjs'))).toMatchObject({
    status: 0,
    stdout: findings.map(({ severity, rule, location }) => `${severity} ${rule} ${location.file}\n`).join(''),
    stderr: '',
  })
  const tsc = [path.join(PROJECT, 'node_modules/typescript/bin/tsc'), '--strict', '--noEmit', '--module', 'nodenext']
  expect(run(process.execPath, ...tsc, '--lib', 'es2022', path.join(folder, 'typed.mts'))).toMatchObject({
    status: 0,
    stdout: '',
  })
})

test("the README's npx line runs on an npm that refuses git by default, as npm 12 does", async () => {
  const [line] = /^npx [^#\n]*/m.exec(fs.readFileSync(path.join(PROJECT, 'README.md'), 'utf8'))
  const commands = `${line.replace('github:OWNER/driftlint', `git+file://${projectRepository()}`)} --offline`
  const env = { npm_config_allow_git: 'none', npm_config_yes: 'true', npm_config_cache: temporaryFolder() }
  expect(await shell(exampleRepository(), commands, { env })).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('error[hpa-replicas]'),
  })
})

test.for(['driftlint-system', 'driftlint'])(
  'the hook %s blocks new drift, lets old drift be, and checks all when asked to',
  (id) => {
    const [project, root] = [projectRepository(), exampleRepository()]
    const [shown] = parse(recipe('gate-pull-requests').block('repos:').replace('driftlint-system', id)).repos
    const hooks = shown.hooks.map((hook) => ({ ...hook, args: ['--offline'] }))
    write(root, {
      '.pre-commit-config.yaml': { repos: [{ repo: project, rev: git(project, 'rev-parse', 'HEAD'), hooks }] },
    })
    git(root, 'add', '-A')
    const options = { cwd: root, encoding: 'utf8', env: { ...process.env, PRE_COMMIT_HOME: temporaryFolder() } }
    const preCommit = (...args) => spawnSync('pre-commit', args, options)
    const failure = { status: 1, stdout: expect.stringContaining('error[hpa-replicas]') }

    expect(preCommit('run')).toMatchObject(failure)
    commit(root)
    write(root, { 'README.md': 'Shop\n' })
    git(root, 'add', '-A')
    expect(preCommit('run').status).toBe(0)
    expect(preCommit('run', '--all-files')).toMatchObject(failure)
    preCommit('install')
    const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com']
    expect(spawnSync('git', [...identity, 'commit', '-m', 'change'], options)).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('Passed'),
    })
  },
)
